export interface RequestRecord {
  method: string;
  /** Such as `GET /repos/{owner}/{repo}/pulls`, or `POST /graphql`. */
  route: string;
  path: string;
  /** A GraphQL operation's name or, if it has none, its first field. */
  operation?: string;
  /** The caller's login; `app` for the App's JWT. */
  actor: string;
  /** 0 until the request is answered. */
  status: number;
  write: boolean;
  mintsToken: boolean;
  body: unknown;
}

export interface Interceptor {
  /** A route, a GraphQL operation or a test. */
  match: string | ((request: RequestRecord) => boolean);
  /** How many requests it applies to: one, unless given. */
  times?: number;
  before?(request: RequestRecord): unknown;
  after?(request: RequestRecord): unknown;
  fault?: "502-before" | "502-after" | "rate-limit" | "forbidden" | ((request: RequestRecord) => Response);
  /** Seconds, for a rate limit. */
  retryAfter?: number;
}

function faultResponse({ fault, retryAfter = 60 }: Interceptor, request: RequestRecord): Response {
  if (typeof fault === "function") return fault(request);
  if (fault === "forbidden")
    return Response.json({ message: "Resource not accessible by integration" }, { status: 403 });
  if (fault !== "rate-limit") return Response.json({ message: "Server Error" }, { status: 502 });
  const headers = { "retry-after": String(retryAfter) };
  return Response.json({ message: "You have exceeded a secondary rate limit." }, { status: 403, headers });
}

export class Interceptors {
  readonly #remaining = new Map<Interceptor, number>();

  add(interceptor: Interceptor): () => void {
    this.#remaining.set(interceptor, interceptor.times ?? 1);
    return () => void this.#remaining.delete(interceptor);
  }

  async around(request: RequestRecord, answer: () => Promise<Response>): Promise<Response> {
    const matching = this.#take(request);
    for (const interceptor of matching) await interceptor.before?.(request);
    const faulty = matching.find(({ fault }) => fault);
    if (faulty?.fault === "502-after") await answer();
    const response = faulty ? faultResponse(faulty, request) : await answer();
    request.status = response.status;
    for (const interceptor of matching) await interceptor.after?.(request);
    return response;
  }

  #take(request: RequestRecord): Interceptor[] {
    return [...this.#remaining].flatMap(([interceptor, remaining]) => {
      const { match } = interceptor;
      const matches = () =>
        typeof match === "string" ? [request.route, request.operation].includes(match) : match(request);
      if (remaining <= 0 || !matches()) return [];
      this.#remaining.set(interceptor, remaining - 1);
      return [interceptor];
    });
  }
}
