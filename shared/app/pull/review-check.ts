import { ensureCheckRun, hasCheckRun } from "../../adapters/github/check-runs.ts";
import type { PullRecords } from "../../adapters/store/store.ts";
import type { CheckResult } from "../../core/checks/repository-check.ts";
import { REVIEW_CHECK } from "../../core/gate/check-names.ts";
import type { PullRef } from "../../core/jobs/jobs.ts";
import type { CheckRun } from "../../core/pull/types.ts";
import type { PullContext } from "./open-pull.ts";

/** A pull request that has had this head. */
export interface Sharer {
  ref: PullRef;
  records: PullRecords;
  /** It is open, and still at this head. */
  counts: boolean;
  /** Undefined until its review against its present base has ended. */
  results: CheckResult[] | undefined;
  isPaused: boolean;
  /** Its base's configuration is invalid, and may ask for any check. */
  hasUnknownChecks: boolean;
  /** Since when it has had its head and its rules, and when that review ended. */
  since: number;
  reviewedAt: number;
}

type Hold = Pick<CheckRun, "conclusion" | "title">;

const NOT_ENDED: Hold = { conclusion: "action_required", title: "The review has not ended yet" };

/**
 * Shows each pull request's own review check, unless one's has failed, or is enforced and has not passed. Then all show
 * that, since GitHub counts the newest run of a name for every pull request at the commit.
 */
export async function showReviewChecks(context: PullContext, sharers: readonly Sharer[]): Promise<void> {
  const { client, pull, records, config } = context;
  if (config.review.enforce && sharers.some(({ ref, results }) => ref.number === pull.number && !results)) {
    await records.reviewChecks
      .at(pull.head)
      .update((own) => (own?.isEnforced ? undefined : { ...own, isEnforced: true }));
  }
  const checks = await Promise.all(
    sharers.map(async (sharer) => ({ ...sharer, ...(await sharer.records.reviewChecks.at(pull.head).get()) })),
  );
  const [holder] = checks.flatMap(({ ref, counts, results, isEnforced, run }) => {
    const { conclusion, title } = ((results || run?.conclusion === "failure") && run) || NOT_ENDED;
    const holds = counts && (conclusion === "failure" || (isEnforced && conclusion === "action_required"));
    return holds ? [{ number: ref.number, conclusion, title, isOwnResult: results !== undefined }] : [];
  });

  const [open] = checks.flatMap(({ ref, counts, results, run }) =>
    counts && results && run ? [{ ...run, number: ref.number }] : [],
  );

  const { queueRuns } = context.services.store.commit(context.ref.repoId, pull.head);
  const wasQueueBuilt = holder !== undefined && (await hasCheckRun(queueRuns, pull.head, REVIEW_CHECK));
  for (const { ref, records, counts, run } of checks) {
    const isHolder = holder?.number === ref.number && holder.isOwnResult;
    // The run of one that has closed or moved on can still be the newest.
    const other = isHolder ? undefined : (holder ?? (counts ? undefined : open));
    if (!other) {
      if (run) await ensureCheckRun(client, records.checkRuns, pull.head, run);
    } else if (run || wasQueueBuilt || (await hasCheckRun(records.checkRuns, pull.head, REVIEW_CHECK))) {
      const title = `For #${other.number}, at this commit: ${other.title}`;
      const shown = { name: REVIEW_CHECK, summary: title, ...run, conclusion: other.conclusion, title };
      await ensureCheckRun(client, records.checkRuns, pull.head, shown);
    }
  }
}
