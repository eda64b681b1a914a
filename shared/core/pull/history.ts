import { digest } from "../../util/digest.ts";
import type { Pull, PullEvent } from "./types.ts";

/** How many of a pull request's newest events are read. */
export const EVENTS_READ = 30;

/** Every commit was read, and none is a merge. The branch then left its base at exactly one point. */
export function isLinear({ commits, commitCount, head }: Pull): boolean {
  const isCurrent = commits.length === commitCount && commits.some(({ sha }) => sha === head);
  return isCurrent && commits.every(({ parents }) => parents.length === 1);
}

/** A point in a pull request's history. An event's id is exact; GitHub's times count only whole seconds. */
export interface Moment {
  askedAt: number;
  /** The newest event then; empty if there was none. */
  lastEventId?: string;
}

export function lastEventIdOf({ events }: Pull): string {
  return events.at(-1)?.id ?? "";
}

/** Undefined when more has happened than was read. */
export function eventsSince({ events }: Pull, { askedAt, lastEventId }: Moment): PullEvent[] | undefined {
  const since =
    lastEventId === undefined
      ? events.filter(({ at }) => at >= askedAt)
      : events.slice(events.findIndex(({ id }) => id === lastEventId) + 1);
  return since.length < EVENTS_READ ? since : undefined;
}

/** The latest time at which an event of these kinds may have happened, or 0 if none did. */
export function timeOfLast({ events }: Pull, ...kinds: PullEvent["kind"][]): number {
  const oldestRead = events.length >= EVENTS_READ ? events[0] : undefined;
  return (events.findLast(({ kind }) => kinds.includes(kind)) ?? oldestRead)?.at ?? 0;
}

/** When the base was last changed, or 0 if it never was. */
export function retargetedAt({ retarget }: Pull): number {
  return retarget?.at ?? 0;
}

/** Tells one base from the next, even under the same name. */
export function baseKeyOf({ base, retarget }: Pull): string {
  return retarget ? digest(base, retarget.id) : digest(base);
}

/** Whether work that noted its base is still about this one. The oldest claims name none. */
export function isSameBase(noted: { base?: string; baseEvent?: string } | undefined, pull: Pull): boolean {
  return (noted?.base ?? pull.base) === pull.base && noted?.baseEvent === pull.retarget?.id;
}
