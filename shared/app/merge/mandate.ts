import type { Mandate } from "../../adapters/store/records.ts";
import { isApprovalDismissed } from "../../core/gate/approvals.ts";
import { headlineBumps } from "../../core/gate/bumps.ts";
import { equalHeads } from "../../core/gate/landing/refresh.ts";
import { isHeldFor, refusals } from "../../core/gate/results.ts";
import type { Change, GateFacts } from "../../core/gate/types.ts";
import { lastEventIdOf } from "../../core/pull/history.ts";
import type { Pull } from "../../core/pull/types.ts";
import { digest } from "../../util/digest.ts";
import type { PullContext } from "../pull/open-pull.ts";
import { readChange } from "../pull/read-change.ts";
import type { Attempt } from "./merge.ts";
import type { GateQuestion } from "./question.ts";
import { AUTO_LASTS, interruptionOf, isOptedOut, mandateQuestion } from "./question.ts";
/** A mandate is a request to merge that could not finish at once, kept so that a later event can finish it. */

export function bumpsKeyOf({ dependencies }: Change): string | undefined {
  if (!dependencies || dependencies.problems.length > 0) return undefined;
  const targets = headlineBumps(dependencies).map(
    ({ ecosystem, name, from, to }) => `${ecosystem} ${name} ${from} ${to}`,
  );
  return digest([...new Set(targets)].sort());
}

export function mandateFrom(question: GateQuestion, { pull, change }: GateFacts): Mandate {
  const { operation, askedBy, askedAt, limits, sweepId, expected, followsRebases } = question;
  const bumpsKey = followsRebases && expected.head === pull.head ? bumpsKeyOf(change) : undefined;
  return { operation, askedBy, askedAt, ...expected, lastEventId: lastEventIdOf(pull), bumpsKey, limits, sweepId };
}

/** The stored mandate, if it still covers the pull request as it stands. */
export async function liveMandate(context: PullContext): Promise<Mandate | undefined> {
  const { state, pull, services } = context;
  const { mandate } = state;
  if (!mandate || services.now() - mandate.askedAt > AUTO_LASTS || mandate.base !== pull.base) return undefined;
  const question = mandateQuestion(context, mandate);
  if (isOptedOut(context, question) || interruptionOf(context, question)) return undefined;
  if (mandate.head === pull.head) return mandate;
  if (mandate.bumpsKey === undefined || wasDismissed(pull, mandate)) return undefined;
  const change = await readChange(context);
  // A person asked for one content. Their request follows only our own refresh of it.
  const isCovered =
    mandate.sweepId || equalHeads({ refreshes: state.refreshes ?? [], pull, change }).includes(mandate.head);
  return isCovered && mandate.bumpsKey === bumpsKeyOf(change) ? mandate : undefined;
}

/** A person may have dismissed our approval of an earlier head without the gate seeing it. */
function wasDismissed({ reviews }: Pull, { head, askedAt }: Mandate): boolean {
  const heads = reviews.flatMap(({ commit, createdAt }) => (commit && createdAt >= askedAt ? commit : []));
  return [head, ...heads].some((head) => isApprovalDismissed({ reviews, head }));
}

/** A sweep's authority survives a failure, such as the conflict left by a sibling's merge. Any other only waits. */
export function keepsWaiting({ sweepId }: Mandate, { facts, rails, landed }: Attempt): boolean {
  const isOver =
    rails.some(({ isFinal }) => isFinal) ||
    isHeldFor(rails, "paused", "draft", "not-open", "opted-out", "interrupted", "base-changed", "approval-dismissed");
  if (landed || isOver || facts.interruption || facts.expected.head !== facts.pull.head) return false;
  return sweepId !== undefined || refusals(rails).every(({ status }) => status === "wait");
}
