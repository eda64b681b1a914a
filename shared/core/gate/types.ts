import type { CheckResult } from "../checks/repository-check.ts";
import type { Config, Policy } from "../config/effective.ts";
import type { Autonomy, Settings } from "../config/settings.ts";
import type { ChangedPath, DependencyChange, DependencyVerdict } from "../dependencies/types.ts";
import type { Freeze } from "../policy/calendar.ts";
import type { Alert, BranchRules, Pull, Unreadable, VulnerableVersion } from "../pull/types.ts";
import type { ReleaseVerdict, VerdictWithEvidence } from "../releases/types.ts";
import type { Finding, ReviewStatus } from "../review/types.ts";
import type { FileEdit } from "./file-edits.ts";
import type { Hold } from "./landing/holds.ts";
import type { Refresh } from "./landing/refresh.ts";
import type { Rerun } from "./landing/rerun.ts";
import type { Standing } from "./landing/standing.ts";

export const RAIL_IDS = [
  "change-class",
  "size",
  "checks",
  "mergeable",
  "protection",
  "security-alerts",
  "human-review",
  "autonomy",
  "head-unchanged",
  "not-author",
  "open-findings",
  "merge-result",
  "policy",
  "releases",
  "remembered",
  "landing",
] as const;
export type RailId = (typeof RAIL_IDS)[number];

export const RAIL_STATUSES = ["pass", "wait", "fail", "skip"] as const;

/** Every field after `reason` belongs to a rail that holds: one whose status is `wait` or `fail`. */
export interface RailResult {
  status: (typeof RAIL_STATUSES)[number];
  reason: string;
  /** Stable, for programs. docs/holds.md lists them. */
  code?: string;
  /** What happens next, or what a person should do. */
  next?: string;
  needsPerson?: boolean;
  /** When time alone will clear it. */
  lookAgainAt?: string;
  /** GitHub is catching up, and no event will say when it has. */
  isLagging?: boolean;
  /** It is about the change itself, so no amount of waiting helps. */
  isFinal?: boolean;
  /** Where to read more, such as a failing check's log. */
  links?: { name: string; url: string }[];
}

export interface Rail extends RailResult {
  id: RailId;
}

export const OUTCOMES = ["proposed", "approved", "approved-and-merged", "merged", "queued", "not-eligible"] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** The steward approves and merges bot bumps. Expedite merges anything else, and never approves. */
export type Operation = "steward" | "expedite";

export interface GateFile extends ChangedPath {
  /** The modes of the sides that exist. Absent when they were not read. */
  modes?: string[];
  /** Absent for a lockfile, which is compared by its versions, and in a change that cannot merge. */
  edit?: FileEdit;
}

/** What two commits fix for good, so it is read once. */
export interface Change {
  files: GateFile[];
  isComplete: boolean;
  /** Why an edit to a tool's settings is not known to be harmless. */
  unsafeSetting?: string;
  lines?: number;
  /** Where the branch left the base, and how many commits it has that the base lacks. */
  mergeBase?: string;
  commitCount?: number;
  /** Whether the base has moved since the branch left it, and if so whether in a file that was judged. */
  baseMoved?: "not-at-all" | "elsewhere" | "here";
  /** Inspected only for a listed bot. */
  dependencies?: DependencyChange;
  /** The commits that only merged the base into the bot's branch, and left its bumps as they were. */
  updates?: string[];
}

/**
 * What merging does to the base's tip. `unknown` while GitHub has no current trial of the merge, `other-rules` when
 * the merge queue would put it on top of another configuration, and `other-commits` when GitHub's listing is out of date.
 */
export type MergeOutcome = Change | "as-shown" | "unknown" | "other-rules" | "other-commits";

export type NotRunCause = "no-model" | "bump" | "draft" | "fork" | "paused" | "config" | "skipped";

/** Where the review of one head stands. */
export interface ReviewState {
  status: ReviewStatus | "running";
  notRun?: NotRunCause;
  reason?: string;
  checks: CheckResult[];
}

export interface GateFacts {
  operation: Operation;
  autonomy: Autonomy;
  /** False on the second pass, which judges only what really exists. */
  mayCountOwnApproval: boolean;
  self: { login: string; appId: number };
  settings: Pick<Settings, "botAuthors" | "knownAgentLogins" | "ignoreCodeOwnerRequestsOnBumps">;
  hasModel: boolean;
  config: Config;
  configProblems: string[];
  policy: Policy;
  isPolicyRepository: boolean;
  /** Those that the operator declared, beside the policy's. */
  freezes: Freeze[];
  now: number;
  /** When this head was seen to replace another. */
  headMovedAt?: number;
  /** What the caller, or the first pass, saw. */
  expected: { head: string; base: string };
  /** What was done to the pull request after the merge was asked for, and so ended that request. */
  interruption?: string;
  /** A sweep took it up for a label that it no longer has. */
  isOptedOut?: boolean;
  /** Why the label that it has does not let a sweep merge it. */
  labelProblem?: string;
  pausedBy?: string;
  pull: Pull;
  change: Change;
  /** The bump under the policy. */
  verdict?: DependencyVerdict;
  /** Undefined where the change as shown is refused already. */
  merged: MergeOutcome | undefined;
  /** Undefined for a bump that is refused already and not worth asking about. */
  releases?: ReleaseVerdict;
  rules: BranchRules | Unreadable;
  alerts: Alert[] | "off" | Unreadable;
  /** The alerts that were open when this head was first evaluated. */
  earlierAlerts: number[];
  /** Undefined where the repository has no dependency review. */
  vulnerableVersions: VulnerableVersion[] | undefined;
  review: ReviewState | undefined;
  /** This head has a result, but it no longer counts, and `review` leaves it out. */
  hasOutdatedReview: boolean;
  /** A repository check has fired at some head of this pull request. */
  hasFiredCheck?: boolean;
  openBlockers: Pick<Finding, "id" | "title" | "path">[];
  /** The writer whose approval lifts what only a rule holds. */
  liftedBy?: string;
  refreshes: readonly Refresh[];
  /** Of this head. */
  rerun?: Rerun;
  /** Those that apply in this repository. `isOwn`: it arose here. */
  holds: (Hold & { isOwn: boolean })[];
  /** Only where a sweep may merge it. */
  standing?: Standing;
}

export interface Proposal {
  repo: string;
  number: number;
  head: string;
  base: string;
  title: string;
  url: string;
  author: string;
  state: Pull["state"];
  action: "approve-and-merge" | "merge";
  outcome: Outcome;
  autonomy: Autonomy;
  /** A login, `operator`, `schedule`, or `event` for an evaluation that nobody asked for. */
  askedBy: string;
  /** Whether a flow or a command took the pull request up. */
  isTakenUp: boolean;
  rails: Rail[];
  dependencies?: VerdictWithEvidence;
  /** Why the reviewer has stopped giving verdicts, and leaves it to a person. */
  verdictHold?: string;
  openedAt?: string;
  /** A sweep is merging it, and no person has approved it. */
  isUnattended?: boolean;
  updatedAt: string;
}
