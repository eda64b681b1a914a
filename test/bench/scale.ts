import { FUNCTION_NAMES } from "../../infra/grants.ts";
import { FUNCTIONS } from "../../infra/topology.ts";
import { inBundledScene, type Peaks } from "./bundled.ts";
import { largeProject } from "./lockfile.ts";
import { type Figure, type Figures, insist, interleaved, ratioOfMedians, timed } from "./measure.ts";
import { DEPENDABOT, LIMITS, sourceFiles, summaryOf } from "./scene.ts";

function reviewOf(count: number): Promise<{ result: number; peaks: Peaks }> {
  return inBundledScene(undefined, async (scene) => {
    // Cold starts would be the same on both sides, and hide the difference.
    await scene.open(sourceFiles(1, 1, "warm-up"));
    const pull = await scene.repo.openPullRequest({ files: sourceFiles(count, 20) });
    pull.setCheck();
    const milliseconds = await timed(() => scene.settle(LIMITS));
    insist(pull.threads.length > 0 && summaryOf(pull), `a review of ${count} files`);
    return milliseconds;
  });
}

/** Brings in the functions that a first review leaves idle, and has each that judges a lockfile judge a large one. */
async function otherWork(): Promise<Peaks> {
  const { peaks } = await inBundledScene(largeProject("1.0.0"), async (scene) => {
    const reviewed = await scene.open(sourceFiles(50, 2));
    await reviewed.push({ files: sourceFiles(50, 50) });
    await scene.open(largeProject("1.0.1"), DEPENDABOT);
    scene.github.webhooks.transport = (delivery) =>
      delivery.event === "pull_request" ? 202 : scene.github.webhooks.post(delivery);
    const unseen = (version: string) =>
      scene.repo.openPullRequest({ files: largeProject(version), author: DEPENDABOT });
    await scene.json(`/v1/repos/acme/shop/pulls/${(await unseen("1.0.2")).number}/steward`, {});
    (await unseen("1.0.3")).comment("/signalbox gate");
    await scene.settle(LIMITS);
    await unseen("1.0.4");
    await scene.runSchedule({ v: 1, flow: "pr-steward" });
    await scene.runSchedule({ v: 1 });
    await scene.settle(LIMITS);
  });
  return peaks;
}

function largestShare(runs: readonly Peaks[]): Figure {
  const shares = FUNCTION_NAMES.map((name) => {
    const peak = Math.max(...runs.map((peaks) => peaks[name] ?? 0));
    insist(peak > 0, `${name} to run`);
    const { memoryMb } = FUNCTIONS[name];
    return { value: peak / memoryMb, detail: `${name}: ${Math.round(peak)} of ${memoryMb} MB` };
  });
  return shares.sort((one, other) => other.value - one.value)[0];
}

export async function scale(): Promise<Figures> {
  const sides = await interleaved(
    3,
    () => reviewOf(3000),
    () => reviewOf(300),
  );
  const times = sides.map((runs) => runs.map(({ result }) => result));
  // The function that grows most, since the largest one may not grow at all.
  const growths = Object.keys(sides[0][0].peaks).map((name) => {
    const { value, detail } = ratioOfMedians(
      sides.map((runs) => runs.map(({ peaks }) => peaks[name])),
      "MB",
    );
    return { value, detail: `${name}: ${detail}` };
  });
  return {
    "scale-time": ratioOfMedians(times, "ms"),
    "scale-memory": growths.sort((one, other) => other.value - one.value)[0],
    "memory-share": largestShare([...sides.flat().map(({ peaks }) => peaks), await otherWork()]),
  };
}
