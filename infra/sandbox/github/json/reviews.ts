import type { Pull, Review, Thread, ThreadComment } from "../state/types.ts";
import { authoredJson } from "./issues.ts";
import { apiUrl, issueWebUrl, type Json } from "./links.ts";

function placeJson(pull: Pull, fragment: string, self?: string): Json {
  const pullUrl = apiUrl(pull.repository, `/pulls/${pull.number}`);
  const html = `${issueWebUrl(pull)}#${fragment}`;
  return {
    url: self,
    html_url: html,
    pull_request_url: pullUrl,
    _links: { self: self && { href: self }, html: { href: html }, pull_request: { href: pullUrl } },
  };
}

/** Webhooks spell the state in lower case. */
export function reviewJson(pull: Pull, review: Review, audience: "rest" | "webhook" = "rest"): Json {
  return {
    ...authoredJson(pull.repository, review),
    ...placeJson(pull, `pullrequestreview-${review.id}`),
    state: audience === "webhook" ? review.state.toLowerCase() : review.state,
    commit_id: review.commit,
    submitted_at: review.state === "PENDING" ? undefined : (review.publishedAt ?? review.createdAt),
  };
}

export function reviewCommentJson(pull: Pull, thread: Thread, comment: ThreadComment): Json {
  const { original, current, comments } = thread;
  return {
    ...authoredJson(pull.repository, comment),
    ...placeJson(pull, `discussion_r${comment.id}`, apiUrl(pull.repository, `/pulls/comments/${comment.id}`)),
    pull_request_review_id: comment.review.id,
    in_reply_to_id: comments[0] === comment ? undefined : comments[0]?.id,
    path: thread.path,
    diff_hunk: thread.diffHunk,
    commit_id: thread.outdated ? thread.commit : pull.head,
    original_commit_id: thread.commit,
    original_position: thread.position,
    subject_type: original ? "line" : "file",
    ...{ side: thread.side, line: current?.line, original_line: original?.line },
    start_side: original?.startLine ? thread.startSide : undefined,
    ...{ start_line: current?.startLine ?? null, original_start_line: original?.startLine ?? null },
  };
}
