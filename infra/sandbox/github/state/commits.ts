import { diffTrees, type FileDiff } from "../git/diff.ts";
import { editTree, type Files } from "../git/edit-tree.ts";
import type { Commit, Identity } from "../git/history.ts";
import { cherryPickTree } from "../git/merge.ts";
import { found } from "./errors.ts";
import type { Account, Provenance, Pull, Repository } from "./types.ts";
import { ensureAccount, findPull } from "./world.ts";

const EMAIL_DOMAIN = "@users.github.example";

export interface Authorship {
  author: Account;
  committer?: Account;
  signed?: boolean;
}

export function webFlow({ world }: Repository): Account {
  return ensureAccount(world, "web-flow");
}

/** A commit made through GitHub's API or pages, which GitHub commits and signs. */
export function madeOnGitHub(repository: Repository, author: Account): Required<Authorship> {
  return { author, committer: webFlow(repository), signed: true };
}

export function provenanceOf(repository: Repository, commit: Commit): Provenance {
  const byEmail = ({ email }: Identity) =>
    email.endsWith(EMAIL_DOMAIN)
      ? repository.world.accounts.get(email.slice(0, -EMAIL_DOMAIN.length).toLowerCase())
      : undefined;
  return (
    repository.provenance.get(commit.sha) ?? {
      author: byEmail(commit.author),
      committer: byEmail(commit.committer),
      signed: false,
    }
  );
}

function identityOf({ world }: Repository, { login }: Account): Identity {
  return { name: login, email: login + EMAIL_DOMAIN, time: Math.floor(world.now() / 1000) };
}

export function writeCommit(
  repository: Repository,
  content: Pick<Commit, "tree" | "parents" | "message">,
  { author, signed = author.type === "Bot", committer }: Authorship,
): string {
  committer ??= signed && author.type === "Bot" ? webFlow(repository) : author;
  const identities = { author: identityOf(repository, author), committer: identityOf(repository, committer) };
  const { sha } = repository.history.write({ ...content, ...identities });
  repository.provenance.set(sha, { author, committer, signed });
  return sha;
}

export async function commitFiles(
  repository: Repository,
  parent: string | undefined,
  { files, message, ...authorship }: Authorship & { files: Files; message: string },
): Promise<string> {
  const { history } = repository;
  const tree = await editTree(history.store, parent && history.get(parent).tree, files);
  return writeCommit(repository, { tree, parents: parent ? [parent] : [], message }, authorship);
}

/** The new tip, or undefined for a conflict. Only a bot signs its own commits again. */
export async function replayCommits(
  repository: Repository,
  onto: string,
  head: string,
  by: Account,
): Promise<string | undefined> {
  const { history } = repository;
  let tip = onto;
  for (const commit of history.range(onto, head).filter(({ parents }) => parents.length === 1)) {
    const tree = await cherryPickTree(history, history.get(tip), commit);
    if (!tree) return undefined;
    const { author = by } = provenanceOf(repository, commit);
    const authorship = author === by ? { author } : { author, committer: by, signed: false };
    tip = writeCommit(repository, { tree, parents: [tip], message: commit.message }, authorship);
  }
  return tip;
}

/** A SHA, a branch, `HEAD` or a pull request's head ref. */
export function findCommit(repository: Repository, ref: string): Commit | undefined {
  const name = ref === "HEAD" ? repository.defaultBranch : ref.replace(/^(refs\/)?heads\//, "");
  const pullNumber = /^(?:refs\/)?pull\/(\d+)\/head$/.exec(ref)?.[1];
  const sha = pullNumber ? findPull(repository, Number(pullNumber))?.head : repository.branches.get(name);
  return repository.history.find(sha ?? ref);
}

export function branchTip(repository: Repository, branch: string): string {
  return found(repository.branches.get(branch), `Branch not found: ${branch}`);
}

export function diffCommits({ history }: Repository, base: string, head: string): Promise<FileDiff[]> {
  return diffTrees(history.store, history.get(base).tree, history.get(head).tree);
}

/** The three-dot diff that GitHub shows everywhere. */
export async function diffFromMergeBase(
  repository: Repository,
  base: string,
  head: string,
): Promise<{ mergeBase: string; files: FileDiff[] }> {
  const { sha } = found(repository.history.mergeBase(base, head), `No common ancestor between ${base} and ${head}.`);
  return { mergeBase: sha, files: await diffCommits(repository, sha, head) };
}

export function commitsOf(pull: Pull): Commit[] {
  return pull.repository.history.range(pull.baseSha, pull.head);
}

export function countLines({ files }: Pull, kind: "additions" | "deletions"): number {
  return files.reduce((sum, file) => sum + file[kind], 0);
}
