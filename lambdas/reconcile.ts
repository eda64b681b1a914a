import type { SQSBatchResponse, SQSEvent } from "aws-lambda";
import { consume } from "../shared/queue/consume.ts";
import { restartDueJobs } from "../shared/queue/restart-due.ts";
import { onLambda } from "../shared/runtime/entry.ts";
import type { Handler, Host } from "../shared/runtime/host.ts";
import { createRuntime } from "../shared/runtime/services.ts";

export function createHandler(host: Host): Handler<SQSEvent | { v: 1 }, SQSBatchResponse | undefined> {
  const runtime = createRuntime(host, "reconcile");
  const onDelayed = consume(runtime, "delay", {
    async work(job, { queues }) {
      await queues.send(job);
      return "done waiting";
    },
  });

  return async (event, context) => {
    if ("Records" in event) return onDelayed(event, context);
    const services = await runtime.servicesFor({ correlationId: host.newId(), hops: 0 }, context);
    const restarted = await restartDueJobs(services, runtime.sender);
    if (restarted > 0) services.log("info", `restarted ${restarted} due jobs`);
    return undefined;
  };
}

export const handler = onLambda(createHandler);
