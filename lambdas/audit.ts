import { abandonPart, runAudit } from "../shared/pipeline/parts.ts";
import { modelAccess } from "../shared/pipeline/run-model.ts";
import { consume, type QueueHandler } from "../shared/queue/consume.ts";
import { onLambda } from "../shared/runtime/entry.ts";
import type { Host } from "../shared/runtime/host.ts";
import { createRuntime } from "../shared/runtime/services.ts";

export function createHandler(host: Host): QueueHandler {
  const withModel = modelAccess(host);
  return consume(createRuntime(host, "audit"), "audit", {
    work: async (job, services) => runAudit(await withModel(services), job),
    giveUp: (job, error, services) => abandonPart(services, job, error),
  });
}

export const handler = onLambda(createHandler);
