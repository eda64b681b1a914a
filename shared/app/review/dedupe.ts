import type { Opinion, ReviewRun } from "../../adapters/store/records.ts";
import type { PullRecords } from "../../adapters/store/store.ts";
import { type CheckResult, decideByPaths } from "../../core/checks/repository-check.ts";
import type { JobOf } from "../../core/jobs/jobs.ts";
import type { Model } from "../../core/model/types.ts";
import { codebaseOf } from "../../core/review/codebase.ts";
import { coverageOf } from "../../core/review/coverage.ts";
import { dedupeFindings } from "../../core/review/dedupe.ts";
import { partOf } from "../../core/review/parts.ts";
import type { Bundle, Gap } from "../../core/review/types.ts";
import type { VerificationMemory } from "../../core/review/verify.ts";
import { plural } from "../../util/text.ts";
import { addToTimeline } from "../pull/open-pull.ts";
import { guidedBy, type Reuse, usableCheckResult, usableResults, usableVerification } from "./reuse.ts";
import { currentRun, type RunOutcome, runData } from "./run-data.ts";
import { asSecondOpinion, type ModelServices, withPatientModel } from "./run-model.ts";
import { secondOpinion } from "./second-opinion.ts";

const AUDIT_LOST: Gap = { paths: [], reason: "the audit of open threads did not finish", kind: "died" };

/** Turns the parts' results into what publish will post. */
export async function dedupeRun(services: ModelServices, job: JobOf<"join">): Promise<string> {
  const run = await currentRun(services, job);
  const data = runData(services.blobs, job);
  let outcome = await data.get("outcome");
  if (!outcome) {
    outcome = await withPatientModel(services, job, "dedupe", (model) => buildOutcome(services, model, job, run));
    await data.put("outcome", outcome);
  }
  const message = `${plural(outcome.raise.length, "finding")} to raise, ${plural(outcome.decisions.length, "thread")} judged`;
  await addToTimeline(services, job.pull, "dedupe", message);
  await services.queues.send({ kind: "publish", pull: job.pull, head: job.head, runId: job.runId });
  return message;
}

async function buildOutcome(
  services: ModelServices,
  model: Model,
  job: JobOf<"join">,
  run: ReviewRun,
): Promise<RunOutcome> {
  const records = services.store.pull(job.pull);
  const data = runData(services.blobs, job);
  const [input, stored, verified, allFailures, tracked, lessons, audit] = await Promise.all([
    data.require("input"),
    records.groupResults.list(),
    records.verifications.list(),
    records.partFailures.list(),
    records.findings.list(),
    services.store.lessons(job.pull.repoId).list(),
    run.parts.some((key) => partOf(key).kind === "audit") ? data.get("audit-result") : { decisions: [], gaps: [] },
  ]);
  const { decisions = [], gaps: auditGaps = [AUDIT_LOST] } = audit ?? {};
  const places = input.bundle.known.map(({ id, path, line }) => ({ id, path, line }));

  // The ledger is read again: an earlier run may have published since this one was planned.
  const known = tracked
    .filter(({ isDelivered, status }) => isDelivered || status !== "open")
    .map((finding) => {
      const decision = decisions.find(({ findingId }) => findingId === finding.id);
      const audited = decision && { status: decision.status, judgedOn: decision.state };
      return { ...finding, ...places.find(({ id }) => id === finding.id), ...audited };
    });

  const reuse = { guidedBy: guidedBy(run, input.bundle), since: run.request.fullSince };
  function memoryOf(opinion: Opinion): VerificationMemory {
    return {
      get: (key) => usableVerification(verified, `${opinion}#${key}`, reuse),
      put(key, verification) {
        const id = `${opinion}#${key}`;
        const at = Math.max(services.now(), run.startedAt);
        return records.verifications.at(id).put({ id, verification, at, guidedBy: reuse.guidedBy });
      },
    };
  }

  const bundle: Bundle = { ...input.bundle, known };
  const results = usableResults(stored, "first", reuse);
  const codebase = codebaseOf(bundle, () => data.get("snapshot"));
  const { findings, suppressed, gaps } = await dedupeFindings(
    { model, codebase, lessons, memory: memoryOf("first") },
    bundle,
    results,
  );

  const failures = allFailures.filter(({ runId }) => runId === run.id);
  const second = input.wantsSecondOpinion
    ? await secondOpinion(
        { model: asSecondOpinion(model), codebase, lessons, memory: memoryOf("second") },
        bundle,
        findings,
        usableResults(stored, "second", reuse),
      )
    : undefined;
  const partGaps = failures.filter(({ opinion }) => opinion === "first").map(({ gap }) => gap);
  return {
    coverage: coverageOf(bundle, results, [...partGaps, ...gaps, ...auditGaps]),
    raise: [...findings, ...(second?.findings ?? [])],
    places,
    decisions,
    checks: await checkResults(records, bundle, reuse),
    secondOpinion: second?.assessments,
    suppressed,
    notices: [
      ...input.notices,
      ...(second && !second.isComplete ? ["The second opinion did not cover the whole change."] : []),
    ],
  };
}

function checkResults(records: PullRecords, bundle: Bundle, reuse: Reuse): Promise<CheckResult[]> {
  return Promise.all(
    bundle.config.checks.map(
      async (check): Promise<CheckResult> =>
        decideByPaths(check, bundle.manifest, bundle.unlistedFiles === 0) ??
        (await usableCheckResult(records, check, bundle, reuse)) ?? {
          name: check.name,
          status: "undecided",
          reason: "it did not finish in time",
        },
    ),
  );
}
