import type { Mandate, StoredProposal } from "../../adapters/store/records.ts";
import type { SizeLimits } from "../../core/config/effective.ts";
import type { Autonomy } from "../../core/config/settings.ts";
import type { GateFacts, Operation } from "../../core/gate/types.ts";
import type { Moment } from "../../core/pull/history.ts";
import { eventsSince, lastEventIdOf, timeOfLast } from "../../core/pull/history.ts";
import { hasLabel, isOptedIn } from "../../core/pull/labels.ts";
import { isListed, isListedBot, sameLogin } from "../../core/pull/logins.ts";
import { DAY } from "../../util/time.ts";
import type { PullContext } from "../pull/open-pull.ts";
/** How long an `auto` waits in a mandate, a job queue or a dead-letter queue, and how long again in the merge queue. */
export const AUTO_LASTS = DAY;

export interface GateRequest {
  /** Default: the steward for a listed bot, and expedite for anyone else. */
  operation?: Operation;
  autonomy: Autonomy;
  askedBy: string;
  askedAt: number;
  /** What the caller saw. Default: whatever stands now. */
  head?: string;
  base?: string;
  lastEventId?: string;
  limits?: Partial<SizeLimits>;
  sweepId?: string;
  /** A comment or a click. */
  isCommand?: boolean;
}

/** A request with every default filled in. */
export interface GateQuestion extends Moment {
  operation: Operation;
  autonomy: Autonomy;
  askedBy: string;
  expected: GateFacts["expected"];
  limits?: Partial<SizeLimits>;
  sweepId?: string;
  /** It goes on to the same bumps at a later head. */
  followsRebases: boolean;
}

export function questionFor(context: PullContext, request: GateRequest): GateQuestion {
  const { services, pull, state } = context;
  const { operation = operationFor(context), askedBy, askedAt, limits, sweepId } = request;
  // A sweep saw nothing earlier: it is about whatever stands when it first comes.
  const found = sweepId && state.sweepSaw?.sweepId === sweepId ? state.sweepSaw : undefined;
  const { head = pull.head, base = pull.base, lastEventId = lastEventIdOf(pull) } = found ?? request;
  return {
    ...{ operation, askedBy, askedAt, limits, sweepId },
    autonomy: services.now() - askedAt <= AUTO_LASTS ? request.autonomy : "propose",
    expected: { head, base },
    lastEventId: sweepId ? lastEventId : undefined,
    followsRebases: sweepId !== undefined && operation === "steward",
  };
}

/** What is asked after an event, when nobody has asked for anything. */
function eventQuestion(context: PullContext): GateQuestion {
  return questionFor(context, { autonomy: "propose", askedBy: "event", askedAt: context.services.now() });
}

export function mandateQuestion({ pull }: PullContext, mandate: Mandate): GateQuestion {
  const { base, head: _head, bumpsKey, ...rest } = mandate;
  return { ...rest, autonomy: "auto", expected: { head: pull.head, base }, followsRebases: bumpsKey !== undefined };
}

export function standingQuestion(context: PullContext, mandate: Mandate | undefined): GateQuestion {
  return mandate ? mandateQuestion(context, mandate) : eventQuestion(context);
}

function operationFor({ pull, services }: PullContext): Operation {
  return isListedBot(pull.author, services.settings.botAuthors) ? "steward" : "expedite";
}

export function dependsOnLabel(
  { pull, config }: PullContext,
  { sweepId, operation }: Pick<GateQuestion, "sweepId" | "operation">,
): boolean {
  return sweepId !== undefined && operation === "expedite" && !isListed(pull.author.login, config.requester.authors);
}

export function isOptedOut(context: PullContext, question: GateQuestion): boolean {
  return question.autonomy === "auto" && dependsOnLabel(context, question) && !isOptedIn(context.pull, context.config);
}

/** What has ended the request behind a queued merge, even if it was then undone. */
export function endOfQueued(
  context: PullContext,
  { sentAfter, sentWith, proposal, queuedAt = context.readAt, needsLabel }: StoredProposal,
): Pick<GateFacts, "interruption" | "isOptedOut"> {
  const { pull, config } = context;
  const since = { askedAt: sentAfter?.pausedAt ?? queuedAt, lastEventId: sentAfter?.lastEventId };
  const labels = eventsSince(pull, since)?.flatMap(({ label }) => label ?? []) ?? [];
  const expiry = context.readAt - queuedAt > AUTO_LASTS ? "it spent a day in the merge queue" : undefined;
  const operation = proposal.action === "merge" ? "expedite" : "steward";
  const isByLabel = needsLabel || dependsOnLabel(context, { sweepId: sentWith?.sweepId, operation });
  return {
    interruption: interruptionOf(context, { ...eventQuestion(context), ...since, autonomy: "auto" }) ?? expiry,
    isOptedOut: isByLabel && (!needsLabel || !isOptedIn(pull, config) || hasLabel({ labels }, config.requester.label)),
  };
}

/** What has ended the request since it was made, even if it was then undone. */
export function interruptionOf(context: PullContext, question: GateQuestion): string | undefined {
  const { pull, config, state } = context;
  if (question.autonomy !== "auto") return undefined;
  if (!state.pausedBy && (state.pausedAt ?? 0) > question.askedAt) return "it was paused";
  const events = eventsSince(pull, question);
  if (!events) return "more happened than could be read";
  const ending = events.find(({ kind, actor, label = "" }) => {
    if (kind === "unlabeled")
      return dependsOnLabel(context, question) && hasLabel({ labels: [label] }, config.requester.label);
    return !(kind === "force-pushed" && question.followsRebases && sameLogin(actor, pull.author.login));
  });
  if (ending) return `it was ${ending.kind} by ${ending.actor}`;
  // Like a pause, these also stop a sweep that has begun but not yet come here.
  const stops = question.sweepId ? (["closed", "made a draft", "taken out of the merge queue"] as const) : [];
  const stop = stops.find((kind) => timeOfLast(pull, kind) > question.askedAt);
  if (stop) return `it was ${stop}`;
  const removed = pull.events.flatMap(({ label, at }) => (label && at > question.askedAt ? label : []));
  return dependsOnLabel(context, question) && hasLabel({ labels: removed }, config.requester.label)
    ? "it was unlabeled"
    : undefined;
}
