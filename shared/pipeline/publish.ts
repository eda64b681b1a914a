import { changeFinding, raiseFindings, recordDecision, settleThreads } from "../flows/findings.ts";
import { withPullLease } from "../flows/lease.ts";
import { changeState, openPull, type PullContext } from "../flows/open-pull.ts";
import {
  ensureEnrichment,
  ensureVerdict,
  mayGiveVerdict,
  OWN_REVIEWER,
  takeSeat,
  withdrawIfSettled,
} from "../flows/verdicts.ts";
import type { GitHubServices } from "../github/client.ts";
import type { JobOf } from "../queue/jobs.ts";
import type { Summary } from "../render/summary.ts";
import { statusOf } from "../review/coverage.ts";
import { digest } from "../runtime/digest.ts";
import { DAY, MINUTE } from "../runtime/time.ts";
import type { Blobs } from "../store/blobs.ts";
import type { Run } from "../store/records.ts";
import { alarmId, currentRun, type RunOutcome, runData } from "./run-data.ts";
import { SECOND_REVIEWER } from "./second-opinion.ts";
import { endRun, showReview } from "./show-review.ts";

const MAX_RETRIES = 3;
const RETRY_AFTER = 15 * MINUTE;

/** Posts the review, settles threads, and refreshes the summary and the check runs. */
export function publishRun(services: GitHubServices, blobs: Blobs, job: JobOf<"publish">): Promise<string> {
  return withPullLease(services, job.pull, async () => {
    const run = await currentRun(services, job);
    const context = await openPull(services, job.pull);
    const { pull, records, ref } = context;
    if (pull.state !== "open" || pull.head !== run.head || pull.base !== run.base) {
      await records.reviews
        .at(run.head)
        .update((review) =>
          review?.status === "running"
            ? { ...review, status: "not-run", reason: "the pull request moved on first" }
            : undefined,
        );
      // The event that announced the new head may have been lost.
      if (pull.state === "open")
        await services.queues.send({ ...run.request, kind: "review", pull: ref, askedBy: undefined });
      await endRun(context, run.id);
      return "superseded";
    }

    const outcome = await runData(blobs, job).require("outcome");
    const notices = await applyOutcome(context, outcome, digest(run.id));
    const open = (await records.findings.list()).filter(({ status }) => status === "open");
    const summary = await showReview(context, {
      status: outcome.coverage ? statusOf(outcome.coverage, open.length) : "not-run",
      ...outcome,
      notices: [...outcome.notices, ...notices],
    });
    await giveOpinions(context, outcome, summary);
    await scheduleRetry(context, run, outcome);

    // Findings that another run published meanwhile have not been audited at this head.
    const accounted = new Set([...outcome.places, ...outcome.raise].map(({ id }) => id));
    if (outcome.coverage && open.some(({ id }) => !accounted.has(id)))
      await services.queues.send({ kind: "review", pull: ref });
    if (outcome.coverage) await changeState(records, () => ({ publishedRun: { id: run.id, head: run.head } }));
    await endRun(context, run.id);
    return `review ${summary.status}: ${outcome.raise.length} raised, ${open.length} open`;
  });
}

async function applyOutcome(
  context: PullContext,
  { places, decisions, raise }: RunOutcome,
  changeId: string,
): Promise<string[]> {
  for (const { id, path, line } of places.filter((place) => !raise.some(({ id }) => id === place.id))) {
    await changeFinding(context, id, (finding) =>
      finding && (finding.path !== path || finding.line !== line) ? { ...finding, path, line } : undefined,
    );
  }
  for (const decision of decisions) await recordDecision(context, decision, changeId);
  await raiseFindings(context, raise, changeId);
  return settleThreads(context);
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
    (await takeSeat(context, OWN_REVIEWER)) === "lead"
  ) {
    await ensureVerdict(context, { models, namesModels });
  }
  await withdrawIfSettled(context);
  if (
    outcome.secondOpinion &&
    (outcome.secondOpinion.length > 0 || status === "clean") &&
    outcome.notices.length === 0
  ) {
    await ensureEnrichment(context, { reviewer: SECOND_REVIEWER, models, namesModels }, outcome.secondOpinion);
  }
}

/** An outage passes and a day ends. A refusal or a limit would only repeat. */
async function scheduleRetry(
  { services, ref }: PullContext,
  { request }: Run,
  { coverage, checks }: RunOutcome,
): Promise<void> {
  const kinds = coverage?.gaps.map(({ kind }) => kind) ?? [];
  const { retries = 0 } = request;
  const isPassing =
    kinds.includes("outage") ||
    kinds.includes("died") ||
    (coverage && checks.some(({ status }) => status === "undecided"));
  const now = services.now();
  const dueAt = kinds.includes("daily-cap")
    ? now - (now % DAY) + DAY + MINUTE
    : isPassing && now + RETRY_AFTER * 2 ** retries;
  if (!dueAt || retries >= MAX_RETRIES) return;
  const again = { ...request, kind: "review", pull: ref, askedBy: undefined, retries: retries + 1 } as const;
  await services.queues.setAlarm(alarmId("retry", ref), again, dueAt);
}
