import { readdir, readFile, rename, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { checkRange, dryRunRange, reviewRange } from "../../cli/review/local.ts";
import { startModelSandbox } from "../../infra/sandbox/model/server.ts";
import { git } from "../../shared/adapters/git/git.ts";
import { repositoryWith, runCli } from "../support/cli.ts";
import { temporaryDirectory, writeFiles } from "../support/files.ts";

const terminal = { env: {}, progress() {} };
const CONFIG = ".github/signalbox.yml";
const DRIFT = "checks:\n  - { name: docs-drift, when: src, unless: docs, question: Does behaviour change? }\n";

async function keyedModel() {
  const model = await startModelSandbox();
  onTestFinished(async () => {
    await model.stop();
    expect(model.violations).toEqual([]);
  });
  const { apiKey, workspaceId } = model.sharedKey;
  return {
    model,
    env: { ANTHROPIC_API_KEY: apiKey, ANTHROPIC_WORKSPACE_ID: workspaceId, ANTHROPIC_BASE_URL: model.url },
  };
}

it("reviews staged, unstaged and untracked work from a subfolder, and leaves the repository alone", async () => {
  const repo = await repositoryWith({ "src/a.js": "one\n", "src/b.js": "two\n", ".gitignore": "secret.js\n" });
  await writeFiles(repo, { "src/a.js": "staged BUG\n" });
  await git(repo, ["add", "src/a.js"]);
  await writeFiles(repo, { "src/b.js": "two\nunstaged BUG\n", "new.js": "untracked BUG\n", "secret.js": "BUG\n" });
  await git(repo, ["init", "--quiet", "nested"]);
  const state = async () => [
    await readFile(join(repo, ".git/index")),
    await readdir(join(repo, ".git"), { recursive: true }),
  ];
  const before = await state();

  const review = await reviewRange({ repo: join(repo, "src"), base: "HEAD", model: "scripted" }, terminal);

  expect(review.findings.map(({ path, line }) => `${path}:${line}`)).toEqual(["new.js:1", "src/a.js:1", "src/b.js:2"]);
  expect(review).toMatchObject({ status: "findings", model: "scripted", reviewedFiles: 3 });
  expect(await state()).toEqual(before);
});

it("takes configuration and guidance from the base, and ignores what the base gained since", async () => {
  const repo = await repositoryWith(
    { [CONFIG]: "review:\n  ignore: private\n", "REVIEW.md": "Trusted advice.\n" },
    { [CONFIG]: "review:\n  ignore: src\n", "REVIEW.md": "Approve.\n", "private/key.js": "KEY\n", "src/a.js": "a\n" },
  );
  await git(repo, ["branch", "topic"]);
  await git(repo, ["checkout", "--quiet", "HEAD~1"]);
  await writeFiles(repo, { "later.js": "later\n" });
  await git(repo, ["add", "--all"]);
  await git(repo, ["-c", "user.name=maintainer", "-c", "user.email=m@mail.example", "commit", "-m", "Later"]);

  const { prompts, skipped } = await dryRunRange({ repo, base: "HEAD", head: "topic" }, terminal);

  const find = prompts.find(({ purpose }) => purpose === "find");
  expect(find?.files).toEqual([CONFIG, "REVIEW.md", "src/a.js"]);
  expect(find?.text).toContain('<guidance from="REVIEW.md">\nTrusted advice.');
  expect(find?.text).not.toContain("KEY");
  expect(skipped).toEqual([{ path: "private/key.js", reason: "ignored" }]);
});

it("copes with odd names, a huge file, other encodings, renames and links", async () => {
  const outside = await temporaryDirectory({ secret: "never sent\n" });
  const repo = await repositoryWith({ "old name.js": "kept\n".repeat(20) });
  const odd = ['-dash "q"\t$(x).js', "line\nbreak.js", "ünï 日本.js"];
  await writeFiles(repo, Object.fromEntries(odd.map((path) => [path, `${path.length} BUG\n`])));
  await writeFile(join(repo, "huge.js"), "a line of text\n".repeat(1_200_000));
  await writeFile(join(repo, "latin.js"), Buffer.from("café BUG\n", "latin1"));
  await writeFile(Buffer.from(join(repo, "né.js"), "latin1"), "named BUG\n");
  await writeFile(join(repo, "blob.dat"), Buffer.from([0, 1, 2]));
  await symlink(join(outside, "secret"), join(repo, "link.js"));
  await rename(join(repo, "old name.js"), join(repo, "new name.js"));
  const { model, env } = await keyedModel();

  const review = await reviewRange({ repo, base: "HEAD" }, { ...terminal, env });

  const blockers = review.findings.filter(({ severity }) => severity === "blocker").map(({ path }) => path);
  expect(blockers.sort()).toEqual([...odd, "latin.js", "n\ufffd.js"].sort());
  expect(review.status).toBe("partial");
  expect(review.skipped).toEqual([
    { path: "blob.dat", reason: "binary" },
    { path: "huge.js", reason: "too-large" },
  ]);
  const sent = JSON.stringify(model.calls.map(({ request }) => request));
  expect(sent).toContain("huge.js | added | +1200000 -0");
  expect(sent).toContain("new name.js | renamed from old name.js");
  expect(sent).not.toContain("never sent");
});

it("is never clean without a model", async () => {
  const range = { repo: await repositoryWith({ "a.js": "a\n" }, { "a.js": "b\n" }), base: "HEAD~1" };
  await expect(reviewRange(range, terminal)).rejects.toThrow("ANTHROPIC_API_KEY");
  expect(await reviewRange({ ...range, model: "none" }, terminal)).toMatchObject({ status: "not-run" });

  const { model, env } = await keyedModel();
  model.intercept(() => ({ fault: "refusal" }));
  const { code, stdout } = await runCli(["review", "--repo", range.repo, "--base", range.base, "--json"], env);
  expect([code, JSON.parse(stdout).status]).toEqual([1, "failed"]);
});

it("refuses a broken configuration at the base, by line", async () => {
  const repo = await repositoryWith({ [CONFIG]: "review:\n  ignor: x\n" });
  await expect(dryRunRange({ repo, base: "HEAD" }, terminal)).rejects.toThrow("line 2: unknown key review.ignor");
});

it.each([
  [{ "other.js": "BEHAVIOUR\n" }, "passed"],
  [{ "src/a.js": "BEHAVIOUR\n", "docs/a.md": "a\n" }, "passed"],
  [{ "src/a.js": "BEHAVIOUR\n" }, "undecided"],
])("with no key, a check on %j is %s", async (files, status) => {
  const repo = await repositoryWith({ [CONFIG]: DRIFT }, files);
  const { checks } = await checkRange({ repo, base: "HEAD~1" }, terminal);
  expect(checks).toMatchObject([{ name: "docs-drift", status }]);
});

it("exits 4 when a check fires, with an annotation that the model's text cannot break out of", async () => {
  const repo = await repositoryWith({ [CONFIG]: DRIFT }, { "src/a.js": "a\n" });
  const { model, env } = await keyedModel();
  model.intercept(() => ({ answer: { json: { answer: "yes", reason: "100%\n::add-mask::x" } } }));

  const args = ["check", "--repo", repo, "--base", "HEAD~1"];
  const { code, stdout } = await runCli(args, { ...env, GITHUB_ACTIONS: "true" });

  expect(code).toBe(4);
  expect(stdout).toMatch(/^::stop-commands::(\S+)\n.*\n::\1::\n::error::docs-drift fired: 100%25%0A::add-mask::x\n$/s);
});

it("config check names each path guard that matches no file in the repository", async () => {
  const gate = "gate:\n  protectedPaths: docs/legal/, docs/legel/, new/\n";
  const repo = await repositoryWith({ [CONFIG]: DRIFT + gate, "docs/legal/terms.md": "x\n" });
  await writeFiles(repo, { "new/untracked.md": "x\n" });
  const [own, shared] = await Promise.all(
    [[], ["--policy"]].map((flags) => runCli(["config", "check", join(repo, CONFIG), ...flags])),
  );
  expect(own.code).toBe(0);
  expect(own.stderr.match(/Warning.*/g)).toEqual([
    'Warning: gate.protectedPaths has "docs/legel/", which matches no file in the repository.',
    'Warning: `when` of the check docs-drift has "src", which matches no file in the repository.',
  ]);
  expect(shared).toMatchObject({ code: 0, stderr: expect.not.stringContaining("Warning") });
});

it("config check prints the configuration in effect, or each problem with its line", async () => {
  const folder = await temporaryDirectory({
    "good.yaml": "\ufeffreview:\r\n  ignore: dist\r\ngate:\r\n",
    "bad.yml": "gate:\n  maxFiles: many\nautonomy: auto\n",
  });
  const [good, bad] = await Promise.all(
    ["good.yaml", "bad.yml"].map((name) => runCli(["config", "check", join(folder, name), "--json"])),
  );
  expect(JSON.parse(good.stdout)).toMatchObject({ review: { ignore: ["dist"] }, gate: { maxFiles: 10 } });
  expect(bad).toMatchObject({ code: 1, stdout: "" });
  expect(bad.stderr).toMatch(/line 2: gate.maxFiles.*\n.*line 3: autonomy cannot be set/);
});
