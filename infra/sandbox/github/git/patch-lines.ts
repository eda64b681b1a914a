export type Side = "LEFT" | "RIGHT";

interface PatchLine {
  /** Index of the hunk's header among the patch's lines. */
  hunk: number;
  /** Index among the patch's lines, which is GitHub's `position`. */
  position: number;
  LEFT?: number;
  RIGHT?: number;
}

function numberLines(patch: string): PatchLine[] {
  const lines: PatchLine[] = [];
  let [hunk, left, right] = [0, 0, 0];
  for (const [position, text] of patch.split("\n").entries()) {
    const header = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    if (header) [hunk, left, right] = [position, Number(header[1]), Number(header[2])];
    else if (text.startsWith("+")) lines.push({ hunk, position, RIGHT: right++ });
    else if (text.startsWith("-")) lines.push({ hunk, position, LEFT: left++ });
    else if (text.startsWith(" ")) lines.push({ hunk, position, LEFT: left++, RIGHT: right++ });
  }
  return lines;
}

export function findLine(patch: string, side: Side, line: number): PatchLine | undefined {
  return numberLines(patch).find((candidate) => candidate[side] === line);
}

/** Where a line of the old file is in the new one; undefined when the patch changed it. */
export function followLine(patch: string, line: number): number | undefined {
  let shift = 0;
  for (const { LEFT, RIGHT } of numberLines(patch)) {
    if (LEFT === line) return RIGHT;
    if (LEFT !== undefined && LEFT > line) break;
    if (LEFT === undefined) shift++;
    if (RIGHT === undefined) shift--;
  }
  return line + shift;
}
