import type { Blobs } from "../../adapters/store/blobs.ts";
import type { ReviewRun } from "../../adapters/store/records.ts";
import type { JobOf } from "../../core/jobs/jobs.ts";
import { isSameBase } from "../../core/pull/history.ts";
import type { Summary } from "../../core/render/summary.ts";
import { statusOf } from "../../core/review/coverage.ts";
import { digest } from "../../util/digest.ts";
import { openPull, type PullContext } from "../pull/open-pull.ts";
import { changeReviewProgress } from "../pull/state.ts";
import type { GitHubServices } from "../runtime/github.ts";
import { withPullLease } from "../runtime/lease.ts";
import { endRun, retryLater } from "./end-run.ts";
import { changeFindings, raiseFindings, recordDecision, settleThreads } from "./findings.ts";
import { currentRun, type RunOutcome, runData } from "./run-data.ts";
import { SECOND_REVIEWER } from "./second-opinion.ts";
import { showReview } from "./show-review.ts";
import {
  claimPanelRole,
  ensureEnrichment,
  ensureVerdict,
  mayGiveVerdict,
  OWN_REVIEWER,
  withdrawIfSettled,
} from "./verdicts.ts";

/** Posts the review, settles threads, and refreshes the summary and the check runs. */
export async function publishRun(services: GitHubServices, blobs: Blobs, job: JobOf<"publish">): Promise<string> {
  const message = await withPullLease(services, job.pull, async () => {
    const run = await currentRun(services, job);
    const context = await openPull(services, job.pull);
    const { state, head } = context.pull;
    if (state !== "open" || head !== run.head || !isSameBase(run, context.pull)) return giveWay(context, run);
    return publishOutcome(context, run, await runData(blobs, job).require("outcome"));
  });
  // Outside the lease, or the gate would find it still held.
  await endRun(services, job.pull, job.runId);
  return message;
}

async function giveWay({ services, ref, records, pull }: PullContext, run: ReviewRun): Promise<string> {
  const reason = "the pull request moved on first";
  await records.reviews
    .at(run.head)
    .update((review) => (review?.status === "running" ? { ...review, status: "not-run", reason } : undefined));
  // The event that announced the new head may have been lost.
  if (pull.state === "open")
    await services.queues.send({ ...run.request, kind: "review", pull: ref, askedBy: undefined });
  return "superseded";
}

async function publishOutcome(before: PullContext, run: ReviewRun, outcome: RunOutcome): Promise<string> {
  const { services, ref, records } = before;
  const context = await applyOutcome(before, outcome, digest(run.id));
  const notices = [...(await settleThreads(context)), ...(await withdrawIfSettled(context))];
  const open = (await records.findings.list()).filter(({ status }) => status === "open");
  const summary = await showReview(context, {
    status: outcome.coverage ? statusOf(outcome.coverage, open.length) : "not-run",
    ...outcome,
    rulesKey: run.rulesKey,
    mergeBase: run.mergeBase,
    notices: [...outcome.notices, ...notices],
  });
  await giveOpinions(context, outcome, summary);
  await retryIfWorthIt(context, run, outcome);

  if (outcome.coverage) {
    // Findings that another run published meanwhile have not been audited at this head.
    const accounted = new Set([...outcome.places, ...outcome.raise].map(({ id }) => id));
    if (open.some(({ id }) => !accounted.has(id))) await services.queues.send({ kind: "review", pull: ref });
    await changeReviewProgress(records, () => ({ publishedRun: { id: run.id, head: run.head } }));
  }
  return `review ${summary.status}: ${outcome.raise.length} raised, ${open.length} open`;
}

async function applyOutcome(
  context: PullContext,
  { places, decisions, raise }: RunOutcome,
  changeId: string,
): Promise<PullContext> {
  const standing = places.filter((place) => !raise.some(({ id }) => id === place.id));
  await changeFindings(context, standing, (finding, { path, line }) =>
    finding && (finding.path !== path || finding.line !== line) ? { ...finding, path, line } : undefined,
  );
  for (const decision of decisions) await recordDecision(context, decision, changeId);
  return raiseFindings(context, raise, changeId);
}

async function giveOpinions(
  context: PullContext,
  outcome: RunOutcome,
  { status, findings, models, namesModels }: Summary,
): Promise<void> {
  const hasBlocker = findings.some((finding) => finding.status === "open" && finding.severity === "blocker");
  // Only a whole review can be clean. A blocker is a blocker however much else was missed.
  const canJudge = status === "clean" || status === "findings" || (status === "partial" && hasBlocker);
  if (
    context.state.run?.wantsVerdict &&
    canJudge &&
    mayGiveVerdict(context, true) &&
    (await claimPanelRole(context, OWN_REVIEWER)) === "lead"
  ) {
    await ensureVerdict(context, { models, namesModels });
  }
  if (
    outcome.secondOpinion &&
    (outcome.secondOpinion.length > 0 || status === "clean") &&
    outcome.notices.length === 0
  ) {
    await ensureEnrichment(context, { reviewer: SECOND_REVIEWER, models, namesModels }, outcome.secondOpinion);
  }
}

/** An outage passes, an account is mended and a day ends. A refusal or a limit would only repeat. */
async function retryIfWorthIt(
  { services, ref }: PullContext,
  { request }: ReviewRun,
  { coverage, checks }: RunOutcome,
): Promise<void> {
  if (!coverage) return;
  const kinds = coverage.gaps.map(({ kind }) => kind);
  if (kinds.includes("account")) return retryLater(services, ref, request, { untilMended: true });
  if (kinds.includes("daily-cap")) return retryLater(services, ref, request, { tomorrow: true });
  const isPassing =
    kinds.includes("outage") || kinds.includes("died") || checks.some(({ status }) => status === "undecided");
  if (isPassing) await retryLater(services, ref, request);
}
