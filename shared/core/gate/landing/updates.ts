import { sameLogin } from "../../pull/logins.ts";
import type { Commit, Pull } from "../../pull/types.ts";
import { bumpsBeyond } from "../bumps.ts";
import type { Change } from "../types.ts";
import type { Refresh } from "./refresh.ts";

/** Merges of the base into a bot's branch. GitHub signs whatever its conflict editor is given, so content is judged too. */

/** The merge commits at the top of the branch that only bring the base in, and the commit under them. */
export function updateCommits(
  { commits, head }: Pull,
  refreshes: readonly Refresh[],
  self: string,
): { shas: string[]; original: string } {
  const bySha = new Map(commits.map((commit) => [commit.sha, commit]));

  function isUpdate({ parents, signedBy, author, committer }: Commit): boolean {
    const [branch = "", base = "", ...others] = parents;
    // A pull request lists every commit that its base lacks.
    const hasRightParents = bySha.has(branch) && base !== "" && !bySha.has(base) && others.length === 0;
    const isRecorded = refreshes.some((one) => one.method === "merge" && one.head === branch && one.baseSha === base);
    const isByGitHub = signedBy !== undefined && "github" in signedBy && committer === undefined;
    return hasRightParents && isByGitHub && author !== undefined && (isRecorded || !sameLogin(author, self));
  }

  const shas: string[] = [];
  let original = head;
  for (let commit = bySha.get(head); commit && isUpdate(commit); commit = bySha.get(original)) {
    shas.push(commit.sha);
    original = commit.parents[0] ?? "";
  }
  return { shas, original };
}

export function isSameBumps(updated: Change, original: Change): boolean {
  const [now, before] = [updated.dependencies, original.dependencies];
  if (!now || !before || !original.isComplete || now.problems.length + before.problems.length > 0) return false;
  const hasNoOtherFile = updated.files.every(({ path }) => original.files.some((file) => file.path === path));
  const botMade = new Set(before.footprint);
  const hasNoOtherMove = now.footprint?.every((move) => botMade.has(move)) === true;
  return hasNoOtherFile && hasNoOtherMove && bumpsBeyond(now, before).length === 0;
}
