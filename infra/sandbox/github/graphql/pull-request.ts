import { entriesAhead, readTestMerge } from "../events/merging.ts";
import type { FileDiff } from "../git/diff.ts";
import { commitsOf, countLines } from "../state/commits.ts";
import { ContractViolation } from "../state/errors.ts";
import { type MergeStateStatus, readMergeState, reviewDecision, standingReviews } from "../state/merge-state.ts";
import { isRuleOn } from "../state/rules.ts";
import type { Label, Pull } from "../state/types.ts";
import { rollupNode } from "./checks.ts";
import {
  authoredNode,
  commentNode,
  dismissalNode,
  isVisible,
  reviewNode,
  reviewRequestNode,
  threadNode,
} from "./discussion.ts";
import { commitNode, refNode } from "./git.ts";
import { actorNode, connection, identified, listOf, type Node, type Paging, userNode, type Viewer } from "./node.ts";

const COMMIT_LIMIT = 250;
const FILE_LIMIT = 3000;
const TIMELINE_TYPES = [
  "REVIEW_DISMISSED",
  "CLOSED",
  "REOPENED",
  "CONVERT_TO_DRAFT",
  "READY_FOR_REVIEW",
  "BASE_REF_CHANGED",
  "AUTOMATIC_BASE_CHANGE_SUCCEEDED",
  "BASE_REF_FORCE_PUSHED",
  "BASE_REF_DELETED",
  "HEAD_REF_FORCE_PUSHED",
  "REMOVED_FROM_MERGE_QUEUE",
  "LABELED",
  "UNLABELED",
].map((name) => `${name}_EVENT`);

export function pullState({ merge, state }: Pull): string {
  return merge ? "MERGED" : state.toUpperCase();
}

function mergeStateOf({ mergeStates }: Viewer, pull: Pull): Promise<MergeStateStatus> {
  const state = mergeStates.get(pull) ?? readMergeState(pull);
  mergeStates.set(pull, state);
  return state;
}

function toMergeable(status: MergeStateStatus): string {
  if (status === "UNKNOWN") return status;
  return status === "DIRTY" ? "CONFLICTING" : "MERGEABLE";
}

function labelNode(label: Label): Node {
  return { ...identified("Label", label), name: label.name, color: label.color, description: label.description };
}

function eventNode(event: Pull["timeline"][number]): Node {
  const { type, actor, createdAt, label } = event;
  return { ...identified(type, event), actor: actorNode(actor), createdAt, label: label && labelNode(label) };
}

function fileNode({ path, additions, deletions, status }: FileDiff): Node {
  return { path, additions, deletions, changeType: status === "removed" ? "DELETED" : status.toUpperCase() };
}

export function queueEntryNode(viewer: Viewer, pull: Pull): Node | null {
  const { queueEntry: entry, repository } = pull;
  if (!entry) return null;
  const commitAt = (sha?: string) => (sha ? commitNode(viewer, repository, repository.history.get(sha)) : null);
  return {
    ...identified("MergeQueueEntry", entry),
    ...{
      state: "QUEUED",
      position: entriesAhead(pull).length + 1,
      baseCommit: () => commitAt(entry.group?.base),
      headCommit: () => commitAt(entry.group?.head),
      enqueuedAt: entry.enqueuedAt,
      enqueuer: actorNode(entry.enqueuer),
    },
  };
}

function discussionFields(viewer: Viewer, pull: Pull): Node {
  const threads = pull.threads.filter(({ comments }) => comments.some(({ review }) => isVisible(viewer, review)));
  return {
    comments: listOf(pull.comments, (comment) => commentNode(viewer, pull, comment)),
    reviewThreads: listOf(threads, (thread) => threadNode(viewer, pull, thread)),
    reviewRequests: listOf(pull.reviewRequests, (request) => reviewRequestNode(viewer, request)),
    latestOpinionatedReviews: ({ writersOnly, ...paging }: Paging & { writersOnly?: boolean }) => {
      const nodes = standingReviews(pull).map((review) => reviewNode(viewer, pull, review));
      return connection(
        nodes.filter((node) => !writersOnly || node.authorCanPushToRepository),
        paging,
        (node) => node,
      );
    },
    reviews: ({ states, ...paging }: Paging & { states?: string[] }) => {
      const reviews = pull.reviews.filter(
        (review) => isVisible(viewer, review) && (states?.includes(review.state) ?? true),
      );
      return connection(reviews, paging, (review) => reviewNode(viewer, pull, review));
    },
    timelineItems: ({ itemTypes, ...paging }: Paging & { itemTypes?: string[] }) => {
      if (!itemTypes?.every((type) => TIMELINE_TYPES.includes(type))) {
        throw new ContractViolation(501, `The sandbox's timeline holds only itemTypes: ${TIMELINE_TYPES.join(", ")}`);
      }
      const nodes = [
        ...pull.dismissals.map((dismissal) => dismissalNode(viewer, pull, dismissal)),
        ...pull.timeline.map(eventNode),
      ]
        .filter(({ __typename }) =>
          itemTypes.includes(
            String(__typename)
              .replace(/\B[A-Z]/g, "_$&")
              .toUpperCase(),
          ),
        )
        .sort((one, other) => Number(one.databaseId) - Number(other.databaseId));
      const page = connection(nodes, paging, (node) => node);
      // On GitHub, `totalCount` here ignores `itemTypes`.
      const totalCount = pull.dismissals.length + pull.comments.length + pull.reviews.length + commitsOf(pull).length;
      return { ...page, filteredCount: page.totalCount, totalCount };
    },
  };
}

export function pullNode(viewer: Viewer, pull: Pull): Node {
  const { repository, number, title, merge, stack, closedAt } = pull;
  return {
    ...authoredNode(viewer, pull, "PullRequest", pull),
    ...discussionFields(viewer, pull),
    ...{ number, title, state: pullState(pull), isDraft: pull.draft, closed: pull.state === "closed", closedAt },
    ...{ merged: merge !== undefined, mergedAt: merge && closedAt, mergedBy: merge && actorNode(merge.by) },
    mergeCommit: () => merge && commitNode(viewer, repository, repository.history.get(merge.sha)),
    ...{ headRefOid: pull.head, headRefName: pull.branch, baseRefOid: pull.baseSha, baseRefName: pull.base },
    baseRef: refNode(viewer, repository, pull.base),
    headRepositoryOwner: actorNode(pull.fork ? pull.author : repository.owner),
    isCrossRepository: pull.fork,
    potentialMergeCommit: async () => {
      const sha = (await mergeStateOf(viewer, pull)) === "UNKNOWN" ? undefined : await readTestMerge(pull);
      return sha && commitNode(viewer, repository, repository.history.get(sha));
    },
    mergeable: async () => toMergeable(await mergeStateOf(viewer, pull)),
    mergeStateStatus: () => mergeStateOf(viewer, pull),
    reviewDecision: () => reviewDecision(pull),
    isMergeQueueEnabled: isRuleOn(pull, "mergeQueue"),
    isInMergeQueue: pull.queueEntry !== undefined,
    mergeQueueEntry: () => queueEntryNode(viewer, pull),
    stack: stack && { id: stack.nodeId, number: stack.id, size: stack.pulls.length, baseRefName: stack.pulls[0]?.base },
    changedFiles: pull.files.length,
    additions: countLines(pull, "additions"),
    deletions: countLines(pull, "deletions"),
    files: listOf(pull.files.slice(0, FILE_LIMIT), fileNode),
    assignees: listOf(pull.assignees, userNode),
    labels: ({ orderBy: _creationOrder, ...paging }: Paging & { orderBy?: unknown }) =>
      connection(pull.labels, paging, labelNode),
    statusCheckRollup: () => rollupNode(viewer, repository, pull.head),
    commits: (paging: Paging) => {
      const commits = commitsOf(pull);
      const listed = paging.last ? commits.slice(-COMMIT_LIMIT) : commits.slice(0, COMMIT_LIMIT);
      const page = connection(listed, paging, (commit) => ({ commit: commitNode(viewer, repository, commit) }));
      return { ...page, totalCount: commits.length };
    },
  };
}
