import type { CheckRun, CheckSuite, CommitStatus, Repository, SuiteState } from "./types.ts";

function lastOfEach<T>(items: T[], key: (item: T) => string): T[] {
  return [...new Map(items.map((item) => [key(item), item])).values()];
}

export function runsAt(repository: Repository, sha: string): CheckRun[] {
  return repository.checkRuns.filter((run) => run.sha === sha);
}

export function listedRuns(repository: Repository, sha: string): CheckRun[] {
  return runsAt(repository, sha).filter(({ isWithdrawn }) => !isWithdrawn);
}

/** The newest attempt of each check, across suites of the same workflow and event. */
export function latestRuns(repository: Repository, sha: string): CheckRun[] {
  return lastOfEach(listedRuns(repository, sha), ({ suite: { app, workflow }, name }) =>
    JSON.stringify([app.id, workflow?.name, workflow?.event, name]),
  );
}

/** REST's `filter=latest`, which only looks within one suite. */
export function latestRunsBySuite(repository: Repository, sha: string): CheckRun[] {
  return lastOfEach(listedRuns(repository, sha), ({ suite, name }) => `${suite.id} ${name}`);
}

export function latestStatuses(repository: Repository, sha: string): CommitStatus[] {
  return lastOfEach(
    repository.statuses.filter((status) => status.sha === sha),
    ({ context }) => context,
  );
}

export function outcomeOf(result: CheckRun | CommitStatus): "passing" | "pending" | "failing" {
  const state = "state" in result ? result.state : (result.conclusion ?? "pending");
  if (state === "pending") return state;
  return ["success", "neutral", "skipped"].includes(state) ? "passing" : "failing";
}

/** Pending when there are no results at all, as GitHub's combined status is. */
export function combinedState(results: (CheckRun | CommitStatus)[]): "failure" | "pending" | "success" {
  const outcomes = results.map(outcomeOf);
  if (outcomes.includes("failing")) return "failure";
  return outcomes.length === 0 || outcomes.includes("pending") ? "pending" : "success";
}

/** The first of these that any of its runs has is a suite's conclusion. */
const CONCLUSIONS = ["action_required", "cancelled", "timed_out", "failure", "stale", "success", "neutral", "skipped"];

/** A suite with no run stays queued, as does that of an App that never reports. */
export function suiteState(repository: Repository, suite: CheckSuite): SuiteState {
  if (suite.state) return suite.state;
  const runs = latestRunsBySuite(repository, suite.sha).filter((run) => run.suite === suite);
  if (runs.length === 0) return { status: "queued", conclusion: null };
  if (runs.some(({ conclusion }) => !conclusion)) return { status: "in_progress", conclusion: null };
  const conclusion = CONCLUSIONS.find((wanted) => runs.some((run) => run.conclusion === wanted)) ?? "failure";
  return { status: "completed", conclusion };
}
