import { isReady } from "../../core/gate/results.ts";
import type { Proposal } from "../../core/gate/types.ts";
import type { PullRef } from "../../core/jobs/jobs.ts";
import { MINUTE } from "../../util/time.ts";
import { tellGateSoon } from "../pull/hints.ts";
import type { BareContext } from "../pull/open-pull.ts";
import { changeSeen } from "../pull/state.ts";
import type { Services } from "../runtime/services.ts";

/** A read can trail the label, review or check that an event announces, and no other event need follow. */

export async function noteMayTrail({ store }: Services, ref: PullRef, receivedAt: number): Promise<void> {
  const until = receivedAt + MINUTE;
  await changeSeen(store.pull(ref), ({ mayTrailUntil = 0 }) =>
    mayTrailUntil < until ? { mayTrailUntil: until } : undefined,
  );
}

/** One later look settles the doubt, however many come before it. */
export async function lookAgainIfTrailing(
  { services, ref, records, state, readAt }: BareContext,
  proposal: Proposal,
): Promise<void> {
  if (readAt >= (state.mayTrailUntil ?? 0) || !isStanding(proposal)) return;
  await tellGateSoon(services, ref);
  await changeSeen(records, ({ mayTrailUntil }) =>
    mayTrailUntil === state.mayTrailUntil ? { mayTrailUntil: undefined } : undefined,
  );
}

/** Only a green check, an approval or a place in the queue is worth another look. */
export function isStanding({ state, rails, outcome }: Proposal): boolean {
  return state === "open" && (isReady(rails) || outcome === "approved" || outcome === "queued");
}
