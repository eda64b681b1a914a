import type { PullRef } from "../../core/jobs/jobs.ts";
import { Gone, Refused } from "../../util/errors.ts";
import { MINUTE } from "../../util/time.ts";
import { hintAt } from "../pull/hints.ts";
import type { BareContext } from "../pull/open-pull.ts";
import type { Services } from "../runtime/services.ts";

/** Alarms for a look that follows if the work at hand dies. */

/** An API call that dies is not tried again, and its approval or place in the queue must not stand for want of a look. */
export function noteUnfinished({ services, ref }: BareContext): Promise<void> {
  const dueAt = services.now() + 10 * MINUTE;
  return services.queues.setAlarm(`unfinished#${ref.repoId}#${ref.number}`, hintAt(ref, dueAt), dueAt);
}

export function noteFinished({ services, ref }: BareContext): Promise<void> {
  return services.queues.cancelAlarm(`unfinished#${ref.repoId}#${ref.number}`);
}

/** The same for a whole call, which may store a blocker or end a request, and die before it takes anything back. */
export async function withLookIfItDies<Result>(
  { queues, now, correlationId }: Services,
  ref: PullRef,
  call: () => Promise<Result>,
): Promise<Result> {
  const [alarm, dueAt] = [`call#${ref.repoId}#${ref.number}#${correlationId}`, now() + 5 * MINUTE];
  await queues.setAlarm(alarm, hintAt(ref, dueAt), dueAt);
  const result = await call().catch(async (error) => {
    if (error instanceof Refused || error instanceof Gone) await queues.cancelAlarm(alarm);
    throw error;
  });
  await queues.cancelAlarm(alarm);
  return result;
}
