import { sameLogin } from "../../core/pull/logins.ts";
import { Refused } from "../../util/errors.ts";
import type { PullContext } from "./open-pull.ts";

/** Who asked for an operation. The operator is not a GitHub account, and is nobody's author. */
export interface Person {
  login: string;
  canWrite: boolean;
  isOperator?: boolean;
}

export function isAuthor({ pull }: Pick<PullContext, "pull">, person: Person): boolean {
  return !person.isOperator && sameLogin(pull.author.login, person.login);
}

export function requireAuthorOrWriter(context: PullContext, person: Person): void {
  if (!person.canWrite && !isAuthor(context, person)) {
    throw new Refused("forbidden", "Only the author, or someone with write access, can do that.");
  }
}

/** Refuses unless the pull request is open, and still at `head` if one is given. */
export function requireOpen({ pull }: PullContext, head?: string): void {
  if (pull.state !== "open") throw new Refused("not-open", `The pull request is ${pull.state}.`);
  if (head !== undefined && head !== pull.head) {
    throw new Refused("head-moved", `The head is now ${pull.head.slice(0, 7)}, not ${head.slice(0, 7)}.`);
  }
}

export function requireWriter(person: Person): void {
  if (!person.canWrite) throw new Refused("forbidden", "That needs write access to the repository.");
}

export function requireUnpaused({ state }: PullContext): void {
  if (state.pausedBy) throw new Refused("paused", "Signalbox is paused on this pull request. Resume it first.");
}

/** For a caller who names a head and no base. A head can leave and come back, so any may have been seen on the old one. */
export function requireOneBase({ pull }: PullContext): void {
  if (!pull.retarget) return;
  throw new Refused(
    "base-changed",
    `The base branch has changed, and is now ${pull.base}. Send \`base\` with \`head\`.`,
  );
}

/** Whether this head and base were on record before someone acted, and so are what they saw. */
export function wasSeenBefore({ pull, state: { seen } }: PullContext, at: number): boolean {
  return seen?.head === pull.head && seen.base === pull.base && seen.since < at;
}
