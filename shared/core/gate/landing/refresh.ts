import { digest } from "../../../util/digest.ts";
import { bareLogin } from "../../pull/logins.ts";
import type { Pull } from "../../pull/types.ts";
import { landsOnlyByRebase } from "../merge-methods.ts";
import type { Change, GateFacts } from "../types.ts";

/** Bringing a bump's branch up to date with its base. */

export type RefreshMethod = "label" | "merge";

/** Stored before GitHub is asked. A merge commit by the App counts only if one of these names its parents. */
export interface Refresh {
  method: RefreshMethod;
  head: string;
  baseSha: string;
  /** See `contentKeyOf`. */
  contentKey: string;
  isSent?: boolean;
  refusal?: string;
}

export const RENOVATE_LABEL = "rebase";

export function isDependabot({ author }: Pick<Pull, "author">): boolean {
  return author.isBot && bareLogin(author.login) === "dependabot";
}

/** A self-hosted Renovate goes by any name. */
function isRenovate({ author, headBranch }: Pull): boolean {
  return author.isBot && (bareLogin(author.login).includes("renovate") || headBranch.startsWith("renovate/"));
}

/** Every move as it is written, and for each version that comes in, what it replaces and who uses it. */
export function contentKeyOf({ dependencies }: Change): string {
  const arrivals = (dependencies?.bumps ?? []).filter(({ to }) => to !== null);
  return digest(
    arrivals
      .map(({ path, name, type, from, to, origin, hashes }) => digest(path, name, type, from, to, origin, hashes))
      .sort(),
    dependencies?.footprint,
  );
}

export function refreshAtHead({ refreshes, pull }: GateFacts): Refresh | undefined {
  return refreshes.findLast(({ head }) => head === pull.head);
}

/** How Signalbox can have the branch brought up to date, or what a person does instead. */
export function refreshPlan(facts: GateFacts): { method: RefreshMethod } | { remedy: string } {
  const { pull, config, rules, operation, verdict } = facts;
  if (!pull.author.isBot) return { remedy: "The author updates the branch." };
  const byHand = isDependabot(pull) ? "Comment `@dependabot rebase`." : "Tick the bot's rebase box.";
  const refusal = refreshAtHead(facts)?.refusal;
  if (refusal) return { remedy: `GitHub would not let Signalbox update it (${refusal}). ${byHand}` };
  if (operation !== "steward" || !verdict?.eligible) return { remedy: byHand };
  if (isRenovate(pull)) return { method: "label" };
  if (!isDependabot(pull)) return { remedy: byHand };
  if (pull.mergeable === "CONFLICTING" || pull.mergeState === "DIRTY") {
    return { remedy: "Dependabot rebases it. If it has not within an hour, comment `@dependabot rebase`." };
  }
  if ("unreadable" in rules || rules.needsLastPushApproval) {
    return { remedy: `${byHand} After a push of its own, Signalbox's approval would not count.` };
  }
  if (landsOnlyByRebase(facts)) {
    return { remedy: `${byHand} Signalbox would add a merge commit, which cannot land by rebasing.` };
  }
  if (config.steward.updateBranches) return { method: "merge" };
  return { remedy: `${byHand} With \`steward.updateBranches\` in the policy, Signalbox updates it.` };
}

/** This head, and those from which Signalbox's own refreshes led to it with the same content. */
export function equalHeads({ refreshes, pull, change }: Pick<GateFacts, "refreshes" | "pull" | "change">): string[] {
  const key = contentKeyOf(change);
  return [pull.head, ...refreshes.filter(({ contentKey }) => contentKey === key).map(({ head }) => head)];
}
