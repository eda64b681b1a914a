import type { VersionStep } from "../steps.ts";
import type { Bump } from "../types.ts";

export interface Problem {
  code:
    | "manifest-changed"
    | "dependency-added"
    | "dependency-removed"
    | "no-bump"
    | "never-merged"
    | "lockfile-changed"
    | "new-source"
    | "wrong-resolution"
    | "hash-changed"
    | "hash-dropped"
    | "install-script"
    | "entry-changed"
    | "unneeded-entry"
    | "missing-entry"
    | "out-of-range"
    | "not-declared"
    | "new-requirement"
    | "new-command"
    | "platform-lost"
    | "patch-lost"
    | "wrong-flag"
    | "stale-copy"
    | "libc-dropped";
  message: string;
  /** A manifest that was not read and could settle it, from the lockfile's directory. */
  unread?: string;
}

export interface Move {
  bump: Omit<Bump, "kind" | "prerelease" | "decides" | "via">;
  /** Read from a lockfile, not from a manifest. */
  locked: boolean;
  /** Where the file has the new version, and all that it says of it. */
  written?: unknown;
  /** Absent for a package that was added or removed. */
  step?: VersionStep;
  /** A transitive package that had to move because a dependent did. */
  forced?: boolean;
  /** The keys of the moves that asked for this one. */
  pushedBy?: readonly string[];
}

export function keyOfMove({ name, to }: Pick<Bump, "name" | "to">): string {
  return `${name} ${to}`.toLowerCase();
}

export interface Judgement {
  problems: Problem[];
  moves: Move[];
  notes?: Problem[];
}
