import { expect, it, onTestFinished } from "vitest";
import { DEMO_DEPENDENCIES, DEMO_FILES, FLAWED_CART, npmFiles, SHIPPING } from "../../infra/sandbox/demo-files.ts";
import { startModelSandbox } from "../../infra/sandbox/model/server.ts";
import { git } from "../../shared/adapters/git/git.ts";
import { repositoryWith, runCli } from "../support/cli.ts";
import { editOfMovedNotes, editThatIsBehind, editThatUndoesAFix } from "../support/history.ts";

async function tryJson(repository, args, env) {
  const { code, stdout, stderr } = await runCli(["try", "--repo", repository, "--json", ...args.split(" ")], env);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout).pushes;
}

async function modelInEnvironment() {
  const model = await startModelSandbox();
  onTestFinished(model.stop);
  const { apiKey, workspaceId } = model.sharedKey;
  return {
    model,
    env: { ANTHROPIC_API_KEY: apiKey, ANTHROPIC_WORKSPACE_ID: workspaceId, ANTHROPIC_BASE_URL: model.url },
  };
}

it("reviews each push with the model that the environment names, and leaves the repository alone", async () => {
  const repository = await repositoryWith(DEMO_FILES, { "src/cart.js": FLAWED_CART }, { "src/shipping.js": SHIPPING });
  const state = () =>
    Promise.all([["for-each-ref"], ["count-objects"], ["status"]].map((args) => git(repository, args)));
  const before = await state();
  const { model, env } = await modelInEnvironment();

  const pushes = await tryJson(repository, "--base HEAD~2 --head HEAD~1 --head HEAD --model anthropic", env);

  expect(pushes.map(({ head }) => head)).toEqual((await git(repository, ["rev-parse", "HEAD~1", "HEAD"])).split("\n"));
  for (const { comments, proposal, merged, head } of pushes) {
    expect(comments).toContainEqual(expect.objectContaining({ kind: "finding", path: "src/cart.js" }));
    expect(comments.filter(({ kind }) => kind === "summary")).toHaveLength(1);
    expect({ ...proposal, merged }).toMatchObject({ head, autonomy: "propose", merged: false });
    expect(proposal.rails[0]).toMatchObject({ id: "change-class", status: "fail" });
  }
  const total = (field) => pushes[0].usage[field] + pushes[1].usage[field];
  expect(total("modelCalls")).toBe(model.calls.length);
  expect(total("modelInputBytes")).toBe(model.calls.reduce((sum, { inputBytes }) => sum + inputBytes, 0));
  expect(await state()).toEqual(before);
});

it("merges a bot's patch bump with auto, and by default calls no model", async () => {
  const repository = await repositoryWith(DEMO_FILES, npmFiles({ ...DEMO_DEPENDENCIES, "tiny-router": "3.2.1" }));
  const { model, env } = await modelInEnvironment();

  const [push] = await tryJson(repository, "--base HEAD~1 --head HEAD --author dependabot[bot] --autonomy auto", env);

  expect(push).toMatchObject({ merged: true, proposal: { outcome: "approved-and-merged" }, usage: { modelCalls: 0 } });
  expect(push.usage.gateRequests).toBeGreaterThan(0);
  expect(push.usage.gateRequests).toBeLessThan(push.usage.githubRequests);
  expect(model.calls).toEqual([]);
});

it.each([
  ["--base HEAD --head missing", 1, '"missing" is not a commit'],
  ["--base HEAD --head HEAD", 1, "no commits"],
  ["--base HEAD --head HEAD --model anthropic", 2, "needs ANTHROPIC_API_KEY"],
  ["--base HEAD --head HEAD --autonomy always", 2, "propose, auto"],
])("refuses %s", async (args, code, message) => {
  const repository = await repositoryWith({ "a.txt": "a\n" });
  const result = await runCli(["try", "--repo", repository, "--json", ...args.split(" ")]);
  expect(result).toEqual({ code, stdout: "", stderr: expect.stringContaining(message) });
});

it("judges what the merge would do to the base's tip", async () => {
  for (const repository of [await editOfMovedNotes("AGENTS.md"), await editThatUndoesAFix()]) {
    expect(await tryJson(repository, "--base base --head topic --autonomy auto")).toMatchObject([{ merged: false }]);
  }
  const honest = await editThatIsBehind();
  expect(await tryJson(honest, "--base base --head topic --autonomy auto")).toMatchObject([{ merged: true }]);
});
