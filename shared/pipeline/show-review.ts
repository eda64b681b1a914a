import { withPullLease } from "../flows/lease.ts";
import { addToTimeline, changeState, openPull, type PullContext } from "../flows/open-pull.ts";
import { ensureCheckRun } from "../github/check-runs.ts";
import type { GitHubServices } from "../github/client.ts";
import { ensureComment, findMarked } from "../github/comments.ts";
import { NO_USAGE } from "../model/types.ts";
import type { JobOf } from "../queue/jobs.ts";
import { pullPageUrl } from "../render/links.ts";
import { shorten } from "../render/markdown.ts";
import {
  isScripted,
  renderRepositoryCheck,
  renderReviewCheck,
  renderSummary,
  type Summary,
} from "../render/summary.ts";
import { isoTime } from "../runtime/time.ts";
import { threadOf } from "../threads/cases.ts";
import { alarmId, type RunOutcome } from "./run-data.ts";

type Result = Pick<Summary, "status" | "reason"> & Pick<RunOutcome, "notRun" | "coverage" | "checks" | "notices">;

/** Stores where the review of this head stands, and shows it as check runs and the one summary comment. */
export async function showReview(context: PullContext, result: Result): Promise<Summary> {
  const { services, ref, client, records, pull } = context;
  const { status, notRun, coverage, checks, notices } = result;
  const [findings, total, ofHead, models] = await Promise.all([
    records.findings.list(),
    records.usage("total").get(),
    records.usage(pull.head).get(),
    records.models.list(),
  ]);
  const summary: Summary = {
    head: pull.head,
    status,
    reason: result.reason ?? notRun?.reason,
    coverage,
    findings,
    threadUrls: new Map(
      findings.flatMap(
        ({ id }) =>
          threadOf(pull, id)
            ?.comments.slice(0, 1)
            .map(({ url }) => [id, url] as const) ?? [],
      ),
    ),
    checks,
    notices,
    usage: { ...NO_USAGE, ...total },
    models: models.map(({ name }) => name),
    namesModels: services.settings.captureMetadata,
  };
  await records.reviews.at(pull.head).put({
    repo: pull.repository,
    number: pull.number,
    head: pull.head,
    base: pull.base,
    status,
    notRun: notRun?.cause,
    reason: summary.reason ?? coverage?.gaps[0]?.reason,
    checks,
    usage: { ...NO_USAGE, ...ofHead },
    updatedAt: isoTime(services.now()),
  });

  const links = {
    detailsUrl: pullPageUrl(services.url, { repo: pull.repository, number: pull.number }),
    externalId: `${pull.number}`,
  };
  for (const run of [
    renderReviewCheck(summary, links),
    ...checks.map((check) => renderRepositoryCheck(check, links)),
  ]) {
    await ensureCheckRun(client, records.checkRuns, pull.head, run);
  }
  // Drafts, forks and bumps get only the check run, unless there is something to read or to correct.
  const isQuiet = notRun !== undefined && notRun.cause !== "no-model" && notices.length === 0;
  if (!isQuiet || findMarked(pull.comments, "summary"))
    await ensureComment(client, pull, { kind: "summary", body: renderSummary(summary) });
  await addToTimeline(
    services,
    ref,
    "publish",
    `${pull.head.slice(0, 7)}: review ${status}${isScripted(summary.models) ? " (scripted)" : ""}`,
  );
  return summary;
}

/** The gate is told before the run is closed, so that a crash in between repeats the hint and never loses it. */
export async function endRun({ services, ref, records }: PullContext, runId: string | undefined): Promise<void> {
  await services.queues.send({ kind: "evaluate", pull: ref, receivedAt: services.now() });
  const before = await records.state.get();
  if (before?.run?.id !== runId) return;
  await changeState(records, ({ run }) => (run?.id === runId ? { run: undefined, swept: undefined } : undefined));
  await Promise.all([
    services.queues.cancelAlarm(alarmId("join", ref)),
    services.queues.cancelAlarm(alarmId("result", ref)),
  ]);
}

/** A review that died must end as a visible failure, never as silence. */
export function showDeadReview(services: GitHubServices, job: JobOf<"review-died">): Promise<string> {
  return withPullLease(services, job.pull, async () => {
    const context = await openPull(services, job.pull);
    const { pull, records, state, config } = context;
    const review = await records.reviews.at(pull.head).get();
    const isAnothers = job.runId
      ? state.run?.id !== job.runId
      : state.run?.isDispatched && state.run.head === pull.head;
    if (isAnothers) return "another run has taken over";
    if (pull.state === "open" && (!review || review.status === "running")) {
      const reason = `Signalbox broke while reviewing: ${shorten(job.reason, 300)}`;
      const checks = config.checks.map(({ name }) => ({ name, status: "undecided" as const, reason }));
      await showReview(context, { status: "failed", reason, checks, notices: [] });
    }
    await endRun(context, state.run?.id);
    return `review failed: ${job.reason}`;
  });
}
