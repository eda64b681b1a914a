import { trackThread } from "../state/anchors.ts";
import { codeOwnersOf } from "../state/code-owners.ts";
import { branchTip, commitsOf, diffFromMergeBase, madeOnGitHub } from "../state/commits.ts";
import { GitHubError, validationFailed } from "../state/errors.ts";
import { isRuleOn } from "../state/rules.ts";
import type { Account, Pull, Repository } from "../state/types.ts";
import { newEntity, noteEvent, openPullsOf } from "../state/world.ts";
import { emit, emitAbout } from "./emit.ts";
import { closeIssue, newConversation } from "./issues.ts";
import { dismissReview, requestReviews } from "./reviews.ts";

const NO_COMMIT = "0".repeat(40);
const INVALID_BRANCH = /^$|[\0- ~^:?*[\\\x7f]|\.\.|@\{|(^|\/)[./]|(\.lock|[./])$/;

export type NewPull = Pick<Pull, "author" | "title" | "body" | "branch" | "head" | "base"> &
  Partial<Pick<Pull, "draft" | "fork" | "attributeCommits">> & { stackedOn?: Pull };

export async function openPull(repository: Repository, request: NewPull): Promise<Pull> {
  const { author, branch, head, base, draft = false, fork = false, attributeCommits = false, stackedOn } = request;
  const baseSha = repository.branches.get(base);
  if (!baseSha) throw validationFailed("PullRequest", "base", `There is no branch ${base}`, "invalid");
  if (repository.history.contains(baseSha, head)) {
    throw validationFailed("PullRequest", "head", `No commits between ${base} and ${branch}`);
  }
  const { files } = await diffFromMergeBase(repository, baseSha, head);
  if (!fork && openPullsOf(repository).some((other) => !other.fork && other.branch === branch && other.base === base)) {
    throw validationFailed(
      "PullRequest",
      "head",
      `A pull request already exists for ${repository.owner.login}:${branch}.`,
    );
  }
  const pull: Pull = {
    ...newConversation(repository, "PR", request),
    ...{ branch, head, base, baseSha, files, draft, fork, attributeCommits },
    kind: "pull",
    heads: [],
    lastPusher: author,
    unknownReads: 0,
    reviews: [],
    dismissals: [],
    timeline: [],
    threads: [],
    reviewRequests: [],
  };
  repository.issues.push(pull);
  if (stackedOn) {
    stackedOn.stack ??= { ...newEntity(repository.world, "PRS"), pulls: [stackedOn] };
    pull.stack = stackedOn.stack;
    pull.stack.pulls.push(pull);
  }
  await refresh(pull, { head, base }, author);
  emitAbout(pull, "opened", author);
  await requestCodeOwners(pull);
  return pull;
}

async function requestCodeOwners(pull: Pull): Promise<void> {
  if (pull.draft) return;
  const owners = (await codeOwnersOf(pull)).flat().filter((owner) => owner !== pull.author);
  requestReviews(pull, owners, pull.author, true);
}

/** Brings all that derives from the head and the base up to date. */
async function refresh(pull: Pull, { head, base }: Pick<Pull, "head" | "base">, by: Account): Promise<void> {
  const { repository } = pull;
  const baseSha = branchTip(repository, base);
  const { files } = await diffFromMergeBase(repository, baseSha, head);
  const changed = head !== pull.head || base !== pull.base;
  if (head !== pull.head) pull.lastPusher = by;
  Object.assign(pull, { head, base, baseSha, files, unknownReads: repository.world.settings.unknownMergeabilityReads });
  pull.heads.push(head);
  repository.history.store.writeRef(`refs/pull/${pull.number}/head`, head);
  for (const { sha } of pull.attributeCommits ? commitsOf(pull) : []) {
    repository.provenance.set(sha, madeOnGitHub(repository, pull.author));
  }
  if (changed) dequeue(pull, by);
  if (changed && isRuleOn(pull, "dismissStale")) {
    for (const review of pull.reviews) if (review.state === "APPROVED") dismissReview(pull, review, by, null);
  }
  for (const thread of pull.threads) await trackThread(pull, thread);
}

/** Where the branch's tree is the same as before, GitHub also moves the reviews to the new head. */
function noteForcePush(pull: Pull, head: string, by: Account): void {
  const { history } = pull.repository;
  noteEvent(pull, "HeadRefForcePushedEvent", by);
  if (history.get(head).tree !== history.get(pull.head).tree) return;
  for (const review of pull.reviews) if (review.commit === pull.head) review.commit = head;
}

/** No event about the pull request is sent. */
async function noteRewrittenBase(pull: Pull, by: Account): Promise<void> {
  await refresh(pull, pull, by);
  noteEvent(pull, "BaseRefForcePushedEvent", by);
}

async function synchronize(pull: Pull, head: string, by: Account): Promise<void> {
  const before = pull.head;
  if (before === head) return;
  if (!pull.repository.history.contains(head, before)) noteForcePush(pull, head, by);
  await refresh(pull, { head, base: pull.base }, by);
  emitAbout(pull, "synchronize", by, { before, after: head });
}

/** Creates, moves or (with no SHA) deletes a branch, with every consequence for pull requests. */
export async function moveBranch(
  repository: Repository,
  branch: string,
  sha: string | undefined,
  by: Account,
): Promise<void> {
  const { branches, history, world } = repository;
  const before = branches.get(branch);
  const clashes = (other: string) => other.startsWith(`${branch}/`) || branch.startsWith(`${other}/`);
  if (!before && (INVALID_BRANCH.test(branch) || [...branches.keys()].some(clashes))) {
    throw new GitHubError(422, `refs/heads/${branch} is not a valid ref name.`);
  }
  if (before === sha) return;
  if (sha) branches.set(branch, history.get(sha).sha);
  else branches.delete(branch);
  history.store.writeRef(`refs/heads/${branch}`, sha);
  emit(repository, "push", by, {
    ref: `refs/heads/${branch}`,
    before: before ?? NO_COMMIT,
    after: sha ?? NO_COMMIT,
    created: !before,
    deleted: !sha,
    forced: Boolean(before && sha && !history.contains(sha, before)),
    pusher: { name: by.login },
  });
  for (const pull of openPullsOf(repository)) {
    const isHead = !pull.fork && pull.branch === branch;
    if (!isHead && pull.base !== branch) continue;
    if (!sha && !isHead) noteEvent(pull, "BaseRefDeletedEvent", by);
    if (!sha) closeIssue(pull, by);
    else if (isHead) await synchronize(pull, sha, by);
    else if (before && !history.contains(sha, before)) await noteRewrittenBase(pull, by);
    else pull.unknownReads = world.settings.unknownMergeabilityReads;
  }
}

export function moveHead(pull: Pull, sha: string, by: Account): Promise<void> {
  return pull.fork ? synchronize(pull, sha, by) : moveBranch(pull.repository, pull.branch, sha, by);
}

export async function retarget(pull: Pull, base: string, by: Account): Promise<void> {
  if (base === pull.base) return;
  const changes = { base: { ref: { from: pull.base }, sha: { from: pull.baseSha } } };
  await refresh(pull, { head: pull.head, base }, by);
  noteEvent(pull, "BaseRefChangedEvent", by);
  emitAbout(pull, "edited", by, { changes });
}

export async function reopen(pull: Pull, by: Account): Promise<void> {
  if (pull.state === "open") return;
  const head = pull.fork ? pull.head : pull.repository.branches.get(pull.branch);
  if (pull.merge || !head) throw validationFailed("PullRequest", "state", "state cannot be changed");
  await refresh(pull, { head, base: pull.base }, by);
  Object.assign(pull, { state: "open", closedAt: null });
  noteEvent(pull, "ReopenedEvent", by);
  emitAbout(pull, "reopened", by);
}

export function dequeue(pull: Pull, by: Account): void {
  if (!pull.queueEntry) return;
  pull.queueEntry = undefined;
  noteEvent(pull, "RemovedFromMergeQueueEvent", by);
  emitAbout(pull, "dequeued", by, { reason: "MANUAL" });
}
