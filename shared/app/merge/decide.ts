import type { StoredProposal } from "../../adapters/store/records.ts";
import { hasStewardApproved } from "../../core/gate/approvals.ts";
import { evaluateGate } from "../../core/gate/gate.ts";
import { obstacles, refusals } from "../../core/gate/results.ts";
import type { Proposal } from "../../core/gate/types.ts";
import { baseKeyOf, lastEventIdOf } from "../../core/pull/history.ts";
import { Wait } from "../../util/errors.ts";
import type { PullContext } from "../pull/open-pull.ts";
import { takeBackAndThrow } from "./failed-look.ts";
import { gatherFacts } from "./gate-facts.ts";
import { isQueuedByUs, leaveQueueIfHeld } from "./leave-queue.ts";
import type { Attempt } from "./merge.ts";
import { approveAndMerge } from "./merge.ts";
import { keepWhatWasDone, storeProposal, toProposal } from "./proposals.ts";
import { dependsOnLabel, endOfQueued, type GateQuestion } from "./question.ts";
import { withdrawApproval } from "./take-back.ts";

export interface Decision {
  proposal: Proposal;
  result: Attempt;
  /** This pass took it out of the merge queue, which ends a request as anyone's dequeue does. */
  wasDequeued?: boolean;
}

/** Evaluates the rails, merges if they all agree, and stores the proposal. */
export async function decide(
  context: PullContext,
  question: GateQuestion,
  earlier: StoredProposal | undefined,
  isTakenUp: boolean,
): Promise<Decision> {
  const wasQueued = isQueuedByUs(context, earlier);
  const isPersonAsking = question.autonomy === "auto" && question.sweepId === undefined;
  // A person's request replaces the one that queued it.
  const queuedBy = wasQueued && !isPersonAsking ? earlier : undefined;
  const { needsLabel, sentAfter, sentWith } = queuedBy ?? {
    sentWith: { sweepId: question.sweepId, limits: question.limits },
    needsLabel: dependsOnLabel(context, question) || undefined,
    sentAfter: { lastEventId: lastEventIdOf(context.pull), pausedAt: context.state.pausedAt ?? 0 },
  };
  const { sweepId = sentWith?.sweepId, limits = sentWith?.limits } = question;
  const ended = queuedBy && endOfQueued(context, queuedBy);
  const gathered = await gatherFacts(context, { ...question, sweepId, limits }).catch((error) =>
    takeBackAndThrow(context, error),
  );
  const facts = {
    ...gathered,
    interruption: gathered.interruption ?? ended?.interruption,
    isOptedOut: gathered.isOptedOut || ended?.isOptedOut,
  };
  const earlierAlerts = Array.isArray(facts.alerts) ? facts.earlierAlerts : earlier?.earlierAlerts;
  const first: Attempt = { facts, rails: evaluateGate(facts), isApproved: hasStewardApproved(context.pull) };
  const isQueued =
    wasQueued &&
    (await leaveQueueIfHeld(context, first.rails).catch(async (error) => {
      // That is the one way left to stop the merge.
      await withdrawApproval(context, context.pull, "Signalbox could not take this out of the merge queue.");
      throw error;
    }));
  // Counted as queued, a request whose entry was never made would end here.
  const isUnconfirmed = isQueued && !context.pull.isInMergeQueue && earlier?.proposal.outcome !== "queued";
  const isAgreed = refusals(first.rails).length === 0;
  if (isUnconfirmed && !isAgreed && obstacles(first.rails).every(({ status }) => status === "wait"))
    throw new Wait("GitHub does not show yet whether it joined the merge queue", 20);

  function save(attempt: Attempt, isMergeSent?: true): Promise<Proposal> {
    const proposal = keepWhatWasDone(
      earlier?.proposal,
      toProposal(context, attempt, { ...question, isTakenUp }),
      isQueued,
    );
    // GitHub's answer may be lost, so it counts as queued from the moment of asking.
    const isJoining = attempt.landed === "queued" || (isMergeSent && context.pull.hasMergeQueue);
    const queuedAt = isJoining ? context.services.now() : isQueued ? earlier?.queuedAt : undefined;
    const isSent = isMergeSent || isQueued || isJoining;
    const queueing = { isMergeSent, queuedAt, ...(isSent && { needsLabel, sentAfter, sentWith }) };
    return storeProposal(context, {
      proposal,
      baseSha: context.pull.baseSha,
      baseKey: baseKeyOf(context.pull),
      earlierAlerts,
      ...queueing,
    });
  }

  const result = isAgreed ? await approveAndMerge(context, question, first, (second) => save(second, true)) : first;
  return { proposal: await save(result), result, wasDequeued: wasQueued && !isQueued };
}
