import type { FileDiff } from "../git/diff.ts";
import type { History } from "../git/history.ts";
import type { Side } from "../git/patch-lines.ts";
import type { WebhookOutbox } from "./outbox.ts";

export type Level = "none" | "read" | "write";
export type Permissions = Record<string, Level>;
export type Role = "none" | "read" | "triage" | "write" | "maintain" | "admin";
export type MergeMethod = "merge" | "squash" | "rebase";
export type Severity = "low" | "medium" | "high" | "critical";
export type ReviewState = "PENDING" | "COMMENTED" | "APPROVED" | "CHANGES_REQUESTED" | "DISMISSED";

export interface Entity {
  id: number;
  nodeId: string;
}

export interface Account extends Entity {
  type: "User" | "Bot" | "Organization";
  login: string;
}

export interface Team extends Entity {
  type: "Team";
  organization: Account;
  slug: string;
  members: Account[];
}

export interface App {
  id: number;
  slug: string;
  login: string;
  privateKey: string;
  webhookSecret: string;
  clientId: string;
  clientSecret: string;
  permissions: Permissions;
  events: string[];
  callbackUrls: string[];
  setupUrl?: string;
  /** Absent for the App that the sandbox starts with, which any account may install. */
  owner?: Account;
  isPrivate?: boolean;
}

/** An App that someone confirmed on the registration page. It exists whether or not its code is ever exchanged. */
export interface RegisteredApp {
  slug: string;
  owner: string;
}

export interface InstallationRequest extends Entity {
  account: Account;
  createdAt: string;
}

export interface Installation {
  id: number;
  account: Account;
}

export type Caller =
  | { kind: "anonymous" | "app"; account?: undefined }
  | { kind: "user"; account: Account; permissions?: Permissions }
  | {
      kind: "installation";
      account: Account;
      installation: Installation;
      expiresAt: number;
      permissions?: Permissions;
      repositories?: Repository[];
    };

export interface World {
  url: string;
  directory: string;
  now(): number;
  lastId: number;
  reservedIds: Record<string, number[]>;
  settings: {
    unknownMergeabilityReads: number;
    /** The slugs of other Apps that no token may see. */
    privateApps: string[];
    /** A query that could return more nodes than this runs out of time. */
    slowQueryNodes: number;
    /** How many more reads show a clean pull request as blocked. */
    staleBlockedReads: number;
  };
  app: App;
  registeredApps: RegisteredApp[];
  installationRequests: Map<Account, InstallationRequest>;
  accounts: Map<string, Account>;
  teams: Team[];
  installations: Map<Account, Installation>;
  repositories: Repository[];
  tokens: Map<string, Caller>;
  /** One-time codes and links, each with its end. */
  tickets: Map<string, { expiresAt: number; value: string }>;
  webhooks: WebhookOutbox;
}

export interface BranchRules {
  approvals?: number;
  codeOwners?: boolean;
  lastPushApproval?: boolean;
  dismissStale?: boolean;
  conversationResolution?: boolean;
  /** `app` is the slug of the only App whose result counts. */
  checks?: (string | { context: string; app?: string })[];
  strict?: boolean;
  linearHistory?: boolean;
  signatures?: boolean;
  /** Classic protection only: the slugs of the Apps that may push. */
  pushApps?: string[];
}

export interface Ruleset extends BranchRules {
  mergeMethods?: MergeMethod[];
  mergeQueue?: boolean;
  /** How the queue merges. Default: squash. */
  queueMethod?: MergeMethod;
  otherRules?: { type: string; parameters?: object }[];
  /** The slugs of the Apps that this ruleset spares. */
  bypassApps?: string[];
  enforcement?: "active" | "evaluate" | "disabled";
}

export interface DependencyChange {
  name: string;
  version: string;
  ecosystem?: string;
  manifest?: string;
  changeType?: "added" | "removed";
  vulnerabilities?: { severity: string; ghsa?: string }[];
}

export interface RepositorySettings {
  private: boolean;
  hasIssues: boolean;
  mergeMethods: MergeMethod[];
  planHasProtection: boolean;
  /** An administrator switched classic protection off. */
  protectionDisabled?: boolean;
  /** The owner refuses Apps' tokens from outside its network. */
  hasIpAllowList?: boolean;
  /** A ruleset restricts the names of new branches. */
  refusesRevertBranches?: boolean;
  alertsEnabled: boolean;
  /** Undefined where the feature is unavailable. */
  dependencyReview: DependencyChange[] | undefined;
}

export interface Alert {
  number: number;
  state: "open" | "fixed" | "dismissed";
  package: string;
  ecosystem: string;
  manifest: string;
  range: string;
  patched?: string;
  severity: Severity;
  createdAt: string;
}

/** Who GitHub says made a commit. */
export interface Provenance {
  author?: Account;
  committer?: Account;
  signed: boolean;
}

export interface Repository extends Entity {
  world: World;
  owner: Account;
  name: string;
  formerNames: string[];
  defaultBranch: string;
  archived: boolean;
  installed: boolean;
  createdAt: string;
  settings: RepositorySettings;
  history: History;
  branches: Map<string, string>;
  tags: Map<string, Tag>;
  provenance: Map<string, Provenance>;
  collaborators: Map<Account, Role>;
  /** Issues and pull requests, which share their numbers. */
  issues: (Issue | Pull)[];
  labels: Label[];
  checkSuites: CheckSuite[];
  checkRuns: CheckRun[];
  statuses: CommitStatus[];
  protection: Map<string, BranchRules>;
  rulesets: (Ruleset & { id: number; branch: string })[];
  alerts: Alert[];
}

export interface Tag {
  commit: string;
  /** The id of an annotated tag's own object. */
  object?: string;
  release?: "mutable" | "immutable";
  notes?: string;
  createdAt: string;
}

export interface Label extends Entity {
  name: string;
  color: string;
  description: string | null;
}

export interface Authored extends Entity {
  isEmail?: true;
  author: Account;
  body: string;
  createdAt: string;
  updatedAt: string;
}

export interface IssueComment extends Authored {
  edits: number;
  reactions: (Entity & { content: string; author: Account; createdAt: string })[];
}

export interface Conversation extends Authored {
  repository: Repository;
  number: number;
  title: string;
  state: "open" | "closed";
  closedAt: string | null;
  labels: Label[];
  assignees: Account[];
  comments: IssueComment[];
}

export interface Issue extends Conversation {
  kind: "issue";
}

export interface Pull extends Conversation {
  kind: "pull";
  draft: boolean;
  fork: boolean;
  branch: string;
  head: string;
  base: string;
  /** The base's tip at the last push or retarget. As on GitHub, it lags behind the branch. */
  baseSha: string;
  files: FileDiff[];
  /** Every head it has had. */
  heads: string[];
  lastPusher: Account;
  attributeCommits: boolean;
  unknownReads: number;
  stack?: Entity & { pulls: Pull[] };
  queueEntry?: Entity & { enqueuedAt: string; enqueuer: Account; group?: { base: string; head: string } };
  merge?: { sha: string; method: MergeMethod; by: Account };
  reviews: Review[];
  dismissals: Dismissal[];
  /** The other timeline events, by their GraphQL type. */
  timeline: (Entity & { type: string; actor: Account; createdAt: string; label?: Label })[];
  /** GitHub's trial of the merge. A push renews it at once; a move of the base only after 12 hours. */
  testMerge?: { sha: string; base: string; branch: string; head: string; forkedAt?: string; at: number };
  threads: Thread[];
  reviewRequests: (Entity & { reviewer: Account | Team; asCodeOwner: boolean })[];
}

export interface Review extends Authored {
  state: ReviewState;
  commit: string;
  editedAt?: string;
  /** Of a review that was pending. It and its comments keep the time of their draft. */
  publishedAt?: string;
}

export interface Dismissal extends Entity {
  review: Review;
  previousState: ReviewState;
  actor: Account;
  message: string | null;
  createdAt: string;
}

export interface ThreadComment extends Authored {
  review: Review;
}

export interface LineRange {
  line: number;
  startLine?: number;
}

export interface Thread extends Entity {
  path: string;
  side: Side;
  startSide: Side;
  commit: string;
  mergeBase: string;
  diffHunk: string;
  position: number;
  /** Absent for a comment on the whole file. */
  original?: LineRange;
  current?: LineRange;
  outdated: boolean;
  resolvedBy?: Account;
  comments: ThreadComment[];
}

export interface SuiteState {
  status: string;
  conclusion: string | null;
}

export interface CheckSuite extends Entity {
  key: string;
  sha: string;
  createdAt: string;
  app: { id: number; slug: string };
  workflow?: { id: number; name: string; event: string; runId: number };
  /** Where set, it stands in place of what the suite's runs add up to. */
  state?: SuiteState;
}

export interface CheckRunFields {
  /** Of a GitHub Actions job. */
  log?: string;
  name: string;
  status: string;
  conclusion: string | null;
  title?: string;
  summary?: string;
  text?: string;
  annotations: Record<string, unknown>[];
  actions: { label: string; description: string; identifier: string }[];
  externalId?: string;
  detailsUrl?: string;
}

export interface CheckRun extends Entity, CheckRunFields {
  sha: string;
  suite: CheckSuite;
  /** A rerun of its workflow took it off the commit's list. */
  isWithdrawn?: boolean;
  startedAt: string;
  completedAt: string | null;
}

export interface CommitStatus extends Entity {
  sha: string;
  context: string;
  state: "pending" | "success" | "failure" | "error";
  description?: string;
  targetUrl?: string;
  creator: Account;
  createdAt: string;
}
