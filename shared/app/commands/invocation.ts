import { newestPulls } from "../../adapters/github/pull.ts";
import type { ParsedCommand } from "../../core/commands/parse.ts";
import { EVENTS_READ } from "../../core/pull/history.ts";
import { sameLogin } from "../../core/pull/logins.ts";
import type { Pull, Thread } from "../../core/pull/types.ts";
import { Refused } from "../../util/errors.ts";
import { MINUTE } from "../../util/time.ts";
import { type Person, wasSeenBefore } from "../pull/guards.ts";
import { othersAt } from "../pull/hints.ts";
import type { PullContext } from "../pull/open-pull.ts";
import { isHeadShared } from "../pull/shared-checks.ts";

/** A command as someone gave it, and what they were looking at. */

export interface Invocation extends ParsedCommand {
  context: PullContext;
  person: Person;
  /** Of the answer's marker. */
  key: string;
  /** Where it was said, unless that was at top level. */
  thread?: Thread;
  /** When the person acted. */
  at: number;
  /** A button belongs to one commit. A comment names none. */
  head?: string;
  /** See `baseKeyOf`. */
  baseKey?: string;
}

/** The head that the person was looking at: the one they name, or one that we had recorded before they wrote. */
export async function headSeen({ context, name, args, at, head }: Invocation): Promise<string> {
  const { pull } = context;
  const current = pull.head.slice(0, 7);
  const named = head ?? args[0]?.replaceAll("`", "");
  if (named !== undefined) {
    if (!pull.head.startsWith(named))
      throw new Refused("head-moved", `The head is now \`${current}\`, not \`${named.slice(0, 7)}\`.`);
    const mayBeUnseen = mayHaveLostCommits(pull) && !wasSeenBefore(context, at);
    if (named === pull.head || !(mayBeUnseen || (await isAmbiguous(context, named)))) return pull.head;
    throw new Refused(
      "head-unsure",
      `More than one commit here may have started with \`${named}\`. Look again, and give all 40 digits.`,
    );
  }
  if (wasSeenBefore(context, at)) return pull.head;
  throw new Refused(
    "head-unsure",
    `The head or the base may have changed since you looked. To go ahead, with ${pull.base} as the base, comment \`/signalbox ${name} ${mayHaveLostCommits(pull) ? pull.head : current}\`.`,
  );
}

/** A force push can remove a head that we never saw. A bot's own rebase makes no lookalike. */
function mayHaveLostCommits({ events, author }: Pull): boolean {
  const isRebase = (actor: string) => author.isBot && sameLogin(actor, author.login);
  return events.length >= EVENTS_READ || events.some(({ kind, actor }) => kind === "force-pushed" && !isRebase(actor));
}

/** A commit that starts with the same seven digits as another takes seconds to make. */
async function isAmbiguous({ pull, records }: PullContext, prefix: string): Promise<boolean> {
  const [proposals, reviews] = await Promise.all([records.proposals.list(), records.reviews.list()]);
  const heads = [...proposals.map(({ proposal }) => proposal), ...reviews].map(({ head }) => head);
  return [...heads, ...pull.commits.map(({ sha }) => sha)].some((sha) => sha !== pull.head && sha.startsWith(prefix));
}

/** A button shows wherever its commit does. GitHub is asked too, since the news of another pull request may be on its way. */
export async function requireOwnButton({ context, name, at }: Invocation): Promise<void> {
  const { services, ref, client, pull } = context;
  const traced = await othersAt(services, ref, pull.head);
  const mayHaveShownIt = (await newestPulls(client)).some(({ number, head, isOpen, updatedAt }) => {
    // It may have been closed, or pushed to, since the click.
    const hasChanged = updatedAt >= at - MINUTE;
    return (
      number !== pull.number && (head === pull.head ? isOpen || hasChanged : hasChanged && traced.includes(number))
    );
  });
  if (!mayHaveShownIt && !(await isHeadShared(context, traced))) return;
  const reason =
    "Another pull request has this commit too, or just had it, and the button may have been pressed there.";
  throw new Refused("head-unsure", `${reason} To ${name} this one, comment \`/signalbox ${name}\`.`);
}
