import type { Sweep } from "../../adapters/store/records.ts";
import { pullTaskKey } from "../../adapters/store/store.ts";
import { isHeldFor } from "../../core/gate/results.ts";
import type { JobOf } from "../../core/jobs/jobs.ts";
import { gateResult, resultFor, watchResult } from "../../core/sweep/results.ts";
import type { SweepResult } from "../../core/sweep/types.ts";
import { Wait } from "../../util/errors.ts";
import { askGate, type GateRun, refreshGate } from "../merge/run-gate.ts";
import { openPull, type PullContext } from "../pull/open-pull.ts";
import { runRequester } from "../requester/requester.ts";
import { verdictAtHead, watchOf } from "../review/verdicts.ts";
import type { GitHubServices } from "../runtime/github.ts";
import { requesterResult } from "./results.ts";
import { fingerprintOf } from "./unchanged.ts";

/** A task stays open while work that it caused is running, for about this many polls. */
const MAX_POLLS = 40;
const POLL_SECONDS = 20;
/** Counts of something done. They are kept across polls, and left out of the result that the next sweep reuses. */
const ACTION_COUNTS = ["updated", "requested", "asked", "reviewed"];

/** These results change with time alone, so the next sweep must look again. */
const NOT_REUSABLE = ["failed", "requested", "claimed-elsewhere"];

interface Handled {
  context: PullContext;
  result: SweepResult;
  isSettling: boolean;
  askedGate?: boolean;
}

export async function handlePull(
  services: GitHubServices,
  job: JobOf<"sweep-pull">,
  sweep: Sweep,
): Promise<SweepResult> {
  const { attempt = 0 } = job;
  const task = services.store.sweep(sweep.id).pending.at(pullTaskKey(job.pull));
  const mayPoll = attempt < MAX_POLLS;
  // Looking at our own table costs GitHub nothing.
  if (attempt > 0 && mayPoll && (await services.store.pull(job.pull).state.get())?.run) {
    throw new Wait("a review is running", POLL_SECONDS, true);
  }

  const { noted = [], hasAsked = false } = (await task.get()) ?? {};
  const { context, result, isSettling, askedGate } = await runFlow(services, job, sweep, { noted, hasAsked });
  const actions = [...new Set([...noted, ...result.counts.filter((name) => ACTION_COUNTS.includes(name))])];
  if (isSettling && mayPoll) {
    await task.update((current) => current && { ...current, noted: actions, hasAsked: hasAsked || askedGate });
    throw new Wait("work that the sweep started is settling", POLL_SECONDS, true);
  }
  if (!isSettling && sweep.autonomy === "propose" && !NOT_REUSABLE.some((name) => result.counts.includes(name))) {
    const remembered = {
      fingerprint: await fingerprintOf(services, job.pull, context.pull, context.policy),
      at: services.now(),
      result: { ...result, counts: result.counts.filter((name) => !ACTION_COUNTS.includes(name)) },
    };
    await context.records.swept.at(sweep.flow).put(remembered);
  }
  const superseded = [
    ...(actions.includes("updated") ? ["up-to-date"] : []),
    ...(actions.includes("requested") ? ["already-requested"] : []),
  ];
  return {
    ...result,
    counts: [...new Set([...actions, ...result.counts])].filter((name) => !superseded.includes(name)),
  };
}

async function runFlow(
  services: GitHubServices,
  job: JobOf<"sweep-pull">,
  sweep: Sweep,
  { noted, hasAsked }: { noted: readonly string[]; hasAsked: boolean },
): Promise<Handled> {
  const { pull: ref, attempt = 0 } = job;
  const { autonomy, askedBy, startedAt: askedAt, id: sweepId } = sweep;
  const operation = sweep.flow === "pr-steward" ? "steward" : "expedite";
  const patience = { attempt, mayWait: true };
  // Once asked, only the mandate that it left can merge, not the sweep again.
  function lookAtGate(): Promise<GateRun> {
    if (hasAsked && autonomy === "auto") return refreshGate(services, ref, patience);
    return askGate(services, ref, { operation, autonomy, askedBy, askedAt, sweepId, ...job.look }, patience);
  }
  if (sweep.flow === "pr-reviewer") return runReviewer(await openPull(services, ref, { checks: true }), noted, attempt);
  if (sweep.flow === "pr-steward") {
    const run = await lookAtGate();
    return {
      context: run.context,
      result: {
        ...gateResult(run.proposal, run.context.pull, services.settings.knownAgentLogins),
        line: isHeldFor(run.proposal.rails, "in-line") ? { repoId: ref.repoId, base: run.proposal.base } : undefined,
      },
      isSettling: isSettling(run, attempt),
      askedGate: true,
    };
  }
  const run = await runRequester(services, ref, lookAtGate);
  const isBusy = run.stabilized?.status === "updated" || (run.gate !== undefined && isSettling(run.gate, attempt));
  return { context: run.context, result: requesterResult(run), isSettling: isBusy, askedGate: run.gate !== undefined };
}

/** The gate is waiting for something that is already on its way: our review, or GitHub's merge state. */
function isSettling({ proposal, mayBeStale }: GateRun, attempt: number): boolean {
  if (proposal.state !== "open") return false;
  return (mayBeStale === true && attempt < MAX_POLLS / 4) || isHeldFor(proposal.rails, "review-pending");
}

async function runReviewer(context: PullContext, noted: readonly string[], attempt: number): Promise<Handled> {
  const { services, ref, records, pull, state } = context;
  const watch = watchOf(context);
  const wasAsked = noted.length > 0;
  if (watch.verb !== "none" && watch.verb !== "re-review") {
    const result = watchResult(pull, watch);
    return {
      context,
      result: { ...result, counts: [...(wasAsked && verdictAtHead(context) ? ["reviewed"] : []), ...result.counts] },
      isSettling: false,
    };
  }
  const review = await records.reviews.at(pull.head).get();
  function stuck(reason: string, counts: string[] = []): Handled {
    return { context, result: resultFor(pull, [watch.verb, ...counts], `no verdict: ${reason}`), isSettling: false };
  }
  if (pull.isDraft) return stuck("the pull request is a draft");
  if (state.pausedBy) return stuck(`${state.pausedBy} paused Signalbox here`);
  if (!wasAsked) await services.queues.send({ kind: "review", pull: ref, verdict: true });
  if (!wasAsked || ((!review || review.status === "running") && attempt < MAX_POLLS)) {
    return { context, result: resultFor(pull, ["asked"]), isSettling: true };
  }
  if (review?.status === "clean" || review?.status === "findings") {
    return { context, result: resultFor(pull, ["claimed-elsewhere"]), isSettling: false };
  }
  return stuck(
    review?.reason ?? "the review did not finish",
    review?.status === "not-run" || review?.status === "partial" ? [] : ["failed"],
  );
}
