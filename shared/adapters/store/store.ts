import type { Hold } from "../../core/gate/landing/holds.ts";
import type { Line } from "../../core/gate/landing/line.ts";
import type { MergeRecord } from "../../core/gate/landing/merge-record.ts";
import type { Rerun } from "../../core/gate/landing/rerun.ts";
import type { Change, Proposal } from "../../core/gate/types.ts";
import type { PullRef, RepositoryRef, RunRef } from "../../core/jobs/jobs.ts";
import { fullName } from "../../core/jobs/jobs.ts";
import type { RunUsage } from "../../core/model/usage.ts";
import type { BranchRules } from "../../core/pull/types.ts";
import type { Lesson } from "../../core/review/lessons.ts";
import type { SweepResult } from "../../core/sweep/types.ts";
import type { TrackedFinding } from "../../core/threads/types.ts";
import { isoTime } from "../../util/time.ts";
import type { KnownRelease } from "../releases/lookups.ts";
import { type Collection, type Counter, collection, counter, type Doc, doc } from "./collection.ts";
import { type DueRows, dueRows } from "./due.ts";
import type * as Records from "./records.ts";
import type { WrittenCheckRun } from "./records.ts";
import type { Filing, Page, Table } from "./table.ts";

/** Which item lives under which key, and for how long. */

const SCRATCH_DAYS = 14;
const RESULT_DAYS = 90;

export interface PullRecords {
  state: Doc<Records.PullState>;
  /** By flow. */
  swept: Collection<Records.Swept>;
  /** By head. */
  proposals: Collection<Records.StoredProposal>;
  /** A copy of the newest proposal, which is the one that lists show. */
  currentProposal: Doc<Records.StoredProposal>;
  /** Another, kept only while the pull request is open, so that listing those never wades through closed ones. */
  openProposal: Doc<Records.OpenPull>;
  /** By head. */
  reruns: Collection<Rerun>;
  merge: Doc<MergeRecord>;
  changes: Collection<{ change: Change; at: number }>;
  reviews: Collection<Records.ReviewRecord>;
  runs: Collection<Records.ReviewRun>;
  /** Adds a part to the run's set, and answers the set. */
  finishPart(runId: string, part: string): Promise<string[]>;
  partFailures: Collection<Records.PartFailure>;
  groupResults: Collection<Records.StoredGroupResult>;
  verifications: Collection<Records.StoredVerification>;
  checkResults: Collection<Records.StoredCheckResult>;
  usage(run: Pick<RunRef, "runId" | "head">): Counter<Exclude<keyof RunUsage, "head">>;
  listUsage(): Promise<RunUsage[]>;
  /** The names that the model's replies carried. */
  models: Collection<{ name: string }>;
  findings: Collection<TrackedFinding>;
  reviewChecks: Collection<Records.ReviewCheck>;
  /** The last upgrade brief that the gate asked for. */
  askedBrief: Doc<{ bumps: string; hasFailure: boolean }>;
  resolution: Doc<Records.Resolution>;
  selfReviews: Collection<Records.SelfReview>;
  followUp: Doc<Records.FollowUp>;
  reviewRequests: Collection<Records.ReviewRequestRecord>;
  panels: Collection<Records.Panel>;
  checkRuns: Collection<WrittenCheckRun>;
  timeline: Collection<Records.TimelineEntry>;
}

export interface SweepRecords {
  sweep: Doc<Records.Sweep>;
  pending: Collection<Records.SweepTask>;
  results: Collection<SweepResult>;
  writes: Counter<"writes">;
  /** The same writes by repository, for a reader who may see only some. */
  writesIn(repo: string): Counter<"writes">;
  listWrites(): Promise<{ repo: string; writes: number }[]>;
}

export interface Paging {
  limit: number;
  cursor?: string;
}

export interface ProposalQuery extends Paging {
  repoId?: number;
  /** The first and the last `updatedAt`. */
  between?: [string, string];
  keep?(proposal: Proposal): boolean;
}

export interface Store {
  pull(ref: Pick<PullRef, "repoId" | "number">): PullRecords;
  /** The pull requests that have had this commit as their head, and check runs outside any pull request. */
  commit(
    repoId: number,
    sha: string,
  ): { pulls: Collection<{ number: number }> } & Record<"checkRuns" | "queueRuns", Collection<WrittenCheckRun>>;
  repositoryNamed(name: string): Doc<RepositoryRef>;
  lastGoodPolicy(repository: string): Doc<{ text: string }>;
  daily(repository: RepositoryRef, day: string): Counter<Records.DailyAmount>;
  /** What every repository together spent that day. */
  spend(day: string): Counter<"usd">;
  lessons(repoId: number): Collection<Lesson>;
  /** By base branch. */
  lines(repoId: number): Collection<Line>;
  /** By branch, as last read. */
  rules(repoId: number): Collection<{ rules: BranchRules; stamp: string; at: number }>;
  /** By `moveKeyOf`. */
  landed(repoId: number): Collection<Records.Landed>;
  holds: Collection<Hold>;
  freezes: Collection<Records.StoredFreeze>;
  sweep(id: string): SweepRecords;
  lease(name: string): Doc<{ holder: string; until: number }>;
  /** Present while an operator has paused all writes. */
  pause: Doc<{ by: string; at: number }>;
  resumed: Doc<{ at: number }>;
  pass(id: string): Doc<Records.StoredPass>;
  deliveryScan: Doc<Records.DeliveryScan>;
  /** By GUID. */
  failedDeliveries: Collection<Records.FailedDelivery>;
  /** When a click whose delivery failed was made, by the delivery's id. */
  replayedClick(guid: string): Doc<{ at: number }>;
  openPullsPruned: Doc<{ at: number }>;
  readyPullsChecked: Doc<{ at: number }>;
  /** By package URL, and shared by all repositories: only public releases are kept. */
  release(url: string): Doc<KnownRelease>;
  /** When a version with no trusted date first came before the gate, by a digest of all that identifies it. */
  firstSeen(key: string): Doc<{ at: number }>;
  /** Present once a branch of an action's repository was seen to reach the commit. */
  ownCommit(repoId: number, sha: string): Doc<{ at: number }>;
  due: DueRows;
  /** Newest first. A page may be short, or empty, and still have a cursor. */
  listProposals(query: ProposalQuery): Promise<Page<Records.StoredProposal>>;
  /** Those in which a bump waits, or that a merge has stopped. */
  listLines(query: Paging): Promise<Page<Line>>;
  listOpenPulls(query: Paging): Promise<Page<Records.OpenPull>>;
  listReviews(query: Paging): Promise<Page<Records.ReviewRecord>>;
  listLessons(query: Paging): Promise<Page<Lesson>>;
  listResolutions(query: Paging & { from: string }): Promise<Page<Records.Resolution>>;
  listSweeps(query: Paging): Promise<Page<Records.Sweep>>;
  listDailyTotals(query: Paging & { from: string; to: string }): Promise<Page<Records.DailyTotals>>;
}

function keptFor(days?: number): () => Filing {
  return () => ({ days });
}

export function createStore(table: Table, historyDays: number): Store {
  const history = keptFor(historyDays);
  return {
    pull: (ref) => pullRecords(table, ref, historyDays),
    commit: (repoId, sha) => ({
      pulls: collection(table, `COMMIT#${repoId}#${sha}`, "PULL", history),
      checkRuns: collection(table, `COMMIT#${repoId}#${sha}`, "CHECK", keptFor(SCRATCH_DAYS)),
      queueRuns: collection(table, `COMMIT#${repoId}#${sha}`, "QUEUECHECK", keptFor(SCRATCH_DAYS)),
    }),
    repositoryNamed: (name) => doc(table, `NAME#${name.toLowerCase()}`, "REPOSITORY", keptFor()),
    lastGoodPolicy: (name) => doc(table, `NAME#${name.toLowerCase()}`, "POLICY", keptFor()),
    daily: (repository, day) =>
      counter(
        table,
        `REPOSITORY#${repository.repoId}`,
        `DAY#${day}`,
        { days: historyDays, list1: { pk: "DAYS", sk: `${day}#${repository.repoId}` } },
        { repo: fullName(repository), repoId: repository.repoId, day },
      ),
    spend: (day) => counter(table, `SPEND#${day}`, "SPEND", { days: historyDays }),
    lessons: (repoId) =>
      collection<Lesson>(table, `REPOSITORY#${repoId}`, "LESSON", ({ at }) => ({ list1: { pk: "LESSONS", sk: at } })),
    lines: (repoId) =>
      collection<Line>(table, `REPOSITORY#${repoId}`, "LINE", ({ base, places, brokenBy }) => ({
        days: historyDays,
        list1: places.length > 0 || brokenBy !== undefined ? { pk: "LINES", sk: `${repoId}#${base}` } : undefined,
      })),
    rules: (repoId) => collection(table, `REPOSITORY#${repoId}`, "RULES", keptFor(1)),
    landed: (repoId) => collection(table, `REPOSITORY#${repoId}`, "LANDED", history),
    holds: collection<Hold>(table, "HOLDS", "HOLD", ({ lifted }) => ({ days: lifted && historyDays })),
    freezes: collection<Records.StoredFreeze>(table, "FREEZES", "FREEZE", ({ thawed }) => ({
      days: thawed && historyDays,
    })),
    sweep: (id) => ({
      sweep: doc<Records.Sweep>(table, `SWEEP#${id}`, "SWEEP", ({ startedAt }) => ({
        days: historyDays,
        list1: { pk: "SWEEPS", sk: isoTime(startedAt) },
      })),
      pending: collection(table, `SWEEP#${id}`, "PENDING", keptFor(SCRATCH_DAYS)),
      results: collection(table, `SWEEP#${id}`, "RESULT", history),
      writes: counter(table, `SWEEP#${id}`, "WRITES", history()),
      writesIn: (repo) => counter(table, `SWEEP#${id}`, `WRITES#${repo}`, history(), { repo }),
      listWrites: () => table.list(`SWEEP#${id}`, "WRITES#"),
    }),
    lease: (name) => doc(table, `LEASE#${name}`, "LEASE", keptFor(1)),
    pause: doc(table, "SYSTEM", "PAUSE", keptFor()),
    resumed: doc(table, "SYSTEM", "RESUMED", keptFor(1)),
    pass: (id) => doc(table, `PASS#${id}`, "PASS", keptFor(2)),
    deliveryScan: doc(table, "SYSTEM", "DELIVERY-SCAN", keptFor()),
    failedDeliveries: collection(table, "DELIVERIES", "FAILED", keptFor(4)),
    replayedClick: (guid) => doc(table, `CLICK#${guid}`, "CLICK", keptFor(4)),
    openPullsPruned: doc(table, "SYSTEM", "OPEN-PRUNED", keptFor()),
    readyPullsChecked: doc(table, "SYSTEM", "READY-CHECKED", keptFor()),
    release: (url) => doc(table, `RELEASE#${url}`, "RELEASE", keptFor(RESULT_DAYS)),
    firstSeen: (key) => doc(table, `SEEN#${key}`, "FIRST-SEEN", history),
    ownCommit: (repoId, sha) => doc(table, `COMMIT#${repoId}#${sha}`, "OWN", keptFor(RESULT_DAYS)),
    due: dueRows(table),
    listProposals: (query) => listProposals(table, query),
    listLines: (paging) => table.page({ list: "list1", pk: "LINES", ...paging }),
    listOpenPulls: (paging) => table.page({ list: "list1", pk: "OPEN", newestFirst: true, ...paging }),
    listReviews: (paging) => table.page({ list: "list1", pk: "REVIEWS", newestFirst: true, ...paging }),
    listLessons: (paging) => table.page({ list: "list1", pk: "LESSONS", newestFirst: true, ...paging }),
    listResolutions: ({ from, ...paging }) =>
      table.page({ list: "list1", pk: "RESOLUTIONS", between: [from, "~"], newestFirst: true, ...paging }),
    listSweeps: (paging) => table.page({ list: "list1", pk: "SWEEPS", newestFirst: true, ...paging }),
    listDailyTotals: ({ from, to, ...paging }) =>
      table.page({ list: "list1", pk: "DAYS", between: [from, `${to}~`], ...paging }),
  };
}

function pullRecords(
  table: Table,
  { repoId, number }: Pick<PullRef, "repoId" | "number">,
  historyDays: number,
): PullRecords {
  const pk = `PULL#${repoId}#${number}`;
  const [history, results, scratch] = [keptFor(historyDays), keptFor(RESULT_DAYS), keptFor(SCRATCH_DAYS)];
  // What people decided never expires: a declined finding must not come back on an old pull request.
  const forEver = keptFor();
  return {
    state: doc(table, pk, "STATE", forEver),
    swept: collection(table, pk, "SWEPT", keptFor(2)),
    proposals: collection(table, pk, "PROPOSAL", history),
    currentProposal: doc<Records.StoredProposal>(table, pk, "CURRENT", ({ proposal }) => ({
      days: historyDays,
      list1: { pk: "PROPOSALS", sk: proposal.updatedAt },
      list2: { pk: `PROPOSALS#${repoId}`, sk: proposal.updatedAt },
    })),
    openProposal: doc<Records.OpenPull>(table, pk, "OPEN", ({ proposal }) => ({
      days: historyDays,
      list1: { pk: "OPEN", sk: proposal.updatedAt },
    })),
    reruns: collection(table, pk, "RERUN", history),
    merge: doc(table, pk, "MERGE", history),
    changes: collection(table, pk, "CHANGE", keptFor(1)),
    reviews: collection<Records.ReviewRecord>(table, pk, "REVIEW", ({ updatedAt }) => ({
      days: historyDays,
      list1: { pk: "REVIEWS", sk: updatedAt },
    })),
    runs: collection(table, pk, "RUN", scratch),
    finishPart: (runId, part) => table.addMember({ pk, sk: `PARTS#${runId}` }, part, SCRATCH_DAYS),
    partFailures: collection(table, pk, "FAILURE", scratch),
    groupResults: collection(table, pk, "GROUP", results),
    verifications: collection(table, pk, "VERIFIED", results),
    checkResults: collection(table, pk, "JUDGED", results),
    usage: ({ runId, head }) => counter(table, pk, `USAGE#${runId}`, history(), { head }),
    listUsage: () => table.list(pk, "USAGE#"),
    models: collection(table, pk, "MODEL", history),
    findings: collection(table, pk, "FINDING", forEver),
    reviewChecks: collection(table, pk, "REVIEW-CHECK", history),
    askedBrief: doc(table, pk, "BRIEF", history),
    resolution: doc<Records.Resolution>(table, pk, "RESOLUTION", ({ mergedAt }) => ({
      days: historyDays,
      list1: { pk: "RESOLUTIONS", sk: mergedAt },
    })),
    selfReviews: collection(table, pk, "SELF-REVIEW", history),
    followUp: doc(table, pk, "FOLLOW-UP", forEver),
    reviewRequests: collection(table, pk, "REQUEST", history),
    panels: collection(table, pk, "PANEL", history),
    checkRuns: collection(table, pk, "CHECK", history),
    timeline: collection(table, pk, "EVENT", results),
  };
}

/** Reads a list to its end, or to `most` items. A cursor in the answer means that it was cut. */
export async function readPages<Item>(
  list: (paging: Paging) => Promise<Page<Item>>,
  most: number,
): Promise<Page<Item>> {
  const items: Item[] = [];
  let cursor: string | null = null;
  do {
    const page: Page<Item> = await list({ limit: Math.min(1000, most - items.length), cursor: cursor ?? undefined });
    items.push(...page.items);
    cursor = page.cursor;
  } while (cursor && items.length < most);
  return { items, cursor };
}

const MAX_PAGES_PER_LIST = 10;

async function listProposals(
  table: Table,
  { repoId, between, keep = () => true, limit, cursor }: ProposalQuery,
): Promise<Page<Records.StoredProposal>> {
  const index =
    repoId === undefined
      ? ({ list: "list1", pk: "PROPOSALS" } as const)
      : ({ list: "list2", pk: `PROPOSALS#${repoId}` } as const);
  let page: Page<Records.StoredProposal> = { items: [], cursor: cursor ?? null };
  for (let read = 0; read < MAX_PAGES_PER_LIST; read++) {
    page = await table.page({ ...index, between, limit, cursor: page.cursor ?? undefined, newestFirst: true });
    page.items = page.items.filter(({ proposal }) => keep(proposal));
    if (page.items.length > 0 || !page.cursor) break;
  }
  return page;
}

export function pullTaskKey({ repoId, number }: Pick<PullRef, "repoId" | "number">): string {
  return `pull#${repoId}#${number}`;
}
