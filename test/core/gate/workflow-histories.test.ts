import fc from "fast-check";
import { expect, it } from "vitest";
import { ciResults } from "../../../shared/core/gate/ci.ts";

/** Plays runs and reruns of one workflow, and compares the gate's reading with what each job really did. */

const RUNS = { seed: 20_262, numRuns: 10_000 };
const JOBS = ["lint", "coverage", "test", "browser"];
const isIgnored = (name) => name.startsWith("coverage");

const forEachJob = (value) => fc.tuple(...JOBS.map(() => value));
const workflows = forEachJob(fc.record({ isMatrix: fc.boolean(), needsPrevious: fc.boolean() }));
const plans = fc.record({
  rerunOf: fc.option(fc.nat(2), { freq: 2 }),
  gap: fc.constantFrom(1000, 60_000),
  cancelledAt: fc.constantFrom(0, 1, 2, 3, 9, 9, 9, 9),
  showsUnstarted: fc.boolean(),
  results: forEachJob(fc.constantFrom("passed", "passed", "passed", "passed", "skipped", "failed")),
});
const histories = fc.array(plans, { minLength: 1, maxLength: 3 });

/** A matrix that never starts is listed once, under its bare name. */
function jobsOf(workflow, { cancelledAt, showsUnstarted, results }) {
  let previous = "passed";
  return workflow.flatMap(({ isMatrix, needsPrevious }, index) => {
    const id = JOBS[index];
    if (index > cancelledAt) return showsUnstarted ? { id, name: id, state: "cancelled" } : [];
    const state =
      needsPrevious && previous !== "passed" ? "skipped" : index === cancelledAt ? "cancelled" : results[index];
    previous = state;
    return (isMatrix && state !== "skipped" ? [`${id} (1)`, `${id} (2)`] : [id]).map((name) => ({ id, name, state }));
  });
}

function play(workflow, history) {
  const [runs, jobs] = [[], []];
  for (const [index, plan] of history.entries()) {
    const now = (index + 1) * 100_000;
    const attempt = runs.length + jobs.length + 1;
    const since = (runs.at(-1)?.since ?? 0) + plan.gap;
    const run = runs[plan.rerunOf] ?? {
      kind: "workflow",
      name: "CI",
      source: "github-actions",
      producer: "CI",
      suite: attempt,
      attempt,
      since,
    };
    if (!runs.includes(run)) runs.push(run);
    for (const job of jobs.filter(({ suite }) => suite === run.suite)) job.isEarlierAttempt = true;
    const made = jobsOf(workflow, plan);
    const states = made.map(({ state }) => state);
    const ended = ["failed", "passed", "skipped"].find((state) => states.includes(state));
    run.state = plan.cancelledAt < JOBS.length ? "cancelled" : ended;
    run.cancelledAt = run.state === "cancelled" ? since : undefined;
    Object.assign(run, { startedAt: now, lastJobAt: now, until: now });
    for (const job of made) jobs.push({ ...run, kind: "run", ...job, attempt: runs.length + jobs.length + 1 });
  }
  const { standing, stranded, retried } = ciResults([...jobs, ...runs], isIgnored);
  const holding = [
    ...standing.filter(({ state }) => state !== "passed" && state !== "skipped"),
    ...stranded,
    ...retried,
  ];
  return { jobs, isClear: holding.length === 0 };
}

it("clears no history in which a job failed or was cancelled, and has not passed since", () => {
  let cleared = 0;
  fc.assert(
    fc.property(workflows, histories, (workflow, history) => {
      const { jobs, isClear } = play(workflow, history);
      if (!isClear) return;
      cleared++;
      for (const id of JOBS.filter((name) => !isIgnored(name))) {
        const states = jobs.filter((job) => job.id === id).map(({ state }) => state);
        expect(states.findLast((state) => state !== "skipped") ?? "passed").toBe("passed");
      }
    }),
    RUNS,
  );
  expect(cleared).toBeGreaterThan(RUNS.numRuns / 10);
});

it("clears any history that ends with a new run in which every job passes", () => {
  const green = { rerunOf: null, gap: 60_000, cancelledAt: 9, results: JOBS.map(() => "passed") };
  fc.assert(
    fc.property(workflows, histories, (workflow, history) => {
      expect(play(workflow, [...history, green]).isClear).toBe(true);
    }),
    RUNS,
  );
});
