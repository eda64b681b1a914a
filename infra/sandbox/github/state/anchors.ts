import { type FileDiff, visiblePatch } from "../git/diff.ts";
import { findLine, followLine, type Side } from "../git/patch-lines.ts";
import { diffCommits, diffFromMergeBase } from "./commits.ts";
import { ContractViolation } from "./errors.ts";
import type { LineRange, Pull, Thread } from "./types.ts";
import { newEntity } from "./world.ts";

export interface Anchor {
  path: string;
  line?: number;
  side?: Side;
  start_line?: number;
  start_side?: Side;
  position?: number;
  subject_type?: "line" | "file";
}

/** An empty thread at the anchor, or the reason why GitHub refuses it. */
export async function anchorThread(pull: Pull, commit: string, anchor: Anchor): Promise<Thread | string> {
  const { path, line, side = "RIGHT", start_line: startLine, start_side: startSide = side } = anchor;
  if (anchor.position !== undefined) throw new ContractViolation(422, "`position` is being retired: send `line`");
  const { mergeBase, files } = await diffFromMergeBase(pull.repository, pull.baseSha, commit);
  const file = files.find((candidate) => candidate.path === path);
  if (!file) return "Path could not be resolved";
  const thread: Thread = {
    ...newEntity(pull.repository.world, "PRRT"),
    ...{ path, side, startSide, commit, mergeBase },
    diffHunk: "",
    position: 1,
    outdated: false,
    comments: [],
  };
  if (anchor.subject_type !== "file") {
    const patch = visiblePatch(file) ?? "";
    const end = line === undefined ? undefined : findLine(patch, side, line);
    if (line === undefined || !end) return "Line could not be resolved";
    if (startLine !== undefined) {
      const start = findLine(patch, startSide, startLine);
      if (start?.hunk !== end.hunk) return "Start line must be part of the same hunk as the line";
      if (start.position >= end.position) return "Start line must precede the end line";
    }
    thread.original = { line, startLine };
    thread.position = end.position;
    thread.diffHunk = patch
      .split("\n", end.position + 1)
      .slice(end.hunk)
      .join("\n");
  }
  await trackThread(pull, thread);
  return thread;
}

/** Moves a thread to where its lines are at the head. It is outdated once they change or leave the diff. */
export async function trackThread(pull: Pull, thread: Thread): Promise<void> {
  const { mergeBase, files } = await diffFromMergeBase(pull.repository, pull.baseSha, pull.head);
  const [from, to] = thread.side === "RIGHT" ? [thread.commit, pull.head] : [thread.mergeBase, mergeBase];
  const isFile = ({ path }: FileDiff) => path === thread.path;
  const since = (await diffCommits(pull.repository, from, to)).find(isFile);
  const file = files.find(isFile);
  if (!thread.original) {
    thread.outdated = !file || since !== undefined;
    return;
  }
  const moved = followRange(since?.patch ?? "", thread.original);
  thread.current = moved && file && findLine(file.patch, thread.side, moved.line) ? moved : undefined;
  thread.outdated = !thread.current;
}

function followRange(patch: string, { line, startLine }: LineRange): LineRange | undefined {
  for (let inner = startLine ?? line; inner < line; inner++) if (!followLine(patch, inner)) return undefined;
  const end = followLine(patch, line);
  return end === undefined ? undefined : { line: end, startLine: startLine && followLine(patch, startLine) };
}
