import { ensureCheckRun, hasCheckRun, readCheckNames } from "../../adapters/github/check-runs.ts";
import type { PullRecords } from "../../adapters/store/store.ts";
import type { CheckResult } from "../../core/checks/repository-check.ts";
import { GATE_CHECK, repositoryCheckName } from "../../core/gate/check-names.ts";
import type { PullRef } from "../../core/jobs/jobs.ts";
import { pullPageUrl } from "../../core/render/links.ts";
import { renderRepositoryCheck } from "../../core/render/summary.ts";
import { withCommitLease } from "../runtime/lease.ts";
import type { Services } from "../runtime/services.ts";
import type { PullContext } from "./open-pull.ts";
import { hasEnded, standingReview } from "./open-pull.ts";
import { type Sharer, showReviewChecks } from "./review-check.ts";

/** Check runs belong to a commit, so pull requests at one head share them. Each shows the worst of their results. */

const WORST_FIRST: CheckResult["status"][] = ["fired", "undecided", "passed", "skipped"];

/** Writes the review's check and the repository checks at this head: after a review, and wherever an earlier result may no longer hold. */
export async function showSharedChecks(
  context: PullContext,
  cause: { wasReviewed?: boolean; wasRetargeted?: boolean },
): Promise<void> {
  const { services, ref, client, pull, config } = context;
  const { pulls: traced, queueRuns } = services.store.commit(ref.repoId, pull.head);
  // What a merge queue built can become the head of a pull request from that branch.
  const isShared = async () =>
    (await traced.list()).length > 1 || (await hasCheckRun(queueRuns, pull.head, GATE_CHECK));
  if (!cause.wasReviewed && !cause.wasRetargeted && !(await isShared())) return;

  await withCommitLease(services, ref.repoId, pull.head, async () => {
    const sharers = await Promise.all((await traced.list()).map(({ number }) => readSharer(context, number)));
    await showReviewChecks(context, sharers);
    const open = sharers.filter(({ counts }) => counts);
    const shown = open.some(({ hasUnknownChecks }) => hasUnknownChecks) ? await checksShown(context) : [];
    const names = new Set([
      ...[...config.checks, ...sharers.flatMap(({ results = [] }) => results)].map(({ name }) => name),
      ...shown,
    ]);
    // A review from before another came, or got new rules, may lack a check only because that has been added since.
    const sharedSince = Math.max(...open.map(({ since }) => since));
    const isBehind = ({ results, reviewedAt }: Sharer, name: string) =>
      !results || (reviewedAt < sharedSince && !results.some((result) => result.name === name));
    for (const name of names) {
      const [worst] = open
        .flatMap((sharer) =>
          resultOf(sharer, name, isBehind(sharer, name)).map((result) => ({
            ...result,
            number: sharer.ref.number,
          })),
        )
        .sort((one, other) => WORST_FIRST.indexOf(one.status) - WORST_FIRST.indexOf(other.status));
      if (!worst) continue;
      const reason = sharers.length > 1 ? `For #${worst.number}, at this commit: ${worst.reason}` : worst.reason;
      const detailsUrl = pullPageUrl(services.url, { repo: pull.repository, number: worst.number });
      const run = renderRepositoryCheck({ ...worst, reason }, { detailsUrl, externalId: `${worst.number}` });
      for (const { ref, records, results } of sharers) {
        // A run that no pull request wrote, such as a merge queue's, must be replaced too.
        const isShown =
          results?.some((result) => result.name === name) ||
          (ref.number === worst.number &&
            (shown.includes(name) || (await hasCheckRun(queueRuns, pull.head, run.name)))) ||
          (await hasCheckRun(records.checkRuns, pull.head, run.name));
        if (isShown) await ensureCheckRun(client, records.checkRuns, pull.head, run);
      }
    }
    for (const sharer of open) {
      const isOther = sharer.ref.number !== pull.number;
      if (sharer.results ? !sharer.isPaused && [...names].some((name) => isBehind(sharer, name)) : isOther)
        await services.queues.send({ kind: "review", pull: sharer.ref, unlessPlanned: !sharer.results });
    }
  });
}

/** The repository checks that this head has had, under any base. */
async function checksShown({ services, client, pull }: PullContext): Promise<string[]> {
  const prefix = repositoryCheckName("");
  const names = await readCheckNames(client, pull.head, services.github.appId);
  return names.filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length));
}

/** Whether one of the others is open, and still has it. */
export async function isHeadShared(context: PullContext, others: readonly number[]): Promise<boolean> {
  return (await Promise.all(others.map((number) => readSharer(context, number)))).some(({ counts }) => counts);
}

/** GitHub shows the newest run of a name, so all that have had a commit write the gate's check to one run. */
export function gateRunsOf(
  { store }: Services,
  ref: PullRef,
  head: string,
  others: readonly number[],
): PullRecords["checkRuns"] {
  return (others.length > 0 ? store.commit(ref.repoId, head) : store.pull(ref)).checkRuns;
}

async function readSharer({ services, ref, pull, problems }: PullContext, number: number): Promise<Sharer> {
  const records = services.store.pull({ ...ref, number });
  const [state = {}, current] = await Promise.all([records.state.get(), records.currentProposal.get()]);
  const isThis = number === pull.number;
  const { head = pull.head, base = "" } = isThis ? pull : (state.seen ?? {});
  const review = await standingReview(records, state, { head: pull.head, base });
  // A reopening is read before the gate has stored a proposal that says so.
  const { state: judgedAs = "open" } = current?.proposal ?? {};
  const mayBeOpen = judgedAs === "open" || (judgedAs === "closed" && state.seenOpen?.isOpen === true);
  return {
    ref: { ...ref, number },
    records,
    counts: head === pull.head && (isThis ? pull.state === "open" : mayBeOpen),
    results: hasEnded(review) ? review.checks : undefined,
    isPaused: state.pausedBy !== undefined,
    hasUnknownChecks: review?.notRun === "config" || (isThis && problems.length > 0),
    since: Math.max(Math.floor(state.seen?.since ?? 0), review?.rules?.since ?? 0),
    reviewedAt: review ? Date.parse(review.updatedAt) : 0,
  };
}

function resultOf({ results = [], hasUnknownChecks }: Sharer, name: string, isBehind: boolean): CheckResult[] {
  if (isBehind) return [{ name, status: "undecided", reason: "its review has not ended yet" }];
  const own = results.filter((result) => result.name === name);
  const isUnknown = hasUnknownChecks && own.length === 0;
  return isUnknown ? [{ name, status: "undecided", reason: "its base's configuration is invalid" }] : own;
}
