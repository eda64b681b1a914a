import { expect, it } from "vitest";
import { npmFiles } from "../../infra/sandbox/demo-files.ts";
import { accountOf } from "../../infra/sandbox/github/control/changes.ts";
import { madeOnGitHub, writeCommit } from "../../infra/sandbox/github/state/commits.ts";
import { HOUR } from "../../shared/util/time.ts";
import { NOTES } from "../support/history.ts";
import { DEPENDABOT, holds, reasonOf, startShop, VERSIONS } from "../support/shop.ts";

const AUTO = { autonomy: "auto" };
const TERMS = "docs/legal/terms.md";
const CHECK = "checks:\n  - name: wording\n    when: docs/legal/\n    question: Does behaviour change?\n";
const FLAGGED = `BEHAVIOUR\n${NOTES}`;

/** The second pull request undoes the first one's edit of the terms, so it shows none until the first has landed. */
async function openUndoing(shop) {
  const first = await shop.open({ [TERMS]: NOTES, "docs/b.md": "b\n" });
  const pull = await shop.open(undefined, { head: first.head, commits: [{ files: { [TERMS]: FLAGGED } }] });
  await shop.during(() => first.merge({ method: "merge" }));
  return pull;
}

it("holds a branch whose first commit the base has taken, while GitHub still shows it", async () => {
  const shop = await startShop({ model: "none", files: { [TERMS]: FLAGGED } });
  const proposal = await shop.post(await openUndoing(shop), "expedite", AUTO);
  expect(holds(proposal)).toMatchObject({ "merge-result": "fail" });
  expect(reasonOf(proposal, "merge-result")).toContain("main has taken or dropped commits that this branch has");
});

it("reviews the same head again once GitHub shows it as another change", async () => {
  const shop = await startShop({ config: CHECK, files: { [TERMS]: FLAGGED } });
  const pull = await openUndoing(shop);
  const files = await shop.repo.changesOf(pull.head);
  Object.assign(pull.pull, { baseSha: shop.repo.head(), files });
  await shop.during(() => shop.post(pull, "expedite", AUTO));
  expect([pull.merged, holds(await shop.get(pull, "proposal"))]).toMatchObject([false, { "open-findings": "fail" }]);
});

it("merges an honest follow-up once it is updated, and says so until then", async () => {
  const shop = await startShop({ model: "none" });
  const first = await shop.open({ "docs/a.md": "a\n" });
  const pull = await shop.open(undefined, { head: first.head, commits: [{ files: { "docs/b.md": "b\n" } }] });
  await shop.during(() => first.merge({ method: "merge" }));
  const { rails } = await shop.post(pull, "expedite", AUTO);
  expect(rails.filter(({ status }) => status === "fail")).toMatchObject([
    { next: expect.stringContaining("Update the branch") },
  ]);
  await shop.push(pull, { "docs/b.md": "bb\n" });
  expect(await shop.post(pull, "expedite", AUTO)).toMatchObject({ outcome: "merged" });
});

const LINE = "A placeholder.\n";
const LONG = "x".repeat(260_000);
const listed = (first, second, third) => `# Allowed\n${first}a\nb\nc\n${second}${NOTES}# Forbidden\n${third}d\n`;
const table = (row) => `\n| Name |\n|---|\n${row}\nAsk first.\n\n`;
const tables = (first, second) => `# Allowed\n${table(first)}${NOTES}# Forbidden\n${table(second)}End\n`;

it.each([
  ["a look-alike table", tables(LINE, ""), tables("", LINE), { [TERMS]: tables(LINE, LINE) }],
  ["an edit", FLAGGED, NOTES, { [TERMS]: `${FLAGGED}More.\n` }],
  ["an edit too long to show", `${LINE}${NOTES}${LONG}`, `${NOTES}${LONG}`, { [TERMS]: `${LINE}${NOTES}y${LONG}` }],
  ["a rename", FLAGGED, NOTES, { [TERMS]: null, "docs/legal/use.md": FLAGGED }],
  ["a moved line", listed(LINE, "", ""), listed("", "", LINE), { [TERMS]: listed("", LINE, "") }],
])("holds a revert that a merge commit hides inside %s", async (_name, old, fixed, files) => {
  const shop = await startShop({ model: "none", files: { [TERMS]: old } });
  const fix = await shop.open({ [TERMS]: fixed });
  const other = await shop.repo.commit({ files: { "docs/other.md": "o\n" } });
  await fix.merge({ method: "merge" });
  const { repository } = fix.pull;
  const join = writeCommit(
    repository,
    { tree: repository.history.get(other).tree, parents: [other, fix.head], message: "Join" },
    { author: accountOf(repository, "contributor") },
  );
  const pull = await shop.open(undefined, { head: join, commits: [{ files }] });
  expect(reasonOf(await shop.post(pull, "expedite", AUTO), "merge-result")).toContain("what it does to docs/legal/");
});

async function expediteOnceTried(shop, pull) {
  await shop.during(() => shop.post(pull, "expedite", AUTO));
  shop.clock.advance(12 * HOUR);
  await shop.during(() => shop.runSchedule({ v: 1 }));
  return (await shop.get(pull, "proposal")).rails.find(({ id }) => id === "merge-result").status;
}

it("holds a branch whose file that excuses a check drops out of the merge", async () => {
  const files = { [TERMS]: NOTES, "CHANGELOG.md": "old\n" };
  const shop = await startShop({ config: `${CHECK}    unless: CHANGELOG.md\n`, files });
  const entry = { "CHANGELOG.md": "new\nold\n" };
  const pull = await shop.open({ [TERMS]: FLAGGED, ...entry });
  await shop.repo.commit({ files: entry });
  expect([await expediteOnceTried(shop, pull), pull.merged]).toEqual(["fail", false]);
});

const ONE_TYPO = NOTES.replace("Note 3\n", "Note three\n");

it.each([
  ["brings back lines that the base removed", "T\nB\nB\nP\nE\n", "T\nP\nB\nB\nE\n", "T\nP\nE\n", false],
  ["keeps the base's edit", NOTES, `${NOTES}More.\n`, `Top\n${NOTES}`, true],
  ["repeats one of the base's edits", NOTES, `${ONE_TYPO}More.\n`, ONE_TYPO, true],
])("waits for GitHub's trial of a page that both edit, which %s", async (_name, old, onBranch, onBase, merges) => {
  const shop = await startShop({ model: "none", files: { [TERMS]: old } });
  const pull = await shop.open({ [TERMS]: onBranch });
  await shop.repo.commit({ files: { [TERMS]: onBase } });
  expect([await expediteOnceTried(shop, pull), pull.merged]).toEqual([merges ? "pass" : "fail", merges]);
});

it.each([
  ["src/c.js", true],
  [TERMS, false],
])("after a merge commit on the branch and an edit of %s on the base, merges: %s", async (path, merges) => {
  const shop = await startShop({ model: "none", files: { [TERMS]: NOTES } });
  const pull = await shop.open({ [TERMS]: `${NOTES}More.\n` });
  await shop.repo.commit({ files: { "src/b.js": "1\n" } });
  await pull.updateBranch();
  await shop.during(() => pull.setCheck());
  await shop.repo.commit({ files: { [path]: `Top\n${NOTES}` } });
  expect([await expediteOnceTried(shop, pull), pull.merged]).toEqual([merges ? "pass" : "fail", merges]);
});

/** Lands `landed`, and has a writer join it into the bump while keeping none of it. */
async function joinAndUndo(shop, pull, landed) {
  await shop.repo.commit({ files: { "docs/other.md": "o\n" } });
  await pull.updateBranch();
  await landed.merge({ method: "merge" });
  const { repository } = pull.pull;
  const join = writeCommit(
    repository,
    { tree: repository.history.get(pull.head).tree, parents: [pull.head, landed.head], message: "Join" },
    madeOnGitHub(repository, accountOf(repository, "maintainer")),
  );
  await pull.pushCommit(join, "maintainer");
  await shop.during(() => pull.setCheck());
}

it.each([0, 1])("holds a bump whose merge makes it on a line that the base rolled back: %i", async (onBase) => {
  const path = ".github/workflows/ci.yml";
  const job = (name, version) =>
    `  ${name}:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: made/tool@v1.0.${version}\n      - run: echo ${name}\n`;
  const flow = (test, deploy) => ({ [path]: `on: push\njobs:\n${job("test", test)}${job("deploy", deploy)}` });
  const steward = { rules: [{ match: { ecosystem: "actions" }, allow: ["patch"] }] };
  const shop = await startShop({ model: "none", settings: { defaults: { steward } }, files: flow(0, 1) });
  const pull = await shop.open(flow(1, 1), { author: DEPENDABOT });
  const rollback = await shop.open(flow(onBase, 0));
  await joinAndUndo(shop, pull, rollback);
  expect(reasonOf(await shop.post(pull, "steward", AUTO), "merge-result")).toContain(`what it does to ${path}`);
});

it.each([
  ["docs/draft.md", false],
  ["docs/other.md", true],
])("moves a page under a repository check after the base edits %s: %s", async (edited, merges) => {
  const shop = await startShop({ config: CHECK, files: { "docs/draft.md": NOTES } });
  const pull = await shop.open({ "docs/draft.md": null, [TERMS]: NOTES });
  await shop.repo.commit({ files: { [edited]: FLAGGED } });
  expect([await expediteOnceTried(shop, pull), pull.merged]).toEqual([merges ? "pass" : "fail", merges]);
});

it("merges past a file that drops out, if it excuses no check", async () => {
  const shop = await startShop({ config: CHECK, files: { "docs/a.md": "a\n" } });
  const pull = await shop.open({ "docs/a.md": "A\n", "docs/b.md": "B\n" });
  await shop.repo.commit({ files: { "docs/a.md": "A\n" } });
  expect([await expediteOnceTried(shop, pull), pull.merged]).toEqual(["pass", true]);
});

it("does not judge a merge against the tip from before its own last merge", async () => {
  const style = "semi: true\nprintWidth: 80\ntabWidth: 2\nsingleQuote: true\nuseTabs: false\n";
  const shop = await startShop({ model: "none", files: { "docs/style.md": style } });
  const edit = await shop.open({ "docs/style.md": `${style}plugins: [./placeholder.js]\n` });
  const move = await shop.open({ "docs/style.md": null, ".prettierrc": style });
  const before = shop.repo.head();
  shop.setManual(true);
  shop.github.settings.unknownMergeabilityReads = 0;
  await shop.post(move, "expedite", AUTO);
  const [after, { branches }] = [shop.repo.head(), edit.pull.repository];
  shop.github.intercept({
    match: ({ route, write }) => route === "POST /graphql" && !write,
    times: Infinity,
    before: () => branches.set("main", before),
    after: () => branches.set("main", after),
  });
  expect(reasonOf(await shop.post(edit, "expedite", AUTO), "mergeable")).toContain("the base branch moved");
  expect(await shop.repo.readFile(".prettierrc")).toBe(style);
});

it("holds a bump whose merge removes a package that is not shown", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.openBump();
  const lock = JSON.parse(npmFiles(VERSIONS)["package-lock.json"]);
  const { packages } = JSON.parse(npmFiles({ zeta: "1.0.0" })["package-lock.json"]);
  lock.packages["node_modules/zeta"] = packages["node_modules/zeta"];
  await joinAndUndo(shop, pull, await shop.open({ "package-lock.json": `${JSON.stringify(lock, null, 2)}\n` }));
  expect(reasonOf(await shop.post(pull, "steward", AUTO), "merge-result")).toContain("it also moves zeta");
});

it("holds a branch that GitHub shows from one merge base and compares from another", async () => {
  const shop = await startShop({ model: "none", files: { [TERMS]: NOTES } });
  const fix = await shop.open({ [TERMS]: `Fixed\n${NOTES}` });
  const other = await shop.repo.commit({ files: { "docs/other.md": "o\n" } });
  await fix.merge({ method: "merge" });
  const { repository } = fix.pull;
  const join = (from) =>
    writeCommit(
      repository,
      { tree: repository.history.get(from).tree, parents: [from, fix.head], message: "Join" },
      { author: accountOf(repository, "contributor") },
    );
  const files = { "README.md": "# Shop!\n", "docs/other.md": null };
  const pull = await shop.open(undefined, { head: join(other), commits: [{ files }] });
  await shop.repo.setBranch("main", join(await shop.repo.commit({ files: { "docs/other.md": null } })));
  expect([await expediteOnceTried(shop, pull), pull.merged]).toEqual(["fail", false]);
});
