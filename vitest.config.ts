import { defineConfig } from "vitest/config";

/** These run what the build makes, in processes of their own, and are too slow for `npm test`. */
const OF_THE_BUILD = ["test/{cli,app/recovery,http/setup}/**/*.test.ts", "test/e2e/{bundles,package}.test.ts"];

/** Long stories through the whole pipeline, which would take `npm test` past five minutes. */
const LONG = [
  "test/e2e/{landing,red-base,remembered-holds,sweeps,stale-results,reviewer,threads,recipes,request-costs}.test.ts",
  "test/e2e/{ended-requests,stopped-merges,unseen-edits,during-review,ci-results,queued-merges,bound-requests}.test.ts",
  "test/e2e/{opt-in,changed-checks,enforced-review,late-reads,late-commands,ci-start,taking-back}.test.ts",
  "test/e2e/{other-base,shared-commits,ci-reruns,same-bump}.test.ts",
  "test/http/dashboard/next-steps.test.ts",
];

export default defineConfig({
  test: {
    setupFiles: ["test/support/isolate-environment.ts"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    // No test mocks a module, so the SDKs are loaded, and warmed, once for each worker.
    isolate: false,
    execArgv: ["--max-semi-space-size=64", "--single-threaded-gc"],
    projects: [
      { extends: true, test: { name: "built", include: OF_THE_BUILD, globalSetup: "test/support/pack.ts" } },
      { extends: true, test: { name: "long", include: LONG } },
      { extends: true, test: { name: "source", include: ["test/**/*.test.ts"], exclude: [...OF_THE_BUILD, ...LONG] } },
    ],
  },
});
