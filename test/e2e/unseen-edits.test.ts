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

it("holds a revert that a merge commit hides inside a file that is shown", async () => {
  const shop = await startShop({ config: CHECK, files: { [TERMS]: FLAGGED } });
  const fix = await shop.open({ [TERMS]: NOTES });
  const other = await shop.repo.commit({ files: { "docs/other.md": "o\n" } });
  await fix.merge({ method: "merge" });
  const { repository } = fix.pull;
  const join = writeCommit(
    repository,
    { tree: repository.history.get(other).tree, parents: [other, fix.head], message: "Join" },
    { author: accountOf(repository, "contributor") },
  );
  const pull = await shop.open(undefined, { head: join, commits: [{ files: { [TERMS]: `${FLAGGED}More.\n` } }] });
  expect(reasonOf(await shop.post(pull, "expedite", AUTO), "merge-result")).toContain(`what it does to ${TERMS}`);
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
