import { matchesText } from "../../util/globs.ts";
import type { Config } from "../config/effective.ts";
import { bareLogin } from "../pull/logins.ts";
import type { BranchRules, Check } from "../pull/types.ts";
import {
  follows,
  hasFailed,
  hasPassedSince,
  type IsIgnored,
  isGone,
  isRedone,
  isSettled,
  isSuperseded,
  lastFailed,
} from "./workflow-runs.ts";

/** Turns all that was ever reported on a commit into what stands now. "Did not run" is never "passed". */

export interface CiResults {
  /** One for each job or status, and any workflow run that is unfinished or failed in a way that no job shows. */
  standing: Check[];
  /** What `gate.ignoreChecks` names, and the branch does not require. */
  ignored: Check[];
  /** Jobs that were skipped in a workflow where an ignored job failed or was cancelled. They may have needed it. */
  stranded: Check[];
  /** What failed when it last gave a verdict, and is being run again. */
  retried: Check[];
}

export function ciResults(checks: readonly Check[], isIgnored: IsIgnored = () => false): CiResults {
  const unfinished = checks.filter(({ kind, state }) => kind === "workflow" && state === "pending");
  // A run is often cancelled because the next was queued. Until that one ends, nothing is known.
  const isKnown = (check: Check) => !hasFailed(check) || !unfinished.some((run) => follows(run, check));
  const newest = newestResults(checks.filter(({ kind }) => kind !== "workflow"));
  const jobs = newest.filter(isKnown);
  const current = jobs.flatMap((job) => (isSuperseded(job, checks, isIgnored) ? lastSkipAfter(job, checks) : job));
  const ignored = current.filter(({ name }) => isIgnored(name));
  const standing = current.filter((job) => !ignored.includes(job));
  const failedRuns = checks
    .filter((check) => check.kind === "workflow" && hasFailed(check) && isKnown(check))
    .filter((run) => !isSettled(run, checks, isIgnored));
  const unexplained = [...unfinished, ...failedRuns].filter(
    (run) => !standing.some(({ suite, state }) => suite === run.suite && state === run.state),
  );
  const runs = checks.filter(({ kind }) => kind === "workflow");
  // Until a later run redoes a job, a pass of the same name hides no failure.
  const isFinal = (job: Check) => job.kind === "run" && !isRedone(job, checks);
  const troubled = [...ignored, ...checks.filter((job) => isIgnored(job.name) && isFinal(job))].filter(
    (job) => hasFailed(job) && !job.isPosted && runs.some(({ suite }) => suite === job.suite),
  );
  const stranded = standing
    .filter(
      ({ state, producer, isPosted }) =>
        state === "skipped" && !isPosted && troubled.some((job) => job.producer === producer),
    )
    .filter((skip) => !isGone(skip, checks) && !unfinished.some((run) => follows(run, skip)));
  const retriedJobs = newest.filter(
    (job) => (job.state === "pending" || !isKnown(job)) && !isIgnored(job.name) && lastFailed(job, checks),
  );
  const retriedRuns = runs
    .filter((run) => run.state === "failed" && !isKnown(run) && !isSettled(run, checks, isIgnored))
    .filter((run) => !retriedJobs.some(({ producer }) => producer === run.producer));
  // An older run's pass can be the newest result. It must not hide a failure in a run that is under way, or was rerun.
  const unmended = checks.filter(
    (job) =>
      job.kind === "run" &&
      job.state === "failed" &&
      !job.isPosted &&
      !isIgnored(job.name) &&
      !hasPassedSince(job, checks),
  );
  const failing = unmended.filter((job) => unfinished.some((run) => run.suite === job.suite || follows(run, job)));
  const forgotten = unmended.filter(
    (job) => job.isEarlierAttempt && !failing.includes(job) && !lastFailed(job, checks),
  );
  const retried = [...retriedJobs, ...retriedRuns, ...failing];
  return { standing: [...standing, ...unexplained, ...forgotten], ignored, stranded, retried };
}

/** A job that never started keeps these in its name, braced or bare. A word in one says nothing of the jobs that it stands for. */
const EXPRESSIONS = /\$\{\{.*?(?:\}\}|$)|\b(?:matrix|inputs|needs)\..*/g;

export function ignoredChecks({ gate }: Config, { requiredChecks }: BranchRules): IsIgnored {
  return (name) =>
    (gate.ignoreChecks.includes(name) || matchesText(name.replace(EXPRESSIONS, "\0"), gate.ignoreChecks)) &&
    !requiredChecks.some((check) => check.name === name);
}

/** A pull request's run tests a merge into its base. One from before `sameBaseSince` neither replaces nor is replaced. */
export function keepRunsApart(checks: readonly Check[], sameBaseSince: number): Check[] {
  return checks.map((check) =>
    !check.isPosted && check.event?.startsWith("pull_request") && check.since < sameBaseSince
      ? { ...check, producer: `suite ${check.suite}` }
      : check,
  );
}

/** A rerun replaces earlier attempts, unless it was skipped. A job of the same name in another workflow replaces nothing. */
function newestResults(checks: readonly Check[]): Check[] {
  const results = new Map<string, Check>();
  // Some Apps end a check by posting it again. In a workflow, that would be a second job of the same name.
  const isEnded = (check: Check) =>
    check.state === "pending" &&
    (check.isPosted || check.source !== "github-actions") &&
    checks.some(
      ({ suite, name, attempt, isPosted }) =>
        suite === check.suite && isPosted === check.isPosted && name === check.name && attempt > check.attempt,
    );
  for (const check of checks.filter((one) => !isEnded(one)).sort((one, other) => one.attempt - other.attempt)) {
    const key = JSON.stringify([check.kind, check.producer, check.name]);
    const kept = check.state === "skipped" && (failureRerunAs(check, checks) ?? results.get(key));
    results.set(key, kept || check);
  }
  return [...results.values()];
}

/** Once a job is dropped, it no longer hides a skip of its name. */
function lastSkipAfter({ producer, name, attempt }: Check, checks: readonly Check[]): Check[] {
  return checks
    .filter((job) => job.kind === "run" && job.producer === producer && job.name === name)
    .filter((job) => job.state === "skipped" && job.attempt > attempt)
    .sort((one, other) => one.attempt - other.attempt)
    .slice(-1);
}

/** GitHub does not tell earlier attempts apart, so a pass among them may be another job's, of the same name. */
function failureRerunAs(
  { suite, name, isPosted, isEarlierAttempt }: Check,
  checks: readonly Check[],
): Check | undefined {
  if (isPosted || isEarlierAttempt) return undefined;
  return checks.find(
    (job) =>
      job.isEarlierAttempt && !job.isPosted && job.suite === suite && job.name === name && job.state === "failed",
  );
}

export function namesOf(checks: readonly Check[]): string[] {
  return [...new Set(checks.map(({ name }) => name))].sort();
}

/** Self-hosted Renovate posts under any account, so its statuses are known by name too. All workflows share one account. */
export function isFromDependencyBot({ name, source }: Check, bots: readonly string[]): boolean {
  return (
    /^(renovate|dependabot)(\/|$)/i.test(name) ||
    (bareLogin(source) !== "github-actions" &&
      [...bots, "dependabot", "renovate"].some((bot) => bareLogin(bot) === bareLogin(source)))
  );
}
