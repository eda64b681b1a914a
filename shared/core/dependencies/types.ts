import type { ParsedFiles } from "./parsed.ts";

export type BumpLevel = "patch" | "minor" | "major" | "unknown";

/**
 * `zero-minor` changes the first number that is not zero, below 1.0. `digest` is a new SHA or digest under the same
 * tag. `unknown` cannot be ranked.
 */
export type BumpKind =
  "patch" | "minor" | "zero-minor" | "major" | "prerelease" | "digest" | "downgrade" | "unknown" | "added" | "removed";

export type DependencyType = "production" | "development";

export interface BumpOrigin {
  /** `registry` is addressed by name and version, `bundled` ships inside its parent, `other` is git, a URL or a path. */
  kind: "registry" | "bundled" | "other";
  /** Where it comes from; for a registry, without the part that names the package. Empty when not recorded. */
  sources: string[];
}

/** What a lockfile says that a release runs. A field is absent where the format has no place for it. */
export interface RecordedPrograms {
  installScript?: boolean;
  /** The commands that it installs, or only whether there are any. */
  bins?: string[] | boolean;
}

/** A dependency that a lockfile gives a release. What an override or a peer's host decides is left out. */
export interface ClaimedEdge {
  /** The name that it is installed under. */
  alias: string;
  name?: string;
  range?: string;
  versions: string[];
  /** The replaced version's entry had it too. */
  isKept: boolean;
}

/** What a lockfile says about a release, for comparing with its registry. */
export interface Claims {
  edges: ClaimedEdge[];
  /** One for each copy of the release. */
  programs: RecordedPrograms[];
}

export interface Bump {
  ecosystem: string;
  name: string;
  /** Null for a package that was added or removed. */
  from: string | null;
  to: string | null;
  direct: boolean;
  kind: BumpKind;
  /** One end is a pre-release. Beside the kind `major` or `zero-minor`, a rule must allow both. */
  prerelease: boolean;
  /** `development` when only what the base's manifests call development dependencies leads to it. */
  type: DependencyType;
  /** The file that shows the move. */
  path: string;
  /** The manifest that declares it, or for a transitive package the one beside the lockfile. `path` if none was read. */
  manifest: string;
  origin: BumpOrigin;
  /** Of the new version, each as `algorithm:value`. Python lockfiles add a space and the file's name. */
  hashes: string[];
  /** Absent where no lockfile holds the new version. */
  claims?: Claims;
  /** The base already locks `to`: a dependent has switched to it, and no version comes in. */
  alreadyLocked?: boolean;
  /** It counts toward `level`, so policy judges its kind. */
  decides: boolean;
  /** For a move that does not decide, the names of the deciding bumps that forced it or brought it in. */
  via: string[];
}

export interface Refusal {
  code: string;
  path: string;
  message: string;
  /** Only where policy holds it: the rule and its layer, whether an approval cannot lift it, and the edit that would. */
  rule?: string;
  layer?: string;
  isFinal?: boolean;
  lift?: string;
}

/** What a change does, and whether it is what it claims to be. It holds no policy. */
export interface DependencyChange {
  /** Only dependency files changed, and in manifests only versions. True of a major bump too. */
  versionOnly: boolean;
  /** The highest level among the deciding bumps; null when nothing moved. */
  level: BumpLevel | null;
  bumps: Bump[];
  /** Every move, as a digest. `bumps` leaves out ranges, most of a lockfile's entry, and repeats in other places. */
  footprint?: string[];
  /** Refusals that no setting may lift. */
  problems: Refusal[];
  /** Worth a look, but no reason to hold. Absent when there is none. */
  notes?: Refusal[];
}

export interface DependencyVerdict extends Omit<DependencyChange, "problems" | "footprint"> {
  eligible: boolean;
  /** The problems, and what policy holds. */
  reasons: Refusal[];
  /** The writer whose approval lifted what policy held. */
  liftedBy?: string;
}

export interface ChangedPath {
  path: string;
  previousPath?: string;
  status: "added" | "removed" | "modified" | "renamed";
}

export interface FileRequest {
  side: "base" | "head";
  path: string;
}

/** Answers in order; undefined for a file that does not exist. Each call costs one GitHub request. */
export type ReadFiles = (requests: readonly FileRequest[]) => Promise<(string | undefined)[]>;

export interface InspectOptions {
  /** Every path at the head; undefined when there are too many to list. Costs one GitHub request. */
  listFiles?(): Promise<readonly string[] | undefined>;
  parsed?: ParsedFiles;
  /** Lists of hosts that mirror each other. */
  sameRegistry?: readonly (readonly string[])[];
}
