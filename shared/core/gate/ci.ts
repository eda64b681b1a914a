import { matchesText } from "../../util/globs.ts";
import type { Config } from "../config/effective.ts";
import { bareLogin } from "../pull/logins.ts";
import type { BranchRules, Check } from "../pull/types.ts";
import {
  follows,
  hasFailed,
  type IsIgnored,
  isCutShort,
  isGone,
  isRedone,
  isSameJob,
  isSettled,
  isSuperseded,
  passesSince,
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
  const isFollowed = (check: Check) => unfinished.some((run) => follows(run, check));
  // Cancelling or rerunning an older run can create its jobs last.
  const isOvertaken = (job: Check) =>
    (hasFailed(job) || isCutShort(job)) && passesSince(job, checks).some(({ suite }) => suite !== job.suite);
  const newest = newestResults(checks.filter((check) => check.kind !== "workflow" && !isOvertaken(check)));
  const current = newest
    .filter((job) => !hasFailed(job) || !isFollowed(job))
    .flatMap((job) => (isSuperseded(job, checks, isIgnored) ? lastSkipAfter(job, checks) : job));
  const ignored = current.filter(({ name }) => isIgnored(name));
  const jobs = current.filter((job) => !ignored.includes(job));

  // The newest result of a name can be an older run's pass, so each failure and cancellation needs its own answer.
  const unmended = checks.filter(
    (check) => (hasFailed(check) || isLeftQueued(check)) && !isMended(check, checks, isIgnored),
  );
  const isUnderWay = (check: Check) =>
    isFollowed(check) ||
    unfinished.some(({ suite }) => suite === check.suite && !check.isPosted) ||
    newest.some((job) => job.state === "pending" && !isCutShort(job) && isSameJob(job, check));
  const isShown = (check: Check) =>
    jobs.some((job) =>
      check.kind === "workflow"
        ? job.suite === check.suite && job.state === check.state
        : isSameJob(job, check) && hasFailed(job),
    );
  const unshown = [...unfinished, ...unmended.filter((check) => !isUnderWay(check))].filter((one) => !isShown(one));
  const retried = unmended.filter((check) => check.state === "failed" && isUnderWay(check));
  return {
    standing: [...jobs, ...unshown],
    ignored,
    stranded: strandedSkips(jobs, ignored, checks, isIgnored).filter((skip) => !isFollowed(skip)),
    retried: retried.filter(
      (one) => one.kind === "run" || !retried.some((job) => job.kind === "run" && job.producer === one.producer),
    ),
  };
}

function isLeftQueued(job: Check): boolean {
  return job.source === "github-actions" && !job.isPosted && isCutShort(job);
}

function isMended(check: Check, checks: readonly Check[], isIgnored: IsIgnored): boolean {
  if (check.kind === "workflow") return isSettled(check, checks, isIgnored);
  return isIgnored(check.name) || passesSince(check, checks).length > 0 || isSuperseded(check, checks, isIgnored);
}

function strandedSkips(jobs: Check[], ignored: Check[], checks: readonly Check[], isIgnored: IsIgnored): Check[] {
  const runs = checks.filter(({ kind }) => kind === "workflow");
  // Until a later run redoes a job, a pass of the same name hides no failure.
  const isFinal = (job: Check) => job.kind === "run" && !isRedone(job, checks);
  const troubled = [...ignored, ...checks.filter((job) => isIgnored(job.name) && isFinal(job))].filter(
    (job) => (hasFailed(job) || isCutShort(job)) && !job.isPosted && runs.some(({ suite }) => suite === job.suite),
  );
  return jobs
    .filter(({ state, isPosted }) => state === "skipped" && !isPosted)
    .filter((skip) => troubled.some(({ producer }) => producer === skip.producer) && !isGone(skip, checks));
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
function lastSkipAfter(dropped: Check, checks: readonly Check[]): Check[] {
  return checks
    .filter((job) => isSameJob(job, dropped) && job.state === "skipped" && job.attempt > dropped.attempt)
    .sort((one, other) => one.attempt - other.attempt)
    .slice(-1);
}

/** GitHub does not tell earlier attempts apart, so a pass among them may be another job's, of the same name. */
function failureRerunAs(
  { source, suite, name, isPosted, isEarlierAttempt }: Check,
  checks: readonly Check[],
): Check | undefined {
  if (source !== "github-actions" || isPosted || isEarlierAttempt) return undefined;
  return checks.find(
    (job) => job.isEarlierAttempt && !job.isPosted && job.suite === suite && job.name === name && hasFailed(job),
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
