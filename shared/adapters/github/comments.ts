import { findMarked } from "../../core/pull/discussion.ts";
import { sameLogin } from "../../core/pull/logins.ts";
import type { Marker } from "../../core/pull/marker.ts";
import { type MarkerKind, readMarker, withMarker } from "../../core/pull/marker.ts";
import type { Pull } from "../../core/pull/types.ts";
import type { RepositoryClient } from "./client.ts";
import { unless } from "./errors.ts";

/** One comment per marker: created if it is absent, edited if it differs, and otherwise untouched. */
export async function ensureComment(
  { octokit, at }: RepositoryClient,
  pull: Pull,
  comment: { kind: MarkerKind; key?: string; body: string },
): Promise<void> {
  const { kind, key = "" } = comment;
  const body = withMarker(kind, key, comment.body);
  const existing = findMarked(pull.comments, kind, key);
  if (existing?.body === body) return;
  const edited =
    existing && (await unless([404], octokit.issues.updateComment({ ...at, comment_id: existing.id, body })));
  if (!edited) await octokit.issues.createComment({ ...at, issue_number: pull.number, body });
}

/** GitHub keeps one reaction of a kind per account, so repeating this is harmless. */
export async function acknowledge({ octokit, at }: RepositoryClient, commentId: number): Promise<void> {
  await octokit.reactions.createForIssueComment({ ...at, comment_id: commentId, content: "eyes" });
}

export async function postComment({ octokit, at }: RepositoryClient, number: number, body: string): Promise<void> {
  await octokit.issues.createComment({ ...at, issue_number: number, body });
}

/** The markers on our own comments, read without the pull request's query. */
export async function listOwnMarkers({ octokit, at, self }: RepositoryClient, number: number): Promise<Marker[]> {
  const comments = await octokit.paginate(octokit.issues.listComments, { ...at, issue_number: number, per_page: 100 });
  return comments.flatMap(({ user, body = "" }) => (sameLogin(user?.login, self) && readMarker(body)) || []);
}
