import type { Attempt } from "./merge.ts";
import type { PullContext } from "./open-pull.ts";

/** Starts what the gate is waiting for, where no event will. */

const MAX_ATTEMPTS = 9;

export function backoffSeconds(attempt: number): number {
  return 2 ** (attempt + 1);
}

/** No event announces that GitHub has worked out mergeability. */
export async function lookAgain({ services, ref }: PullContext, attempt: number): Promise<void> {
  if (attempt >= MAX_ATTEMPTS) return;
  const again = { kind: "evaluate", pull: ref, receivedAt: services.now(), attempt: attempt + 1 } as const;
  await services.queues.later(again, backoffSeconds(attempt));
}

/** A pull request older than the installation, or one whose event was lost, has no review on its way. */
export async function askForMissingReview(
  { services, ref, pull, state }: PullContext,
  { facts, rails }: Attempt,
  seconds: number,
): Promise<void> {
  const isAwaited = rails.some(({ id, status }) => id === "open-findings" && status === "wait");
  if (!isAwaited || facts.review || state.run?.head === pull.head) return;
  await services.queues.later({ kind: "review", pull: ref, unlessPlanned: true }, seconds);
}
