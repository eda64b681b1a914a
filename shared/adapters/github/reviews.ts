import { findMarked } from "../../core/pull/discussion.ts";
import { withMarker } from "../../core/pull/marker.ts";
import type { Thread } from "../../core/pull/types.ts";
import type { RepositoryClient } from "./client.ts";
import { unless } from "./errors.ts";
import { graphqlWithErrors } from "./graphql.ts";

export interface InlineComment {
  path: string;
  side: "LEFT" | "RIGHT";
  line: number;
  startLine?: number;
  body: string;
}

export interface NewReview {
  head: string;
  event: "COMMENT" | "APPROVE" | "REQUEST_CHANGES";
  body: string;
  comments?: readonly InlineComment[];
}

export async function postReview({ octokit, at }: RepositoryClient, number: number, review: NewReview): Promise<void> {
  const comments = review.comments?.map(({ path, side, line, startLine, body }) => ({
    path,
    side,
    line,
    body,
    ...(startLine !== undefined && { start_line: startLine, start_side: side }),
  }));
  await octokit.pulls.createReview({
    ...at,
    pull_number: number,
    commit_id: review.head,
    event: review.event,
    body: review.body,
    comments,
  });
}

/** False when GitHub refuses, which it does where a branch restricts who may dismiss. */
export async function dismissReview(
  { octokit, at }: RepositoryClient,
  number: number,
  reviewId: number,
  message: string,
): Promise<boolean> {
  const pull = { ...at, pull_number: number };
  if (await unless([403, 404, 422], octokit.pulls.dismissReview({ ...pull, review_id: reviewId, message })))
    return true;
  // It also refuses a review that someone else has just dismissed.
  const reviews = await octokit.paginate(octokit.pulls.listReviews, { ...pull, per_page: 100 });
  return reviews.some(({ id, state }) => id === reviewId && state === "DISMISSED");
}

export async function replyInThread(
  { octokit, at }: RepositoryClient,
  number: number,
  thread: Thread,
  body: string,
): Promise<void> {
  const [first] = thread.comments;
  if (first)
    await octokit.pulls.createReplyForReviewComment({ ...at, pull_number: number, comment_id: first.id, body });
}

export async function ensureReply(
  client: RepositoryClient,
  number: number,
  thread: Thread,
  key: string,
  body: string,
): Promise<void> {
  if (!findMarked(thread.comments, "reply", key))
    await replyInThread(client, number, thread, withMarker("reply", key, body));
}

/** False when GitHub forbids it, which it does without Contents: write. */
export async function ensureResolved(client: RepositoryClient, thread: Thread, resolved: boolean): Promise<boolean> {
  if (thread.isResolved === resolved) return true;
  const mutation = resolved ? "resolveReviewThread" : "unresolveReviewThread";
  const { errors } = await graphqlWithErrors(
    client,
    `mutation($id: ID!) { ${mutation}(input: { threadId: $id }) { thread { isResolved } } }`,
    { id: thread.id },
  );
  const [error] = errors;
  if (error && error.type !== "FORBIDDEN") throw new Error(`GitHub refused ${mutation}: ${error.message}`);
  return !error;
}
