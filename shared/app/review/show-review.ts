import { ensureComment } from "../../adapters/github/comments.ts";
import type { ReviewRun } from "../../adapters/store/records.ts";
import { totalUsage } from "../../core/model/usage.ts";
import { findMarked } from "../../core/pull/discussion.ts";
import { pullPageUrl } from "../../core/render/links.ts";
import { isScripted, renderReviewCheck, renderSummary, type Summary } from "../../core/render/summary.ts";
import { openBlockers } from "../../core/threads/blockers.ts";
import { threadOf } from "../../core/threads/cases.ts";
import { isoTime } from "../../util/time.ts";
import { addToTimeline, type PullContext } from "../pull/open-pull.ts";
import { showSharedChecks } from "../pull/shared-checks.ts";
import { changeReviewProgress } from "../pull/state.ts";
import type { RunOutcome } from "./run-data.ts";

type Result = Pick<Summary, "status" | "reason"> &
  Pick<RunOutcome, "notRun" | "coverage" | "checks" | "notices" | "suppressed"> &
  Pick<ReviewRun, "rulesKey" | "mergeBase">;

/** Stores where the review of this head stands, and shows it as check runs and the one summary comment. */
export async function showReview(context: PullContext, result: Result): Promise<Summary> {
  const { services, ref, client, records, pull } = context;
  const { status, notRun, coverage, checks, notices } = result;
  const [findings, usage, models] = await Promise.all([
    records.findings.list(),
    records.listUsage(),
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
    suppressed: result.suppressed,
    usage: totalUsage(usage),
    models: models.map(({ name }) => name),
    namesModels: services.settings.captureMetadata,
  };
  if (checks.some((check) => check.status === "fired"))
    await changeReviewProgress(records, () => ({ hasFiredCheck: true }));
  const now = Math.floor(services.now());
  await records.reviews.at(pull.head).update((earlier) => ({
    repo: pull.repository,
    number: pull.number,
    head: pull.head,
    base: pull.base,
    status,
    rulesKey: result.rulesKey,
    rules:
      earlier?.rules && earlier.rules.key === result.rulesKey ? earlier.rules : { key: result.rulesKey, since: now },
    mergeBase: result.mergeBase,
    notRun: notRun?.cause,
    reason: summary.reason ?? coverage?.gaps[0]?.reason,
    checks,
    usage: totalUsage(usage.filter(({ head }) => head === pull.head)),
    updatedAt: isoTime(now),
  }));

  const links = {
    detailsUrl: pullPageUrl(services.url, { repo: pull.repository, number: pull.number }),
    externalId: `${pull.number}`,
  };
  const isEnforced = context.config.review.enforce && !(notRun?.isExcused && openBlockers(findings).length === 0);
  await records.reviewChecks.at(pull.head).put({ isEnforced, run: renderReviewCheck(summary, links, isEnforced) });
  await showSharedChecks(context, { wasReviewed: true });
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
