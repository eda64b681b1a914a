import { teamJson, userJson } from "../json/accounts.ts";
import { reviewCommentJson, reviewJson } from "../json/reviews.ts";
import { isCollaborator } from "../state/access.ts";
import { type Anchor, anchorThread } from "../state/anchors.ts";
import { checkBody, GitHubError, unprocessable, validationFailed } from "../state/errors.ts";
import type { Account, Pull, Review, ReviewState, Team, Thread, ThreadComment } from "../state/types.ts";
import { findTeam, newAuthored, newEntity, timestamp } from "../state/world.ts";
import { emitAbout, emitOnPull } from "./emit.ts";

export interface NewReview {
  author: Account;
  state: ReviewState;
  body?: string;
  commit?: string;
  comments?: (Anchor & { body: string })[];
}

function belongsTo(pull: Pull, commit: string): boolean {
  const { history } = pull.repository;
  return (
    pull.heads.includes(commit) || (history.contains(pull.head, commit) && !history.contains(pull.baseSha, commit))
  );
}

function addReview(pull: Pull, { author, state, body = "", commit = pull.head }: NewReview): Review {
  if (pull.reviews.some((review) => review.author === author && review.state === "PENDING")) {
    throw unprocessable("User can only have one pending review per pull request");
  }
  const review = { ...newAuthored(pull.repository.world, "PRR", author, body), state, commit };
  pull.reviews.push(review);
  if (state !== "PENDING") announceReview(pull, review);
  return review;
}

function announceReview(pull: Pull, review: Review): void {
  const { author } = review;
  pull.reviewRequests = pull.reviewRequests.filter(
    ({ reviewer }) => reviewer !== author && !(reviewer.type === "Team" && reviewer.members.includes(author)),
  );
  emitOnPull(pull, "pull_request_review.submitted", author, { review: reviewJson(pull, review, "webhook") });
}

function announceComment(pull: Pull, thread: Thread, comment: ThreadComment): void {
  const payload = { comment: reviewCommentJson(pull, thread, comment) };
  emitOnPull(pull, "pull_request_review_comment.created", comment.author, payload);
}

function addThreadComment(pull: Pull, thread: Thread, review: Review, body: string): ThreadComment {
  const comment = { ...newAuthored(pull.repository.world, "PRRC", review.author, body), review };
  if (thread.comments.push(comment) === 1) pull.threads.push(thread);
  if (review.state !== "PENDING") announceComment(pull, thread, comment);
  return comment;
}

export async function submitReview(pull: Pull, request: NewReview): Promise<Review> {
  const { author, state, body = "", commit = pull.head, comments = [] } = request;
  checkBody("PullRequestReview", body);
  if (author === pull.author && (state === "APPROVED" || state === "CHANGES_REQUESTED")) {
    throw unprocessable(`Can not ${state === "APPROVED" ? "approve" : "request changes on"} your own pull request`);
  }
  if ((state === "COMMENTED" || state === "CHANGES_REQUESTED") && !body.trim()) {
    throw unprocessable("A body is required for this review event");
  }
  if (!belongsTo(pull, commit)) throw unprocessable("The commitOID is not part of the pull request");
  const threads: [Thread, string][] = [];
  for (const comment of comments) {
    checkBody("PullRequestReviewComment", comment.body, { required: true });
    const thread = await anchorThread(pull, commit, comment);
    if (typeof thread === "string") throw unprocessable(thread);
    threads.push([thread, comment.body]);
  }
  const review = addReview(pull, { ...request, commit });
  for (const [thread, text] of threads) addThreadComment(pull, thread, review, text);
  return review;
}

export function publishReview(pull: Pull, review: Review): void {
  Object.assign(review, { state: "COMMENTED", publishedAt: timestamp(pull.repository.world) });
  announceReview(pull, review);
  for (const thread of pull.threads)
    for (const comment of thread.comments) if (comment.review === review) announceComment(pull, thread, comment);
}

export async function startThread(
  pull: Pull,
  author: Account,
  commit: string,
  comment: Anchor & { body: string },
): Promise<[Thread, ThreadComment]> {
  const resource = "PullRequestReviewComment";
  checkBody(resource, comment.body, { required: true });
  if (!belongsTo(pull, commit))
    throw validationFailed(resource, "commit_id", "commit_id is not part of the pull request");
  const thread = await anchorThread(pull, commit, comment);
  if (typeof thread === "string") throw validationFailed(resource, "pull_request_review_thread.line", thread);
  return [
    thread,
    addThreadComment(pull, thread, addReview(pull, { author, state: "COMMENTED", commit }), comment.body),
  ];
}

/** Like every comment made outside a review, a reply brings an empty review with it. */
export function replyToThread(pull: Pull, thread: Thread, body: string, author: Account): ThreadComment {
  checkBody("PullRequestReviewComment", body, { required: true });
  return addThreadComment(pull, thread, addReview(pull, { author, state: "COMMENTED" }), body);
}

export function setResolved(pull: Pull, thread: Thread, resolved: boolean, by: Account): void {
  if (Boolean(thread.resolvedBy) === resolved) return;
  thread.resolvedBy = resolved ? by : undefined;
  const comments = thread.comments.map((comment) => reviewCommentJson(pull, thread, comment));
  const event = `pull_request_review_thread.${resolved ? "resolved" : "unresolved"}`;
  emitOnPull(pull, event, by, { thread: { node_id: thread.nodeId, comments } }, { touch: false });
}

export function editReview(pull: Pull, review: Review, body: string, by: Account): void {
  checkBody("PullRequestReview", body, { required: true });
  const changes = { body: { from: review.body } };
  review.editedAt = timestamp(pull.repository.world);
  Object.assign(review, { body, updatedAt: timestamp(pull.repository.world) });
  emitOnPull(pull, "pull_request_review.edited", by, { review: reviewJson(pull, review, "webhook"), changes });
}

export function dismissReview(pull: Pull, review: Review, actor: Account, message: string | null): void {
  const { world } = pull.repository;
  const previousState = review.state;
  if (previousState !== "APPROVED" && previousState !== "CHANGES_REQUESTED") {
    throw unprocessable(`Can not dismiss a ${previousState.toLowerCase()} pull request review`);
  }
  review.state = "DISMISSED";
  pull.dismissals.push({
    ...newEntity(world, "RDE"),
    review,
    previousState,
    actor,
    message,
    createdAt: timestamp(world),
  });
  emitOnPull(pull, "pull_request_review.dismissed", actor, { review: reviewJson(pull, review, "webhook") });
}

/** One reviewer who cannot be asked fails them all. */
export function findReviewers(pull: Pull, logins: string[], slugs: string[]): (Account | Team)[] {
  const { repository } = pull;
  const people = logins.map((login) => repository.world.accounts.get(login.toLowerCase()));
  if (people.includes(pull.author)) throw new GitHubError(422, "Review cannot be requested from pull request author.");
  return [...people, ...slugs.map((slug) => findTeam(repository.world, repository.owner.login, slug))].map(
    (reviewer) => {
      if (reviewer && (reviewer.type === "Team" || isCollaborator(repository, reviewer))) return reviewer;
      throw new GitHubError(422, "Reviews may only be requested from collaborators.");
    },
  );
}

function announceRequest(pull: Pull, action: string, reviewer: Account | Team, by: Account): void {
  const { world } = pull.repository;
  const payload =
    reviewer.type === "Team"
      ? { requested_team: teamJson(world, reviewer) }
      : { requested_reviewer: userJson(world, reviewer) };
  emitAbout(pull, action, by, payload);
}

export function requestReviews(pull: Pull, reviewers: (Account | Team)[], by: Account, asCodeOwner = false): void {
  for (const reviewer of reviewers) {
    if (pull.reviewRequests.some((request) => request.reviewer === reviewer)) continue;
    pull.reviewRequests.push({ ...newEntity(pull.repository.world, "RR"), reviewer, asCodeOwner });
    announceRequest(pull, "review_requested", reviewer, by);
  }
}

export function removeReviewRequest(pull: Pull, reviewer: Account | Team, by: Account): void {
  pull.reviewRequests = pull.reviewRequests.filter((request) => request.reviewer !== reviewer);
  announceRequest(pull, "review_request_removed", reviewer, by);
}
