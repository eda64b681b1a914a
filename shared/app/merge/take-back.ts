import { accessOf } from "../../adapters/github/access.ts";
import { dequeue } from "../../adapters/github/merging.ts";
import { dismissReview, postReview } from "../../adapters/github/reviews.ts";
import type { StoredProposal } from "../../adapters/store/records.ts";
import { unansweredPauses } from "../../core/commands/unanswered.ts";
import { stewardApprovals } from "../../core/gate/approvals.ts";
import { isHeldFor, obstacles } from "../../core/gate/results.ts";
import type { Rail, RailId } from "../../core/gate/types.ts";
import type { PullRef } from "../../core/jobs/jobs.ts";
import { standingVerdicts } from "../../core/pull/discussion.ts";
import { retargetedAt } from "../../core/pull/history.ts";
import { sameLogin } from "../../core/pull/logins.ts";
import { withMarker } from "../../core/pull/marker.ts";
import type { Pull, Review } from "../../core/pull/types.ts";
import { isForOtherBase } from "../../core/pull/watch.ts";
import { Gone, Refused } from "../../util/errors.ts";
import { code } from "../../util/markdown.ts";
import { MINUTE } from "../../util/time.ts";
import { hintAt } from "../pull/hints.ts";
import type { BareContext } from "../pull/open-pull.ts";
import { addToTimeline } from "../pull/open-pull.ts";
import type { Services } from "../runtime/services.ts";

/** Takes back what a request to merge left on GitHub, once it no longer covers the pull request. */

/** GitHub may not show an entry that was only just made. */
const QUEUE_LAG = MINUTE;

/** An API call that dies is not tried again, and its approval or place in the queue must not stand for want of a look. */
export function noteUnfinished({ services, ref }: BareContext): Promise<void> {
  const dueAt = services.now() + 10 * MINUTE;
  return services.queues.setAlarm(`unfinished#${ref.repoId}#${ref.number}`, hintAt(ref, dueAt), dueAt);
}

export function noteFinished({ services, ref }: BareContext): Promise<void> {
  return services.queues.cancelAlarm(`unfinished#${ref.repoId}#${ref.number}`);
}

/** The same for a whole call, which may store a blocker or end a request, and die before it takes anything back. */
export async function withLookIfItDies<Result>(
  { queues, now, correlationId }: Services,
  ref: PullRef,
  call: () => Promise<Result>,
): Promise<Result> {
  const [alarm, dueAt] = [`call#${ref.repoId}#${ref.number}#${correlationId}`, now() + 5 * MINUTE];
  await queues.setAlarm(alarm, hintAt(ref, dueAt), dueAt);
  const result = await call().catch(async (error) => {
    if (error instanceof Refused || error instanceof Gone) await queues.cancelAlarm(alarm);
    throw error;
  });
  await queues.cancelAlarm(alarm);
  return result;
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

/** A pause's own job can fail. After two minutes it counts, unless its author is known not to have the right. */
export async function hasOverduePause({ client, pull, readAt }: BareContext): Promise<boolean> {
  for (const { author } of unansweredPauses(pull).filter(({ shownAt }) => readAt - shownAt > 2 * MINUTE)) {
    const access = await accessOf(client, author.login).catch(() => undefined);
    if (!access || access === "write" || sameLogin(author.login, pull.author.login)) return true;
  }
  return false;
}

/** Answers whether it is still queued. */
export async function leaveQueueIfHeld(context: BareContext, rails: readonly Rail[]): Promise<boolean> {
  const { services, ref, client, pull } = context;
  const isPaused = isHeldFor(rails, "command-pending") && (await hasOverduePause(context));
  const failure = obstacles(rails).find(
    (rail) => !mayStayQueued(rail) || (isPaused && rail.code === "command-pending"),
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

/** Why one of our approvals no longer speaks for the pull request. The steward's ends with its request to merge, too. */
async function whyOutdated({ pull, records }: BareContext, review: Review): Promise<string | undefined> {
  if (review.editedAt) return "Someone edited this approval, so it no longer shows what it was given for.";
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
  if (pull.state === "merged") return;
  for (const review of pull.reviews.filter(({ isOurs, state }) => isOurs && state === "APPROVED")) {
    const reason = await whyOutdated(context, review);
    if (reason) await withdraw(client, pull, review, reason);
  }
}

/** These say nothing against the change. Some follow from our approval, so withdrawing it would only bring it back. */
const KEEP_APPROVAL: RailId[] = ["protection", "mergeable", "landing", "human-review", "autonomy"];

export function holdAgainstApproval(rails: readonly Rail[]): Rail | undefined {
  return obstacles(rails).find(
    (rail) => rail.code === "base-red" || !(KEEP_APPROVAL.includes(rail.id) || mayStayQueued(rail)),
  );
}

/** A request can wait out a new hold, but GitHub must not count our approval meanwhile. */
export async function withdrawApprovalIfHeld(context: BareContext, rails: readonly Rail[]): Promise<void> {
  const hold = holdAgainstApproval(rails);
  if (hold) await withdrawApproval(context, context.pull, `The ${code(hold.id)} rail now holds this change.`);
}

export async function withdrawApproval(
  context: BareContext,
  reread: Pull,
  reason = "The request to merge ended without a merge.",
): Promise<void> {
  const { client, pull } = context;
  for (const review of stewardApprovals({ reviews: reread.reviews, head: pull.head })) {
    // An outdated one was withdrawn as this run began.
    const isDone = pull.reviews.some(({ id }) => id === review.id) && (await whyOutdated(context, review));
    if (review.state === "APPROVED" && !isDone) await withdraw(client, reread, review, reason);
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
