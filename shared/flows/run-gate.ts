import type { SizeLimits } from "../config/effective.ts";
import type { Autonomy } from "../config/settings.ts";
import { hasStewardApproved } from "../gate/approvals.ts";
import { evaluateGate } from "../gate/gate.ts";
import { refusals } from "../gate/results.ts";
import type { Operation, Proposal } from "../gate/types.ts";
import type { GitHubServices } from "../github/client.ts";
import type { PullRef } from "../queue/jobs.ts";
import { Wait } from "../runtime/errors.ts";
import type { Mandate } from "../store/records.ts";
import { gatherFacts, operationFor } from "./gate-facts.ts";
import { withPullLease } from "./lease.ts";
import { AUTO_LASTS, bumpsKeyOf, liveMandate, outlasts } from "./mandate.ts";
import { type Attempt, approveAndMerge } from "./merge.ts";
import { changeState, openPull, type PullContext } from "./open-pull.ts";
import { afterClosing, keepWhatWasDone, showProposal, storeProposal, toProposal } from "./proposals.ts";

export interface GateRequest {
  /** Default: the steward for a listed bot, and expedite for anyone else. */
  operation?: Operation;
  autonomy: Autonomy;
  askedBy: string;
  askedAt: number;
  /** What the caller saw. Default: whatever stands now. */
  head?: string;
  base?: string;
  limits?: Partial<SizeLimits>;
  sweepId?: string;
}

export interface GateRun {
  proposal: Proposal;
  context: PullContext;
  /** The earlier `auto` invocation on whose authority this ran. */
  mandate?: Mandate;
  /** GitHub's merge state is unknown or may be lagging, and another evaluation will follow. */
  mayBeStale?: boolean;
}

/** A queued job waits this many times for GitHub to work out mergeability before it shows a result without it. */
const QUIET_ATTEMPTS = 3;
const MAX_ATTEMPTS = 9;

function backoffSeconds(attempt: number): number {
  return 2 ** (attempt + 1);
}

/**
 * The steward and expedite. Without a request, it refreshes the result after an event,
 * and acts only on a mandate that an `auto` invocation left. `attempt` is given by callers that can wait.
 */
export function runGate(
  services: GitHubServices,
  ref: PullRef,
  request: GateRequest | undefined,
  attempt?: number,
): Promise<GateRun> {
  return withPullLease(services, ref, async () => {
    const startedAt = services.now();
    const context = await openPull(services, ref, { checks: true });
    const { pull, records } = context;
    const earlier = await records.proposals.at(pull.head).get();
    if (pull.state !== "open" && earlier) {
      const proposal = await storeProposal(context, { ...earlier, proposal: afterClosing(context, earlier) });
      if (earlier.proposal.state === "open") await showProposal(context, proposal);
      await changeState(records, () => ({ mandate: undefined, evaluatedAt: startedAt }));
      return { proposal, context, mandate: context.state.mandate };
    }
    const isUnknown =
      pull.state === "open" && !pull.isDraft && (pull.mergeable === "UNKNOWN" || pull.mergeState === "UNKNOWN");
    if (isUnknown && attempt !== undefined && attempt < QUIET_ATTEMPTS) {
      throw new Wait("GitHub is working out mergeability", backoffSeconds(attempt), true);
    }

    const mandate = await liveMandate(context);
    const asked = request ?? (mandate ? { ...mandate, head: pull.head, autonomy: "auto" as const } : undefined);
    const { proposal, result } = await decide(context, asked, earlier?.proposal);
    const wasAuto = result.facts.autonomy === "auto";
    const granted = request && wasAuto ? mandateFrom(request, result) : mandate;
    await changeState(records, (state) => ({
      takenUpAs: request ? result.facts.operation : state.takenUpAs,
      mandate: granted && (!wasAuto || outlasts(granted, result)) ? granted : undefined,
      // A propose pass does not speak for a mandate, so the hints that would wake one must still run.
      evaluatedAt: granted && !wasAuto ? state.evaluatedAt : startedAt,
    }));
    if (pull.state === "open") {
      await showProposal(context, proposal);
      await followUp(context, result, isUnknown, attempt ?? 0);
    }
    return { proposal, context, mandate: request ? undefined : mandate, mayBeStale: isUnknown || result.mayBeStale };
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

function questionFor(context: PullContext, asked: GateRequest | undefined): Parameters<typeof approveAndMerge>[1] {
  const { services, pull } = context;
  const isFresh = asked !== undefined && services.now() - asked.askedAt <= AUTO_LASTS;
  return {
    operation: asked?.operation ?? operationFor(context),
    autonomy: isFresh ? asked.autonomy : "propose",
    askedBy: asked?.askedBy ?? "event",
    expected: { head: asked?.head ?? pull.head, base: asked?.base ?? pull.base },
    limits: asked?.limits,
  };
}

async function decide(
  context: PullContext,
  asked: GateRequest | undefined,
  earlier: Proposal | undefined,
): Promise<{ proposal: Proposal; result: Attempt }> {
  const question = questionFor(context, asked);
  const asking = { ...question, isTakenUp: asked !== undefined || context.state.takenUpAs !== undefined };
  const facts = await gatherFacts(context, question);
  const earlierAlerts = Array.isArray(facts.alerts) ? facts.earlierAlerts : undefined;

  function save(attempt: Attempt, isMergeSent?: true): Promise<Proposal> {
    const proposal = keepWhatWasDone(earlier, toProposal(context, attempt, asking));
    return storeProposal(context, { proposal, earlierAlerts, isMergeSent });
  }

  const first: Attempt = { facts, rails: evaluateGate(facts), isApproved: hasStewardApproved(context.pull) };
  const isAgreed = refusals(first.rails).length === 0;
  const result = isAgreed ? await approveAndMerge(context, question, first, (second) => save(second, true)) : first;
  return { proposal: await save(result), result };
}

function mandateFrom({ askedBy, askedAt, limits, sweepId }: GateRequest, { facts }: Attempt): Mandate {
  const { operation, expected, change, pull } = facts;
  const followsRebases = sweepId !== undefined && operation === "steward" && expected.head === pull.head;
  return {
    operation,
    askedBy,
    askedAt,
    ...expected,
    bumpsKey: followsRebases ? bumpsKeyOf(change) : undefined,
    limits,
    sweepId,
  };
}

/** Starts what the gate is waiting for, where no event will. */
async function followUp(
  context: PullContext,
  { facts, rails, mayBeStale }: Attempt,
  isUnknown: boolean,
  attempt: number,
): Promise<void> {
  const { services, ref, records, pull, state } = context;
  if ((isUnknown || mayBeStale) && attempt < MAX_ATTEMPTS) {
    const again = { kind: "evaluate", pull: ref, receivedAt: services.now(), attempt: attempt + 1 } as const;
    await services.queues.later(again, backoffSeconds(attempt));
  }
  // A pull request older than the installation, or one whose event was lost, has no review on its way.
  const isAwaited = rails.some(({ id, status }) => id === "open-findings" && status === "wait");
  const isOnItsWay = state.run?.head === pull.head || state.reviewAskedFor === `${pull.head} ${pull.base}`;
  if (isAwaited && !facts.review && !isOnItsWay) {
    await services.queues.send({ kind: "review", pull: ref });
    await changeState(records, () => ({ reviewAskedFor: `${pull.head} ${pull.base}` }));
  }
}
