import { dequeue } from "../../adapters/github/merging.ts";
import { dismissReview, postReview } from "../../adapters/github/reviews.ts";
import type { StoredProposal } from "../../adapters/store/records.ts";
import { unansweredPauses } from "../../core/commands/unanswered.ts";
import { stewardApprovals } from "../../core/gate/approvals.ts";
import { obstacles } from "../../core/gate/results.ts";
import type { Rail } from "../../core/gate/types.ts";
import { standingVerdicts } from "../../core/pull/discussion.ts";
import { eventsSince, type Moment, retargetedAt } from "../../core/pull/history.ts";
import { withMarker } from "../../core/pull/marker.ts";
import type { Pull, Review } from "../../core/pull/types.ts";
import { isForOtherBase } from "../../core/pull/watch.ts";
import { code } from "../../util/markdown.ts";
import { MINUTE } from "../../util/time.ts";
import { hintAt } from "../pull/hints.ts";
import type { BareContext } from "../pull/open-pull.ts";
import { addToTimeline } from "../pull/open-pull.ts";
import { AUTO_LASTS } from "./question.ts";

/** Takes back what a request to merge left on GitHub, once it no longer covers the pull request. */

/** GitHub may not show an entry that was only just made. */
const QUEUE_LAG = MINUTE;

/** How long a place in the queue is kept while the rails cannot run. */
const UNJUDGED_FOR = 10 * MINUTE;

/** An API call that dies is not tried again, and its approval or place in the queue must not stand for want of a look. */
export function noteUnfinished({ services, ref }: BareContext): Promise<void> {
  const dueAt = services.now() + 10 * MINUTE;
  return services.queues.setAlarm(`unfinished#${ref.repoId}#${ref.number}`, hintAt(ref, dueAt), dueAt);
}

export function noteFinished({ services, ref }: BareContext): Promise<void> {
  return services.queues.cancelAlarm(`unfinished#${ref.repoId}#${ref.number}`);
}

/** Whether the pull request is in the merge queue because we put it there. */
export function isQueuedByUs({ pull, readAt }: BareContext, earlier: StoredProposal | undefined): boolean {
  const isOurs = earlier?.proposal.outcome === "queued" || earlier?.isMergeSent === true;
  return isOurs && pull.state === "open" && (pull.isInMergeQueue || readAt - (earlier.queuedAt ?? 0) < QUEUE_LAG);
}

/** The queue runs the checks and the merge itself, and an outage says nothing against what was verified. */
function mayStayQueued({ id, status, code = "" }: Rail): boolean {
  const isBrief = ["checks", "mergeable", "merge-result", "autonomy", "open-findings", "landing"].includes(id);
  const followsFailure = code === "checks-rerun" || code === "checks-retried";
  return status === "wait" && !followsFailure && (isBrief || code === "source-unavailable");
}

/** Answers whether it is still queued. */
export async function leaveQueueIfHeld(context: BareContext, rails: readonly Rail[]): Promise<boolean> {
  const { services, ref, client, pull } = context;
  const failure = obstacles(rails).find(
    (rail) => !mayStayQueued(rail) || (rail.code === "command-pending" && isPauseOverdue(context)),
  );
  const refusal = failure && (await dequeue(client, pull));
  if (failure && !refusal) {
    await addToTimeline(services, ref, "gate", `taken out of the merge queue: ${failure.reason}`);
    return false;
  }
  // Thrown, so that the job is tried again: left in the queue, it would merge.
  if (refusal && pull.isInMergeQueue) throw new Error(`GitHub would not take it out of the merge queue: ${refusal}`);
  if (refusal) services.log("warn", `GitHub would not take it out of the merge queue: ${refusal}`);
  if (!pull.isInMergeQueue) await services.queues.later(hintAt(ref, services.now() + QUEUE_LAG), QUEUE_LAG / 1000);
  return true;
}

/** Does a read that the rails need. If it fails, a stop is obeyed all the same, and no hold goes unseen for long. */
export async function orTakeBack<Read>(
  context: BareContext,
  earlier: StoredProposal | undefined,
  read: () => Promise<Read>,
): Promise<Read> {
  try {
    return await read();
  } catch (error) {
    const { client, pull, state, readAt } = context;
    const isQueued = isQueuedByUs(context, earlier);
    const { queuedAt = 0, sentAfter } = earlier ?? {};
    const request = isQueued ? { askedAt: queuedAt, lastEventId: sentAfter?.lastEventId } : state.mandate;
    const until = isQueued
      ? Math.max(state.evaluatedAt ?? 0, queuedAt) + UNJUDGED_FOR
      : (request?.askedAt ?? 0) + AUTO_LASTS;
    const stands = request && readAt <= until && !mayBeStopped(context, request);
    if (!stands && isQueued) await dequeue(client, pull);
    if (!stands && pull.state !== "merged") await withdrawApproval(context, pull);
    throw error;
  }
}

/** Without the configuration, any event may be one that ends the request. */
function mayBeStopped(context: BareContext, request: Moment): boolean {
  const { pull, state } = context;
  const isPaused = state.pausedBy !== undefined || (state.pausedAt ?? 0) > request.askedAt;
  return isPaused || isPauseOverdue(context) || eventsSince(pull, request)?.length !== 0;
}

/** Only its job finds out whether a pause is from someone who may give it. That job can fail. */
function isPauseOverdue({ pull, readAt }: BareContext): boolean {
  return unansweredPauses(pull).some(({ createdAt }) => readAt - createdAt > 2 * MINUTE);
}

/** Why one of our approvals no longer speaks for the pull request. The steward's ends with its request to merge, too. */
async function whyOutdated({ pull, records }: BareContext, review: Review): Promise<string | undefined> {
  if (review.isEdited) return "Someone edited this approval, so it no longer shows what it was given for.";
  if (review.commit !== pull.head)
    return `The head is now ${code(pull.head.slice(0, 7))}, which this approval was not given for.`;
  if (retargetedAt(pull) >= review.createdAt || isForOtherBase(review, pull))
    return "The base branch may have changed since this approval, and the change with it.";
  if (review.marker?.kind !== "verdict") return undefined;
  const findings = await records.findings.list();
  const isBlocked = findings.some(({ status, severity }) => status === "open" && severity === "blocker");
  return isBlocked ? "A blocker was found after this approval." : undefined;
}

/** Unless a branch dismisses stale approvals, ours would go on counting for whatever comes next. */
export async function withdrawOldApprovals(context: BareContext): Promise<void> {
  const { client, pull } = context;
  for (const review of pull.reviews.filter(({ isOurs, state }) => isOurs && state === "APPROVED")) {
    const reason = await whyOutdated(context, review);
    if (reason) await withdraw(client, pull, review, reason);
  }
}

export async function withdrawApproval(context: BareContext, reread: Pull): Promise<void> {
  const { client, pull } = context;
  for (const review of stewardApprovals({ reviews: reread.reviews, head: pull.head })) {
    // An outdated one was withdrawn as this run began.
    const isDone = pull.reviews.some(({ id }) => id === review.id) && (await whyOutdated(context, review));
    if (review.state === "APPROVED" && !isDone)
      await withdraw(client, reread, review, "The request to merge ended without a merge.");
  }
}

async function withdraw(client: BareContext["client"], pull: Pull, review: Review, reason: string): Promise<void> {
  if (await dismissReview(client, pull.number, review.id, reason)) return;
  if (pull.state !== "open" || !standingVerdicts(pull).includes(review)) return;
  // Where only certain people may dismiss, a later review is the one way to replace it.
  const body = `${reason} GitHub did not let Signalbox dismiss it, so this replaces it. Dismiss this review to go on.`;
  await postReview(client, pull.number, {
    head: pull.head,
    event: "REQUEST_CHANGES",
    body: withMarker("withdrawal", pull.head, body),
  });
}
