import { spawnSync } from "node:child_process";
import { expect, it } from "vitest";
import { findImportProblems } from "../../scripts/import-rules.ts";
import { temporaryDirectory } from "../support/files.ts";

it.each([
  {
    name: "types from an SDK, and imports that run one way",
    files: {
      "shared/gate/rail.ts": 'import type { Octokit } from "@octokit/rest"; export type A = Octokit; import "zod";',
      "lambdas/gate.ts": 'import "../shared/gate/rail.ts"; import "@aws-sdk/client-sqs";',
      "infra/local/run.ts": 'import "../../lambdas/gate.ts";',
    },
    problems: [],
  },
  {
    name: "an SDK reached through another folder, even lazily",
    files: {
      "shared/gate/rail.ts": 'export * from "../github/client.ts";',
      "shared/github/client.ts": 'export const load = () => import("@octokit/rest");',
    },
    problems: ["deciding code reaches an SDK: shared/gate/rail.ts -> shared/github/client.ts -> @octokit/rest"],
  },
  {
    name: "infra in a bundle",
    files: { "lambdas/api.ts": 'import "../shared/a.ts";', "shared/a.ts": 'import "../infra/b.ts";', "infra/b.ts": "" },
    problems: [
      "a bundle would hold infra/: lambdas/api.ts -> shared/a.ts -> infra/b.ts",
      "import against the layering: shared/a.ts -> infra/b.ts",
    ],
  },
  {
    name: "a type from a higher layer",
    files: { "shared/a.ts": 'import type { B } from "../cli/b.ts";' },
    problems: ["import against the layering: shared/a.ts -> cli/b.ts"],
  },
  {
    name: "a workflow step within an agent's reach",
    files: { "cli/mcp/server.ts": 'import "../../shared/steps/merge.ts";', "shared/steps/merge.ts": "" },
    problems: ["unattended code reaches the workflow steps: cli/mcp/server.ts -> shared/steps/merge.ts"],
  },
  {
    name: "a cycle",
    files: { "cli/a.ts": 'import "./b.tsx";', "cli/b.tsx": 'import "./a.ts";' },
    problems: ["import cycle: cli/a.ts -> cli/b.tsx -> cli/a.ts"],
  },
])("judges $name", async ({ files, problems }) => {
  expect(await findImportProblems(await temporaryDirectory(files))).toEqual(problems);
});

it("exits with 1 and names the problem", async () => {
  const root = await temporaryDirectory({ "shared/a.ts": 'import "./a.ts";' });
  const result = spawnSync("node", ["--import", "tsx", "scripts/check-imports.ts", root], { encoding: "utf8" });
  expect([result.status, result.stderr]).toEqual([1, "import cycle: shared/a.ts -> shared/a.ts\n"]);
});
