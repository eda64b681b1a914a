import { ensureCheckRun } from "../../adapters/github/check-runs.ts";
import { listOwnMarkers, postComment } from "../../adapters/github/comments.ts";
import { readOpenPullBriefly } from "../../adapters/github/repository.ts";
import { GATE_CHECK } from "../../core/gate/check-names.ts";
import type { JobOf, PullRef } from "../../core/jobs/jobs.ts";
import { fullName } from "../../core/jobs/jobs.ts";
import { withMarker } from "../../core/pull/marker.ts";
import { pullPageUrl } from "../../core/render/links.ts";
import { digest } from "../../util/digest.ts";
import { Gone, messageOf, Wait } from "../../util/errors.ts";
import { code } from "../../util/markdown.ts";
import { DAY, isoTime, MINUTE } from "../../util/time.ts";
import { QUEUED_CHECKED_EVERY } from "../merge/gate-nudges.ts";
import { reevaluate } from "../merge/reevaluate.ts";
import { hintAt, othersAt } from "../pull/hints.ts";
import { addToTimeline } from "../pull/open-pull.ts";
import { gateRunsOf } from "../pull/shared-checks.ts";
import type { GitHubServices } from "../runtime/github.ts";
import { withPullLease } from "../runtime/lease.ts";
import type { Services } from "../runtime/services.ts";

/** A gate or command job that dies for good says so on its pull request. */

type WatchedJob = JobOf<"evaluate" | "evaluate-commit" | "comment" | "button">;
type Notice = JobOf<"gate-died" | "command-died">;

const NOTICE_RETRY = 15 * MINUTE;

async function noticesOf({ store, correlationId, now }: Services, job: WatchedJob): Promise<Notice[]> {
  const diedAt = now();
  if (job.kind === "evaluate") return [{ kind: "gate-died", pull: job.pull, diedAt }];
  if (job.kind === "evaluate-commit") {
    const pulls = await store.commit(job.repository.repoId, job.sha).pulls.list();
    return pulls.map(({ number }) => ({ kind: "gate-died", pull: { ...job.repository, number }, diedAt }));
  }
  const key = job.kind === "comment" ? `c${job.commentId}` : `b${digest(correlationId)}`;
  return [{ kind: "command-died", pull: job.pull, diedAt, key }];
}

function alarmOf(notice: Notice): string {
  return `died#${digest(notice)}`;
}

/** A job must not spend its last try while the table cannot record its death, so it waits in the queue instead. */
function waitForTable(error: unknown): never {
  throw new Wait(`the table is failing: ${messageOf(error)}`, NOTICE_RETRY / 1000);
}

/** The notice is armed before the last try, so that a timeout or a crash sends it too. */
export async function withDeathNotice(
  services: Services,
  job: WatchedJob,
  isLastTry: boolean,
  work: () => Promise<string>,
): Promise<string> {
  const { queues } = services;
  const notices = isLastTry ? await noticesOf(services, job).catch(waitForTable) : [];
  for (const notice of notices) await queues.setAlarm(alarmOf(notice), notice, services.deadline).catch(waitForTable);
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Wait || error instanceof Gone)) for (const notice of notices) await queues.later(notice, 5);
    throw error;
  } finally {
    for (const notice of notices) await queues.cancelAlarm(alarmOf(notice));
  }
}

/** What killed the job may stop its notice too. That one then waits for better times, and is no second dead letter. */
export async function showDeath(services: GitHubServices, notice: Notice): Promise<string> {
  try {
    return await withPullLease(services, notice.pull, () =>
      notice.kind === "gate-died" ? showDeadGate(services, notice) : showDeadCommand(services, notice),
    );
  } catch (error) {
    if (error instanceof Wait || error instanceof Gone) throw error;
    const isRecent = services.now() - notice.diedAt < DAY;
    if (isRecent) await tryAgainLater(services, notice).catch(waitForTable);
    return `could not show a dead job: ${messageOf(error)}`;
  }
}

/** The dead job may have been one of the looks that keep watch over a place in the merge queue. */
async function tryAgainLater({ store, queues, now }: Services, notice: Notice): Promise<void> {
  const current = await store.pull(notice.pull).currentProposal.get();
  const delay = current?.proposal.outcome === "queued" ? QUEUED_CHECKED_EVERY : NOTICE_RETRY;
  await queues.setAlarm(alarmOf(notice), notice, now() + delay);
}

function forTheOperator({ correlationId }: Services): string {
  return `The operator's log has the cause under ${code(correlationId)}, and \`signalbox redrive\` runs the job again.`;
}

async function note(services: Services, pull: PullRef, stage: string, message: string): Promise<string> {
  await addToTimeline(services, pull, stage, message);
  return message;
}

// Neither notice uses `openPull`, since that may be what fails.

async function showDeadGate(services: GitHubServices, notice: JobOf<"gate-died">): Promise<string> {
  const { pull, diedAt } = notice;
  const records = services.store.pull(pull);
  if (((await records.state.get())?.evaluatedAt ?? 0) > diedAt) return "evaluated since";
  if (notice.isShown) return reevaluate(services, hintAt(pull, services.now()));
  // An approval or a place in the merge queue may be waiting to be taken back, and no event need come.
  await tryAgainLater(services, { ...notice, isShown: true });
  const client = await services.github.repository(pull);
  const found = await readOpenPullBriefly(client, pull.number);
  if (!found) return "the pull request is not open";
  const { title, author, head } = found;
  const named = { repo: fullName(pull), number: pull.number };
  const proposal = { ...named, title, author, updatedAt: isoTime(services.now()) };
  await records.openProposal.put({ isBroken: true, repoId: pull.repoId, proposal });
  await ensureCheckRun(client, gateRunsOf(services, pull, head, await othersAt(services, pull, head)), head, {
    name: GATE_CHECK,
    conclusion: "neutral",
    title: "Signalbox broke while evaluating",
    summary: `The gate has no current result here. It tries again every 15 minutes for a day, and at each push, review or check result.\n\n${forTheOperator(services)}`,
    detailsUrl: pullPageUrl(services.url, named),
    externalId: `${pull.number}`,
  });
  return note(services, pull, "gate", "the evaluation failed for good");
}

async function showDeadCommand(services: GitHubServices, { pull, key }: JobOf<"command-died">): Promise<string> {
  const client = await services.github.repository(pull);
  // Under a key of its own, or the redriven command would count as answered.
  const noticeKey = `${key}-died`;
  const isAnswered = (await listOwnMarkers(client, pull.number)).some((marker) =>
    [key, noticeKey].includes(marker.key),
  );
  if (isAnswered) return "already answered";
  const text = `Signalbox broke while running a command, and may have done only part of it. You can give it again.\n\n${forTheOperator(services)}`;
  await postComment(client, pull.number, withMarker("reply", noticeKey, text));
  return note(services, pull, "command", "a command failed for good");
}
