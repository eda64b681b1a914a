import type { CheckResult } from "../../core/checks/repository-check.ts";
import type { SizeLimits } from "../../core/config/effective.ts";
import type { Autonomy, Flow } from "../../core/config/settings.ts";
import type { Refresh } from "../../core/gate/landing/refresh.ts";
import type { Operation, Proposal, ReviewState } from "../../core/gate/types.ts";
import type { JobOf } from "../../core/jobs/jobs.ts";
import type { Usage } from "../../core/model/types.ts";
import type { CheckRun } from "../../core/pull/types.ts";
import type { Verification } from "../../core/review/prompts/verify.ts";
import type { Finding, Gap, GroupResult } from "../../core/review/types.ts";
import type { SweepResult } from "../../core/sweep/types.ts";

/** The stored formats. A change to one must leave older items readable. */

/** One item, in parts that each have one writer. */
export type PullState = Readonly<SeenState & SteeringState & GateState & ReviewProgress & RequesterState>;

/** Written by whoever reads the pull request. */
export interface SeenState {
  /** Since when this head has stood on this base, as far as we know, and whether we saw anything before it. */
  seen?: { head: string; base: string; since: number; readAt: number; hasMoved?: true };
  seenOpen?: { isOpen: boolean; readAt: number };
  /** Until when a read may lack something that holds the change. */
  mayTrailUntil?: number;
}

/** What people asked for. */
export interface SteeringState {
  pausedBy?: string;
  /** When it was last known to be paused, and a writer's newest resume. Commands can arrive out of order. */
  pausedAt?: number;
  resumedAt?: number;
  /** The head of a fork that a maintainer asked to have reviewed, and the `baseKeyOf` its base then. */
  trustedForkHead?: string;
  trustedForkBase?: string;
}

export interface GateState {
  /** Set once a flow or a command has taken the pull request up; from then on it has a proposal comment. */
  takenUpAs?: Operation;
  /** When the last finished evaluation began. Older hints are skipped. */
  evaluatedAt?: number;
  /** When the newest check event came whose evaluation was put off. */
  putOffAt?: number;
  mandate?: Mandate;
  /** When the newest command to merge that has been acted on was given. */
  commandAt?: number;
  wasAskedToMerge?: boolean;
  /** What the newest `auto` sweep found. A retry of its job asks about that, not about what has come since. */
  sweepSaw?: { sweepId: string; askedAt?: number; head: string; base: string; lastEventId: string };
  /** The newest few. */
  refreshes?: Refresh[];
  /** The head at which a security fix was given a sweep of its own. */
  urgentHead?: string;
}

export interface ReviewProgress {
  /** The one review run whose work still counts. */
  run?: { id: string; head: string; wantsVerdict: boolean; isDispatched: boolean };
  publishedRun?: { id: string; head: string };
  hasVerdict?: boolean;
  /** At any head. From then on, even a version-only bump needs its review. */
  hasFiredCheck?: boolean;
}

export interface RequesterState {
  /** The head on which we already asked GitHub to merge the base in. */
  updatedHead?: string;
}

/** What a flow's last sweep found. It counts only while the fingerprint of its inputs is the same. */
export interface Swept {
  fingerprint: string;
  at: number;
  result: SweepResult;
}

/** An `auto` invocation that could not finish at once. It lasts a day at most. */
export interface Mandate {
  operation: Operation;
  askedBy: string;
  askedAt: number;
  base: string;
  head: string;
  /** The newest event when it was granted. Those after it can end it. */
  lastEventId?: string;
  /** A steward sweep's authority follows these same bumps across the bot's rebases, and a person's across our refresh. */
  bumpsKey?: string;
  limits?: Partial<SizeLimits>;
  sweepId?: string;
}

/** A bump that merged. Were the same move proposed again, someone has undone it. */
export interface Landed {
  number: number;
  /** The base's tip before it. */
  onto: string;
  at: number;
}

/** The operator's stop on merges. */
export interface StoredFreeze {
  id: string;
  /** Names or patterns. Absent for the whole deployment. */
  repos?: string[];
  reason: string;
  by: string;
  at: number;
  until?: number;
  thawed?: { by: string; at: number };
}

export interface StoredProposal {
  proposal: Proposal;
  repoId: number;
  /** The base's tip when it was judged. */
  baseSha?: string;
  /** See `baseKeyOf`. */
  baseKey?: string;
  earlierAlerts?: number[];
  /** Set just before the merge call, so that a crash after it still ends as our merge. */
  isMergeSent?: boolean;
  /** When we put it in the merge queue. */
  queuedAt?: number;
  /** A sweep sent the merge on the strength of the opt-in label, so it stays queued only with that label. */
  needsLabel?: boolean;
  /** The newest event and pause when the merge was sent. Later ones end a queued merge. */
  sentAfter?: { lastEventId: string; pausedAt: number };
  /** What narrowed the request that sent the merge. A queued merge is still judged by it. */
  sentWith?: Pick<Mandate, "sweepId" | "limits">;
}

/** A row of the dashboard's list. A dead evaluation replaces the proposal, until one finishes. */
export type OpenPull =
  | (StoredProposal & { isBroken?: undefined })
  | { isBroken: true; repoId: number; proposal: Pick<Proposal, "repo" | "number" | "title" | "author" | "updatedAt"> };

export interface ReviewRecord extends ReviewState {
  repo: string;
  number: number;
  head: string;
  base: string;
  /** See `rulesKeyOf`. */
  rulesKey?: string;
  /** The rules of the last review that ended, and when one first ended under them. */
  rules?: { key?: string; since: number };
  /** The commit that the head was compared with. */
  mergeBase?: string;
  /** What the runs at this head cost together. */
  usage: Usage;
  updatedAt: string;
}

/** The review's check at one head, as it would stand if no other pull request had that head. */
export interface ReviewCheck {
  isEnforced: boolean;
  /** Absent until the first review has ended. */
  run?: CheckRun;
}

export interface ReviewRun {
  id: string;
  head: string;
  base: string;
  baseEvent?: string;
  startedAt: number;
  rulesKey: string;
  mergeBase?: string;
  /** Dedupe starts when each of these has reported. See `partKey`. */
  parts: string[];
  request: Omit<JobOf<"review">, "kind" | "pull" | "head" | "base">;
}

export type Opinion = "first" | "second";

/** The base whose guidance, passes and ignored paths the model followed, their digest, and the head. The oldest records name none. */
export interface GuidedBy {
  base: string;
  key: string;
  head: string;
}

export interface StoredGroupResult extends GroupResult {
  opinion: Opinion;
  at: number;
  guidedBy?: GuidedBy;
}

export interface StoredCheckResult extends CheckResult {
  guidedBy?: GuidedBy;
}

export interface StoredVerification {
  id: string;
  verification: Verification;
  at?: number;
  guidedBy?: GuidedBy;
}

export interface PartFailure {
  runId: string;
  opinion: Opinion;
  gap: Gap;
}

/** What had become of each finding when its pull request merged. `ignored` is one that was still open. */
export interface Resolution {
  repo: string;
  repoId: number;
  number: number;
  /** When Signalbox saw the merge. */
  mergedAt: string;
  findings: (Pick<Finding, "id" | "severity" | "pass"> & { outcome: "fixed" | "declined" | "ignored" })[];
}

export interface SelfReview {
  head: string;
  author: string;
  changed: string;
  verified: string;
  ready: string;
}

export interface FollowUp {
  /** Stored before the issue is opened: after a crash it says where to look. */
  startedAt: number;
  issue?: { number: number; url: string };
}

export interface ReviewRequestRecord {
  asked: string[];
}

/** The reviewers of one head. */
export interface Panel {
  lead?: { reviewer: string; claimedAt: number; base?: string; baseEvent?: string };
  enrichers: string[];
}

export interface TimelineEntry {
  at: string;
  stage: string;
  message: string;
  correlationId: string;
}

export interface Sweep {
  id: string;
  flow: Flow;
  autonomy: Autonomy;
  askedBy: string;
  repos?: string[];
  discoverOnly: boolean;
  startedAt: number;
  finishedAt?: number;
}

/** One job of a sweep that has not finished. */
export interface SweepTask {
  key: string;
  repo?: string;
  number?: number;
  /** Counts earned on an earlier attempt, such as `updated`. */
  noted?: string[];
  /** The gate has been asked. From then on only the mandate that it left can merge, not the sweep again. */
  hasAsked?: boolean;
}

export type DailyAmount = "usd" | "raised" | "fixed" | "declined";
export type DailyTotals = { repo: string; repoId: number; day: string } & Partial<Record<DailyAmount, number>>;

/** What a link or a session cookie unlocks. */
export interface StoredPass {
  until: number;
  uses: number;
  sealed: string;
}

/** A delivery that GitHub could not hand over, and has not since. */
export interface FailedDelivery {
  guid: string;
  /** An int64, which a number cannot hold. */
  id: string;
  giveUpAt: number;
  attempts: number;
  /** Absent once it has been given up. */
  nextAt?: number;
}

/** How far `reconcile` has read GitHub's log of deliveries. */
export interface DeliveryScan {
  readUpTo: number;
  /** Set while a long backlog is read over several runs. */
  unfinished?: { startedAt: number; cursor: string };
}

export interface WrittenCheckRun {
  id: number;
  digest: string;
  /** The external id with which it last showed a button. */
  buttonsFor?: string;
}
