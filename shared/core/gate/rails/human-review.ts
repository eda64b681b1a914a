import { someOf } from "../../../util/text.ts";
import { isKnownAgent } from "../../pull/agents.ts";
import { standingVerdicts } from "../../pull/discussion.ts";
import { isApprovalDismissed } from "../approvals.ts";
import { isVersionOnlyBump } from "../bumps.ts";
import { BY_HAND, fail, pass, wait } from "../results.ts";
import type { GateFacts, RailResult } from "../types.ts";

export function humanReviewRail(facts: GateFacts): RailResult {
  const { pull, settings } = facts;
  // Unlike an approval, a refusal still stands after a push: each rule errs toward not acting.
  const objectors = standingVerdicts(pull).filter(
    ({ state, marker }) => state === "CHANGES_REQUESTED" && marker?.kind !== "withdrawal",
  );
  if (objectors.length > 0)
    return fail(
      "changes-requested",
      `changes were requested by ${someOf(objectors.map(({ author }) => author.login))}`,
      "The reviewer approves, or someone dismisses the review.",
    );
  if (isApprovalDismissed(pull)) return fail("approval-dismissed", "our approval of this head was dismissed", BY_HAND);

  const asked = pull.reviewRequests
    .filter(
      ({ reviewer, asCodeOwner }) =>
        !isKnownAgent(reviewer, settings.knownAgentLogins) && !(asCodeOwner && mayIgnoreOwners(facts)),
    )
    .map(({ reviewer }) => reviewer);
  if (asked.length > 0)
    return wait(
      "review-requested",
      `a review is in flight: waiting for ${someOf(asked)}`,
      "The reviewer answers, or someone removes the request.",
      { needsPerson: true },
    );
  return pass("nobody is reviewing or has asked for changes");
}

function mayIgnoreOwners({ settings, config, rules, pull, change, verdict }: GateFacts): boolean {
  return (
    (settings.ignoreCodeOwnerRequestsOnBumps || config.steward.ignoreCodeOwnerRequestsOnBumps) &&
    !("unreadable" in rules || rules.needsCodeOwners) &&
    verdict?.eligible === true &&
    isVersionOnlyBump(pull, change, settings.botAuthors)
  );
}
