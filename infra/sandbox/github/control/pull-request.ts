import { suiteFor } from "../events/checks.ts";
import { emit, emitAbout } from "../events/emit.ts";
import {
  addComment,
  addLabels,
  closeIssue,
  deleteComment,
  editComment,
  editText,
  findComment,
  removeLabel,
} from "../events/issues.ts";
import { enqueue, entriesAhead, openRevert, performMerge, writeMergeCommit } from "../events/merging.ts";
import { dequeue, moveBranch, moveHead, reopen, retarget } from "../events/pulls.ts";
import {
  dismissReview,
  editReview,
  publishReview,
  removeReviewRequest,
  replyToThread,
  requestReviews,
  setResolved,
  startThread,
  submitReview,
} from "../events/reviews.ts";
import { editTree, type Files } from "../git/edit-tree.ts";
import { mergeTree } from "../git/merge.ts";
import type { Side } from "../git/patch-lines.ts";
import { checkRunJson, checkSuiteJson } from "../json/checks.ts";
import { branchTip, madeOnGitHub, replayCommits, writeCommit } from "../state/commits.ts";
import { found } from "../state/errors.ts";
import type { Account, CheckRun, MergeMethod, Review, Thread } from "../state/types.ts";
import { findTeam, noteEvent } from "../state/world.ts";
import type { SuiteOptions } from "./changes.ts";
import {
  accountOf,
  type CheckOptions,
  type CommitOptions,
  commitAs,
  type StatusOptions,
  setCheck,
  setStatus,
  setSuite,
} from "./changes.ts";
import { PullView } from "./pull-view.ts";

type By = { by?: string };

/** What people and other bots do to a pull request. Each action sends the webhooks that GitHub would. */
export class SandboxPullRequest extends PullView {
  async push(options: CommitOptions): Promise<string> {
    return this.#commitOn(this.head, options);
  }

  /** Replaces the branch with one commit on the base's tip. */
  async forcePush(options: CommitOptions): Promise<string> {
    return this.#commitOn(branchTip(this.pull.repository, this.base), options);
  }

  async pushCommit(sha: string, by = this.author): Promise<string> {
    await moveHead(this.pull, sha, this.#account(by));
    return sha;
  }

  async rebase({ by = this.author }: By = {}): Promise<string> {
    const { repository } = this.pull;
    const sha = await replayCommits(repository, branchTip(repository, this.base), this.head, this.#account(by));
    if (!sha) throw new Error(`Rebasing ${this.branch} conflicts; use forcePush with the resolved files`);
    return this.pushCommit(sha, by);
  }

  /** The button "Update branch". With `files`, as from the conflict editor, which commits whatever it is given. */
  async updateBranch({ by, files }: By & { files?: Files } = {}): Promise<string> {
    const { repository } = this.pull;
    const [account, base] = [this.#account(by), branchTip(repository, this.base)];
    const merged = (await mergeTree(repository.history, base, this.head)) ?? repository.history.get(base).tree;
    const tree = await editTree(repository.history.store, merged, files ?? {});
    const content = { tree, parents: [this.head, base], message: `Merge branch '${this.base}' into ${this.branch}` };
    return this.pushCommit(writeCommit(repository, content, madeOnGitHub(repository, account)), account.login);
  }

  /** The button "Revert". Answers the new pull request. */
  async revert(by?: string): Promise<SandboxPullRequest> {
    return new SandboxPullRequest(await openRevert(this.pull, `Reverts #${this.number}`, this.#account(by)));
  }

  retarget(branch: string, by?: string): Promise<void> {
    return retarget(this.pull, branch, this.#account(by));
  }

  enqueue(by?: string): Promise<void> {
    return enqueue(this.pull, undefined, this.#account(by));
  }

  /** As when the merge group's checks fail. */
  dequeue(by?: string): void {
    dequeue(this.pull, this.#account(by));
  }

  close(by?: string): void {
    closeIssue(this.pull, this.#account(by));
  }

  reopen(by?: string): Promise<void> {
    return reopen(this.pull, this.#account(by));
  }

  setDraft(draft: boolean, by = this.author): void {
    this.pull.draft = draft;
    noteEvent(this.pull, draft ? "ConvertToDraftEvent" : "ReadyForReviewEvent", this.#account(by));
    emitAbout(this.pull, draft ? "converted_to_draft" : "ready_for_review", this.#account(by));
  }

  edit({ by = this.author, ...text }: By & { title?: string; body?: string }): void {
    editText(this.pull, text, this.#account(by));
  }

  /** Bypasses every rule, as an administrator or the merge queue does. */
  merge({ by, method = "squash" }: By & { method?: MergeMethod } = {}): Promise<string> {
    return performMerge(this.pull, { method }, this.#account(by));
  }

  comment(body: string, by?: string): number {
    return addComment(this.pull, body, this.#account(by)).id;
  }

  /** Answers a notification. GitHub keeps whatever the mail program quotes. */
  email(body: string, by?: string): void {
    addComment(this.pull, body, this.#account(by)).isEmail = true;
  }

  editComment(id: number, body: string, by?: string): void {
    editComment(this.pull, findComment(this.pull.repository, id).comment, body, this.#account(by));
  }

  deleteComment(id: number, by?: string): void {
    deleteComment(this.pull, findComment(this.pull.repository, id).comment, this.#account(by));
  }

  async review(
    options: By & { state: "APPROVED" | "CHANGES_REQUESTED" | "COMMENTED"; body?: string },
  ): Promise<number> {
    const { state, by, body = state === "APPROVED" ? "" : "See my comments." } = options;
    return (await submitReview(this.pull, { author: this.#account(by), state, body })).id;
  }

  /** Starts a review with a comment on a file. Others see neither until `publishReview`. */
  async draftReview({ by, ...comment }: By & { path: string; body: string }): Promise<number> {
    const comments = [{ ...comment, subject_type: "file" as const }];
    return (await submitReview(this.pull, { author: this.#account(by), state: "PENDING", comments })).id;
  }

  publishReview(reviewId: number): void {
    publishReview(this.pull, this.#review(reviewId));
  }

  dismiss(reviewId: number, by?: string): void {
    dismissReview(this.pull, this.#review(reviewId), this.#account(by), "Dismissed");
  }

  editReview(reviewId: number, body: string, by?: string): void {
    editReview(this.pull, this.#review(reviewId), body, this.#account(by));
  }

  #review(reviewId: number): Review {
    return found(
      this.pull.reviews.find(({ id }) => id === reviewId),
      `There is no review ${reviewId}`,
    );
  }

  /** With no line, the comment is on the whole file. Gives the thread's id. */
  async inlineComment({
    by,
    ...comment
  }: By & { path: string; line?: number; side?: Side; body: string }): Promise<string> {
    const subject_type = comment.line === undefined ? "file" : "line";
    const [thread] = await startThread(this.pull, this.#account(by), this.head, { ...comment, subject_type });
    return thread.nodeId;
  }

  reply(threadId: string, body: string, by?: string): number {
    return replyToThread(this.pull, this.#thread(threadId), body, this.#account(by)).id;
  }

  resolve(threadId: string, by?: string): void {
    setResolved(this.pull, this.#thread(threadId), true, this.#account(by));
  }

  unresolve(threadId: string, by?: string): void {
    setResolved(this.pull, this.#thread(threadId), false, this.#account(by));
  }

  requestReview(options: By & { users?: string[]; teams?: string[]; asCodeOwner?: boolean }): void {
    const { users = [], teams = [], asCodeOwner, by } = options;
    const { world, owner } = this.pull.repository;
    const reviewers = [
      ...users.map((login) => this.#account(login)),
      ...teams.map((slug) => found(findTeam(world, owner.login, slug), `Add the team ${slug} first`)),
    ];
    requestReviews(this.pull, reviewers, this.#account(by), asCodeOwner);
  }

  removeReviewRequest(loginOrTeam: string, by?: string): void {
    const request = this.pull.reviewRequests[this.requestedReviewers.indexOf(loginOrTeam)];
    removeReviewRequest(this.pull, found(request, `${loginOrTeam} was not asked`).reviewer, this.#account(by));
  }

  label(name: string, by?: string): void {
    addLabels(this.pull, [name], this.#account(by));
  }

  unlabel(name: string, by?: string): void {
    removeLabel(this.pull, name, this.#account(by));
  }

  setCheck(options: CheckOptions = {}): number {
    return setCheck(this.pull.repository, this.head, options);
  }

  setSuite(options: SuiteOptions = {}): void {
    setSuite(this.pull.repository, this.head, options);
  }

  setStatus(options: StatusOptions): void {
    setStatus(this.pull.repository, this.head, options);
  }

  clickButton(checkName: string, identifier: string, by?: string): void {
    const run = this.#ownCheckRun(checkName);
    if (!run.conclusion || !run.actions.some((action) => action.identifier === identifier)) {
      throw new Error(`The check run "${checkName}" shows no button "${identifier}"`);
    }
    this.#emitOnRun("check_run.requested_action", run, by, { requested_action: { identifier } });
  }

  rerequestCheck(checkName: string, by?: string): void {
    this.#emitOnRun("check_run.rerequested", this.#ownCheckRun(checkName), by, {});
  }

  /** The button "Re-run all checks", on the App's own suite. */
  rerequestSuite(by?: string): void {
    const { repository } = this.pull;
    const suite = suiteFor(repository, this.head, { app: repository.world.app.slug });
    emit(repository, "check_suite.rerequested", this.#account(by), { check_suite: checkSuiteJson(repository, suite) });
  }

  /** Builds the merge queue's trial commit, on top of that of the entry ahead, and asks for checks on it. */
  async startMergeGroup(by?: string): Promise<string> {
    const { repository } = this.pull;
    const sender = this.#account(by);
    const ahead = entriesAhead(this.pull).at(-1)?.group;
    const baseSha = ahead?.head ?? branchTip(repository, this.base);
    const sha = await writeMergeCommit(this.pull, { method: "squash" }, sender, baseSha);
    if (!sha) throw new Error(`${this.branch} conflicts with ${this.base}`);
    const branch = `gh-readonly-queue/${this.base}/pr-${this.number}-${baseSha}`;
    await moveBranch(repository, branch, sha, sender);
    if (this.pull.queueEntry) this.pull.queueEntry.group = { base: baseSha, head: sha };
    const { tree, message } = repository.history.get(sha);
    emit(repository, "merge_group.checks_requested", sender, {
      merge_group: {
        ...{ head_sha: sha, head_ref: `refs/heads/${branch}`, base_sha: baseSha, base_ref: `refs/heads/${this.base}` },
        head_commit: { id: sha, tree_id: tree, message },
      },
    });
    return sha;
  }

  async #commitOn(parent: string, options: CommitOptions): Promise<string> {
    const sha = await commitAs(this.pull.repository, parent, options, this.author);
    return this.pushCommit(sha, options.by ?? options.author);
  }

  #account(login: string | undefined): Account {
    return accountOf(this.pull.repository, login);
  }

  #thread(id: string): Thread {
    return found(
      this.pull.threads.find(({ nodeId }) => nodeId === id),
      `There is no thread ${id}`,
    );
  }

  #ownCheckRun(name: string): CheckRun {
    const { checkRuns, world } = this.pull.repository;
    const isIt = (run: CheckRun) => run.sha === this.head && run.name === name && run.suite.app.id === world.app.id;
    return found(checkRuns.findLast(isIt), `The App has no check run "${name}" at the head`);
  }

  #emitOnRun(event: string, run: CheckRun, by: string | undefined, fields: object): void {
    const { repository } = this.pull;
    emit(repository, event, this.#account(by), { check_run: checkRunJson(repository, run), ...fields });
  }
}
