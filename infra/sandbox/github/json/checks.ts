import { suiteState } from "../state/check-results.ts";
import type { CheckRun, CheckSuite, CommitStatus, Repository } from "../state/types.ts";
import { openPullsOf } from "../state/world.ts";
import { appJson, userJson } from "./accounts.ts";
import { apiUrl, type Json, webUrl } from "./links.ts";

/** GitHub leaves out pull requests from forks. */
function pullRequestsJson(repository: Repository, sha: string): Json[] {
  const repo = { id: repository.id, name: repository.name, url: apiUrl(repository) };
  return openPullsOf(repository)
    .filter((pull) => pull.head === sha && !pull.fork)
    .map((pull) => ({
      ...{ id: pull.id, number: pull.number, url: apiUrl(repository, `/pulls/${pull.number}`) },
      head: { ref: pull.branch, sha, repo },
      base: { ref: pull.base, sha: pull.baseSha, repo },
    }));
}

export function checkSuiteJson(repository: Repository, suite: CheckSuite): Json {
  const { sha } = suite;
  return {
    ...{ id: suite.id, node_id: suite.nodeId, head_sha: sha },
    head_branch: [...repository.branches].find(([, tip]) => tip === sha)?.[0] ?? null,
    ...suiteState(repository, suite),
    app: appJson(repository.world, suite.app),
    pull_requests: pullRequestsJson(repository, sha),
  };
}

export function checkRunJson(repository: Repository, run: CheckRun): Json {
  const { id, name, status, conclusion, title = null, summary = null, text = null } = run;
  const url = apiUrl(repository, `/check-runs/${id}`);
  const suite = checkSuiteJson(repository, run.suite);
  return {
    ...{ id, node_id: run.nodeId, name, status, conclusion, url, head_sha: run.sha },
    html_url: webUrl(repository, `/runs/${id}`),
    ...{ details_url: run.detailsUrl ?? null, external_id: run.externalId ?? "" },
    ...{ started_at: run.startedAt, completed_at: run.completedAt },
    output: { title, summary, text, annotations_count: run.annotations.length, annotations_url: `${url}/annotations` },
    ...{ check_suite: suite, app: suite.app, pull_requests: suite.pull_requests },
  };
}

/** The same, as Actions shows it. */
export function jobJson(repository: Repository, run: CheckRun): Json {
  const { id, name, status, conclusion, startedAt } = run;
  const { runId, name: workflowName } = run.suite.workflow ?? {};
  return {
    ...{ id, node_id: run.nodeId, name, status, conclusion, head_sha: run.sha, head_branch: null },
    ...{ run_id: runId, run_url: apiUrl(repository, `/actions/runs/${runId}`), workflow_name: workflowName },
    ...{ url: apiUrl(repository, `/actions/jobs/${id}`), html_url: run.detailsUrl },
    check_run_url: apiUrl(repository, `/check-runs/${id}`),
    ...{ created_at: startedAt, started_at: startedAt, completed_at: run.completedAt },
    ...{ labels: [], runner_id: null, runner_name: null, runner_group_id: null, runner_group_name: null },
  };
}

export function statusJson(repository: Repository, status: CommitStatus): Json {
  const { id, state, context, description = null, createdAt } = status;
  return {
    ...{ id, node_id: status.nodeId, state, context, description, target_url: status.targetUrl ?? null },
    ...{ avatar_url: null, created_at: createdAt, updated_at: createdAt },
    url: apiUrl(repository, `/statuses/${status.sha}`),
    creator: userJson(repository.world, status.creator),
  };
}
