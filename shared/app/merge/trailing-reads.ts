import { isReady } from "../../core/gate/results.ts";
import type { Proposal } from "../../core/gate/types.ts";
import type { PullRef } from "../../core/jobs/jobs.ts";
import { MINUTE } from "../../util/time.ts";
import { tellGateSoon } from "../pull/hints.ts";
import { changeSeen } from "../pull/state.ts";
import type { Services } from "../runtime/services.ts";

/** A read can trail the label, review or check that an event announces, and no other event need follow. */

export async function noteMayTrail({ store }: Services, ref: PullRef, receivedAt: number): Promise<void> {
  const until = receivedAt + MINUTE;
  await changeSeen(store.pull(ref), ({ mayTrailUntil = 0 }) =>
    mayTrailUntil < until ? { mayTrailUntil: until } : undefined,
  );
}

/** Only a green check, an approval or a place in the queue is worth another look. */
export async function lookAgainIfStanding(
  services: Services,
  ref: PullRef,
  { state, rails, outcome }: Proposal,
): Promise<void> {
  if (state === "open" && (isReady(rails) || outcome === "approved" || outcome === "queued"))
    await tellGateSoon(services, ref);
}
