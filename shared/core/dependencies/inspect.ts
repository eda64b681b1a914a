import { posix } from "node:path";
import { groupBy } from "./data.ts";
import { type DependencyFiles, type LockFile, loadFiles, type ManifestFile, unparsable } from "./files.ts";
import { isDependencyFile } from "./formats.ts";
import { LIMITS } from "./limits.ts";
import type { Member } from "./model.ts";
import { recentlyParsed } from "./parsed.ts";
import { beside, directoryOf, relativeDirectory } from "./paths.ts";
import { isBeyondVersions, sortRefusals } from "./refusals.ts";
import { summarizeMoves } from "./rules/bumps.ts";
import { checkCompiled } from "./rules/derived.ts";
import { footprintOf } from "./rules/footprint.ts";
import type { Judgement, Move } from "./rules/judgement.ts";
import { judgeLockfile } from "./rules/lockfile.ts";
import { judgeManifest } from "./rules/manifest.ts";
import type { ChangedPath, DependencyChange, InspectOptions, ReadFiles, Refusal } from "./types.ts";

/** Looks at content alone. Who wrote the change, and file modes, are the caller's to check. */
export async function inspectDependencyChange(
  changed: readonly ChangedPath[],
  read: ReadFiles,
  options: InspectOptions = {},
): Promise<DependencyChange> {
  const sharing = { parsed: recentlyParsed(), ...options };
  const { change, unread } = inspectFiles(changed, await loadFiles(changed, read, sharing, []), options);
  // A lockfile may be catching up with a workspace's manifest that changed earlier.
  if (unread.length === 0 || unread.length > LIMITS.otherLockfiles) return change;
  return inspectFiles(changed, await loadFiles(changed, read, sharing, unread), options).change;
}

function inspectFiles(
  changed: readonly ChangedPath[],
  files: DependencyFiles,
  options: InspectOptions,
): { change: DependencyChange; unread: string[] } {
  const unread = new Set<string>();
  const found = [...changed.flatMap(refusePath), ...files.failures, ...refuseUnknownLockfiles(files)];
  const notes: Refusal[] = [];
  // Each holds one ecosystem's moves in a lockfile and its manifests, or in one manifest without a lockfile.
  const updates = new Map<string, Move[]>();

  // Entries are interpreted on demand, so bad content can still surface here.
  function record(path: string, update: string, judgeFile: () => Judgement): void {
    try {
      const { problems, moves, notes: noticed = [] } = judgeFile();
      for (const { code, message } of noticed) notes.push({ code, path, message });
      for (const { code, message } of problems) found.push({ code, path, message });
      for (const manifest of beside(
        path,
        problems.flatMap((problem) => problem.unread ?? []),
      ))
        unread.add(manifest);
      for (const [ecosystem, own] of groupBy(moves, ({ bump }) => bump.ecosystem)) {
        const key = `${ecosystem} ${update}`;
        updates.set(key, [...(updates.get(key) ?? []), ...own]);
      }
    } catch (error) {
      found.push(unparsable(path, error));
    }
  }

  for (const file of files.manifests.filter((manifest) => manifest.changed)) {
    const lock = nearestLockfile(file, files);
    const ecosystem = lock?.format.ecosystem ?? file.head?.ecosystem ?? file.format.ecosystem;
    record(file.path, lock?.path ?? file.path, () => judgeManifest(file, ecosystem));
  }
  for (const file of files.manifests) {
    const inputs = (file.head && file.format.compiledFrom?.(file.path, file.head)) ?? [];
    for (const input of files.manifests.filter(({ path }) => path !== file.path && inputs.includes(path)))
      record(file.path, file.path, () => ({ problems: checkCompiled(file, input), moves: [] }));
  }
  for (const file of files.lockfiles) {
    record(file.path, file.path, () =>
      judgeLockfile(file, membersOf(file, files, "base"), membersOf(file, files, "head"), options),
    );
  }

  const { level, bumps, refusals } = summarizeMoves([...updates.values()]);
  const problems = sortRefusals([...found, ...refusals]);
  if (level === null && problems.length === 0) {
    problems.push({ code: "no-bump", path: changed[0]?.path ?? "", message: "No dependency changes its version" });
  }
  const versionOnly = changed.length > 0 && !problems.some(isBeyondVersions);
  const change = {
    versionOnly,
    level,
    bumps,
    footprint: footprintOf([...updates.values()].flat()),
    problems,
    ...(notes.length > 0 && { notes: sortRefusals(notes) }),
  };
  return { change, unread: [...unread].filter((path) => !/^\.\.\/|^\/|\p{Cc}/u.test(path)) };
}

/** One above a manifest does not concern it when a lockfile that was read is nearer. */
function refuseUnknownLockfiles(files: DependencyFiles): Refusal[] {
  const isShadowed = (path: string, manifest: ManifestFile) =>
    manifest.format.unknownLockfiles?.(manifest.path).includes(path) &&
    directoryOf(nearestLockfile(manifest, files)?.path ?? "").length > directoryOf(path).length;
  const changed = files.manifests.filter((manifest) => manifest.changed);
  const message = "Signalbox cannot read this lockfile, so it cannot tell whether it still fits the changed manifest";
  return files.unknownLockfiles
    .filter((path) => !changed.every((manifest) => isShadowed(path, manifest)))
    .map((path) => ({ code: "unknown-lockfile", path, message }));
}

function refusePath({ path, previousPath, status }: ChangedPath): Refusal[] {
  if (!isDependencyFile(path)) return [{ code: "other-file", path, message: "This is not a manifest or a lockfile" }];
  if (status === "modified") return [];
  const message = status === "renamed" ? `The file was renamed from ${previousPath}` : `The file was ${status}`;
  return [{ code: `file-${status}`, path, message }];
}

function nearestLockfile(manifest: ManifestFile, { lockfiles }: DependencyFiles): LockFile | undefined {
  const distance = (lock: LockFile) => relativeDirectory(lock.path, manifest.path);
  return lockfiles
    .filter((lock) => lock.format.family === manifest.format.family && !/^\.\.(\/|$)/.test(distance(lock)))
    .sort(
      (left, right) => distance(left).length - distance(right).length || Number(right.changed) - Number(left.changed),
    )[0];
}

function membersOf(lock: LockFile, { manifests }: DependencyFiles, side: "base" | "head"): Member[] {
  return manifests.flatMap((file) => {
    const manifest = file[side];
    if (!manifest || file.format.family !== lock.format.family) return [];
    return [
      {
        path: file.path,
        directory: relativeDirectory(lock.path, file.path),
        file: posix.basename(file.path),
        manifest,
      },
    ];
  });
}
