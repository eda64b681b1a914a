import type { JobOf, PullRef } from "../../core/jobs/jobs.ts";
import { MINUTE } from "../../util/time.ts";
import type { Services } from "../runtime/services.ts";
import type { BareContext } from "./open-pull.ts";

export function tellGate({ queues, now }: Services, pull: PullRef): Promise<void> {
  return queues.send({ kind: "evaluate", pull, receivedAt: now() });
}

/** A hint for later. An evaluation before that time does not stand in for it. */
export function hintAt(pull: PullRef, receivedAt: number): JobOf<"evaluate"> {
  return { kind: "evaluate", pull, receivedAt };
}

/** A review ends at the gate, but an approval of an earlier head must not wait for one that may fail. */
export async function tellGateOfPush({ services, ref, pull }: BareContext, pushed: string): Promise<void> {
  const approved = pull.reviews.filter(({ isOurs, state }) => isOurs && state === "APPROVED");
  if (approved.some(({ commit }) => commit !== pull.head)) await tellGate(services, ref);
  // The read may be older than the push.
  if (pushed !== pull.head) await services.queues.later(hintAt(ref, services.now() + MINUTE), MINUTE / 1000);
}
