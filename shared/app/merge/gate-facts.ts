import { readOpenAlerts, readVulnerableVersions } from "../../adapters/github/alerts.ts";
import type { ReviewRecord } from "../../adapters/store/records.ts";
import { rulesKeyOf, tighten } from "../../core/config/effective.ts";
import { scopeOf } from "../../core/gate/alerts.ts";
import { approvingWriters } from "../../core/gate/approvals.ts";
import { keepRunsApart } from "../../core/gate/ci.ts";
import { equalHeads } from "../../core/gate/landing/refresh.ts";
import { changeClassRail } from "../../core/gate/rails/change-class.ts";
import { sizeRail } from "../../core/gate/rails/size.ts";
import type { Change, GateFacts } from "../../core/gate/types.ts";
import { judgeDependencies, liftHolds } from "../../core/policy/judge.ts";
import { retargetedAt } from "../../core/pull/history.ts";
import { isReviewSkipped } from "../../core/pull/labels.ts";
import type { Pull } from "../../core/pull/types.ts";
import { openBlockers } from "../../core/threads/blockers.ts";
import { MINUTE } from "../../util/time.ts";
import { type PullContext, standingReview } from "../pull/open-pull.ts";
import { readChange, readMergeResult } from "../pull/read-change.ts";
import { checkReleases } from "../releases/for-gate.ts";
import { freshRules, recentRules } from "./base-rules.ts";
import { freezesOn } from "./freezes.ts";
import { takePlace } from "./landing/line.ts";
import { readHolds } from "./landing/remember.ts";
import { labelProblem } from "./opt-in.ts";
import type { GateQuestion } from "./question.ts";
import { AUTO_LASTS, interruptionOf, isOptedOut } from "./question.ts";

/**
 * Reads all that the gate judges. Given `firstPass`, it reads every changeable input again,
 * keeps only what two fixed commits determine, and drops the allowance for our own approval.
 */
export async function gatherFacts(
  context: PullContext,
  question: GateQuestion,
  firstPass?: GateFacts,
): Promise<GateFacts> {
  const { services, client, records, config, policy, state } = context;
  const pull = { ...context.pull, checks: await checksOf(context) };
  const [change, rules, alerts, review, findings, stored, rerun, freezes] = await Promise.all([
    firstPass && isSameCommits(firstPass.pull, pull) ? firstPass.change : readChange(context),
    firstPass ? freshRules(context) : recentRules(context),
    readOpenAlerts(client),
    standingReview(records, state, pull),
    records.findings.list(),
    records.proposals.at(pull.head).get(),
    records.reruns.at(pull.head).get(),
    freezesOn(services, pull.repository),
  ]);
  const needsDependencyReview = firstPass ? firstPass.vulnerableVersions : change.dependencies?.bumps.length;
  const hasOutdatedReview =
    review !== undefined && (isOfOtherChange(review, change) || isOutdated(review, context, question));
  const openNow = Array.isArray(alerts) ? alerts.map(({ number }) => number) : [];
  const { refreshes = [] } = state;
  const liftedBy = lifterOf(context, question, equalHeads({ refreshes, pull, change }));
  const verdict =
    change.dependencies && judgeDependencies(change.dependencies, policy, scopeOf({ pull, change, alerts }));

  const facts: GateFacts = {
    operation: question.operation,
    autonomy: question.autonomy,
    expected: question.expected,
    mayCountOwnApproval: !firstPass,
    self: { login: client.self, appId: services.github.appId },
    settings: services.settings,
    hasModel: services.settings.model.provider !== "none",
    config: {
      ...config,
      gate: { ...config.gate, ...tighten(config.gate, question.limits) },
      steward: { ...config.steward, ...tighten(config.steward, question.limits) },
    },
    configProblems: context.problems,
    policy,
    isPolicyRepository: policy.repoId === context.ref.repoId,
    freezes,
    now: services.now(),
    headMovedAt: state.seen?.hasMoved ? state.seen.since : undefined,
    interruption: interruptionOf(context, question),
    isOptedOut: isOptedOut(context, question),
    labelProblem: await labelProblem(context, question),
    pausedBy: state.pausedBy,
    pull,
    change,
    verdict: verdict && liftHolds(verdict, liftedBy),
    liftedBy,
    refreshes,
    rerun,
    holds: [],
    merged: undefined,
    rules,
    alerts,
    earlierAlerts: firstPass?.earlierAlerts ?? stored?.earlierAlerts ?? openNow,
    vulnerableVersions: needsDependencyReview
      ? await readVulnerableVersions(client, pull.baseSha, pull.head)
      : undefined,
    review: hasOutdatedReview ? undefined : review,
    hasOutdatedReview,
    hasFiredCheck: state.hasFiredCheck,
    openBlockers: openBlockers(findings),
  };
  const mayMerge =
    pull.state === "open" && changeClassRail(facts).status === "pass" && sizeRail(facts).status === "pass";
  const [merged, releases] = await Promise.all([
    mayMerge ? readMergeResult(context, change) : undefined,
    checkReleases(context, facts, mayMerge),
  ]);
  const judged = { ...facts, merged, releases, holds: await readHolds(context, { ...facts, merged }) };
  const waitsInLine =
    question.sweepId !== undefined && question.autonomy === "auto" && question.operation === "steward";
  if (!waitsInLine || !mayMerge) return judged;
  return { ...judged, standing: await takePlace(context, judged, question.askedAt + AUTO_LASTS) };
}

async function checksOf({ services, ref, pull }: PullContext): Promise<Pull["checks"]> {
  if ("unreadable" in pull.checks) return pull.checks;
  const sharers = await services.store.commit(ref.repoId, pull.head).pulls.list();
  // A run can start a moment after the event that it is for.
  return keepRunsApart(pull.checks, sharers.length > 1 ? Infinity : retargetedAt(pull) + MINUTE);
}

function lifterOf(
  { pull, config, services }: PullContext,
  { sweepId }: GateQuestion,
  heads: string[],
): string | undefined {
  if (sweepId !== undefined && !config.steward.mergeOnApproval) return undefined;
  return approvingWriters({ pull, settings: services.settings }, heads)[0];
}

function isSameCommits(one: Pull, other: Pull): boolean {
  return one.head === other.head && one.baseSha === other.baseSha;
}

/** When the base takes one of a branch's commits, the same head is another change. */
function isOfOtherChange({ mergeBase }: ReviewRecord, change: Change): boolean {
  return mergeBase !== undefined && mergeBase !== change.mergeBase && change.files.length > 0;
}

/** The gate cannot see the model's key, so before it merges unreviewed it has `plan` confirm that there still is none. */
function isOutdated(review: ReviewRecord, context: PullContext, { autonomy, askedAt }: GateQuestion): boolean {
  if (review.status === "running") return false;
  if (review.notRun === "skipped" && !isReviewSkipped(context.pull, context.config)) return true;
  const mayHaveModelNow =
    review.notRun === "no-model" && autonomy === "auto" && Date.parse(review.updatedAt) < Math.floor(askedAt);
  return mayHaveModelNow || review.rulesKey !== rulesKeyOf(context);
}
