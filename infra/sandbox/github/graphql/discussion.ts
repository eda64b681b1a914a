import { issueWebUrl } from "../json/links.ts";
import { authorAssociation, canPush } from "../state/access.ts";
import type { Authored, Dismissal, IssueComment, Pull, Review, Thread, ThreadComment } from "../state/types.ts";
import { commitNode } from "./git.ts";
import { actorNode, guarded, identified, listOf, type Node, userNode, type Viewer } from "./node.ts";

export function authoredNode(viewer: Viewer, pull: Pull, type: string, item: Authored, fragment = ""): Node {
  const { body, createdAt, updatedAt, author } = item;
  return {
    ...identified(type, item),
    ...{ body, createdAt, updatedAt },
    publishedAt: createdAt,
    lastEditedAt: null,
    createdViaEmail: item.isEmail === true,
    url: issueWebUrl(pull) + fragment,
    author: actorNode(author),
    authorAssociation: authorAssociation(pull.repository, author),
    viewerDidAuthor: author === viewer.account,
  };
}

/** A pending review, and its comments, are seen only by their author. */
export function isVisible(viewer: Viewer, { state, author }: Review): boolean {
  return state !== "PENDING" || author === viewer.account;
}

export function commentNode(viewer: Viewer, pull: Pull, comment: IssueComment): Node {
  return {
    ...authoredNode(viewer, pull, "IssueComment", comment, `#issuecomment-${comment.id}`),
    lastEditedAt: comment.edits > 0 ? comment.updatedAt : null,
  };
}

export function reviewNode(viewer: Viewer, pull: Pull, review: Review): Node {
  const { repository } = pull;
  const submittedAt = review.state === "PENDING" ? null : (review.publishedAt ?? review.createdAt);
  return {
    ...authoredNode(viewer, pull, "PullRequestReview", review, `#pullrequestreview-${review.id}`),
    state: review.state,
    lastEditedAt: review.editedAt,
    ...{ submittedAt, publishedAt: submittedAt },
    authorCanPushToRepository: canPush(repository, review.author),
    commit: () => commitNode(viewer, repository, repository.history.get(review.commit)),
  };
}

function placeFields({ path, original, current }: Thread): Node {
  return {
    path,
    subjectType: original ? "LINE" : "FILE",
    ...{ line: current?.line, startLine: current?.startLine },
    ...{ originalLine: original?.line, originalStartLine: original?.startLine },
  };
}

function threadCommentNode(viewer: Viewer, pull: Pull, thread: Thread, comment: ThreadComment): Node {
  const { repository } = pull;
  return {
    ...authoredNode(viewer, pull, "PullRequestReviewComment", comment, `#discussion_r${comment.id}`),
    ...placeFields(thread),
    publishedAt: comment.review.state === "PENDING" ? null : (comment.review.publishedAt ?? comment.createdAt),
    diffHunk: thread.diffHunk,
    outdated: thread.outdated,
    originalCommit: () => commitNode(viewer, repository, repository.history.get(thread.commit)),
    pullRequestReview: () => reviewNode(viewer, pull, comment.review),
  };
}

export function threadNode(viewer: Viewer, pull: Pull, thread: Thread): Node {
  return {
    ...identified("PullRequestReviewThread", thread),
    ...placeFields(thread),
    isResolved: thread.resolvedBy !== undefined,
    resolvedBy: thread.resolvedBy && userNode(thread.resolvedBy),
    isOutdated: thread.outdated,
    diffSide: thread.side,
    startDiffSide: thread.original?.startLine ? thread.startSide : null,
    comments: listOf(thread.comments, (comment) => threadCommentNode(viewer, pull, thread, comment)),
  };
}

export function dismissalNode(viewer: Viewer, pull: Pull, dismissal: Dismissal): Node {
  return {
    ...identified("ReviewDismissedEvent", dismissal),
    actor: actorNode(dismissal.actor),
    createdAt: dismissal.createdAt,
    dismissalMessage: dismissal.message,
    previousReviewState: dismissal.previousState,
    review: () => reviewNode(viewer, pull, dismissal.review),
  };
}

export function reviewRequestNode(viewer: Viewer, request: Pull["reviewRequests"][number]): Node {
  const { reviewer, asCodeOwner } = request;
  const requestedReviewer =
    reviewer.type === "Team"
      ? guarded(viewer, "members:read", () => ({
          ...identified("Team", reviewer),
          ...{
            name: reviewer.slug,
            slug: reviewer.slug,
            combinedSlug: `${reviewer.organization.login}/${reviewer.slug}`,
          },
        }))
      : actorNode(reviewer);
  return { ...identified("ReviewRequest", request), asCodeOwner, requestedReviewer };
}
