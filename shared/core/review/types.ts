import type { Config } from "../config/effective.ts";
import type { FailureKind } from "../model/types.ts";
import type { ChangedFile, StoredFile } from "../pull/types.ts";

export const SEVERITIES = ["blocker", "warning", "nit"] as const;
export type Severity = (typeof SEVERITIES)[number];

/** Where a change comes from: GitHub in the pipeline, git in the terminal. */
export interface ChangeSource {
  title: string;
  description: string;
  files: ChangedFile[];
  /** More than `files.length` when GitHub cut its list. */
  totalFiles: number;
  /** `before` is the merge base. `trusted` is the tip of the base branch, which the change cannot edit. */
  read(side: "before" | "after" | "trusted", paths: readonly string[]): Promise<(StoredFile | undefined)[]>;
}

export type FileRole = "source" | "test" | "docs" | "workflow" | "config";
export type SkipReason =
  "generated" | "vendored" | "binary" | "lockfile" | "ignored" | "submodule" | "too-large" | "over-limit";

export interface ManifestEntry extends Omit<ChangedFile, "patch"> {
  role: FileRole;
  skipped?: SkipReason;
}

export interface ReviewFile extends ManifestEntry {
  patch: string;
  /** GitHub gave no patch, so it may draw the hunks differently. */
  isPatchComputed: boolean;
  /** Survives a rebase: it covers the changed lines and their neighbours, not their numbers. */
  patchKey: string;
  /** At head. Absent for a deletion or a pure rename. */
  content?: string;
  /** Lines that an earlier, published review already saw added. */
  reviewedLines?: string[];
}

export interface Guidance {
  source: string;
  text: string;
  /** The paths that it covers. Absent: all. */
  paths?: string[];
}

/** Something that a person already said on the pull request. */
export interface ExistingComment {
  id: string;
  path?: string;
  line?: number;
  text: string;
}

export type FindingStatus = "open" | "fixed" | "declined";

/** What the model reported, once its quote has been found. */
export interface Candidate {
  path: string;
  line: number;
  quote: string;
  pass: string;
  severity: Severity;
  title: string;
  scenario: string;
  fix: string;
  /** Replaces the quoted lines exactly. */
  suggestion?: string;
  /** The id of an earlier finding that the model takes this for. */
  sameAs?: string;
  /** Other code that the claim rests on, for the verifier. */
  evidence?: { path: string; firstLine: number; lastLine: number }[];
}

export interface Anchor {
  side: "LEFT" | "RIGHT";
  line: number;
  startLine?: number;
  /** See `ReviewFile.isPatchComputed`. */
  isUncertain?: boolean;
}

export interface Finding extends Omit<Candidate, "sameAs" | "evidence"> {
  id: string;
  /** The quote is of lines that the change removed, or the file has no lines to quote. */
  isAboutRemoval: boolean;
  /** Absent when the quoted code lies outside the diff. */
  anchor?: Anchor;
  /** The state of the file when this was last judged. */
  judgedOn: {
    patchKey: string;
    contentKey: string;
    /** The line that fixed it, if one did. */
    fixedIn?: { path: string; quote: string };
  };
}

export interface KnownFinding extends Finding {
  status: FindingStatus;
}

/** All that the model stages need. They never reach GitHub. */
export interface Bundle {
  title: string;
  description: string;
  /** Every changed file that could be listed, never truncated. */
  manifest: ManifestEntry[];
  unlistedFiles: number;
  files: ReviewFile[];
  guidance: Guidance[];
  config: Pick<Config, "review" | "checks">;
  comments: ExistingComment[];
  known: KnownFinding[];
  /** A known finding may owe its mildness to another base's guidance. */
  hadOtherGuidance?: true;
}

export interface Group {
  name: string;
  paths: string[];
}

/** Text files at head, by path. */
export interface Snapshot {
  files: [path: string, text: string][];
  isPartial?: boolean;
}

export interface GroupResult {
  patchKeys: string[];
  candidates: Candidate[];
  unverifiedPasses: string[];
  /** What the pull request does, as this group's reviewer saw it. */
  overview?: string;
}

/** Something that should have been reviewed and was not. */
export interface Gap {
  paths: string[];
  reason: string;
  kind: FailureKind | "limit" | "died";
}

export type ReviewStatus = "clean" | "findings" | "partial" | "failed" | "not-run";

export interface PassResult {
  id: string;
  status: "pass" | "findings" | "unverified";
  /** It has findings, and some of it could not be judged as well. */
  isPartlyUnverified?: boolean;
}

export interface Assessment {
  findingId: string;
  stance: "confirmed" | "refuted" | "unsure";
  reason: string;
}
