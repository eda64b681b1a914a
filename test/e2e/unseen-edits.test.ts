import { expect, it } from "vitest";
import { accountOf } from "../../infra/sandbox/github/control/changes.ts";
import { writeCommit } from "../../infra/sandbox/github/state/commits.ts";
import { HOUR } from "../../shared/util/time.ts";
import { NOTES } from "../support/history.ts";
import { holds, reasonOf, startShop } from "../support/shop.ts";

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
  expect(reasonOf(proposal, "merge-result")).toContain("main has taken or dropped commits of this branch");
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
const listed = (first, second, third) => `# Allowed\n${first}a\nb\nc\n${second}${NOTES}# Forbidden\n${third}d\n`;

it.each([
  ["an edit", FLAGGED, NOTES, { [TERMS]: `${FLAGGED}More.\n` }],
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

it("does not guess that a file which excuses a check stays in the merge", async () => {
  const files = { [TERMS]: NOTES, "CHANGELOG.md": "old\n" };
  const shop = await startShop({ config: `${CHECK}    unless: CHANGELOG.md\n`, files });
  const entry = { "CHANGELOG.md": "new\nold\n" };
  const pull = await shop.open({ [TERMS]: FLAGGED, ...entry });
  await shop.repo.commit({ files: entry });
  expect(holds(await shop.post(pull, "expedite", AUTO))).toMatchObject({ "merge-result": "wait" });
});

it("merges a branch that was updated with a merge commit, after the base edits far from its lines", async () => {
  const shop = await startShop({ model: "none", files: { [TERMS]: NOTES } });
  const pull = await shop.open({ [TERMS]: `${NOTES}More.\n` });
  await shop.repo.commit({ files: { "src/b.js": "1\n" } });
  await pull.updateBranch();
  await shop.repo.commit({ files: { [TERMS]: `Top\n${NOTES}` } });
  await shop.during(() => pull.setCheck());
  shop.clock.advance(12 * HOUR);
  await shop.during(() => shop.post(pull, "expedite", AUTO));
  expect(await shop.repo.readFile(TERMS)).toBe(`Top\n${NOTES}More.\n`);
});

it.each([
  ["docs/draft.md", false],
  ["docs/other.md", true],
])("moves a page under a repository check after the base edits %s: %s", async (edited, merges) => {
  const shop = await startShop({ config: CHECK, files: { "docs/draft.md": NOTES } });
  const pull = await shop.open({ "docs/draft.md": null, [TERMS]: NOTES });
  await shop.repo.commit({ files: { [edited]: FLAGGED } });
  await shop.during(() => shop.post(pull, "expedite", AUTO));
  shop.clock.advance(12 * HOUR);
  await shop.during(() => shop.runSchedule({ v: 1 }));
  const { rails } = await shop.get(pull, "proposal");
  expect([pull.merged, rails.find(({ id }) => id === "merge-result").status]).toEqual([
    merges,
    merges ? "pass" : "fail",
  ]);
});
