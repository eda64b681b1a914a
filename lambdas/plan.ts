import { githubAccess } from "../shared/github/app.ts";
import { planReview } from "../shared/pipeline/plan.ts";
import { modelAccess } from "../shared/pipeline/run-model.ts";
import { consume, type QueueHandler } from "../shared/queue/consume.ts";
import { onLambda } from "../shared/runtime/entry.ts";
import { Gone, messageOf } from "../shared/runtime/errors.ts";
import type { Host } from "../shared/runtime/host.ts";
import { createRuntime } from "../shared/runtime/services.ts";

export function createHandler(host: Host): QueueHandler {
  const withGitHub = githubAccess(host, "read");
  const withModel = modelAccess(host);
  return consume(createRuntime(host, "plan"), "plan", {
    work: async (job, services) => planReview(await withModel(await withGitHub(services)), job),
    async giveUp({ pull, retries }, error, { queues }) {
      if (!(error instanceof Gone)) await queues.send({ kind: "review-died", pull, retries, reason: messageOf(error) });
    },
  });
}

export const handler = onLambda(createHandler);
