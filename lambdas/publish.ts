import type { Host } from "../shared/adapters/host.ts";
import { createBlobs } from "../shared/adapters/store/blobs.ts";
import { hintAt } from "../shared/app/pull/hints.ts";
import { showDeadReview } from "../shared/app/review/dead-review.ts";
import { concludeMergeGroup } from "../shared/app/review/merge-group.ts";
import { publishRun } from "../shared/app/review/publish.ts";
import { consume, type QueueHandler } from "../shared/app/runtime/consume.ts";
import { onLambda } from "../shared/app/runtime/entry.ts";
import { githubAccess } from "../shared/app/runtime/github.ts";
import { createRuntime } from "../shared/app/runtime/services.ts";
import { say } from "../shared/app/talk/say.ts";
import { Gone, messageOf } from "../shared/util/errors.ts";

export function createHandler(host: Host): QueueHandler {
  const withGitHub = githubAccess(host, "write");
  const blobs = createBlobs(host);
  return consume(createRuntime(host, "publish"), "publish", {
    async work(job, base) {
      const services = await withGitHub(base);
      if (job.kind === "publish") return publishRun(services, blobs, job);
      if (job.kind === "say") return say(services, job);
      return job.kind === "review-died" ? showDeadReview(services, job) : concludeMergeGroup(services, job);
    },
    async giveUp(job, error, { queues, now }) {
      if (error instanceof Gone) return;
      // The gate goes on trying, and takes back an approval that a stored blocker has outdated.
      if (job.kind === "review-died") await queues.send(hintAt(job.pull, now()));
      if (job.kind !== "publish") return;
      await queues.later({ kind: "review-died", pull: job.pull, runId: job.runId, reason: messageOf(error) }, 0);
    },
  });
}

export const handler = onLambda(createHandler);
