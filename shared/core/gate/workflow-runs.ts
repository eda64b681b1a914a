import type { Check } from "../pull/types.ts";

/** What a later run of a workflow makes up for. Names are compared whole: nothing is guessed from how a matrix is spelt. */

export type IsIgnored = (name: string) => boolean;

/** Of two runs that start together, a concurrency group may cancel either. Only then does the other start its jobs. */
const SAME_START = 5000;

export function hasFailed({ state }: Check): boolean {
  return state === "failed" || state === "cancelled";
}

/** Cancelled, or left queued by a run that was. */
export function isCutShort({ state, cancelledAt, isEarlierAttempt }: Check): boolean {
  return state === "cancelled" || (state === "pending" && (cancelledAt !== undefined || isEarlierAttempt === true));
}

/** Whether `run` is a later run of the other's workflow, or a rerun of the attempt that the other was in. */
export function follows(run: Check, other: Check): boolean {
  const { producer, suite = 0, since, until = Infinity, startedAt = until } = run;
  if (suite === other.suite) return other.isEarlierAttempt === true;
  if (endedBefore(run, other)) return false;
  const isRival =
    other.cancelledAt !== undefined && since >= other.since - SAME_START && startedAt >= other.cancelledAt;
  return producer === other.producer && (isRival || suite > (other.suite ?? Infinity));
}

/** A rerun keeps its run's place in the order, though it may start after later runs have ended. */
function endedBefore({ until = Infinity }: Check, { startedAt = 0, lastJobAt = startedAt }: Check): boolean {
  return until < lastJobAt - SAME_START;
}

/** Whether a failed or cancelled run has nothing to say beyond what jobs show. */
export function isSettled(run: Check, checks: readonly Check[], isIgnored: IsIgnored): boolean {
  const causes = jobsBeside(run, checks).filter(hasFailed);
  // Ignored jobs explain why their run failed. A run that was cancelled may have jobs that never started.
  const isExplained =
    run.state === "failed" &&
    causes.every(({ name }) => isIgnored(name)) &&
    causes.some(({ state }) => state === "failed");
  return isExplained || runsAfter(run, checks).some((later) => makesUpFor(later, run, checks, isIgnored));
}

/** A run that was cut short can keep a name that its successor never has, such as that of a matrix before it is expanded. */
export function isSuperseded(job: Check, checks: readonly Check[], isIgnored: IsIgnored): boolean {
  if (job.kind !== "run" || job.isPosted || !isCutShort(job)) return false;
  return runsAfter(job, checks).some((later) => lacks(later, job, checks) && makesUpFor(later, job, checks, isIgnored));
}

export function isSameJob(one: Check, other: Check): boolean {
  return one.kind === other.kind && one.producer === other.producer && one.name === other.name;
}

/** In its own run, or in one that follows it. */
export function passesSince(job: Check, checks: readonly Check[]): Check[] {
  const suites = [job, ...runsAfter(job, checks)].map(({ suite }) => suite);
  return checks.filter(
    (pass) =>
      pass.state === "passed" &&
      isSameJob(pass, job) &&
      suites.includes(pass.suite) &&
      !endedBefore(pass, job) &&
      (pass.suite === job.suite
        ? pass.attempt > job.attempt
        : isFromLaterRun(pass, job) && (pass.attempt > job.attempt || isCutShort(job) || startedAfter(pass, job))),
  );
}

function startedAfter({ startedAt = 0 }: Check, { until = Infinity }: Check): boolean {
  return startedAt > until;
}

/** An older run can follow by its rerun, which says nothing for the passes of its first attempt. */
function isFromLaterRun({ suite = 0, startedAt = 0 }: Check, job: Check): boolean {
  return suite > (job.suite ?? 0) || startedAt >= (job.cancelledAt ?? Infinity);
}

/** Whether the newest run of its workflow no longer has a job of this name. */
export function isGone(job: Check, checks: readonly Check[]): boolean {
  const newest = runsAfter(job, checks).at(-1);
  return newest !== undefined && hasVerdict(newest) && ranAJob(newest, checks) && lacks(newest, job, checks);
}

/** Whether a later run is under way, or ran something and did not skip this job. */
export function isRedone(job: Check, checks: readonly Check[]): boolean {
  return runsAfter(job, checks).some(
    (run) => run.state === "pending" || (ranAJob(run, checks) && named(jobsBeside(run, checks), job).every(hasVerdict)),
  );
}

export function ranAJob(run: Check, checks: readonly Check[]): boolean {
  return jobsBeside(run, checks).some(hasVerdict);
}

/** Whether `run` redid each job that failed beside `old`, and skipped nothing that might stand for one that never finished. */
function makesUpFor(run: Check, old: Check, checks: readonly Check[], isIgnored: IsIgnored): boolean {
  const earlier = jobsBeside(old, checks);
  const counted = checks.filter(
    ({ kind, producer, name }) => kind === "run" && producer === run.producer && !isIgnored(name),
  );
  const [before, after] = [earlier.filter(({ name }) => !isIgnored(name)), jobsBeside(run, counted)];
  // A run can succeed with every job skipped or ignored.
  const hasRun = ranAJob(run, counted.length > 0 ? counted : checks);
  const hadNoNeed =
    old.state === "cancelled" && after.length > 0 && after.every((job) => passedBefore(named(counted, job), checks));
  if (isUnfinished(run) || !(hasRun || hadNoNeed)) return false;
  const losesName = earlier.some((job) => isUnfinished(job) && lacks(run, job, checks));
  if (losesName && !mayHaveExpanded(run, earlier, checks)) return false;

  return [...before, ...after].every((job) => {
    // Several jobs can share a name.
    const [was, is] = [named(before, job), named(after, job)];
    const skips = is.filter(({ state }) => state === "skipped").length;
    // GitHub does not tell earlier attempts apart. A name repeats there, and a skip in one excuses none in another.
    const had = was.filter(({ isEarlierAttempt }) => !isEarlierAttempt).length;
    if (was.some(({ state }) => state === "failed")) return skips === 0 && is.length >= Math.max(had, 1);
    if (was.some(isUnfinished)) return skips === 0;
    return skips <= had || passedBefore(named(counted, job), checks);
  });
}

/** A job that has lost its name may have run under another. It may also be behind any new skip, ignored or not. */
function mayHaveExpanded(run: Check, earlier: readonly Check[], checks: readonly Check[]): boolean {
  const jobs = jobsBeside(run, checks);
  const skipsOf = (some: readonly Check[]) => some.filter((job) => job.state === "skipped" && !job.isEarlierAttempt);
  const hasNewSkip = skipsOf(jobs).some(
    (job) => named(skipsOf(jobs), job).length > named(skipsOf(earlier), job).length,
  );
  // A run that failed may have ended before it made a matrix's jobs.
  return (
    !hasNewSkip && (run.state === "passed" || jobs.some((job) => job.state === "passed" && !named(earlier, job).length))
  );
}

function hasVerdict({ state }: Check): boolean {
  return state === "passed" || state === "failed";
}

function isUnfinished({ state }: Check): boolean {
  return state === "cancelled" || state === "pending";
}

function named(jobs: readonly Check[], { name }: Check): Check[] {
  return jobs.filter((job) => job.name === name);
}

/** Whether a run that succeeded really ran all that it had of these jobs. */
function passedBefore(jobs: readonly Check[], checks: readonly Check[]): boolean {
  return checks
    .filter(({ kind, state }) => kind === "workflow" && state === "passed")
    .map((run) => jobsBeside(run, jobs))
    .some((results) => results.length > 0 && results.every(hasVerdict));
}

function lacks(run: Check, job: Check, checks: readonly Check[]): boolean {
  return named(jobsBeside(run, checks), job).length === 0;
}

/** The jobs of a run's newest attempt or, for a job from before that, of its earlier ones. */
function jobsBeside({ suite, isEarlierAttempt }: Check, checks: readonly Check[]): Check[] {
  return checks.filter(
    (job) => job.kind === "run" && !job.isPosted && job.suite === suite && job.isEarlierAttempt === isEarlierAttempt,
  );
}

/** Oldest first. */
function runsAfter(check: Check, checks: readonly Check[]): Check[] {
  return checks
    .filter((run) => run.kind === "workflow" && follows(run, check))
    .sort((one, other) => one.attempt - other.attempt);
}
