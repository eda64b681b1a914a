import type { ModelCall } from "../../infra/sandbox/model/server.ts";
import { type Figures, insist, median, ratio } from "./measure.ts";
import { inScene, sourceFiles, summaryOf } from "./scene.ts";

const CALL_MS = 2000;

/** Each stage needs the one before it, and each turn of a conversation needs the last. */
function longestChain(calls: readonly ModelCall[]): number {
  const turns = new Map<string, number>();
  for (const { purpose, request } of calls) {
    turns.set(purpose, Math.max(turns.get(purpose) ?? 0, Math.ceil(request.messages.length / 2)));
  }
  return [...turns.values()].reduce((sum, count) => sum + count, 0);
}

export function reviewWall(): Promise<Figures> {
  return inScene({}, async (scene) => {
    await scene.open(sourceFiles(8, 2, "warm-up"));
    scene.model.intercept(() => ({ latencyMs: CALL_MS }));
    const walls: number[] = [];
    for (const folder of ["one", "two", "three"]) {
      scene.model.calls.length = 0;
      const pull = await scene.repo.openPullRequest({ files: sourceFiles(50, 2, folder) });
      const opened = performance.now();
      // The summary is the last thing that a review posts.
      scene.github.intercept({
        match: "POST /repos/{owner}/{repo}/issues/{issue_number}/comments",
        after: () => walls.push(performance.now() - opened),
      });
      await scene.settle();
      insist(summaryOf(pull)?.includes("25 open"), "a review with 25 findings");
    }
    return { "review-wall": ratio(median(walls), longestChain(scene.model.calls) * CALL_MS, "ms") };
  });
}

export function pushBytes(): Promise<Figures> {
  return inScene({}, async (scene) => {
    const bytesSent = () => scene.model.calls.splice(0).reduce((sum, { inputBytes }) => sum + inputBytes, 0);
    const files = sourceFiles(50, 4);
    const pull = await scene.open(files);
    const first = bytesSent();
    // The dearest one-file push: it fixes one finding, which is audited, and brings another, which is verified.
    const [path] = Object.keys(files);
    await pull.push({ files: { [path]: files[path].replace(/return.*/, "return -cents; // BUG") } });
    await scene.settle();
    insist(pull.threads.filter((thread) => thread.path === path).length === 2, "the push to be reviewed");
    return { "push-bytes": ratio(bytesSent(), first, "bytes") };
  });
}
