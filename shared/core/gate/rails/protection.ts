import { plural, someOf } from "../../../util/text.ts";
import { standingVerdicts } from "../../pull/discussion.ts";
import { sameLogin } from "../../pull/logins.ts";
import type { BranchRules } from "../../pull/types.ts";
import { approvers, approvingWriters, isOwnApprovalPending } from "../approvals.ts";
import { equalHeads } from "../landing/refresh.ts";
import { mergeMethodFor } from "../merge-methods.ts";
import { BY_HAND, fail, GRANT_PERMISSION, pass } from "../results.ts";
import type { GateFacts, RailResult } from "../types.ts";

const APPROVE = "Someone with write access approves this head.";

export function protectionRail(facts: GateFacts): RailResult {
  const { rules, pull } = facts;
  if ("unreadable" in rules) return fail("no-permission", rules.unreadable, GRANT_PERMISSION);
  if (!Number.isInteger(rules.approvals) || rules.approvals < 0)
    return fail("rules-unclear", "the required number of approvals makes no sense", BY_HAND);
  const closed = whyClosed(rules, pull.base);
  if (closed) return closed;
  if (!mergeMethodFor(facts))
    return fail(
      "no-merge-method",
      "no allowed merge method lands this branch as it is shown",
      pull.hasMergeQueue
        ? "Make the branch one commit, or have an administrator set the merge queue to squash, in a ruleset."
        : "Make the branch one commit, or have an administrator allow squash merges in both the repository and the branch's rules.",
    );

  const pending = isOwnApprovalPending(facts) ? 1 : 0;
  const approvals = approvers(facts).length;
  const tally = `${approvals} at this head${pending ? ", and ours would add one" : ""}`;
  if (approvals + pending < rules.approvals)
    return fail("needs-approval", `${plural(rules.approvals, "approval")} required; ${tally}`, APPROVE);
  if (missingApprovals(facts) > pending)
    return fail("needs-approval", "the last push must be approved by someone other than who pushed it", APPROVE);

  const problem = ownersProblem(facts, rules, pending > 0);
  if (problem) return fail("needs-owner", problem, "A code owner approves this head.");
  const unresolved = pull.threads.filter(({ isResolved }) => !isResolved).length;
  if (rules.needsResolvedThreads && unresolved > 0)
    return fail(
      "unresolved-conversations",
      `${plural(unresolved, "conversation")} must be resolved`,
      "Resolve them on GitHub.",
    );
  if (rules.needsSignatures && pull.commits.some(({ signedBy }) => !signedBy))
    return fail(
      "unsigned-commits",
      "every commit must be signed",
      "The author signs the commits and pushes them again.",
    );

  const others = rules.otherRules.length > 0 ? `; GitHub's merge state speaks for ${someOf(rules.otherRules)}` : "";
  return pass(
    (rules.approvals > 0 ? `${plural(rules.approvals, "approval")} required; ${tally}` : "no rule is unmet") + others,
  );
}

/** Why the App can merge nothing at all into this branch. */
export function whyClosed({ isLocked, pushRestriction }: BranchRules, branch: string): RailResult | undefined {
  if (isLocked)
    return fail("base-locked", `${branch} is locked against updates`, "An administrator unlocks the branch.");
  if (pushRestriction === "excluded")
    return fail(
      "push-restricted",
      `${branch} restricts who can push, and the App may not`,
      "An administrator adds the App to those who can push, or to the bypass list of the ruleset that restricts updates.",
    );
  if (pushRestriction !== "bypassed-with-others") return undefined;
  return fail(
    "bypass-too-wide",
    `to update ${branch} the App would bypass other rules too`,
    'An administrator gives "Restrict updates" a ruleset of its own, and lets the App bypass only that one.',
  );
}

/** How many more approvals the rules want, leaving out the one that we may be about to give. */
export function missingApprovals(facts: GateFacts): number {
  const { rules, pull } = facts;
  if ("unreadable" in rules) return Infinity;
  const given = approvers(facts);
  // GitHub does not say who pushed. The head commit's people stand in, and its merge state has the last word.
  const { author, committer } = pull.commits.find(({ sha }) => sha === pull.head) ?? {};
  const isLastPushApproved = approvers(facts, [pull.head]).some(
    (login) => !sameLogin(author, login) && !sameLogin(committer, login),
  );
  return Math.max(rules.approvals - given.length, rules.needsLastPushApproval && !isLastPushApproved ? 1 : 0);
}

/** An App can never be a code owner, so our approval does nothing here. */
function ownersProblem(facts: GateFacts, rules: BranchRules, isPending: boolean): string | undefined {
  if (!rules.needsCodeOwners && !rules.needsNamedReviewers) return undefined;
  const { reviewRequests, reviewDecision } = facts.pull;
  const owners = reviewRequests.filter(({ asCodeOwner }) => asCodeOwner || rules.needsNamedReviewers);
  if (owners.length > 0 && reviewDecision !== "APPROVED") {
    return `a code owner must approve: ${someOf(owners.map(({ reviewer }) => reviewer))}`;
  }
  // GitHub does not say whose approval stood for an owner's, and counts an agent's, or one of an earlier head.
  const hasApproval = standingVerdicts(facts.pull).some(
    ({ state, author, authorCanPush }) => state === "APPROVED" && authorCanPush && !author.isBot,
  );
  if (hasApproval && approvingWriters(facts, equalHeads(facts)).length === 0)
    return "a code owner must approve this head; the approvals are an agent's, or of an earlier head or base";
  const isExplained = isPending && missingApprovals(facts) > 0;
  return reviewDecision === "REVIEW_REQUIRED" && !isExplained ? "a code owner must approve" : undefined;
}
