import { githubAccess } from "../shared/github/app.ts";
import { showDeadReview } from "../shared/pipeline/dead-review.ts";
import { concludeMergeGroup } from "../shared/pipeline/merge-group.ts";
import { publishRun } from "../shared/pipeline/publish.ts";
import { consume, type QueueHandler } from "../shared/queue/consume.ts";
import { onLambda } from "../shared/runtime/entry.ts";
import { Gone, messageOf } from "../shared/runtime/errors.ts";
import type { Host } from "../shared/runtime/host.ts";
import { createRuntime } from "../shared/runtime/services.ts";
import { createBlobs } from "../shared/store/blobs.ts";

export function createHandler(host: Host): QueueHandler {
  const withGitHub = githubAccess(host, "write");
  const blobs = createBlobs(host);
  return consume(createRuntime(host, "publish"), "publish", {
    async work(job, base) {
      const services = await withGitHub(base);
      if (job.kind === "publish") return publishRun(services, blobs, job);
      return job.kind === "review-died" ? showDeadReview(services, job) : concludeMergeGroup(services, job);
    },
    async giveUp(job, error, { queues }) {
      if (job.kind !== "publish" || error instanceof Gone) return;
      await queues.later({ kind: "review-died", pull: job.pull, runId: job.runId, reason: messageOf(error) }, 0);
    },
  });
}

export const handler = onLambda(createHandler);
