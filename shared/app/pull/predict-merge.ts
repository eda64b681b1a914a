import { compare, listPaths, readFiles } from "../../adapters/github/files.ts";
import type { FileRequest } from "../../core/dependencies/types.ts";
import { type Depth, describeChange, type ReadSides } from "../../core/gate/describe-change.ts";
import { replayEdit } from "../../core/gate/replay-edit.ts";
import type { Change } from "../../core/gate/types.ts";
import type { ChangedFile } from "../../core/pull/types.ts";
import type { PullContext } from "./open-pull.ts";

/**
 * What merging a branch with no merge commit does to the base's tip, where git has only one way to do it. GitHub renews
 * its own trial of the merge only at a push to the branch, or after 12 hours.
 */
export async function predictMerge(context: PullContext, shown: Change, depth: Depth): Promise<Change | undefined> {
  const { client, pull, services } = context;
  const { mergeBase, files } = await compare(client, pull.baseSha, pull.head);
  if (!(await staysInPlace(context, mergeBase, files))) return undefined;
  const changed = new Set(files.map(({ path }) => path));
  let isCertain = true;

  async function read(requests: readonly FileRequest[], maxBytes: number): ReturnType<ReadSides> {
    const commits = requests.map(({ side, path }) =>
      side === "head" && changed.has(path) ? [pull.baseSha, mergeBase, pull.head] : [pull.baseSha],
    );
    const wanted = requests.flatMap(({ path }, index) => commits[index]?.map((sha) => ({ sha, path })) ?? []);
    const found = await readFiles(client, wanted, maxBytes);
    return commits.map(({ length }) => {
      const [onto, before, after] = found.splice(0, length);
      if (length === 1) return onto;
      if (onto?.oid === before?.oid) return after;
      // Anyone can shape a page so that git lines it up otherwise. Only bots and writers edit a bump's files.
      const text =
        depth === "bump" && before?.text && after?.text && onto?.text && replayEdit(before.text, after.text, onto.text);
      isCertain &&= Boolean(text);
      return after && { mode: after.mode, text: text || undefined };
    });
  }

  async function listFiles(): ReturnType<typeof listPaths> {
    isCertain &&= files.every(({ status }) => status === "modified");
    return listPaths(client, pull.baseSha);
  }

  const { sameRegistry } = services.settings.releases;
  const merged = await describeChange(files, read, depth, { sameRegistry, listFiles });
  return isCertain ? { ...merged, isComplete: shown.isComplete, lines: shown.lines } : undefined;
}

/** Git follows a file only if one side has removed it, and a new file's folder only if that is gone. */
async function staysInPlace(
  { client, pull }: PullContext,
  mergeBase: string,
  files: readonly ChangedFile[],
): Promise<boolean> {
  const has = (wanted: ChangedFile["status"]) => files.some(({ status }) => status === wanted);
  if (has("renamed") || (has("added") && has("removed"))) return false;
  const folders = files.flatMap(({ path, status }) => (status === "added" ? foldersOf(path) : []));
  const paths = [...files.map(({ path }) => path), ...new Set(folders)];
  const sides = paths.flatMap((path) => [mergeBase, pull.baseSha].map((sha) => ({ sha, path, mayBeFolder: true })));
  const found = await readFiles(client, sides, 0);
  return paths.every((_, index) => {
    const [then, now, file] = [found[2 * index], found[2 * index + 1], files[index]];
    if (!file) return !then || then.mode === now?.mode;
    return then?.mode === now?.mode && (file.status === "modified" || then?.oid === now?.oid);
  });
}

function foldersOf(path: string): string[] {
  const names = path.split("/").slice(0, -1);
  return names.map((_, index) => names.slice(0, index + 1).join("/"));
}
