import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    setupFiles: ["test/support/isolate-environment.ts"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    // No test mocks a module, so the SDKs are loaded, and warmed, once for each worker.
    isolate: false,
    execArgv: ["--max-semi-space-size=64", "--single-threaded-gc"],
  },
});
