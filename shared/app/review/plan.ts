import { accessOf } from "../../adapters/github/access.ts";
import { pullSource } from "../../adapters/github/change-source.ts";
import { readLabelings } from "../../adapters/github/labelings.ts";
import type { ReviewRecord } from "../../adapters/store/records.ts";
import type { PullRecords } from "../../adapters/store/store.ts";
import { rulesKeyOf } from "../../core/config/effective.ts";
import type { JobOf, RunRef } from "../../core/jobs/jobs.ts";
import { NO_USAGE } from "../../core/model/types.ts";
import { baseKeyOf } from "../../core/pull/history.ts";
import { hasLabel, SECOND_OPINION_LABEL, VERDICT_LABEL } from "../../core/pull/labels.ts";
import { sameLogin } from "../../core/pull/logins.ts";
import { partKey } from "../../core/review/parts.ts";
import { openBlockers } from "../../core/threads/blockers.ts";
import { Wait } from "../../util/errors.ts";
import { plural } from "../../util/text.ts";
import { isoTime } from "../../util/time.ts";
import { wasSeenBefore } from "../pull/guards.ts";
import { othersAt, tellGate, tellGateOfPush } from "../pull/hints.ts";
import {
  addToTimeline,
  openWithoutConfig,
  type PullContext,
  standingReview,
  traceCommit,
  withConfig,
} from "../pull/open-pull.ts";
import { changeReviewProgress, changeSteering } from "../pull/state.ts";
import type { GitHubServices } from "../runtime/github.ts";
import { setDedupeDeadline, setResultDeadline } from "./end-run.ts";
import { notRunCause, notRunOutcome } from "./not-run.ts";
import { prepareRun } from "./prepare.ts";
import { runData, runKey } from "./run-data.ts";
import type { ModelServices } from "./run-model.ts";
import { claimPanelRole, mayGiveVerdict, OWN_REVIEWER } from "./verdicts.ts";

const RUNNING_WAIT_SECONDS = 20;
const LABELLED_AT_OPENING_WITHIN = 10_000;

/** Pins the head, works out what is new since the last run, and fans out. */
export async function planReview(services: GitHubServices & ModelServices, job: JobOf<"review">): Promise<string> {
  const { queues } = services;
  const { kind: _kind, pull: asked, head, base, unlessPlanned, ...request } = job;
  // Should this job be dropped, as after a transfer, the head's checks still lead to the gate.
  if (head) await traceCommit(services, asked, head);
  if (unlessPlanned && (await isPlanned(services.store.pull(asked)))) return "already planned";
  const bare = await openWithoutConfig(services, asked, {});
  if (head) await tellGateOfPush(bare, head, base);
  const context = await trustForkIfAsked(await withConfig(bare), job);
  const { ref, pull, records } = context;
  if (pull.state !== "open") {
    // Until the gate has seen it closed, it holds the checks of any other at its commit.
    if ((await othersAt(services, ref, pull.head)).length > 0) await tellGate(services, ref);
    return `the pull request is ${pull.state}`;
  }
  const running = context.state.run;
  // Taking over would pay again for the groups in flight.
  if (running?.head === pull.head && running.isDispatched)
    throw new Wait("this head is being reviewed", RUNNING_WAIT_SECONDS);

  const earlier = await standingReview(records, context.state, pull);
  const wasReviewed = earlier !== undefined && earlier.status !== "not-run";
  const isExplicit = request.askedBy !== undefined || request.verdict === true || request.fullSince !== undefined;
  const cause = await notRunCause(context, services.providerFor !== undefined, isExplicit || wasReviewed);
  if (cause === "paused" && wasReviewed && (await mayStand(context, earlier))) {
    await tellGate(services, ref);
    return "paused";
  }

  const run: RunRef = { pull: ref, head: pull.head, runId: services.newId() };
  const isAskedFor = request.verdict === true || running?.wantsVerdict === true;
  const wantsVerdict = !cause && (isAskedFor || hasLabel(pull, VERDICT_LABEL)) && mayGiveVerdict(context, isAskedFor);
  await setResultDeadline(services, ref, run.runId);
  await changeReviewProgress(records, () => ({
    run: { id: run.runId, head: pull.head, wantsVerdict, isDispatched: false },
  }));
  if (wantsVerdict) await claimPanelRole(context, OWN_REVIEWER);

  const source = await pullSource(context.client, pull);
  if (cause) await runData(services.blobs, run).put("outcome", await notRunOutcome(context, source, cause));
  else await markRunning(context);
  // A head's first review takes a while, and the gate's check should not be missing meanwhile.
  if (!cause && !wasReviewed) await tellGate(services, ref);
  const parts = cause ? [] : await prepareRun(services, context, { source, run, fullSince: request.fullSince });
  const record = {
    id: run.runId,
    head: pull.head,
    base: pull.base,
    baseEvent: pull.retarget?.id,
    startedAt: services.now(),
    rulesKey: rulesKeyOf(context),
    mergeBase: source.mergeBase,
    parts: parts.map(partKey),
    request,
  };
  await records.runs.at(runKey(run)).put(record);

  if (parts.length > 0) await setDedupeDeadline(services, run);
  else await queues.send({ kind: cause ? "publish" : "join", ...run });
  await Promise.all(
    parts.map((part) =>
      queues.send(part.kind === "audit" ? { kind: "audit", ...run } : { kind: "part", part: partKey(part), ...run }),
    ),
  );
  await changeReviewProgress(records, (state) =>
    state.run?.id === run.runId ? { run: { ...state.run, isDispatched: true } } : undefined,
  );

  const message = `${pull.head.slice(0, 7)}: ${cause ? `no review (${cause})` : `${plural(parts.length, "part")} to do`}`;
  await addToTimeline(services, ref, "plan", message);
  return message;
}

/** Whether a pause can leave a result as it is shown. An outside reviewer may have added a blocker since. */
async function mayStand(context: PullContext, review: ReviewRecord): Promise<boolean> {
  if (review.status === "running" || review.rulesKey !== rulesKeyOf(context)) return false;
  return !context.config.review.enforce || openBlockers(await context.records.findings.list()).length === 0;
}

async function isPlanned(records: PullRecords): Promise<boolean> {
  const state = (await records.state.get()) ?? {};
  if (!state.seen) return false;
  const isRunning = state.run?.head === state.seen.head && state.run.isDispatched;
  return isRunning || (await standingReview(records, state, state.seen)) !== undefined;
}

/** The request covers only the head and base that the maintainer saw, so that a stranger's next push spends nothing. */
async function trustForkIfAsked(
  context: PullContext,
  { askedBy, head, base = context.pull.base }: JobOf<"review">,
): Promise<PullContext> {
  const { pull, client, records } = context;
  if (
    !pull.isFork ||
    !askedBy ||
    head !== pull.head ||
    base !== pull.base ||
    (await accessOf(client, askedBy)) !== "write" ||
    !(await labelledWhatWasSeen(context, askedBy))
  )
    return context;
  return {
    ...context,
    state: await changeSteering(records, () => ({ trustedForkHead: head, trustedForkBase: baseKeyOf(pull) })),
  };
}

/** A label's delivery names the head of that moment, which may have been pushed since the page was loaded. */
async function labelledWhatWasSeen(context: PullContext, login: string): Promise<boolean> {
  const { client, pull, state, readAt } = context;
  const added = (await readLabelings(client, pull.number)).findLast(
    ({ actor, name }) =>
      sameLogin(actor.login, login) && [VERDICT_LABEL, SECOND_OPINION_LABEL].includes(name.toLowerCase()),
  );
  // A label can come with the opening. Later, others may have pushed to the author's fork.
  const cameWithOpening = (added?.at ?? readAt) <= Date.parse(pull.createdAt) + LABELLED_AT_OPENING_WITHIN;
  if (cameWithOpening && sameLogin(pull.author.login, login) && !state.seen?.hasMoved) return true;
  return added !== undefined && wasSeenBefore(context, added.at);
}

async function markRunning({ services, records, pull }: PullContext): Promise<void> {
  await records.reviews.at(pull.head).update((earlier) => ({
    repo: pull.repository,
    number: pull.number,
    head: pull.head,
    base: pull.base,
    status: "running",
    checks: [],
    rules: earlier?.rules,
    usage: earlier?.usage ?? NO_USAGE,
    updatedAt: isoTime(services.now()),
  }));
}
