import { standingVerdicts } from "../pull/discussion.ts";
import { isListed, sameLogin } from "../pull/logins.ts";
import type { Pull, Review } from "../pull/types.ts";
import { isVersionOnlyBump } from "./bumps.ts";
import { equalHeads } from "./landing/refresh.ts";
import type { GateFacts } from "./types.ts";

/** The steward's own approvals of this head, but for those that it or GitHub withdrew. A model's verdict is not among them. */
export function stewardApprovals({ reviews, head }: Pick<Pull, "reviews" | "head">): Review[] {
  const withdrawal = reviews.findLastIndex(
    ({ marker, state }) => marker?.kind === "withdrawal" && state !== "COMMENTED",
  );
  return reviews
    .filter(({ state }, index) => index > withdrawal || state === "DISMISSED")
    .filter(({ marker, commit }) => marker?.kind === "approval" && commit === head)
    .filter(({ dismissedByUs, dismissedAsStale }) => !dismissedByUs && !dismissedAsStale);
}

export function hasStewardApproved(pull: Pull): boolean {
  return stewardApprovals(pull).some(({ state }) => state === "APPROVED");
}

/** Whether the rails may count the approval that the steward is about to give. It buys the approval, never the merge. */
export function isOwnApprovalPending({
  operation,
  mayCountOwnApproval,
  pull,
  change,
  verdict,
  self,
  settings,
}: GateFacts): boolean {
  return (
    operation === "steward" &&
    mayCountOwnApproval &&
    isVersionOnlyBump(pull, change, settings.botAuthors) &&
    verdict?.eligible === true &&
    !sameLogin(pull.author.login, self.login) &&
    stewardApprovals(pull).length === 0
  );
}

type Approvable = Pick<GateFacts, "pull" | "settings">;

/** The people with write access who approved one of these heads. */
export function approvingWriters({ pull, settings }: Approvable, heads: readonly string[]): string[] {
  return standingVerdicts(pull)
    .filter(({ state, commit = "", authorCanPush }) => state === "APPROVED" && heads.includes(commit) && authorCanPush)
    .filter(({ author }) => !author.isBot && !isListed(author.login, settings.knownAgentLogins))
    .map(({ author }) => author.login)
    .filter((login) => !sameLogin(login, pull.author.login));
}

/** The logins whose approval counts: people with write access, and the steward. A person's survives our own refresh. */
export function approvers(facts: GateFacts, heads = equalHeads(facts)): string[] {
  const { pull, self } = facts;
  const hasOwn = hasStewardApproved(pull) && !sameLogin(self.login, pull.author.login);
  return [...approvingWriters(facts, heads), ...(hasOwn ? [self.login] : [])];
}
