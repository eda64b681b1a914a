import { accessOf } from "../../adapters/github/access.ts";
import { dequeue } from "../../adapters/github/merging.ts";
import type { StoredProposal } from "../../adapters/store/records.ts";
import { unansweredPauses } from "../../core/commands/unanswered.ts";
import { isHeldFor, obstacles } from "../../core/gate/results.ts";
import type { Rail } from "../../core/gate/types.ts";
import { sameLogin } from "../../core/pull/logins.ts";
import { MINUTE } from "../../util/time.ts";
import { hintAt } from "../pull/hints.ts";
import type { BareContext } from "../pull/open-pull.ts";
import { addToTimeline } from "../pull/open-pull.ts";

/** Takes a pull request out of the merge queue once its request no longer covers it. */

/** GitHub may not show an entry that was only just made. */
const QUEUE_LAG = MINUTE;

/** Whether the pull request is in the merge queue because we put it there. */
export function isQueuedByUs({ pull, readAt }: BareContext, earlier: StoredProposal | undefined): boolean {
  const isOurs = earlier?.proposal.outcome === "queued" || earlier?.isMergeSent === true;
  return isOurs && pull.state === "open" && (pull.isInMergeQueue || readAt - (earlier.queuedAt ?? 0) < QUEUE_LAG);
}

/** The queue runs the checks and the merge itself, and an outage says nothing against what was verified. */
export function mayStayQueued({ id, status, code = "" }: Rail): boolean {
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
