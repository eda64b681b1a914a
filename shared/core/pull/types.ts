import type { ConfigFile } from "../config/paths.ts";
import type { Severity } from "../config/policy-schema.ts";
import type { ChangedPath } from "../dependencies/types.ts";
import type { Marker } from "./marker.ts";

/** GitHub's state as plain data. Deciding code sees nothing else of it. */

export interface Actor {
  /** As REST spells it: `dependabot[bot]`. */
  login: string;
  isBot: boolean;
}

export interface Written {
  id: number;
  author: Actor;
  body: string;
  url: string;
  createdAt: number;
  /** Anyone with write access can edit a review's text, and so our marker. We never edit one. */
  editedAt?: number;
  /** When others could first read these words. A review's comments are written before it is submitted. */
  shownAt: number;
  isEmail?: boolean;
  isOurs: boolean;
  /** Present only on what this App wrote. */
  marker?: Marker;
}

export interface Review extends Written {
  state: "APPROVED" | "CHANGES_REQUESTED" | "COMMENTED" | "DISMISSED" | "PENDING";
  commit: string | undefined;
  authorCanPush: boolean;
  dismissedByUs: boolean;
  /** By GitHub, at a push or a new base. */
  dismissedAsStale?: boolean;
  /** It requested changes until it was dismissed. */
  wasObjection?: boolean;
}

export interface Thread {
  id: string;
  path: string;
  /** Undefined once the thread is outdated. */
  line: number | undefined;
  isResolved: boolean;
  /** The login of whoever resolved it, unless that was this App. */
  resolvedBy: string | undefined;
  comments: Written[];
}

export interface ReviewRequest {
  /** A login, or `org/team`. */
  reviewer: string;
  asCodeOwner: boolean;
}

/** Something done to a pull request that may since have been undone, and so left no other trace. */
export interface PullEvent {
  id: string;
  kind:
    | "closed"
    | "reopened"
    | "made a draft"
    | "marked ready"
    | "retargeted"
    | "force-pushed"
    | "taken out of the merge queue"
    | "unlabeled";
  /** In whole seconds, as GitHub keeps it. */
  at: number;
  actor: string;
  label?: string;
}

export interface Commit {
  sha: string;
  parents: string[];
  author: string | undefined;
  /** Undefined when GitHub itself made the commit. */
  committer: string | undefined;
  /** Undefined without a valid signature. */
  signedBy: { github: true } | { login: string } | undefined;
}

export interface Check {
  /** A `workflow` is a whole workflow run. It exists before its jobs do, and they are `run`s. */
  kind: "run" | "status" | "workflow";
  name: string;
  /** The App's slug, or the login that set the status. */
  source: string;
  /** Absent for a status, and for a private App: GitHub does not say which App made those. */
  appId?: number;
  isFromApp: boolean;
  /** Tells apart same-named jobs of different workflows. */
  producer: string;
  /** The check suite, of which each workflow run has one. Higher is newer. */
  suite?: number;
  /** Higher is newer. */
  attempt: number;
  /** A check that some workflow posted. GitHub files it under the commit's first run, of which it is no job. */
  isPosted?: true;
  /** A job from before its workflow run was run again. */
  isEarlierAttempt?: true;
  /** An App's check, whose suite was asked to run again and has not answered. */
  isAskedAgain?: true;
  /** When its suite began, which a rerun does not change, or when the status was set. */
  since: number;
  /** When it ended, if it has. */
  until?: number;
  /** Of a cancelled workflow run, or a job in one: when its last job ended, which may be never. Of any other cancelled job, its own end. */
  cancelledAt?: number;
  /** Of a workflow run: when its last job started. Never, if it is a rerun that has none. */
  lastJobAt?: number;
  /** Of a job, or of the first job in a workflow run's newest attempt. */
  startedAt?: number;
  /** `skipped` covers GitHub's `neutral` too: it gave no verdict. */
  state: "passed" | "skipped" | "pending" | "cancelled" | "failed";
  /** Where a person reads its details. Whoever reports a check chooses this. */
  url?: string;
  /** The workflow run, and the event that started it, such as `push`. */
  runId?: number;
  event?: string;
}

export type MergeMethod = "squash" | "merge" | "rebase";
export type MergeState = "CLEAN" | "HAS_HOOKS" | "UNSTABLE" | "BEHIND" | "BLOCKED" | "DIRTY" | "DRAFT" | "UNKNOWN";

/** What could not be read, and which permission would let us. */
export interface Unreadable {
  unreadable: string;
}

/** The part of a pull request that a sweep's discovery reads too. */
export interface PullOutline {
  number: number;
  title: string;
  author: Actor;
  isDraft: boolean;
  head: string;
  base: string;
  /** The tip of the base branch. */
  baseSha: string;
  labels: string[];
  reviewCount: number;
  reviewRequestCount: number;
  checks: Check[] | Unreadable;
}

export interface Pull extends PullOutline {
  nodeId: string;
  /** The repository's name today. */
  repository: string;
  url: string;
  body: string;
  createdAt: string;
  state: "open" | "closed" | "merged";
  /** Changes when the base branch's rules are edited. Absent where GitHub would not say. */
  rulesStamp?: string;
  headBranch: string;
  isFork: boolean;
  isStacked: boolean;
  changedFiles: number;
  changedLines: number;
  commitCount: number;
  commits: Commit[];
  mergeable: "MERGEABLE" | "CONFLICTING" | "UNKNOWN";
  mergeState: MergeState;
  reviewDecision: "APPROVED" | "CHANGES_REQUESTED" | "REVIEW_REQUIRED" | null;
  mergeMethods: MergeMethod[];
  hasMergeQueue: boolean;
  isInMergeQueue: boolean;
  /** GitHub's trial of the merge. It can be of an older base or head. */
  testMerge: { sha: string; parents: string[]; ci?: Check["state"] } | undefined;
  /** What the merge queue will land, once it has built that, and on top of which commit. */
  queuedMerge?: { sha: string; baseSha: string };
  mergeCommit: string | undefined;
  /** At the base's tip. Read only for a bot's pull request, and only with its own. */
  baseChecks?: Check[] | Unreadable;
  /** The newest few, oldest first. */
  events: PullEvent[];
  /** The newest change of base, however long ago. */
  retarget?: PullEvent;
  reviews: Review[];
  reviewRequests: ReviewRequest[];
  threads: Thread[];
  comments: Written[];
  /** Read from the base branch. */
  configFile: ConfigFile | undefined;
}

export interface ChangedFile extends ChangedPath {
  additions: number;
  deletions: number;
  /** Starts at the first `@@`. Absent for binaries, pure renames and very large diffs. */
  patch?: string;
  /** The blob after the change, where GitHub listed it. */
  oid?: string;
}

/** Classic protection and rulesets together; the strictest of each. */
export interface BranchRules {
  requiredChecks: { name: string; appId?: number }[];
  mustBeUpToDate: boolean;
  /** Classic protection does not say, so only a ruleset's queue shows here. */
  hasMergeQueue?: boolean;
  queueMethod?: MergeMethod;
  approvals: number;
  dismissesStaleApprovals: boolean;
  needsCodeOwners: boolean;
  /** A ruleset names teams that must approve certain paths. */
  needsNamedReviewers: boolean;
  needsLastPushApproval: boolean;
  needsResolvedThreads: boolean;
  needsSignatures: boolean;
  isLocked: boolean;
  /** Where only some may push: the App may not, may bypass that rule alone, or would bypass other rules with it. */
  pushRestriction?: "excluded" | "bypassed" | "bypassed-with-others";
  mergeMethods: MergeMethod[];
  /** Rule types that only GitHub can evaluate; its merge state speaks for them. */
  otherRules: string[];
}

export interface Alert {
  number: number;
  ecosystem: string;
  name: string;
  manifest: string;
  range: string;
  advisory: string;
  severity: Severity;
}

export interface VulnerableVersion {
  name: string;
  version: string;
  advisory: string;
}

export type Access = "none" | "read" | "write";

export interface StoredFile {
  /** Octal, as git prints it. */
  mode: string;
  oid?: string;
  size: number;
  isBinary: boolean;
  /** Absent for a binary, a submodule, or a file past the size asked for. */
  text?: string;
}

/** Always completed: a run left in progress would count against the merge state, and could spin for ever. */
export interface CheckRun {
  name: string;
  conclusion: "success" | "neutral" | "failure" | "action_required";
  title: string;
  summary: string;
  detailsUrl?: string;
  /** The pull request's number, since GitHub's events leave it out for forks. */
  externalId?: string;
  buttons?: { label: string; description: string; identifier: string }[];
}
