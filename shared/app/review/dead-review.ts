import { rulesKeyOf } from "../../core/config/effective.ts";
import type { JobOf } from "../../core/jobs/jobs.ts";
import { shorten } from "../../util/text.ts";
import { standingReview, withOpenedPull } from "../pull/open-pull.ts";
import type { GitHubServices } from "../runtime/github.ts";
import { endRun, retryLater, setResultDeadline } from "./end-run.ts";
import { runKey } from "./run-data.ts";
import { showReview } from "./show-review.ts";

/** A review that died must end as a visible failure, never as silence. */
export async function showDeadReview(services: GitHubServices, job: JobOf<"review-died">): Promise<string> {
  const { store } = services;
  if (job.runId && (await store.pause.get()) && (await store.pull(job.pull).state.get())?.run?.id === job.runId) {
    await setResultDeadline(services, job.pull, job.runId);
    return "not dead, only paused";
  }
  return withOpenedPull(services, job.pull, async (context) => {
    const { ref, pull, records, state, config, problems } = context;
    const isAnothers = job.runId
      ? state.run?.id !== job.runId
      : state.run?.isDispatched && state.run.head === pull.head;
    if (isAnothers) return "another run has taken over";

    const review = await standingReview(records, state, pull);
    if (pull.state === "open" && (!review || review.status === "running")) {
      const reason = `Signalbox broke while reviewing: ${shorten(job.reason, 300)}`;
      const checks = config.checks.map(({ name }) => ({ name, status: "undecided" as const, reason }));
      // An invalid file may ask for checks that it cannot name.
      const notRun = problems.length > 0 ? { cause: "config" as const, reason, isExcused: false } : undefined;
      await showReview(context, {
        status: "failed",
        reason,
        notRun,
        checks,
        notices: problems,
        rulesKey: rulesKeyOf(context),
      });
    }
    const run = state.run && (await records.runs.at(runKey({ head: state.run.head, runId: state.run.id })).get());
    if (pull.state === "open") await retryLater(services, ref, run?.request ?? { retries: job.retries });
    await endRun(services, ref, state.run?.id);
    return `review failed: ${job.reason}`;
  });
}
