import { digest } from "../../util/digest.ts";
import type { ChangedFile } from "../pull/types.ts";
import { type Hunk, linesOf, parsePatch } from "./patch.ts";

/**
 * Each change counts with the nearest line on either side, so that moving it is a new patch. The rest of the context
 * is left out: the base branch may edit that without a conflict.
 */
export function patchKeyOf(
  { path, status, previousPath }: Pick<ChangedFile, "path" | "status" | "previousPath">,
  patch: string,
  content = "",
): string {
  const hunks = parsePatch(patch).map((hunk) => hunk.filter(({ kind, text }) => kind !== " " || !isBlank(text)));
  const lines = hunks.flatMap((hunk) =>
    hunk.filter((_, index) => hunk.slice(Math.max(0, index - 1), index + 2).some(({ kind }) => kind !== " ")),
  );
  const twins = twinsAbove(hunks, content);
  return digest(
    path,
    status,
    lines.map(({ kind, text }) => kind + text),
    // Left out where they say nothing, so that stored keys still match.
    ...(previousPath || twins.some(Boolean) ? [previousPath, twins] : []),
  );
}

function isBlank(text: string): boolean {
  return text.trim() === "";
}

/** Two places can have the same neighbours. For each change, how many places above it start as it does, or did. */
function twinsAbove(hunks: readonly Hunk[], content: string): number[] {
  const rows = linesOf(content);
  const pairs = new Map<string, number>();
  let [read, previous] = [0, ""];
  return hunks.flatMap((hunk) =>
    hunk.flatMap(({ kind, newLine }, index) => {
      if (kind === " " || (hunk[index - 1]?.kind ?? " ") !== " ") return [];
      for (const row of rows.slice(read, newLine - 1).filter((text) => !isBlank(text))) {
        pairs.set(`${previous}\n${row}`, (pairs.get(`${previous}\n${row}`) ?? 0) + 1);
        previous = row;
      }
      read = newLine - 1;
      const firsts = ["+", "-"].map(
        (other) => hunk.find((line, at) => at >= index && line.kind !== other && !isBlank(line.text))?.text,
      );
      return firsts.reduce((count, first) => count + (pairs.get(`${previous}\n${first}`) ?? 0), 0);
    }),
  );
}
