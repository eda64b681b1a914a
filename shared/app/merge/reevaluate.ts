import type { JobOf } from "../../core/jobs/jobs.ts";
import { tellGateSoon } from "../pull/hints.ts";
import { traceCommit } from "../pull/open-pull.ts";
import type { GitHubServices } from "../runtime/github.ts";
import { isBurstGoingOn, putOffInBurst } from "./bursts.ts";
import { tellLines } from "./landing/watch-base.ts";
import { describeProposal } from "./proposals.ts";
import { refreshGate } from "./run-gate.ts";
import { isStanding, noteMayTrail } from "./trailing-reads.ts";

type Hint = Omit<JobOf<"evaluate">, "kind">;

/** Something may have changed. A read can trail a close or a reopening, and no other event follows those. */
export async function reevaluate(services: GitHubServices, job: Hint): Promise<string> {
  if (job.mayHold) await noteMayTrail(services, job.pull, job.receivedAt);
  const message = await lookUnlessSeen(services, job);
  if (job.isOpen === undefined) return message;
  const current = await services.store.pull(job.pull).currentProposal.get();
  if ((current?.proposal.state === "open") !== job.isOpen) await tellGateSoon(services, job.pull);
  return message;
}

/** A burst of hints costs one evaluation, since that one saw all that they announce. */
async function lookUnlessSeen(services: GitHubServices, job: Hint): Promise<string> {
  const { store } = services;
  const { pull: ref, head, receivedAt, attempt = 0 } = job;
  const state = await store.pull(ref).state.get();
  if (state?.evaluatedAt !== undefined && receivedAt < state.evaluatedAt) {
    const current = job.mayHold && (await store.pull(ref).currentProposal.get());
    if (current && isStanding(current.proposal)) await tellGateSoon(services, ref);
    return "already evaluated";
  }
  if (job.isAfterLull && state && isBurstGoingOn(state, receivedAt, services.now())) return "CI is still reporting";
  // Before the read, so that a check finishing during it can already be traced to this pull request.
  if (head && head !== state?.seen?.head) await traceCommit(services, ref, head);
  if (job.isForApproval && !state?.hasVerdict && !state?.wasAskedToMerge) return "nothing was approved";

  const run = await refreshGate(services, ref, { attempt, mayWait: true });
  return describeProposal(run.proposal);
}

/** Check and status events often name no pull request, only a commit. */
export async function reevaluateCommit(services: GitHubServices, job: JobOf<"evaluate-commit">): Promise<string> {
  const { repository, sha, receivedAt, attempt, mayHold } = job;
  const results: string[] = [];
  for (const { number } of await services.store.commit(repository.repoId, sha).pulls.list()) {
    const pull = { ...repository, number };
    const state = await services.store.pull(pull).state.get();
    if (state?.seen && state.seen.head !== sha && state.seen.readAt > receivedAt) continue;
    const isPutOff = state && !attempt && (await putOffInBurst(services, pull, state, job));
    if (isPutOff && mayHold) await noteMayTrail(services, pull, receivedAt);
    results.push(
      `#${number} ${isPutOff ? "waits for a lull in CI" : await reevaluate(services, { pull, receivedAt, attempt, mayHold })}`,
    );
  }
  if ((await tellLines(services, job, results.length > 0)) > 0) results.push("it may be a base's tip");
  return results.join("; ") || "no pull request has this head";
}
