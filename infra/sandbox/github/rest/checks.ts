import { createCheckRun, createStatus, suiteFor, updateCheckRun } from "../events/checks.ts";
import { checkRunJson, jobJson, statusJson } from "../json/checks.ts";
import { apiUrl } from "../json/links.ts";
import { repositoryJson } from "../json/repository.ts";
import { combinedState, latestRunsBySuite, latestStatuses, listedRuns, runsAt } from "../state/check-results.ts";
import { findCommit } from "../state/commits.ts";
import { found, GitHubError, validationFailed } from "../state/errors.ts";
import type { CheckRunFields, CommitStatus } from "../state/types.ts";
import { issueTicket } from "../state/world.ts";
import { paged } from "./paging.ts";
import { type Access, created, type RepositoryRequest, type RestRoute, repositoryRoute } from "./route.ts";

const WRITE: Access = { needs: ["checks:write"] };
const READ_STATUSES: Access = { needs: ["statuses:read"] };

interface RunBody extends Partial<Pick<CheckRunFields, "name" | "status" | "conclusion" | "actions">> {
  external_id?: string;
  details_url?: string;
  output?: Partial<Pick<CheckRunFields, "title" | "summary" | "text" | "annotations">>;
}

interface StatusBody extends Pick<CommitStatus, "state" | "description"> {
  context?: string;
  target_url?: string;
}

/** The limits that GitHub states only in prose. */
function annotationProblem(annotation: Record<string, unknown>): string | undefined {
  const { message, title = "", start_line, end_line, start_column, end_column } = annotation;
  if (Buffer.byteLength(String(message)) > 65_536) return "message is over 64 KB";
  if (String(title).length > 255) return "title is over 255 characters";
  return start_line !== end_line && (start_column ?? end_column) ? "columns need a single line" : undefined;
}

function runFields({ caller, body }: RepositoryRequest<RunBody>): Partial<CheckRunFields> {
  if (caller.kind !== "installation") throw new GitHubError(403, "You must authenticate via a GitHub App.");
  const { name, status, conclusion, actions, output, external_id: externalId, details_url: detailsUrl } = body;
  const problem = output?.annotations?.map(annotationProblem).find(Boolean);
  if (problem) throw validationFailed("CheckRun", "annotations", problem, "invalid");
  const { title, summary, text, annotations } = output ?? {};
  return { name, status, conclusion, actions, externalId, detailsUrl, title, summary, text, annotations };
}

function shaOf({ repository, params }: RepositoryRequest): string {
  return found(findCommit(repository, params.ref ?? ""), `No commit found for SHA: ${params.ref}`).sha;
}

export const checkRoutes: RestRoute[] = [
  repositoryRoute<RunBody & { name: string; head_sha: string }>("POST /check-runs", WRITE, (request) => {
    const { world, repository, body } = request;
    const suite = suiteFor(repository, body.head_sha, { app: world.app.slug });
    const run = createCheckRun(repository, body.head_sha, suite, { ...runFields(request), name: body.name });
    return created(checkRunJson(repository, run));
  }),

  repositoryRoute<RunBody>("PATCH /check-runs/{check_run_id}", WRITE, (request) => {
    const { world, repository, params } = request;
    const run = found(repository.checkRuns.find(({ id }) => id === Number(params.check_run_id)));
    if (run.suite.app.id !== world.app.id)
      throw new GitHubError(403, "Invalid app_id: another App made this check run");
    updateCheckRun(repository, run, runFields(request));
    return { body: checkRunJson(repository, run) };
  }),

  repositoryRoute("GET /commits/{ref}/check-runs", { needs: ["checks:read"] }, (request) => {
    const { repository } = request;
    const { check_name: name, status, app_id: appId, filter } = request.query;
    const runs = (filter === "all" ? runsAt : latestRunsBySuite)(repository, shaOf(request))
      .filter((run) => (!name || run.name === name) && (!status || run.status === status))
      .filter((run) => !appId || run.suite.app.id === Number(appId))
      .sort((a, b) => b.id - a.id);
    const { body, headers } = paged(request, runs, (run) => checkRunJson(repository, run));
    return { headers, body: { total_count: runs.length, check_runs: body } };
  }),

  repositoryRoute("GET /actions/runs/{run_id}/jobs", { needs: ["actions:read"] }, (request) => {
    const { repository, params, query } = request;
    const suite = found(repository.checkSuites.find(({ workflow }) => workflow?.runId === Number(params.run_id)));
    const jobs = (query.filter === "all" ? runsAt : listedRuns)(repository, suite.sha).filter(
      (run) => run.suite === suite && run.detailsUrl?.includes("/job/"),
    );
    const { body, headers } = paged(request, jobs, (run) => jobJson(repository, run));
    return { headers, body: { total_count: jobs.length, jobs: body } };
  }),

  repositoryRoute("GET /actions/jobs/{job_id}/logs", { needs: ["actions:read"] }, ({ world, repository, params }) => {
    const { log } = found(repository.checkRuns.find(({ id, suite }) => suite.workflow && id === Number(params.job_id)));
    const location = `${world.url}/job-logs/${issueTicket(world, "log", found(log), 1)}`;
    return new Response(null, { status: 302, headers: { location } });
  }),

  repositoryRoute<StatusBody>("POST /statuses/{sha}", { needs: ["statuses:write"], role: "write" }, (request) => {
    const { repository, params, actor: creator } = request;
    const { state, description, context = "default", target_url: targetUrl } = request.body;
    const status = createStatus(repository, { sha: params.sha ?? "", state, description, context, targetUrl, creator });
    return created(statusJson(repository, status));
  }),

  repositoryRoute("GET /commits/{ref}/statuses", READ_STATUSES, (request) => {
    const { repository } = request;
    const sha = shaOf(request);
    const statuses = repository.statuses.filter((status) => status.sha === sha).reverse();
    return paged(request, statuses, (status) => statusJson(repository, status));
  }),

  repositoryRoute("GET /commits/{ref}/status", READ_STATUSES, (request) => {
    const { repository, url } = request;
    const sha = shaOf(request);
    const latest = latestStatuses(repository, sha);
    const page = paged(request, latest, (status) => ({ ...statusJson(repository, status), creator: undefined }));
    const body = {
      ...{ sha, state: combinedState(latest), total_count: latest.length, statuses: page.body },
      ...{ repository: repositoryJson(repository), url: url.href, commit_url: apiUrl(repository, `/commits/${sha}`) },
    };
    return { headers: page.headers, body };
  }),
];
