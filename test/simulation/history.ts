import type { Clock } from "../../infra/local/clock.ts";
import { SIGNALBOX } from "../../infra/local/handlers.ts";
import { type SandboxPipeline, startSandboxPipeline } from "../../infra/local/sandbox-pipeline.ts";
import { type DirectTable, directTable } from "./direct-table.ts";
import { Faults } from "./faults.ts";
import { GateWatch, gateActOf } from "./gate-watch.ts";
import { countReached, findLosses, findRepeats, findUnfinished } from "./invariants.ts";
import { Lambdas } from "./lambdas.ts";
import { BASE_FILES, People, REPOSITORY } from "./people.ts";
import { Random } from "./random.ts";
import { Scheduler } from "./scheduler.ts";
import { type Counts, Story } from "./story.ts";

const START = Date.UTC(2030, 0, 7, 9);
const MINUTE_MS = 60_000;
/** Longer than any visibility timeout, alarm or retry. */
const QUIET_MS = 150 * MINUTE_MS;
/** Several times what the busiest history needs, once its people have stopped. */
const MAX_INVOCATIONS_TO_SETTLE = 500;

export interface Violation {
  seed: number;
  /** 1 to 5, or `contract` for a request that GitHub, the model or IAM would have rejected. */
  invariant: number | "contract";
  detail: string;
}

export interface History {
  violations: Violation[];
  faults: Counts;
  reached: Counts;
  story: string[];
}

function steppedClock(): Clock {
  let now = START;
  return {
    now: () => now,
    advance(milliseconds) {
      now += milliseconds;
    },
  };
}

/** One seeded history on a pipeline of its own, from the first pull request until all is quiet. */
export async function runHistory(seed: number, { overHttp = false } = {}): Promise<History> {
  const clock = steppedClock();
  const story = new Story(clock);
  let lambdas: Lambdas;
  let table: DirectTable | undefined;
  let lastId = 0;
  const box = await startSandboxPipeline({
    model: "scripted",
    manual: true,
    clock,
    newId: () => `id${String(++lastId).padStart(6, "0")}`,
    log: ({ function: name, message, job, pull }) =>
      message === "metric" || story.tell(`${name} ${job ?? ""} ${pull ?? ""}: ${message}`),
    aroundAws: async ({ service, operation, input }, proceed) =>
      table && service === "dynamodb" ? { output: await table(operation, input) } : proceed(),
    product: { ...SIGNALBOX, createHandler: (name, host) => (event) => lambdas.invoke(name, host, event) },
  });
  try {
    lambdas = new Lambdas(clock, box.github);
    table = overHttp ? undefined : await directTable(box.services);
    return await play(seed, box, lambdas, story);
  } finally {
    await box.stop();
  }
}

async function play(seed: number, box: SandboxPipeline, lambdas: Lambdas, story: Story): Promise<History> {
  const random = new Random(seed);
  const faults = new Faults(box, lambdas, random, story);
  const scheduler = new Scheduler({
    ...{ box, lambdas, faults, random, story },
    async aroundCall(call, answer) {
      // The moment before an approval or a merge is the worst one for the facts to change.
      const act = gateActOf(call);
      const obstruction = act && random.chance(0.3) && (await people.obstruct(act.number));
      if (obstruction) story.tell(`PEOPLE ${obstruction}`);
      await watch.around(call, answer);
    },
  });
  const repo = await box.github.createRepository({ name: REPOSITORY, files: BASE_FILES });
  if (random.chance(0.3)) repo.protect({ approvals: random.below(2), checks: ["test"] });
  box.github.settings.unknownMergeabilityReads = random.pick([0, 0, 1]);
  const people = new People(box, repo, random, (schedule) => scheduler.start("sweep", schedule));
  const watch = new GateWatch(box, people.deeds);

  for (let left = people.actions; left > 0; left--) {
    box.clock.advance(1000 + random.below(1000));
    story.tell(`PEOPLE ${await people.act()}`);
    if (random.chance(0.4)) for (let steps = random.below(200); steps > 0 && (await scheduler.step()); steps--);
    else await runUntilQuiet(box, lambdas, scheduler, 20_000);
  }
  await runUntilQuiet(box, lambdas, scheduler, MINUTE_MS);
  faults.level = 0;
  const hasSettled = await runUntilQuiet(box, lambdas, scheduler, QUIET_MS);

  const found: [Violation["invariant"], string[]][] = [
    [1, watch.problems],
    [2, findRepeats(repo, people.deeds)],
    [3, findLosses(people.deeds)],
    [4, findUnfinished(people.deeds)],
    [5, hasSettled ? [] : [`still busy after ${MAX_INVOCATIONS_TO_SETTLE} invocations with nobody acting`]],
    ["contract", [...box.github.violations, ...box.model.violations, ...box.deniedCalls]],
  ];
  return {
    violations: found.flatMap(([invariant, details]) => details.map((detail) => ({ seed, invariant, detail }))),
    faults: story.faults,
    reached: countReached(repo, people.deeds),
    story: story.lines,
  };
}

/**
 * Skips ahead, with reconcile at each stop, until nothing has run for `quietMs`. The strides grow while nothing is
 * written to GitHub, as if the queues were slow, or jobs that poll for a dead handler's lease would fill the history.
 */
async function runUntilQuiet(box: SandboxPipeline, lambdas: Lambdas, scheduler: Scheduler, quietMs: number) {
  const limit = lambdas.started + MAX_INVOCATIONS_TO_SETTLE;
  for (let quietFor = 0, stride = 0; ; ) {
    const [started, requests] = [lambdas.started, box.github.requests.length];
    while (await scheduler.step()) if (lambdas.started > limit) return false;
    if (lambdas.started > started) quietFor = 0;
    if (quietFor >= quietMs) return true;
    const hasWritten = box.github.requests.slice(requests).some(({ write }) => write);
    stride = Math.min(hasWritten || stride === 0 ? 5000 : stride * 4, (quietFor > 0 ? 75 : 10) * MINUTE_MS);
    const minute = Math.floor(box.clock.now() / MINUTE_MS);
    box.clock.advance(stride);
    quietFor += stride;
    if (Math.floor(box.clock.now() / MINUTE_MS) > minute) scheduler.start("reconcile", { v: 1 });
  }
}
