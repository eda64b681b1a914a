import { structuredPatch } from "diff";

export interface PatchLine {
  kind: "+" | "-" | " ";
  text: string;
  /** For a line that one side lacks, the number of the next line on that side. */
  oldLine: number;
  newLine: number;
}

export type Hunk = PatchLine[];

const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const MAX_EDITS = 4000;

export function parsePatch(patch: string): Hunk[] {
  const hunks: Hunk[] = [];
  let oldLine = 0;
  let newLine = 0;
  for (const row of patch.split("\n")) {
    const header = HUNK_HEADER.exec(row);
    const kind = row.charAt(0);
    if (header) {
      // An empty range names the line before it.
      oldLine = Number(header[1]) + (header[2] === "0" ? 1 : 0);
      newLine = Number(header[3]) + (header[4] === "0" ? 1 : 0);
      hunks.push([]);
    } else if (kind === "+" || kind === "-" || kind === " ") {
      hunks.at(-1)?.push({ kind, text: row.slice(1).replace(/\r$/, ""), oldLine, newLine });
      if (kind !== "+") oldLine++;
      if (kind !== "-") newLine++;
    }
  }
  return hunks;
}

export function linesOf(text: string): string[] {
  return text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
}

/** In GitHub's form. A rewrite too thorough to diff quickly is shown as a whole replacement. */
export function computePatch(before: string, after: string): string {
  const hunks = structuredPatch("", "", before, after, "", "", { context: 3, maxEditLength: MAX_EDITS })?.hunks;
  return (hunks ?? [wholeReplacement(linesOf(before), linesOf(after))])
    .flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldLines ? oldStart : oldStart - 1},${oldLines} +${newLines ? newStart : newStart - 1},${newLines} @@`,
      ...lines,
    ])
    .join("\n");
}

function wholeReplacement(
  before: string[],
  after: string[],
): {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  lines: string[];
} {
  const lines = [...before.map((text) => `-${text}`), ...after.map((text) => `+${text}`)];
  return { oldStart: 1, oldLines: before.length, newStart: 1, newLines: after.length, lines };
}

/** The text as it was before the patch. */
export function undoPatch(after: string, patch: string): string {
  const lines = linesOf(after);
  for (const { kind, text, newLine } of changedLines(patch).reverse()) {
    if (kind === "+") lines.splice(newLine - 1, 1);
    else lines.splice(newLine - 1, 0, text);
  }
  return lines.map((line) => `${line}\n`).join("");
}

export function changedLines(patch: string): PatchLine[] {
  return parsePatch(patch)
    .flat()
    .filter(({ kind }) => kind !== " ");
}
