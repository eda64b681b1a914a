import { joinRun } from "../shared/pipeline/join.ts";
import { modelAccess } from "../shared/pipeline/run-model.ts";
import { consume, type QueueHandler } from "../shared/queue/consume.ts";
import { onLambda } from "../shared/runtime/entry.ts";
import { Gone, messageOf } from "../shared/runtime/errors.ts";
import type { Host } from "../shared/runtime/host.ts";
import { createRuntime } from "../shared/runtime/services.ts";

export function createHandler(host: Host): QueueHandler {
  const withModel = modelAccess(host);
  return consume(createRuntime(host, "dedupe"), "dedupe", {
    work: async (job, services) => joinRun(await withModel(services), job),
    async giveUp({ pull, runId }, error, { queues }) {
      if (!(error instanceof Gone)) await queues.send({ kind: "review-died", pull, runId, reason: messageOf(error) });
    },
  });
}

export const handler = onLambda(createHandler);
