import type { Mandate, StoredProposal } from "../../adapters/store/records.ts";
import { pullTaskKey } from "../../adapters/store/store.ts";
import { evaluateGate } from "../../core/gate/gate.ts";
import { awaitedBy } from "../../core/gate/landing/standing.ts";
import { hasMerged, obstacles } from "../../core/gate/results.ts";
import type { Proposal } from "../../core/gate/types.ts";
import type { PullRef } from "../../core/jobs/jobs.ts";
import { baseKeyOf } from "../../core/pull/history.ts";
import { gateResult } from "../../core/sweep/results.ts";
import { digest } from "../../util/digest.ts";
import { Wait } from "../../util/errors.ts";
import { requireOneBase } from "../pull/guards.ts";
import { tellGate, tellOthersAt } from "../pull/hints.ts";
import type { BareContext, PullContext } from "../pull/open-pull.ts";
import { hasEnded, openPull, standingReview, withConfig } from "../pull/open-pull.ts";
import { showSharedChecks } from "../pull/shared-checks.ts";
import { changeGateState } from "../pull/state.ts";
import type { GitHubServices } from "../runtime/github.ts";
import { withPullLease } from "../runtime/lease.ts";
import { askForBrief } from "../talk/ask-for-brief.ts";
import type { Decision } from "./decide.ts";
import { decide } from "./decide.ts";
import { openOrTakeBack, takeBackAndThrow } from "./failed-look.ts";
import { gatherFacts } from "./gate-facts.ts";
import {
  answerPauses,
  askForMissingReview,
  backoffSeconds,
  hurrySecurityFix,
  isCatchingUp,
  lookAgain,
} from "./gate-nudges.ts";
import { settlePlace } from "./landing/line.ts";
import { noteMerge } from "./landing/merged.ts";
import { isRefreshDue, prepareToLand } from "./landing/prepare.ts";
import { noticeRevert } from "./landing/remember.ts";
import { noteFinished } from "./later-looks.ts";
import { isQueuedByUs } from "./leave-queue.ts";
import { bumpsKeyOf, keepsWaiting, liveMandate, mandateFrom } from "./mandate.ts";
import { afterClosing, showProposal, storeProposal, toProposal } from "./proposals.ts";
import type { GateQuestion, GateRequest } from "./question.ts";
import { questionFor, standingQuestion } from "./question.ts";
import { holdAgainstApproval, withdrawApproval, withdrawApprovalIfHeld } from "./take-back.ts";
import { lookAgainIfTrailing } from "./trailing-reads.ts";

export interface GateRun {
  proposal: Proposal;
  context: PullContext;
  /** GitHub is catching up, and another evaluation will follow. */
  mayBeStale?: boolean;
}

/** How often this job has looked already, and whether it can wait for GitHub instead of answering. */
export interface Patience {
  attempt: number;
  mayWait: boolean;
}

export const AT_ONCE: Patience = { attempt: 0, mayWait: false };

/** A queued job waits this many times for GitHub to work out mergeability before it shows a result without it. */
const QUIET_ATTEMPTS = 3;
/** The event that brought a head normally starts its review too, so an evaluation gives that time to happen. */
const REVIEW_GRACE_SECONDS = 60;

/** The steward and expedite, for someone who asks. An `auto` request that cannot finish leaves a mandate. */
export function askGate(
  services: GitHubServices,
  ref: PullRef,
  request: GateRequest,
  patience: Patience,
): Promise<GateRun> {
  return withGate(services, ref, patience, async (context, earlier) => {
    if (request.autonomy === "auto" && request.head && request.base === undefined) requireOneBase(context);
    const standing = await liveMandate(context);
    const isNew = !yieldsToEarlier(context, request, earlier, standing);
    const asked = questionFor(context, request);
    await noteSweep(context, asked);
    const question = isNew ? asked : standingQuestion(context, standing);
    const isGranted = isNew && question.autonomy === "auto";
    const decision = await decide(context, question, earlier, true);
    const mandate = isGranted ? mandateFrom(question, decision.result.facts) : standing;
    await changeGateState(context.records, () => ({
      takenUpAs: question.operation,
      ...(isGranted && { wasAskedToMerge: true }),
    }));
    const commandAt = isGranted && request.isCommand ? request.askedAt : undefined;
    return conclude(context, decision, mandate, { ...patience, reviewGrace: 0, commandAt });
  });
}

function isOvertaken({ state }: PullContext, askedAt: number): boolean {
  return askedAt < (state.sweepSaw?.askedAt ?? 0);
}

/** Binds a sweep to what it first finds, even if it yields: its job may be tried again once the other request has ended. */
async function noteSweep(context: PullContext, question: GateQuestion): Promise<void> {
  const { sweepId, autonomy, askedAt, expected, lastEventId = "" } = question;
  if (sweepId && autonomy === "auto" && !isOvertaken(context, askedAt))
    await changeGateState(context.records, () => ({ sweepSaw: { sweepId, askedAt, ...expected, lastEventId } }));
}

/** Whether a request adds nothing to one that has been acted on, and must not bring that one back if it has ended. */
function yieldsToEarlier(
  context: PullContext,
  { autonomy, sweepId, isCommand, askedAt }: GateRequest,
  earlier: StoredProposal | undefined,
  standing: Mandate | undefined,
): boolean {
  // A command's job is tried again if its answer could not be posted.
  if (!sweepId) return autonomy === "auto" && isCommand === true && askedAt <= (context.state.commandAt ?? 0);
  // A person's request allows more than a sweep's, so a sweep neither replaces nor renews it.
  if (isQueuedByUs(context, earlier) && !earlier?.sentWith?.sweepId) return true;
  if (autonomy !== "auto") return false;
  const { sweepSaw } = context.state;
  const hasLostHead = sweepSaw?.sweepId === sweepId && sweepSaw.head !== context.pull.head;
  return (
    isOvertaken(context, askedAt) ||
    (standing !== undefined && (hasLostHead || (standing.sweepId ?? sweepId) === sweepId))
  );
}

/** Brings the result up to date after an event. It acts only on a mandate. */
export function refreshGate(services: GitHubServices, ref: PullRef, patience: Patience): Promise<GateRun> {
  return withGate(services, ref, patience, async (context, earlier) => {
    const mandate = await liveMandate(context);
    const question = standingQuestion(context, mandate);
    const decision = await decide(context, question, earlier, context.state.takenUpAs !== undefined);
    if (!mandate) await hurrySecurityFix(context, decision.result);
    return conclude(context, decision, mandate, { ...patience, reviewGrace: REVIEW_GRACE_SECONDS });
  });
}

/** What the gate would say with these arguments. Nothing is written to GitHub, and no proposal is stored. */
export async function whatIf(
  services: GitHubServices,
  ref: PullRef,
  request: Omit<GateRequest, "askedAt">,
): Promise<Proposal> {
  const context = await openPull(services, ref, { checks: true });
  const facts = await gatherFacts(context, questionFor(context, { ...request, askedAt: services.now() }));
  const attempt = { facts, rails: evaluateGate(facts), isApproved: false };
  return toProposal(context, attempt, { ...request, isTakenUp: context.state.takenUpAs !== undefined });
}

/** What every run starts with. `work` is left out for a pull request that has closed. */
function withGate(
  services: GitHubServices,
  ref: PullRef,
  { attempt, mayWait }: Patience,
  work: (context: PullContext, earlier: StoredProposal | undefined) => Promise<GateRun>,
): Promise<GateRun> {
  return withPullLease(services, ref, async () => {
    const bare = await openOrTakeBack(services, ref);
    const { pull, records } = bare;
    const earlier = await records.proposals.at(pull.head).get();
    const context = await catchUp(bare, earlier).catch((error) => takeBackAndThrow(bare, error));
    if (pull.state !== "open" && earlier) return closeOut(context, earlier);
    const isUnknown =
      pull.state === "open" && !pull.isDraft && (pull.mergeable === "UNKNOWN" || pull.mergeState === "UNKNOWN");
    if (isUnknown && mayWait && attempt < QUIET_ATTEMPTS) {
      throw new Wait("GitHub is working out mergeability", backoffSeconds(attempt), true);
    }
    return work(context, earlier);
  });
}

/** Acts on what has changed since the last look, whatever the rails will say. */
async function catchUp(bare: BareContext, earlier: StoredProposal | undefined): Promise<PullContext> {
  const { pull } = bare;
  const context = await withConfig(bare);
  await showSharedChecks(context, { wasRetargeted: await mayShowOtherBase(context, earlier) });
  if (pull.state === "merged" && earlier?.proposal.state !== "merged") await noticeRevert(context);
  return context;
}

/** The old base's review can publish before our first look, or after the one that saw the retarget. */
async function mayShowOtherBase(
  { pull, records, state }: PullContext,
  earlier: StoredProposal | undefined,
): Promise<boolean> {
  if (earlier && (earlier.baseKey ?? digest(earlier.proposal.base)) !== baseKeyOf(pull)) return true;
  return pull.retarget !== undefined && !hasEnded(await standingReview(records, state, pull));
}

async function closeOut(context: PullContext, earlier: StoredProposal): Promise<GateRun> {
  const last = afterClosing(context, earlier);
  if (context.pull.state === "closed") await withdrawApproval(context, context.pull);
  if (earlier.proposal.state === "open") await showProposal(context, last);
  if (earlier.proposal.state !== "merged" && last.state === "merged") await noteMerge(context, last);
  const proposal = await storeProposal(context, { ...earlier, proposal: last });
  if (earlier.proposal.state === "open") await tellOthersAt(context.services, context.ref, context.pull.head);
  await creditSweep(context, context.state.mandate, proposal);
  await settlePlace(context, undefined);
  await changeGateState(context.records, () => ({ mandate: undefined, evaluatedAt: context.readAt }));
  return { proposal, context };
}

/** Keeps or ends the mandate, shows the result, and starts what it waits for. */
async function conclude(
  context: PullContext,
  { proposal, result, wasDequeued }: Decision,
  held: Mandate | undefined,
  { attempt, reviewGrace, commandAt = context.state.commandAt }: Patience & { reviewGrace: number; commandAt?: number },
): Promise<GateRun> {
  const { pull, records, readAt } = context;
  const { reread = pull } = result;
  const wasAuto = result.facts.autonomy === "auto";
  // Kept beside a place in the queue, a request would put back what a person takes out.
  const kept =
    held && proposal.outcome !== "queued" && !wasDequeued && (!wasAuto || keepsWaiting(held, result))
      ? held
      : undefined;
  const mayPrepare = kept !== undefined && wasAuto && result.reread === undefined;
  const willRefresh = mayPrepare && isRefreshDue(result.facts, result.rails);
  const mandate = willRefresh ? { ...kept, bumpsKey: bumpsKeyOf(result.facts.change) } : kept;
  await creditSweep(context, held, proposal);
  await changeGateState(records, () => ({ mandate, commandAt }));
  const isWanted = hasMerged(proposal) || proposal.outcome === "queued" || (mandate && reread.head === pull.head);
  if (!isWanted && reread.state !== "merged") await withdrawApproval(context, reread);
  if (mayPrepare) await withdrawApprovalIfHeld(context, result.rails);
  if (pull.state === "open") {
    await lookAgain(context, { proposal, result }, mandate, attempt);
    await lookAgainIfTrailing(context, proposal);
    await showProposal(context, proposal);
    await answerPauses(context, result);
    await askForBrief(context, result);
    await askForMissingReview(context, result, reviewGrace);
    if (mayPrepare) await prepareToLand(context, result.facts, result.rails);
  }
  if (pull.state !== "open" || hasMerged(proposal)) await tellOthersAt(context.services, context.ref, pull.head);
  const waitsInLine =
    mandate?.sweepId && (!wasAuto || (result.facts.standing && awaitedBy(result.facts, result.rails, true)));
  await settlePlace(context, waitsInLine ? pull.base : undefined);
  // An approval that GitHub does not show yet cannot be withdrawn, so the later look stays unless it merged.
  if (result.reread && (!result.isApproved || hasMerged(proposal))) await noteFinished(context);
  // Only a pass under the request itself may end it, or withdraw its approval.
  const mayHaveEnded =
    !wasAuto &&
    mandate &&
    ((result.isApproved && holdAgainstApproval(result.rails) !== undefined) ||
      obstacles(result.rails).some(({ status, isFinal }) => (mandate.sweepId ? isFinal : status === "fail")));
  if (mayHaveEnded) await tellGate(context.services, context.ref);
  // Last, so that the retry of an evaluation that died halfway is not skipped. A propose pass does not speak for
  // a mandate, so the hints that would wake one must still run.
  if (wasAuto || !mandate) await changeGateState(records, () => ({ evaluatedAt: readAt }));
  return { proposal, context, mayBeStale: isCatchingUp(result) };
}

/** A bump that lands later, on a sweep's authority, shows in that sweep's report. */
async function creditSweep(
  { services, ref, pull }: PullContext,
  mandate: Mandate | undefined,
  proposal: Proposal,
): Promise<void> {
  if (!mandate?.sweepId || !hasMerged(proposal)) return;
  const result = gateResult(proposal, pull, services.settings.knownAgentLogins);
  await services.store.sweep(mandate.sweepId).results.at(pullTaskKey(ref)).put(result);
}
