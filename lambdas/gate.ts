import { reevaluate, reevaluateCommit } from "../shared/flows/reevaluate.ts";
import { githubAccess } from "../shared/github/app.ts";
import { showDeath, withDeathNotice } from "../shared/operations/dead-jobs.ts";
import { consume, type QueueHandler } from "../shared/queue/consume.ts";
import { onLambda } from "../shared/runtime/entry.ts";
import type { Host } from "../shared/runtime/host.ts";
import { createRuntime } from "../shared/runtime/services.ts";

export function createHandler(host: Host): QueueHandler {
  const withGitHub = githubAccess(host, "write");
  return consume(createRuntime(host, "gate"), "gate", {
    async work(job, base, isLastTry) {
      if (job.kind === "gate-died") return showDeath(await withGitHub(base), job);
      return withDeathNotice(base, job, isLastTry, async () => {
        const services = await withGitHub(base);
        return job.kind === "evaluate" ? reevaluate(services, job) : reevaluateCommit(services, job);
      });
    },
  });
}

export const handler = onLambda(createHandler);
