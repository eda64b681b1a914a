import { answerGraphql, describeOperation } from "../graphql/execute.ts";
import { answerRest } from "../rest/dispatch.ts";
import { restRoutes } from "../rest/routes.ts";
import { ContractViolation, GitHubError } from "../state/errors.ts";
import type { Caller, World } from "../state/types.ts";
import { webRoutes } from "../web/routes.ts";
import { authenticate } from "./authentication.ts";
import { Interceptors, type RequestRecord } from "./interceptors.ts";
import { createRouter } from "./router.ts";

const findRestRoute = createRouter(restRoutes);
const findWebRoute = createRouter(webRoutes);

function parseJson(text: string): unknown {
  try {
    return text ? JSON.parse(text) : undefined;
  } catch {
    throw new ContractViolation(400, "Problems parsing JSON");
  }
}

/** Answers requests, and keeps the record of them. */
export class ApiServer {
  readonly requests: RequestRecord[] = [];
  readonly violations: string[] = [];
  readonly interceptors = new Interceptors();

  constructor(private readonly world: World) {}

  async handle(request: Request): Promise<Response> {
    const { world } = this;
    const { method } = request;
    const url = new URL(request.url);
    const text = await request.text();
    const record: RequestRecord = {
      ...{ method, route: `${method} ${url.pathname}`, path: url.pathname + url.search },
      ...{ actor: "anonymous", status: 0, write: false, mintsToken: false, body: undefined },
    };
    const response = await this.#guard(record, async () => {
      const page = findWebRoute(method, url.pathname);
      if (page) return page.route.handle({ world, request, url, text, params: page.params });
      this.requests.push(record);
      const answer = await this.#prepare(request, url, text, record);
      const caller = authenticate(world, request.headers.get("authorization"));
      record.actor = caller.account?.login ?? caller.kind;
      return this.interceptors.around(record, () => this.#guard(record, () => answer(caller)));
    });
    record.status = response.status;
    return response;
  }

  /** `fetch` without a socket. */
  async fetch(input: string | URL | Request, init?: RequestInit): Promise<Response> {
    const request = new Request(input, init);
    request.signal.throwIfAborted();
    const response = await this.handle(request.method === "GET" ? request : request.clone());
    const location = response.headers.get("location");
    if (!location?.startsWith(`${this.world.url}/`) || request.redirect === "manual") {
      return Object.defineProperty(response, "url", { value: request.url });
    }
    const { method, headers, signal } = request;
    const resend = response.status === 307 ? { method, body: await request.text() } : {};
    return this.fetch(location, { headers, signal, ...resend });
  }

  /** Fills in what the record says about the request, and gives the function that answers it. */
  async #prepare(
    request: Request,
    url: URL,
    text: string,
    record: RequestRecord,
  ): Promise<(caller: Caller) => Promise<Response>> {
    const { world } = this;
    const body = parseJson(text);
    record.body = body;
    if (record.route === "POST /graphql") {
      Object.assign(record, describeOperation(body));
      return (caller) => answerGraphql(world, caller, body, (problem) => this.#report(record, problem));
    }
    const match = findRestRoute(request.method, url.pathname);
    if (!match) throw new ContractViolation(404, "Not Found: the sandbox has no such route");
    record.route = match.route.route;
    record.mintsToken = record.route.endsWith("/access_tokens");
    record.write = request.method !== "GET" && !record.mintsToken;
    return (caller) =>
      answerRest(match.route, { world, caller, url, body, headers: request.headers, params: match.params });
  }

  #report({ method, path }: RequestRecord, problem: string): void {
    this.violations.push(`${method} ${path}: ${problem}`);
  }

  async #guard(record: RequestRecord, answer: () => Promise<Response>): Promise<Response> {
    try {
      return await answer();
    } catch (thrown) {
      const error =
        thrown instanceof GitHubError ? thrown : new ContractViolation(500, String((thrown as Error).stack));
      const { status, message, errors } = error;
      if (error instanceof ContractViolation) this.#report(record, message);
      return Response.json({ message, errors, status: String(status) }, { status });
    }
  }
}
