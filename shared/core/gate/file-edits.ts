import { digest } from "../../util/digest.ts";
import type { ChangedFile } from "../pull/types.ts";

/** What a diff does to one file, small enough to store, so that a merge can be compared with what was shown. */
export interface FileEdit {
  /** A digest of each line that is added or removed. */
  lines: string[];
  /** A digest of the blobs before and after. */
  exact: string;
}

export function editOf(
  { status, patch = "", oid }: Pick<ChangedFile, "status" | "patch" | "oid">,
  oidBefore: string | undefined,
): FileEdit {
  const exact = digest(oidBefore, oid);
  // A move brings all of a file's text to a new place, so there all of it counts.
  if (patch === "" || status === "renamed") return { lines: [exact], exact };
  return { lines: patch.split("\n").flatMap((line) => (/^[+-]/.test(line) ? digest(line) : [])), exact };
}

/** Whether `real` adds and removes no line, and none more often, than `shown` does. */
export function isPartOf(real: FileEdit, shown: FileEdit): boolean {
  const left = [...shown.lines];
  return real.lines.every((line) => left.includes(line) && left.splice(left.indexOf(line), 1));
}
