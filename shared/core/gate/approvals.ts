import { isKnownAgent } from "../pull/agents.ts";
import { standingVerdicts } from "../pull/discussion.ts";
import { retargetedAt } from "../pull/history.ts";
import { sameLogin } from "../pull/logins.ts";
import type { Pull, Review } from "../pull/types.ts";
import { isClean } from "../pull/watch.ts";
import { isVersionOnlyBump } from "./bumps.ts";
import { equalHeads } from "./landing/refresh.ts";
import type { GateFacts } from "./types.ts";

type Reviewed = Pick<Pull, "reviews" | "head">;

function isStillOfHead({ commit, dismissedByUs, dismissedAsStale }: Review, head: string): boolean {
  return commit === head && !dismissedByUs && !dismissedAsStale;
}

/** The steward's own approvals of this head, but for those that it or GitHub withdrew. A model's verdict is not among them. */
export function stewardApprovals({ reviews, head }: Reviewed): Review[] {
  return reviews
    .slice(reviews.findLastIndex(({ marker, state }) => marker?.kind === "withdrawal" && state !== "COMMENTED") + 1)
    .filter((review) => review.marker?.kind === "approval" && !review.editedAt && isStillOfHead(review, head));
}

/** Whether a person dismissed any approval of ours at this head: the steward's, a clean verdict, or what an edit has disguised. */
export function isApprovalDismissed({ reviews, head }: Reviewed): boolean {
  return reviews
    .filter((review) => review.marker?.kind === "approval" || isClean(review) || (review.isOurs && review.editedAt))
    .some((review) => review.state === "DISMISSED" && !review.wasObjection && isStillOfHead(review, head));
}

/** GitHub counts only our newest review, even if that was dismissed. */
export function hasStewardApproved(pull: Pull): boolean {
  const replacedUpTo = pull.reviews.findLastIndex(
    ({ isOurs, state }) => isOurs && (state === "CHANGES_REQUESTED" || state === "DISMISSED"),
  );
  return stewardApprovals(pull).some(
    (review) =>
      review.state === "APPROVED" &&
      review.createdAt > retargetedAt(pull) &&
      pull.reviews.indexOf(review) > replacedUpTo,
  );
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
    !hasStewardApproved(pull) &&
    !isApprovalDismissed(pull)
  );
}

type Approvable = Pick<GateFacts, "pull" | "settings">;

/** The people with write access who approved one of these heads. Before a retarget, it was another change. */
export function approvingWriters({ pull, settings }: Approvable, heads: readonly string[]): string[] {
  return standingVerdicts(pull)
    .filter(({ state, commit = "", authorCanPush }) => state === "APPROVED" && heads.includes(commit) && authorCanPush)
    .filter(({ createdAt }) => createdAt > retargetedAt(pull))
    .filter(({ author }) => !author.isBot && !isKnownAgent(author.login, settings.knownAgentLogins))
    .map(({ author }) => author.login)
    .filter((login) => !sameLogin(login, pull.author.login));
}

/** The logins whose approval counts: people with write access, and the steward. A person's survives our own refresh. */
export function approvers(facts: GateFacts, heads = equalHeads(facts)): string[] {
  const { pull, self } = facts;
  const hasOwn = hasStewardApproved(pull) && !sameLogin(self.login, pull.author.login);
  return [...approvingWriters(facts, heads), ...(hasOwn ? [self.login] : [])];
}
