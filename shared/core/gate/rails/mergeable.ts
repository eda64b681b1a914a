import { standingVerdicts } from "../../pull/discussion.ts";
import { isOwnApprovalPending } from "../approvals.ts";
import { GATE_CHECK, REVIEW_CHECK, repositoryCheckName } from "../check-names.ts";
import { ciResults, ignoredChecks } from "../ci.ts";
import { isDependabot, refreshPlan } from "../landing/refresh.ts";
import { fail, pass, wait } from "../results.ts";
import type { GateFacts, RailResult } from "../types.ts";
import { hasFailed } from "../workflow-runs.ts";
import { checksRail } from "./checks.ts";
import { missingApprovals, protectionRail } from "./protection.ts";

export function mergeableRail(facts: GateFacts): RailResult {
  const { state, isDraft, isStacked, mergeable, mergeState, isInMergeQueue } = facts.pull;
  if (state !== "open")
    return fail("not-open", `the pull request is ${state}`, "Nothing more happens here.", { needsPerson: false });
  if (isDraft || mergeState === "DRAFT")
    return fail("draft", "the pull request is a draft", "The author marks it ready for review.");
  if (isStacked)
    return fail(
      "stacked",
      "the pull request is stacked, and merging it would merge those below it",
      "Merge the stack on GitHub.",
    );
  if (mergeable === "CONFLICTING" || mergeState === "DIRTY")
    return outOfDate(facts, "conflicts", "the branch has conflicts");
  if (isInMergeQueue) return pass("in the merge queue");
  if (mergeable !== "MERGEABLE" || mergeState === "UNKNOWN")
    return wait(
      "mergeability-unknown",
      "GitHub is still working out whether this can merge",
      "Signalbox looks again in a moment.",
      { isLagging: true },
    );
  if (mergeState === "CLEAN" || mergeState === "HAS_HOOKS") return pass("GitHub reports it clean");
  if (mergeState === "BEHIND")
    return outOfDate(facts, "behind", "the branch is behind its base, and must be up to date");

  const checks = checksRail(facts).status;
  if (checks === "wait")
    return wait("checks-running", "GitHub is waiting for checks", "Signalbox looks again when they finish.");
  const excuse = checks === "pass" && excuseFor(facts);
  if (excuse) return pass(excuse);
  if (mergeState !== "BLOCKED") {
    const reason = "GitHub reports a check that is not passing";
    return checks === "pass"
      ? lagging("unstable", reason)
      : fail("unstable", reason, "Fix the failure, or run the check again.");
  }
  if (checks === "pass" && isOwnApprovalPending(facts) && isOwnApprovalEnough(facts)) {
    return pass("blocked only until our approval");
  }
  const reason = "GitHub reports it blocked by the branch's rules";
  const isExplained = checks === "fail" || protectionRail(facts).status === "fail";
  return isExplained ? fail("blocked", reason, "The other rails say which rule is unmet.") : lagging("blocked", reason);
}

/** A new approval also replaces the request for changes with which we withdrew the last. */
function isOwnApprovalEnough(facts: GateFacts): boolean {
  const isWithdrawn = standingVerdicts(facts.pull).some(
    ({ marker, state }) => marker?.kind === "withdrawal" && state === "CHANGES_REQUESTED",
  );
  const missing = missingApprovals(facts);
  return missing === 1 || (missing === 0 && isWithdrawn);
}

/** GitHub's merge state can trail the facts by minutes. It can also know of a rule that we cannot read. */
function lagging(code: string, reason: string): RailResult {
  const next = "Signalbox looks again shortly. If this stays, the merge box on GitHub names the cause.";
  return wait(code, reason, next, { isLagging: true, needsPerson: true });
}

/** For when `checks` passes. GitHub's merge state counts jobs that a later run replaced, and ignores who may bypass a rule. */
function excuseFor({ pull, rules, config, self }: GateFacts): string | undefined {
  if ("unreadable" in pull.checks || "unreadable" in rules) return undefined;
  if (pull.mergeState === "UNSTABLE") {
    const { ignored } = ciResults(pull.checks, ignoredChecks(config, rules));
    if (ignored.some(({ state }) => state !== "passed" && state !== "skipped"))
      return "unstable only for ignored checks";
    const listed = pull.checks.filter((job) => job.kind === "run" && !job.isEarlierAttempt && job.appId !== self.appId);
    // A cancelled run can leave a job queued.
    if (listed.some((job) => hasFailed(job) || (job.state === "pending" && job.source === "github-actions")))
      return "unstable only for jobs that a later run replaced";
    const known = [GATE_CHECK, REVIEW_CHECK, ...config.checks.map(({ name }) => repositoryCheckName(name))];
    if (pull.checks.some((check) => check.appId === self.appId && hasFailed(check) && !known.includes(check.name)))
      return "unstable only for a repository check that this base does not have";
  }
  const isSpared = pull.mergeState === "BLOCKED" && rules.pushRestriction === "bypassed";
  return isSpared ? "blocked by a restriction on updates that the App may bypass" : undefined;
}

function outOfDate(facts: GateFacts, code: string, reason: string): RailResult {
  const plan = refreshPlan(facts);
  if ("method" in plan) return wait(code, reason, "Signalbox has it brought up to date when it is next to merge.");
  // The line notices if Dependabot does not rebase it.
  const isWatched = code === "conflicts" && isDependabot(facts.pull) && facts.standing?.turn !== undefined;
  return fail(code, reason, plan.remedy, { needsPerson: !isWatched });
}
