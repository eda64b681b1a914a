import type { SQSBatchResponse, SQSEvent } from "aws-lambda";
import type { Handler, Host } from "../shared/adapters/host.ts";
import { reportAnnouncer } from "../shared/adapters/queue/topics.ts";
import { consume } from "../shared/app/runtime/consume.ts";
import { onLambda } from "../shared/app/runtime/entry.ts";
import { githubAccess } from "../shared/app/runtime/github.ts";
import { createRuntime } from "../shared/app/runtime/services.ts";
import { finishSweep } from "../shared/app/sweep/report.ts";
import { abandonTask, runTask } from "../shared/app/sweep/run-task.ts";
import { startSweep, sweepOneFix } from "../shared/app/sweep/start.ts";
import { type SweepSchedule, sweepScheduleSchema } from "../shared/core/config/settings.ts";
import { countsLine } from "../shared/core/render/sweep-report.ts";

export function createHandler(host: Host): Handler<SQSEvent | SweepSchedule, SQSBatchResponse | undefined> {
  const runtime = createRuntime(host, "sweep");
  const withGitHub = githubAccess(host, "write");
  const announce = reportAnnouncer(host);
  const onMessages = consume(runtime, "sweep", {
    async work(job, services) {
      if (job.kind === "sweep-fix") return sweepOneFix(services, job);
      if (job.kind !== "sweep-report") return runTask(await withGitHub(services), job);
      const report = await finishSweep(services, job, announce);
      return report ? countsLine(report) : "nothing to report";
    },
    async giveUp(job, error, services) {
      if (job.kind !== "sweep-report" && job.kind !== "sweep-fix") await abandonTask(services, job, error);
    },
  });

  return async (event, context) => {
    if ("Records" in event) return onMessages(event, context);
    const { flow, autonomy, repos } = sweepScheduleSchema.parse(event);
    const services = await runtime.servicesFor({ correlationId: host.newId(), hops: 0 }, context);
    // The schedules start with the deploy, before setup has made an App.
    if ((await services.secrets.read("app")).appId) {
      await startSweep(services, { flow, autonomy, repos, askedBy: "schedule", discoverOnly: false });
    }
    return undefined;
  };
}

export const handler = onLambda(createHandler);
