import { sameLogin } from "../../core/pull/logins.ts";
import type { Check, Unreadable } from "../../core/pull/types.ts";
import { Wait } from "../../util/errors.ts";
import {
  checksFields,
  hidesChecks,
  hidesWorkflow,
  isForbiddenCheck,
  type RawChecks,
  type RawCountedSuite,
  rollupFields,
  stateOf,
  suiteFields,
  toCheck,
  toWorkflowCheck,
} from "./checks-query.ts";
import type { RepositoryClient } from "./client.ts";
import { allNodes, type Connection, type GraphqlError, queryRepository } from "./graphql.ts";

export const CHECKS_UNREADABLE = { unreadable: "the App needs Checks: read and Commit statuses: read" };

/** The first page of a commit's checks, where another query brought it along, and that query's errors. */
export interface ChecksSoFar {
  page: RawChecks | undefined;
  errors: readonly GraphqlError[];
  pageSize: number;
}

/** Every job, status and workflow run on a commit, superseded ones too. */
export async function readChecks(
  client: RepositoryClient,
  sha: string,
  { page, errors: earlierErrors, pageSize }: ChecksSoFar = { page: undefined, errors: [], pageSize: 100 },
): Promise<Check[] | Unreadable> {
  const errors = [...earlierErrors];

  async function read(fields: string, after?: string | null): Promise<RawChecks> {
    const { object } = await queryRepository<{ object: RawChecks | null }>(client, {
      fields: `object(oid: $sha) { ... on Commit { ${fields} } }`,
      variables: { sha: ["GitObjectID!", sha], ...(after !== undefined && { after: ["String", after] }) },
      tolerate: (error) => errors.push(error) > 0 && isForbiddenCheck(error),
    });
    if (!object) throw new Error(`GitHub does not have commit ${sha}`);
    return object;
  }

  async function all<Node>(
    fields: (paging: string) => string,
    pick: (raw: RawChecks) => Connection<Node> | null | undefined,
  ): Promise<Node[]> {
    const connection = pick(first);
    if (!connection) return [];
    return allNodes(connection, async (after) => {
      const next = pick(await read(fields(`first: ${pageSize}, after: $after`), after));
      if (!next) throw new Wait("the checks changed while they were being read", 5);
      return next;
    });
  }

  const first = page ?? (await read(checksFields(pageSize)));
  const contexts = await all(rollupFields, (raw) => raw.statusCheckRollup?.contexts);
  const suites = await all(suiteFields, (raw) => raw.checkSuites);
  if (errors.some(hidesChecks)) return CHECKS_UNREADABLE;
  // The suite of an App that never reports stays queued for ever, so only those of workflows count.
  const areHidden = errors.some(hidesWorkflow);
  const listed = contexts.map(toCheck);
  const workflows = suites.filter((suite) => {
    const { workflowRun, app, status } = suite;
    const hasJob = listed.some((check) => check.suite === suite.databaseId && !check.isPosted);
    const mayBeRun = areHidden || hasJob || (status === "COMPLETED" && !holdsOnlyPosted(suite, listed));
    return workflowRun || (mayBeRun && app?.slug === "github-actions");
  });
  const foreign = suites.filter(({ app }) => !sameLogin(`${app?.slug}[bot]`, client.self));
  const unlisted = await unlistedJobs(client, sha, foreign, listed);
  const jobs = [...listed, ...unlisted].map((job) => inPlaceOfOriginal(job, unlisted));
  // A job that GitHub counts, and lists nowhere, may have failed.
  const incomplete = foreign.filter((suite) => lacksJobs(suite, jobs));
  const runs = [...new Set([...workflows, ...incomplete])].map((suite) =>
    toWorkflowCheck(incomplete.includes(suite) ? { ...suite, status: "QUEUED" } : suite, jobs),
  );
  const askedAgain = foreign.filter((suite) => isAskedAgain(suite, jobs)).map(({ databaseId }) => databaseId);
  return [
    ...jobs.map((job): Check => (askedAgain.includes(job.suite ?? 0) ? { ...job, isAskedAgain: true } : job)),
    ...runs,
  ].map((check) => withCancellation(check, runs));
}

/** A job in a cancelled run can fail, be skipped or stay queued for that reason alone. */
function withCancellation(check: Check, runs: readonly Check[]): Check {
  const run = check.isEarlierAttempt ? undefined : runs.find(({ suite }) => suite === check.suite);
  const ownEnd = check.state === "cancelled" ? (check.until ?? Number.MAX_SAFE_INTEGER) : undefined;
  return { ...check, cancelledAt: run?.cancelledAt ?? ownEnd };
}

/** "Re-run failed jobs" lists the passed ones again, with new ids and their old times. They are no newer for that. */
function inPlaceOfOriginal(job: Check, earlier: readonly Check[]): Check {
  const originals = earlier.filter(
    ({ suite, name, state, until }) =>
      suite === job.suite && name === job.name && state === job.state && until === job.until,
  );
  return job.state === "passed" && job.source === "github-actions" && !job.isPosted
    ? { ...job, attempt: Math.min(job.attempt, ...originals.map(({ attempt }) => attempt)) }
    : job;
}

/** Asking an App to run again reopens its suite, and leaves its checks as they were. */
function isAskedAgain({ databaseId, app, status }: RawCountedSuite, jobs: readonly Check[]): boolean {
  const own = jobs.filter(({ suite }) => suite === databaseId);
  // Some Apps end a check by posting it again. The first may keep its suite in progress, but not queued.
  const isEnded = ({ name, attempt }: Check) => own.some((later) => later.name === name && later.attempt > attempt);
  const isRunning = own.some((check) => check.state === "pending" && (status === "IN_PROGRESS" || !isEnded(check)));
  return app?.slug !== "github-actions" && status !== "COMPLETED" && !isRunning;
}

function holdsOnlyPosted(suite: RawCountedSuite, listed: readonly Check[]): boolean {
  const own = listed.filter((check) => check.suite === suite.databaseId);
  // A run that could not start has no workflow to show either, and others' checks can be filed under it.
  const state = stateOf(suite);
  const isExplained = state === "passed" || state === "skipped" || own.some((check) => check.state === state);
  const isOnlyPosted = own.length > 0 && own.every(({ isPosted }) => isPosted) && !lacksJobs(suite, listed);
  return isOnlyPosted && isExplained && suite.conclusion !== "STARTUP_FAILURE";
}

function lacksJobs({ databaseId, checkRuns }: RawCountedSuite, jobs: readonly Check[]): boolean {
  return (checkRuns?.totalCount ?? 0) > jobs.filter(({ suite }) => suite === databaseId).length;
}

/** A rerun takes the earlier attempt off GitHub's list, so a job that is skipped now would hide that it failed then. */
async function unlistedJobs(
  client: RepositoryClient,
  sha: string,
  suites: readonly RawCountedSuite[],
  listed: readonly Check[],
): Promise<Check[]> {
  const { octokit, at } = client;
  const incomplete = suites.filter((suite) => lacksJobs(suite, listed));
  if (incomplete.length === 0) return [];
  const all = await octokit.paginate(octokit.checks.listForRef, { ...at, ref: sha, filter: "all", per_page: 100 });
  const unlisted: Check[] = [];
  for (const checkSuite of incomplete) {
    const own = listed.filter(({ suite }) => suite === checkSuite.databaseId);
    const ids = own.flatMap(({ isPosted, attempt }) => (isPosted ? [] : attempt));
    // GitHub lists no job at all of some runs, such as one that was started by hand.
    const newest = ids.length === 0 ? await newestJobIds(client, checkSuite) : undefined;
    const jobs = all.filter(
      ({ id, check_suite }) => check_suite?.id === checkSuite.databaseId && !own.some(({ attempt }) => attempt === id),
    );
    for (const { id, name, status, conclusion, started_at, completed_at, details_url: detailsUrl } of jobs) {
      const times = { startedAt: started_at, completedAt: completed_at };
      const state = { status: status.toUpperCase(), conclusion: conclusion?.toUpperCase() ?? null, ...times };
      const job = toCheck({ __typename: "CheckRun", databaseId: id, name, ...state, detailsUrl, checkSuite });
      const isEarlier = newest ? !newest.includes(id) : id < Math.max(...ids);
      unlisted.push(isEarlier ? { ...job, isEarlierAttempt: true } : job);
    }
  }
  return unlisted;
}

async function newestJobIds({ octokit, at }: RepositoryClient, { workflowRun }: RawCountedSuite): Promise<number[]> {
  if (!workflowRun) return [];
  const query = { ...at, run_id: workflowRun.databaseId, filter: "latest" as const, per_page: 100 };
  return (await octokit.paginate(octokit.actions.listJobsForWorkflowRun, query)).map(({ id }) => id);
}
