import { canSee, type Need, requirePermission, requireRole, requireUnarchived } from "../state/access.ts";
import { found, GitHubError } from "../state/errors.ts";
import type { Account, Caller, Issue, Pull, Repository, Role, World } from "../state/types.ts";
import { findPull, findRepository, fullName, sameName } from "../state/world.ts";

export interface RestRequest<Body = unknown> {
  world: World;
  caller: Caller;
  url: URL;
  headers: Headers;
  params: Record<string, string>;
  query: Record<string, string | undefined>;
  /** Already validated against GitHub's description. */
  body: Body;
}

export interface RepositoryRequest<Body = unknown> extends RestRequest<Body> {
  repository: Repository;
  actor: Account;
}

/** A `Response` is sent as it is, for what is not JSON. */
export type Reply = Response | { status?: number; body: unknown; headers?: Record<string, string> };

type Handler<Request> = (request: Request) => Reply | Promise<Reply>;

export interface RestRoute {
  route: string;
  callers: Caller["kind"][];
  handle: Handler<RestRequest>;
}

export interface Access {
  /** The App needs any one of these. */
  needs: Need[];
  /** The least role that a person needs. */
  role?: Role;
}

export function route<Body>(name: string, callers: Caller["kind"][], handle: Handler<RestRequest<Body>>): RestRoute {
  return { route: name, callers, handle: handle as Handler<RestRequest> };
}

/** `name` is written from after `/repos/{owner}/{repo}`. */
export function repositoryRoute<Body>(
  name: string,
  access: Access,
  handle: Handler<RepositoryRequest<Body>>,
): RestRoute {
  const [method, path = ""] = name.split(" ");
  return route<Body>(`${method} /repos/{owner}/{repo}${path}`, ["installation", "user"], (request) => {
    const { world, caller, params, url } = request;
    const repository = visibleRepository(request);
    if (!sameName(fullName(repository), `${params.owner}/${params.repo}`)) {
      const location = world.url + url.pathname.replace(/^(\/[^/]+){3}/, `/repos/${fullName(repository)}`) + url.search;
      return Response.json(
        { message: "Moved Permanently" },
        { status: method === "GET" ? 301 : 307, headers: { location } },
      );
    }
    requirePermission(world, caller, ...access.needs);
    requireRole(repository, caller, access.role ?? "read");
    if (method !== "GET") requireUnarchived(repository);
    return handle({ ...request, repository, actor: found(caller.account) });
  });
}

export function visibleRepository({ world, caller, params }: RestRequest): Repository {
  const repository = findRepository(world, `${params.owner}/${params.repo}`);
  if (!repository || !canSee(repository, caller)) throw new GitHubError(404, "Not Found");
  return repository;
}

export function pullOf({ repository, params }: RepositoryRequest): Pull {
  return found(findPull(repository, Number(params.pull_number)));
}

/** On the routes that issues and pull requests share, the permission follows the kind. */
export function requireAccessTo(issue: Issue | Pull, { world, caller }: RestRequest, level: "read" | "write"): void {
  requirePermission(world, caller, `${issue.kind === "pull" ? "pull_requests" : "issues"}:${level}`);
}

export function created(body: unknown): Reply {
  return { status: 201, body };
}
