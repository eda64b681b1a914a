import { HOUR, MINUTE } from "../../../util/time.ts";
import type { RepositoryRef } from "../../jobs/jobs.ts";
import { type BaseTerms, checksAwaitedUntil, type Tip } from "./base.ts";

/** The bumps that wait to land on one base branch. One at a time has the turn: it alone is refreshed, then merged. */

export type Awaited = "refresh" | "checks" | "github" | "nothing";

/** How far a bump has got. One that stays at the same point for too long has stalled. */
export interface Progress {
  head: string;
  awaits: Awaited;
}

export interface Place {
  number: number;
  /** `unjudged`: a sweep has found it and is about to judge it. Those that are ready wait, since it may go first. */
  status: "unjudged" | "ready" | "stalled";
  isSecurityFix: boolean;
  progress?: Progress;
  until: number;
}

export interface Turn {
  number: number;
  since: number;
  until: number;
  /** Absent until the bump has been looked at in this turn. */
  progress?: Progress;
}

/** A merge of ours whose effect on the base is being followed. */
export interface Watched {
  number: number;
  commit: string;
  at: number;
  isSettled?: boolean;
}

export interface Line {
  repository: RepositoryRef;
  base: string;
  terms?: BaseTerms;
  /** In landing order. */
  places: Place[];
  turn?: Turn;
  tip?: Tip;
  /** The pull request whose merge turned the base red. Only a green base clears it. */
  brokenBy?: number;
  /** Whether those in line were last told that the base is red. */
  isToldRed?: boolean;
  watched: Watched[];
  /** The tips that we merged onto in the last few minutes. GitHub may still show one of them. */
  leftTips?: { sha: string; at: number }[];
  /** When the last whole look at the base began. Older hints are skipped. */
  watchedAt?: number;
}

export type BaseHold = { why: "red"; failed: string[]; brokenBy?: number } | { why: "checks"; until: number };

export const PATIENCE: Record<Awaited, number> = {
  refresh: 30 * MINUTE,
  checks: 3 * HOUR,
  github: 15 * MINUTE,
  nothing: 15 * MINUTE,
};
const JUDGED_WITHIN = 5 * MINUTE;
/** In case an event is lost. */
const LOOKS_EVERY = 15 * MINUTE;

export function baseHold({ tip, terms, brokenBy }: Line, now: number): BaseHold | undefined {
  if (!tip || !terms) return undefined;
  if (tip.health === "red" || brokenBy !== undefined) return { why: "red", failed: tip.failed, brokenBy };
  const until = checksAwaitedUntil(tip, terms) ?? now;
  return until > now ? { why: "checks", until } : undefined;
}

function isSameProgress(one: Progress | undefined, other: Progress | undefined): boolean {
  return one?.head === other?.head && one?.awaits === other?.awaits;
}

export function expecting(line: Line, numbers: readonly number[], now: number): Line {
  const fresh = numbers.filter((number) => !line.places.some((place) => place.number === number));
  const places = fresh.map(
    (number): Place => ({ number, status: "unjudged", isSecurityFix: false, until: now + JUDGED_WITHIN }),
  );
  return { ...line, places: [...line.places, ...places] };
}

export function without(line: Line, number: number): Line {
  const turn = line.turn?.number === number ? undefined : line.turn;
  return { ...line, turn, places: line.places.filter((place) => place.number !== number) };
}

/** Adds a bump, or notes how far it has got. One that stalled stays aside until it moves. */
export function withPlace(line: Line, place: Required<Omit<Place, "status">>, now: number): Line {
  const { number, progress } = place;
  const earlier = line.places.find((other) => other.number === number);
  const isStuck = earlier?.status === "stalled" && isSameProgress(earlier.progress, progress);
  const status = isStuck && progress.awaits !== "nothing" ? "stalled" : "ready";
  const moved = advance({ ...line, places: [...without(line, number).places, { ...place, status }] }, now, number);
  const { turn } = moved;
  if (turn?.number !== number || isSameProgress(turn.progress, progress)) return moved;
  return { ...moved, turn: { ...turn, progress, until: now + PATIENCE[progress.awaits] } };
}

/** Ends a turn that has run out, and gives the next. `present` is being looked at, and may have moved just in time. */
export function advance(line: Line, now: number, present?: number): Line {
  const held = line.places.find(({ number }) => number === line.turn?.number);
  const hasMoved = held?.number === present && !isSameProgress(held?.progress, line.turn?.progress);
  const overdue = line.turn && line.turn.until <= now && !hasMoved ? held : undefined;
  // Where only Signalbox itself was late, no event would bring the bump back. It lets the next go first, and stays ready.
  const stalled = (line.turn?.progress?.awaits ?? "nothing") === "nothing" ? undefined : overdue;
  const places = line.places
    .filter(({ until }) => until > now)
    .map((place): Place => (place === stalled ? { ...place, status: "stalled" } : place))
    .sort((one, other) => Number(other.isSecurityFix) - Number(one.isSecurityFix) || one.number - other.number);
  const ready = places.filter(({ status }) => status === "ready");
  const settled = { ...line, places, brokenBy: line.tip?.health === "green" ? undefined : line.brokenBy };
  if (baseHold(settled, now)) return { ...settled, turn: undefined };
  const index = ready.findIndex(({ number }) => number === line.turn?.number);
  if (index >= 0 && !overdue) return settled;
  const next = places.some(({ status }) => status === "unjudged") ? undefined : (ready[index + 1] ?? ready[0]);
  return { ...settled, turn: next && { number: next.number, since: now, until: now + PATIENCE.nothing } };
}

/** When the line must be looked at, if no event has come by then. */
export function dueAt(line: Line, now: number): number | undefined {
  const hold = baseHold(line, now);
  const isWaitedOn = line.places.some(({ status }) => status === "ready");
  const times = [
    ...(line.watched.some(({ isSettled }) => !isSettled) || (hold && isWaitedOn) ? [now + LOOKS_EVERY] : []),
    ...(isWaitedOn ? line.places.filter(({ status }) => status === "unjudged").map(({ until }) => until) : []),
    ...(isWaitedOn && hold?.why === "checks" ? [hold.until] : []),
    ...(line.turn ? [line.turn.until] : []),
  ];
  return times.length > 0 ? Math.min(...times) : undefined;
}

/** Something will land, or step aside, in a moment: the line waits for no CI and no bot. */
export function isMoving({ turn }: Line, now: number): boolean {
  return turn !== undefined && turn.until > now && (turn.progress?.awaits ?? "nothing") === "nothing";
}
