import { expect, it } from "vitest";
import { startShop } from "../support/shop.ts";

/** Whoever can read may open a pull request from `branch`. Updating it would merge the experiment into that branch. */
async function openBackwards(author, branch) {
  const shop = await startShop({ model: "none" });
  shop.repo.setCollaborator("reader", "read");
  await shop.repo.commit({ branch: "experiment", files: { "src/placeholder.js": "placeholder();\n" } });
  shop.repo.protect({ checks: ["test"], strict: true }, "experiment");
  await shop.repo.commit({ branch, files: { "docs/a.md": "a\n" } });
  const pull = await shop.open(undefined, { author, branch, base: "experiment", labels: ["signalbox"] });
  const isUpdated = async () => (await shop.repo.readFile("src/placeholder.js", branch)) !== undefined;
  return { shop, pull, isUpdated };
}

const restrict = ({ repo }) => repo.protect({ pushApps: ["signalbox"] }, "topic");
const review = ({ repo }) => repo.addRuleset({ approvals: 1 }, "topic");
const pause = (shop, pull) => shop.command(pull, "/signalbox pause");

it.each([
  ["a writer's own branch", "contributor", "topic", () => {}, true],
  ["a reader's pull request", "reader", "topic", () => {}, false],
  ["the default branch", "contributor", "main", () => {}, false],
  ["a branch that restricts pushes", "contributor", "topic", restrict, false],
  ["a branch that needs a review", "contributor", "topic", review, false],
  ["a paused pull request", "contributor", "topic", pause, false],
])("updates %s only if it may, by call and by sweep", async (_name, author, branch, prepare, mayUpdate) => {
  for (const isSweep of [false, true]) {
    const { shop, pull, isUpdated } = await openBackwards(author, branch);
    await prepare(shop, pull);
    await (isSweep ? shop.sweep("pr-requester") : shop.postAs(author, pull, "stabilize"));
    expect(await isUpdated()).toBe(mayUpdate);
  }
});

it("asks for no update of a branch in another repository, which need not be its author's", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open({ "docs/a.md": "a\n" }, { fork: true });
  await shop.repo.commit({ files: { "docs/b.md": "b\n" } });
  expect((await shop.post(pull, "stabilize")).reason).toContain("never pushes to another repository");
});
