import { dismissReview, postReview } from "../../adapters/github/reviews.ts";
import { stewardApprovals } from "../../core/gate/approvals.ts";
import { obstacles } from "../../core/gate/results.ts";
import type { Rail, RailId } from "../../core/gate/types.ts";
import { standingVerdicts } from "../../core/pull/discussion.ts";
import { retargetedAt } from "../../core/pull/history.ts";
import { withMarker } from "../../core/pull/marker.ts";
import type { Pull, Review } from "../../core/pull/types.ts";
import { isForOtherBase } from "../../core/pull/watch.ts";
import { openBlockers } from "../../core/threads/blockers.ts";
import { code } from "../../util/markdown.ts";
import type { BareContext } from "../pull/open-pull.ts";
import { mayStayQueued } from "./leave-queue.ts";

/** Takes back our approval once it no longer speaks for the pull request. */

/** Why one of our approvals no longer speaks for the pull request. The steward's ends with its request to merge, too. */
async function whyOutdated({ pull, records }: BareContext, review: Review): Promise<string | undefined> {
  if (review.editedAt) return "Someone edited this approval, so it no longer shows what it was given for.";
  if (review.commit !== pull.head)
    return `The head is now ${code(pull.head.slice(0, 7))}, which this approval was not given for.`;
  if (retargetedAt(pull) >= review.createdAt || isForOtherBase(review, pull))
    return "The base branch may have changed since this approval, and the change with it.";
  if (review.marker?.kind !== "verdict") return undefined;
  const isBlocked = openBlockers(await records.findings.list()).length > 0;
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
