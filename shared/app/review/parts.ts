import type { ReviewRun } from "../../adapters/store/records.ts";
import { checkKey, runCheck } from "../../core/checks/repository-check.ts";
import type { JobOf, RunRef } from "../../core/jobs/jobs.ts";
import type { Model } from "../../core/model/types.ts";
import { codebaseOf } from "../../core/review/codebase.ts";
import { isGap, reviewGroup } from "../../core/review/find.ts";
import type { Part } from "../../core/review/parts.ts";
import { partKey, partOf } from "../../core/review/parts.ts";
import { filesOf } from "../../core/review/plan.ts";
import { auditThreads } from "../../core/threads/audit.ts";
import { digest } from "../../util/digest.ts";
import { Gone } from "../../util/errors.ts";
import { plural } from "../../util/text.ts";
import type { Services } from "../runtime/services.ts";
import { guidedBy } from "./reuse.ts";
import { currentRun, type RunInput, runData } from "./run-data.ts";
import { asSecondOpinion, type ModelServices, withPatientModel } from "./run-model.ts";

/** One group of files, or one repository check. */
export async function runPart(services: ModelServices, job: JobOf<"part">): Promise<string> {
  const run = await currentRun(services, job);
  const input = await runData(services.blobs, job).require("input");
  const part = partOf(job.part);
  const message = await withPatientModel(services, job, job.part, async (model) => {
    if (part.kind !== "check") return reviewOneGroup(services, model, { job, run, input });
    const check = input.bundle.config.checks.find(({ name }) => name === part.name);
    if (!check) throw new Error(`the run has no check named ${part.name}`);
    const result = await runCheck(model, check, input.bundle);
    await services.store
      .pull(job.pull)
      .checkResults.at(checkKey(check, input.bundle))
      .put({ ...result, guidedBy: guidedBy(run, input.bundle) });
    return `${check.name} ${result.status}`;
  });
  await finishPart(services, job, run, part);
  return message;
}

async function reviewOneGroup(
  services: ModelServices,
  model: Model,
  { job, run, input }: { job: JobOf<"part">; run: ReviewRun; input: RunInput },
): Promise<string> {
  const { bundle, groups } = input;
  const group = groups[job.part];
  if (!group) throw new Error(`the run has no part named ${job.part}`);
  const { opinion } = group;
  const records = services.store.pull(job.pull);
  const guided = guidedBy(run, bundle);
  const stored = records.groupResults.at(
    digest(
      opinion,
      guided,
      filesOf(bundle, group).map(({ patchKey }) => patchKey),
    ),
  );
  if (((await stored.get())?.at ?? -1) >= run.startedAt) return "already reviewed";

  const codebase = codebaseOf(bundle, () => runData(services.blobs, job).get("snapshot"));
  const result = await reviewGroup(opinion === "second" ? asSecondOpinion(model) : model, bundle, group, codebase);
  if (isGap(result)) {
    await records.partFailures.at(`${run.id}#${job.part}`).put({ runId: run.id, opinion, gap: result });
    return `not reviewed: ${result.reason}`;
  }
  await stored.put({ ...result, opinion, guidedBy: guided, at: Math.max(services.now(), run.startedAt) });
  return `${plural(group.paths.length, "file")} reviewed, ${plural(result.candidates.length, "candidate")}`;
}

export async function runAudit(services: ModelServices, job: JobOf<"audit">): Promise<string> {
  const run = await currentRun(services, job);
  const data = runData(services.blobs, job);
  let result = await data.get("audit-result");
  if (!result) {
    const [cases, { bundle, pushed }] = await Promise.all([data.require("audit-cases"), data.require("input")]);
    const files = {
      pushed: filesOf(bundle, { paths: pushed }),
      unpushed: bundle.files.filter(({ path }) => !pushed.includes(path)),
    };
    result = await withPatientModel(services, job, "audit", (model) => auditThreads(model, cases, files, job.head));
    await data.put("audit-result", result);
  }
  await finishPart(services, job, run, { kind: "audit" });
  return (
    result.decisions.map(({ findingId, action }) => `${findingId} ${action}`).join(", ") || "no thread could be judged"
  );
}

/** A part that failed for good still lets dedupe start. Its missing result then shows as a gap. */
export async function abandonPart(services: Services, job: JobOf<"part" | "audit">, error: unknown): Promise<void> {
  if (!(error instanceof Gone))
    await finishPart(
      services,
      job,
      await currentRun(services, job),
      job.kind === "part" ? partOf(job.part) : { kind: "audit" },
    );
}

/** Starts dedupe whenever the set is complete, on redelivery too, since the last sender may have died. */
async function finishPart(
  services: Services,
  { pull, head, runId }: RunRef,
  run: ReviewRun,
  part: Part,
): Promise<void> {
  const finished = await services.store.pull(pull).finishPart(runId, partKey(part));
  if (run.parts.every((name) => finished.includes(name)))
    await services.queues.send({ kind: "join", pull, head, runId });
}
