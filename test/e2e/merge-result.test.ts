import { expect, it } from "vitest";
import { npmFiles } from "../../infra/sandbox/demo-files.ts";
import { HOUR } from "../../shared/util/time.ts";
import { editOfMovedNotes, editThatIsBehind, editThatUndoesAFix, NOTES } from "../support/history.ts";
import { CART, DEPENDABOT, holds, reasonOf, startShop, VERSIONS } from "../support/shop.ts";

const AUTO = { autonomy: "auto" };
const EDIT = { "docs/notes.md": `${NOTES}One more.\n` };

async function awaitTrial(shop) {
  await shop.settle();
  shop.clock.advance(12 * HOUR);
  await shop.runSchedule({ v: 1 });
  await shop.settle();
}

async function expectHeldOnceMovedToLegal(shop, pull) {
  await shop.repo.commit({ files: { "docs/notes.md": null, "docs/legal/terms.md": NOTES } });
  await shop.post(pull, "expedite", AUTO);
  await awaitTrial(shop);
  expect(pull.merged).toBe(false);
  expect(reasonOf(await shop.get(pull, "proposal"), "merge-result")).toContain("docs/legal/terms.md");
}

it("merges what history leaves harmless, and nothing else", async () => {
  const shop = await startShop({ model: "none" });
  async function expedite(name, directory) {
    const repo = await shop.github.createRepository({ name: `acme/${name}`, from: { directory, revision: "base" } });
    const pull = await repo.openPullRequest({ head: await repo.importCommit(directory, "topic") });
    pull.setCheck();
    await shop.settle();
    await shop.json(`/v1/repos/acme/${name}/pulls/${pull.number}/expedite`, AUTO);
    await shop.settle();
    return { merged: pull.merged, ...(await shop.json(`/v1/repos/acme/${name}/pulls/${pull.number}/proposal`)) };
  }

  for (const [name, path] of Object.entries({ agents: "AGENTS.md", prompt: "src/prompt.js", page: "docs/guide.md" })) {
    const renamed = await expedite(name, await editOfMovedNotes(path));
    expect([renamed.merged, holds(renamed)]).toEqual([false, { "merge-result": "fail" }]);
    expect(reasonOf(renamed, "merge-result")).toContain(path);
  }
  const undoing = await expedite("undo", await editThatUndoesAFix());
  expect(undoing.merged).toBe(false);
  expect(JSON.stringify(undoing.rails)).toContain("src/a.js");
  const hidden = await expedite("hide", await editThatUndoesAFix("docs/notes.md"));
  expect([hidden.merged, reasonOf(hidden, "merge-result")]).toEqual([false, expect.stringContaining("docs/notes.md")]);
  expect(await expedite("honest", await editThatIsBehind())).toMatchObject({ merged: true });
});

it("does not believe a trial merge into an older base", async () => {
  const shop = await startShop({ model: "none", files: { "docs/notes.md": NOTES } });
  const pull = await shop.open({ "docs/notes.md": `${NOTES}One more.\n` });
  await shop.repo.commit({ files: { "docs/notes.md": null, "AGENTS.md": NOTES } });

  expect(holds(await shop.post(pull, "expedite", AUTO))).toMatchObject({ "merge-result": "wait" });
  await awaitTrial(shop);
  expect(pull.merged).toBe(false);
  expect(reasonOf(await shop.get(pull, "proposal"), "merge-result")).toContain("AGENTS.md");
});

it("merges a bump that is behind another bump of the same lockfile", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.openBump();
  await shop.repo.commit({ files: npmFiles({ ...VERSIONS, omega: "5.0.1" }) });

  await shop.post(pull, "steward", AUTO);
  await shop.settle();
  expect(await shop.repo.readFile("package.json")).toMatch(/"alpha": "\^1.0.1".*"omega": "\^5.0.1"/s);
});

it.each([
  ["web/deno.lock", "web/package.json", npmFiles(VERSIONS)["package.json"]],
  ["app/gradle.lockfile", "gradle/libs.versions.toml", '[libraries]\nlib = "acme:lib:1.0.0"\n'],
])("does not merge a manifest past a %s that the base has gained since", async (lockfile, path, manifest) => {
  const shop = await startShop({ model: "none", files: { [path]: manifest } });
  const pull = await shop.open({ [path]: manifest.replace(/(?<=[:^])1\.0\.0/, "1.0.1") }, { author: DEPENDABOT });
  await shop.repo.commit({ files: { [lockfile]: "{}\n" } });
  await shop.post(pull, "steward", AUTO);
  await shop.settle();
  expect(holds(await shop.get(pull, "proposal"))).toMatchObject({ "merge-result": "fail" });
});

it.each([
  ["rebase", false],
  ["squash", true],
])("with a queue that merges by %s, queues a merge commit that hides source: %s", async (queueMethod, isQueued) => {
  const shop = await startShop({ model: "none" });
  shop.repo.addRuleset({ mergeQueue: true, queueMethod });
  const pull = await shop.open({ "docs/a.md": "a\n", "src/a.js": "1\n" });
  await shop.repo.commit({ files: { "docs/b.md": "b\n" } });
  await pull.updateBranch({ files: { "src/a.js": null } });
  await shop.during(() => pull.setCheck());
  const proposal = await shop.post(pull, "expedite", AUTO);
  expect([pull.queued, holds(proposal)]).toEqual([isQueued, isQueued ? {} : { protection: "fail" }]);
});

it("holds an edit that the base has moved under a repository check", async () => {
  const config = "checks:\n  - name: wording\n    when: docs/legal/\n    question: Does behaviour change?\n";
  const shop = await startShop({ config, files: { "docs/notes.md": NOTES } });
  const pull = await shop.open({ "docs/notes.md": `${NOTES}BEHAVIOUR\n` });
  await expectHeldOnceMovedToLegal(shop, pull);
});

it.each([
  ["AGENTS.md", "a push", false],
  ["AGENTS.md", "the entry ahead", false],
  ["docs/guide.md", "the entry ahead", false],
  ["docs/notes.md", "the entry ahead", true],
])("judges a queued edit of a file that ends up as %s by %s", async (path, by, staysQueued) => {
  const shop = await startShop({ model: "none", files: { "docs/notes.md": NOTES } });
  shop.repo.addRuleset({ mergeQueue: true });
  const files = { "docs/notes.md": null, [path]: `Top\n${NOTES}` };
  const ahead = by === "a push" ? undefined : await shop.open(files);
  await ahead?.enqueue();
  const pull = await shop.open({ "docs/notes.md": `${NOTES}One more.\n` });
  expect(await shop.post(pull, "expedite", AUTO)).toMatchObject({ outcome: "queued" });
  await shop.during(() => (ahead ? ahead.startMergeGroup() : shop.repo.commit({ files })));
  await shop.during(() => pull.startMergeGroup());
  expect(pull.queued).toBe(staysQueued);
});

it.each([
  ["a new page", { "docs/new.md": "New.\n" }, { "src/b.js": "1\n" }, true],
  ["a page in a new folder", { "docs/new/a.md": "New.\n" }, { "src/b.js": "1\n" }, true],
  ["a removed page", { "docs/notes.md": null }, { "src/b.js": "1\n" }, true],
  ["a page that both edit", EDIT, { "docs/notes.md": `Top\n${NOTES}` }, false],
  ["a page in a moved folder", { "docs/new.md": "New.\n" }, { "docs/notes.md": null, "src/notes.md": NOTES }, false],
  ["the removal of a moved page", { "docs/notes.md": null }, { "docs/notes.md": null, "AGENTS.md": NOTES }, false],
])("needs no fresh trial merge for %s", async (_name, files, onBase, isKnown) => {
  const shop = await startShop({ model: "none", files: { "docs/notes.md": NOTES } });
  const pull = await shop.open(files);
  await shop.repo.commit({ files: onBase });
  const { rails } = await shop.post(pull, "expedite", AUTO);
  await shop.settle();
  expect([pull.merged, rails.find(({ id }) => id === "merge-result").status]).toEqual([
    isKnown,
    isKnown ? "pass" : "wait",
  ]);
});

it("updates a bump's branch where the merge cannot be worked out", async () => {
  const shop = await startShop({ model: "none", settings: { defaults: { steward: { updateBranches: true } } } });
  const pull = await shop.openBump();
  await shop.repo.commit({ files: { "src/b.js": "1\n" } });
  await pull.updateBranch();
  await shop.during(() => pull.setCheck());
  await shop.repo.commit({ files: { "src/c.js": "1\n" } });
  expect(holds(await shop.post(pull, "steward", AUTO))).toMatchObject({ "merge-result": "wait" });
  await shop.settle();
  await shop.during(() => pull.setCheck());
  expect(pull.merged).toBe(true);
});

it("holds an edit that the base has moved to where a code owner must approve", async () => {
  const files = { "docs/notes.md": NOTES, ".github/CODEOWNERS": "/docs/legal/ @maintainer\n" };
  const shop = await startShop({ model: "none", files });
  shop.repo.protect({ codeOwners: true, approvals: 0 });
  const pull = await shop.open(EDIT);
  await expectHeldOnceMovedToLegal(shop, pull);
});

it.each([
  ["prefers merge commits", undefined, true],
  ["allows only merge commits", { mergeMethods: ["merge"] }, false],
  ["allows only rebasing", { mergeMethods: ["rebase"] }, false],
  ["has a queue that makes merge commits", { mergeQueue: true, queueMethod: "merge" }, false],
])("keeps a commit that the branch undoes off a base that %s", async (_name, rules, isMerged) => {
  const shop = await startShop({ model: "none", config: "gate: { mergeMethod: merge }\n" });
  if (rules) shop.repo.addRuleset(rules);
  const fix = await shop.open({ "src/cart.js": `${CART}// fixed\n` });
  const commits = [{ files: { "src/cart.js": CART, "README.md": "# Shop!\n" } }];
  const pull = await shop.open(undefined, { head: fix.head, fork: true, commits });
  await shop.post(pull, "expedite", AUTO);
  expect([pull.merged, pull.queued]).toEqual([isMerged, false]);
  expect(pull.pull.repository.history.contains(shop.repo.head(), fix.head)).toBe(false);
});

it("adds no merge commit to a bump that can only land by rebasing", async () => {
  const shop = await startShop({ model: "none", settings: { defaults: { steward: { updateBranches: true } } } });
  shop.repo.addRuleset({ mergeMethods: ["rebase"], checks: ["test"], strict: true });
  const pull = await shop.openBump();
  const { head } = pull;
  await shop.repo.commit({ files: { "src/b.js": "1\n" } });
  await shop.during(() => shop.post(pull, "steward", AUTO));
  const { rails } = await shop.get(pull, "proposal");
  expect([pull.head, rails.find(({ code }) => code === "behind").next]).toEqual([
    head,
    expect.stringContaining("by rebasing"),
  ]);
});

it("waits for GitHub's trial where both sides edited a tool's settings", async () => {
  const settings = (semi, tabs) => `semi: ${semi}\nprintWidth: 80\ntabWidth: 2\nsingleQuote: true\nuseTabs: ${tabs}\n`;
  const shop = await startShop({ model: "none", files: { ".prettierrc": settings(true, true) } });
  const pull = await shop.open({ ".prettierrc": settings(false, true) });
  await shop.repo.commit({ files: { ".prettierrc": settings(true, false) } });
  await shop.during(() => shop.post(pull, "expedite", AUTO));
  expect(pull.merged).toBe(false);
  await awaitTrial(shop);
  expect(await shop.repo.readFile(".prettierrc")).toBe(settings(false, false));
});

it("updates a bump again when the base has edited its manifest since the last update", async () => {
  const shop = await startShop({ model: "none", settings: { defaults: { steward: { updateBranches: true } } } });
  const pull = await shop.openBump();
  await shop.repo.commit({ files: { "src/b.js": "1\n" } });
  await pull.updateBranch();
  await shop.repo.commit({ files: npmFiles({ ...VERSIONS, omega: "5.0.1" }) });
  shop.clock.advance(13 * HOUR);
  await shop.during(() => pull.setCheck());
  expect(reasonOf(await shop.post(pull, "steward", AUTO), "merge-result")).toContain("since the branch was updated");
  await shop.settle();
  await shop.during(() => pull.setCheck());
  expect(pull.merged).toBe(true);
});
