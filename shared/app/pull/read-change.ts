import {
  COMPARE_FILE_LIMIT,
  compare,
  listPaths,
  listPullFiles,
  readConfigFile,
  readFiles,
} from "../../adapters/github/files.ts";
import type { FileRequest } from "../../core/dependencies/types.ts";
import type { Depth, ReadSides } from "../../core/gate/describe-change.ts";
import { describeChange } from "../../core/gate/describe-change.ts";
import { isSameBumps, updateCommits } from "../../core/gate/landing/updates.ts";
import type { Change, MergeOutcome } from "../../core/gate/types.ts";
import { isLinear } from "../../core/pull/history.ts";
import { isListedBot } from "../../core/pull/logins.ts";
import { HOUR } from "../../util/time.ts";
import type { PullContext } from "./open-pull.ts";
import { predictMerge } from "./predict-merge.ts";

const MAX_STORED_LENGTH = 300_000;
/** Short enough that a release with stricter rules soon judges again. */
const STORED_FOR = 6 * HOUR;
/** Raised when the rules get stricter, so that a description stored under the old ones merges nothing. */
const RULES_VERSION = 12;

/** What the pull request shows: the change from where it left its base. Two requests, or none if it was read before. */
export async function readChange(context: PullContext): Promise<Change> {
  const { pull, state, client } = context;
  const read = await readChangeAt(context, pull.head);
  const isListedWhole = read.files.length === pull.changedFiles || read.commitCount !== pull.commitCount;
  const change = { ...read, isComplete: read.isComplete && isListedWhole };
  const { shas, original } = updateCommits(pull, state.refreshes ?? [], client.self);
  const isUpdated =
    shas.length > 0 && change.dependencies && isSameBumps(change, await readChangeAt(context, original));
  return isUpdated ? { ...change, updates: shas } : change;
}

/** What merging would do to the base's tip, which history can make quite another thing. */
export async function readMergeResult(context: PullContext, shown: Change): Promise<MergeOutcome> {
  const { testMerge, queuedMerge, baseSha, head, configFile } = context.pull;
  // GitHub's files, size and code owners date from the last push, even if the base has since taken one of the commits.
  if (shown.commitCount !== context.pull.commitCount) return "other-commits";
  if (shown.baseMoved !== "not-at-all" && !isLinear(context.pull) && !(await isListedAlike(context, shown)))
    return "other-commits";
  // The queue merges on top of the entries ahead, or of a newer tip than the pull request shows.
  if (queuedMerge && queuedMerge.baseSha !== baseSha) {
    if ((await readConfigFile(context.client, queuedMerge.baseSha))?.text !== configFile?.text) return "other-rules";
    return readChangeAt({ ...context, pull: { ...context.pull, baseSha: queuedMerge.baseSha } }, queuedMerge.sha);
  }
  if (shown.baseMoved === "not-at-all" || (shown.baseMoved === "elsewhere" && isLinear(context.pull)))
    return "as-shown";
  if (queuedMerge) return readChangeAt(context, queuedMerge.sha);
  if (testMerge?.parents.join() === `${baseSha},${head}`) return readChangeAt(context, testMerge.sha);
  if (!isLinear(context.pull)) return "unknown";
  return (await readOnce(context, `merged ${head}`, (depth) => predictMerge(context, shown, depth))) ?? "unknown";
}

/** A branch with merge commits can have left the base at two points, and GitHub may show it from either. */
async function isListedAlike({ client, pull }: PullContext, { files }: Change): Promise<boolean> {
  const listed = await listPullFiles(client, pull.number);
  return files.every(({ path }) => listed.some((file) => file.path === path));
}

export function readChangeAt(context: PullContext, commit: string): Promise<Change> {
  return readOnce(context, commit, (depth) => readFromGitHub(context, commit, depth));
}

async function readOnce<Read extends Change | undefined>(
  context: PullContext,
  key: string,
  read: (depth: Depth) => Promise<Read>,
): Promise<Change | Read> {
  const { services, records, pull } = context;
  const depth = depthFor(context);
  const stored = records.changes.at(`${pull.baseSha}#${key}#${depth}#${RULES_VERSION}`);
  const earlier = await stored.get();
  if (earlier && services.now() - earlier.at < STORED_FOR) return earlier.change;
  const change = await read(depth);
  if (change && JSON.stringify(change).length < MAX_STORED_LENGTH) await stored.put({ change, at: services.now() });
  return change;
}

/** Text is read only where the cheap rails leave a chance, so that a stranger's change costs little. */
function depthFor({ pull, config: { gate }, services }: PullContext): Depth {
  if (isListedBot(pull.author, services.settings.botAuthors) && !pull.isFork) return "bump";
  return pull.changedFiles > gate.maxFiles || pull.changedLines > gate.maxLines ? "paths" : "settings";
}

async function readFromGitHub({ client, pull, services }: PullContext, commit: string, depth: Depth): Promise<Change> {
  const { mergeBase, commitCount, files } = await compare(client, pull.baseSha, commit);
  const isBehind = mergeBase !== pull.baseSha;
  const changed = new Set(files.map(({ path }) => path));
  // Git can carry an added or a moved file into a folder that the base has renamed.
  let isTouched = files.some(({ status }) => status !== "modified");

  /** Also notes whether the base's tip still has each file as the branch found it. */
  async function read(requests: readonly FileRequest[], maxBytes: number): ReturnType<ReadSides> {
    const wanted = requests.map(({ side, path }) => ({ sha: side === "base" ? mergeBase : commit, path }));
    const watched =
      isBehind && !isTouched ? requests.filter(({ side, path }) => side === "base" || !changed.has(path)) : [];
    const atTip = watched.map(({ path }) => ({ sha: pull.baseSha, path, withoutText: true }));
    const found = await readFiles(client, [...wanted, ...atTip], maxBytes);
    isTouched ||= watched.some((request, index) => {
      const [then, now] = [found[requests.indexOf(request)], found[wanted.length + index]];
      return then?.oid !== now?.oid || then?.mode !== now?.mode;
    });
    return found.slice(0, wanted.length);
  }

  /** What rests on the whole tree can change with any commit to the base. */
  function listFiles(): ReturnType<typeof listPaths> {
    isTouched = true;
    return listPaths(client, commit);
  }

  const { sameRegistry } = services.settings.releases;
  return {
    ...(await describeChange(files, read, depth, { sameRegistry, listFiles })),
    isComplete: files.length < COMPARE_FILE_LIMIT,
    lines: files.reduce((sum, { additions, deletions }) => sum + additions + deletions, 0),
    mergeBase,
    commitCount,
    baseMoved: !isBehind ? "not-at-all" : isTouched ? "here" : "elsewhere",
  };
}
