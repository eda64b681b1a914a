import { mergeTree } from "../git/merge.ts";
import { canPush } from "./access.ts";
import { latestRuns, latestRunsBySuite, latestStatuses, outcomeOf } from "./check-results.ts";
import { codeOwnersOf } from "./code-owners.ts";
import { branchTip, commitsOf, provenanceOf } from "./commits.ts";
import { hasReviewRule, isListedApp, isRuleOn, requiredChecks, rulesFor } from "./rules.ts";
import type { Account, Pull, Review } from "./types.ts";

export type MergeStateStatus = "CLEAN" | "UNSTABLE" | "BEHIND" | "BLOCKED" | "DIRTY" | "DRAFT" | "UNKNOWN";

export interface MergeState {
  status: MergeStateStatus;
  /** Why a merge would be refused. */
  refusal?: string;
}

/** Rules that nothing in the sandbox can satisfy. */
const BLOCKING_RULES = [
  "required_deployments",
  "workflows",
  "code_scanning",
  "code_quality",
  "code_coverage",
  "update",
];

/** Each person's standing verdict: a later comment does not clear it, a dismissal does. */
export function standingReviews(pull: Pull): Review[] {
  const latest = new Map<Account, Review>();
  for (const review of pull.reviews) {
    if (review.state !== "COMMENTED" && review.state !== "PENDING") latest.set(review.author, review);
  }
  return [...latest.values()].filter(({ state }) => state !== "DISMISSED");
}

function countedReviews(pull: Pull, state: Review["state"]): Review[] {
  return standingReviews(pull).filter((review) => review.state === state && canPush(pull.repository, review.author));
}

async function missingApproval(pull: Pull): Promise<string | undefined> {
  const approvals = countedReviews(pull, "APPROVED");
  const needed = Math.max(0, ...rulesFor(pull).map((rules) => rules.approvals ?? 0));
  if (approvals.length < needed)
    return `At least ${needed} approving review is required by reviewers with write access.`;
  const sinceLastPush = approvals.filter(({ author, commit }) => commit === pull.head && author !== pull.lastPusher);
  if (isRuleOn(pull, "lastPushApproval") && sinceLastPush.length === 0) {
    return "New changes require approval from someone other than the last pusher.";
  }
  for (const owners of isRuleOn(pull, "codeOwners") ? await codeOwnersOf(pull) : []) {
    const people = owners.flatMap((owner) => (owner.type === "Team" ? owner.members : [owner]));
    if (!approvals.some(({ author }) => people.includes(author))) return "Waiting on code owner review.";
  }
  return undefined;
}

export async function reviewDecision(pull: Pull): Promise<string | null> {
  if (countedReviews(pull, "CHANGES_REQUESTED").length > 0) return "CHANGES_REQUESTED";
  if (await missingApproval(pull)) return "REVIEW_REQUIRED";
  return rulesFor(pull).some(hasReviewRule) && countedReviews(pull, "APPROVED").length > 0 ? "APPROVED" : null;
}

function unmetCheck(pull: Pull): string | undefined {
  const { repository, head } = pull;
  for (const { context, app } of rulesFor(pull).flatMap(requiredChecks)) {
    const results = [
      ...latestRuns(repository, head).filter((run) => run.name === context && (!app || run.suite.app.slug === app)),
      ...latestStatuses(repository, head).filter(
        (status) => status.context === context && (!app || status.creator.login === `${app}[bot]`),
      ),
    ];
    const unmet = results.length === 0 ? "expected" : results.map(outcomeOf).find((outcome) => outcome !== "passing");
    if (unmet) return `Required status check "${context}" is ${unmet}.`;
  }
  return undefined;
}

async function unmetRule(pull: Pull, merger: Account | undefined): Promise<string | undefined> {
  const { app } = pull.repository.world;
  if (rulesFor(pull).some(({ pushApps }) => pushApps && !pushApps.includes(app.slug))) {
    return "You're not authorized to push to this branch.";
  }
  if (rulesFor(pull).some(hasReviewRule) && countedReviews(pull, "CHANGES_REQUESTED").length > 0) {
    return "Changes were requested by a reviewer with write access.";
  }
  if (isRuleOn(pull, "conversationResolution") && pull.threads.some((thread) => !thread.resolvedBy)) {
    return "All comments must be resolved.";
  }
  if (isRuleOn(pull, "signatures") && commitsOf(pull).some((commit) => !provenanceOf(pull.repository, commit).signed)) {
    return "Commits must have verified signatures.";
  }
  const blocking = rulesFor(pull)
    .flatMap(({ otherRules = [], bypassApps }) => (merger && isListedApp(bypassApps, merger) ? [] : otherRules))
    .find(({ type }) => BLOCKING_RULES.includes(type));
  if (blocking) return `Repository rule violations found: ${blocking.type}`;
  return unmetCheck(pull) ?? missingApproval(pull);
}

/** The state that GitHub shows takes no account of who may bypass a ruleset. Only a merge does. */
export async function computeMergeState(pull: Pull, merger?: Account): Promise<MergeState> {
  if (pull.state === "closed") return { status: "UNKNOWN", refusal: "Pull Request is not mergeable" };
  const { repository, head } = pull;
  const base = branchTip(repository, pull.base);
  if (!(await mergeTree(repository.history, base, head))) {
    return { status: "DIRTY", refusal: "Pull Request is not mergeable" };
  }
  if (pull.draft) return { status: "DRAFT", refusal: "Pull Request is still a draft" };
  if (isRuleOn(pull, "strict") && !repository.history.contains(head, base)) {
    return { status: "BEHIND", refusal: "Head branch is not up to date with the base branch." };
  }
  const refusal = await unmetRule(pull, merger);
  if (refusal) return { status: "BLOCKED", refusal };
  // A job that another run has replaced can still count here.
  const results = [...latestRunsBySuite(repository, head), ...latestStatuses(repository, head)];
  return { status: results.every((result) => outcomeOf(result) === "passing") ? "CLEAN" : "UNSTABLE" };
}

/** What an API read sees: unknown until GitHub's background job has had its turn. */
export async function readMergeState(pull: Pull): Promise<MergeStateStatus> {
  if (pull.unknownReads > 0) {
    pull.unknownReads--;
    return "UNKNOWN";
  }
  const { settings } = pull.repository.world;
  const { status } = await computeMergeState(pull);
  if (status !== "CLEAN" || settings.staleBlockedReads === 0) return status;
  settings.staleBlockedReads--;
  return "BLOCKED";
}
