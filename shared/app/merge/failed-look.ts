import { dequeue } from "../../adapters/github/merging.ts";
import type { PullRef } from "../../core/jobs/jobs.ts";
import { eventsSince, type Moment } from "../../core/pull/history.ts";
import { Gone, Wait } from "../../util/errors.ts";
import { MINUTE } from "../../util/time.ts";
import { type BareContext, openWithoutConfig } from "../pull/open-pull.ts";
import type { GitHubServices } from "../runtime/github.ts";
import { hasOverduePause, isQueuedByUs } from "./leave-queue.ts";
import { AUTO_LASTS } from "./question.ts";
import { withdrawApproval, withdrawOldApprovals } from "./take-back.ts";

/** When a read that the rails need fails, a stop is obeyed all the same, and nothing stays queued for long. */

/** How long a place in the queue is kept while the rails cannot run. */
const UNJUDGED_FOR = 10 * MINUTE;

export async function takeBackAndThrow(context: BareContext, error: unknown): Promise<never> {
  const { client, records, pull, state, readAt } = context;
  const earlier = await records.proposals.at(pull.head).get();
  const isQueued = isQueuedByUs(context, earlier);
  const { queuedAt = 0, sentAfter } = earlier ?? {};
  const request = isQueued ? { askedAt: queuedAt, lastEventId: sentAfter?.lastEventId } : state.mandate;
  const until = isQueued
    ? Math.max(state.evaluatedAt ?? 0, queuedAt) + UNJUDGED_FOR
    : (request?.askedAt ?? 0) + AUTO_LASTS;
  const stands = request && readAt <= until && !(await mayBeStopped(context, request));
  if (!stands && isQueued) await dequeue(client, pull);
  if (!stands && pull.state !== "merged") await withdrawApproval(context, pull);
  throw error;
}

/** Reads the pull request, and withdraws outdated approvals. Checks are the heavy part of the query, and may fail alone. */
export async function openOrTakeBack(services: GitHubServices, ref: PullRef): Promise<BareContext> {
  const context = await openWithoutConfig(services, ref, { checks: true }).catch(async (error) => {
    if (error instanceof Wait || error instanceof Gone) throw error;
    const light = await openWithoutConfig(services, ref, {});
    await withdrawOldApprovals(light);
    return takeBackAndThrow(light, error);
  });
  await withdrawOldApprovals(context).catch((error) => takeBackAndThrow(context, error));
  return context;
}

/** Without the configuration, any event may be one that ends the request. */
async function mayBeStopped(context: BareContext, request: Moment): Promise<boolean> {
  const { pull, state } = context;
  const isPaused = state.pausedBy !== undefined || (state.pausedAt ?? 0) > request.askedAt;
  return isPaused || eventsSince(pull, request)?.length !== 0 || hasOverduePause(context);
}
