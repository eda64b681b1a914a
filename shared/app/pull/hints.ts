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

/** For when a read may be older than what has just happened. */
export function tellGateSoon({ queues, now }: Services, pull: PullRef): Promise<void> {
  return queues.later(hintAt(pull, now() + MINUTE), MINUTE / 1000);
}

/** A review ends at the gate, but an approval of an earlier head must not wait for one that may fail. */
export async function tellGateOfPush(
  { services, ref, pull }: BareContext,
  head: string,
  base = pull.base,
): Promise<void> {
  const approved = pull.reviews.filter(({ isOurs, state }) => isOurs && state === "APPROVED");
  if (approved.some(({ commit }) => commit !== pull.head)) await tellGate(services, ref);
  if (approved.length > 0 || head !== pull.head || base !== pull.base) await tellGateSoon(services, ref);
}

/** The other pull requests that have had this head, open or not. */
export async function othersAt({ store }: Services, ref: PullRef, head: string): Promise<number[]> {
  const traced = await store.commit(ref.repoId, head).pulls.list();
  return traced.map(({ number }) => number).filter((number) => number !== ref.number);
}

/** Once a pull request has left a commit, the checks there may still show its results. */
export async function tellOthersAt(services: Services, ref: PullRef, head: string): Promise<void> {
  for (const number of await othersAt(services, ref, head)) {
    const other = { ...ref, number };
    if ((await services.store.pull(other).state.get())?.seen?.head === head) await tellGate(services, other);
  }
}
