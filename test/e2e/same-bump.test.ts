import { expect, it } from "vitest";
import { npmFiles } from "../../infra/sandbox/demo-files.ts";
import { DEPENDABOT, startShop, VERSIONS } from "../support/shop.ts";

/** An approval, or the bot's authorship, follows a bump to a new head only if its ranges and its places are the same. */

const NEIGHBOUR = { beta: "2.1.1" };

/** Locks `alpha`, under `range` in the manifest and in the lockfile's copy of it. */
function withRange(alpha, range, others = {}) {
  const files = Object.entries(npmFiles({ ...VERSIONS, ...others, alpha }));
  return Object.fromEntries(
    files.map(([path, text]) => [path, text.replace(/"alpha": "[^"]+"/, `"alpha": "${range}"`)]),
  );
}

it.each([
  ["2.0.0", true],
  [">=2.0.0", false],
])("carries an approval of a pinned major across a conflict that is resolved as %s: %s", async (range, merges) => {
  const settings = { defaults: { steward: { updateBranches: true } } };
  const shop = await startShop({ model: "none", settings, files: withRange("1.0.0", "1.0.0") });
  shop.repo.protect({ strict: true, approvals: 2, checks: ["test"] });
  const pull = await shop.open(withRange("2.0.0", "2.0.0"), { author: DEPENDABOT });
  await shop.repo.commit({ files: { "README.md": "# Moved\n" } });
  await shop.during(() => pull.review({ by: "maintainer", state: "APPROVED" }));
  await shop.command(pull, "/signalbox merge");
  await shop.repo.commit({ files: withRange("1.0.0", "1.0.0", NEIGHBOUR) });
  await pull.updateBranch({ by: "contributor", files: withRange("2.0.0", range, NEIGHBOUR) });
  await shop.during(() => pull.setCheck());
  expect(pull.merged).toBe(merges);
});

it.each([
  ["^1.0.1", true],
  ["1.0.1", false],
])("takes a conflict that a person resolves as %s for the bot's work: %s", async (range, merges) => {
  const shop = await startShop({ model: "none", files: withRange("1.0.0", "^1.0.0") });
  const pull = await shop.open(withRange("1.0.1", "^1.0.1"), { author: DEPENDABOT });
  await shop.repo.commit({ files: withRange("1.0.0", "^1.0.0", NEIGHBOUR) });
  await pull.updateBranch({ by: "contributor", files: withRange("1.0.1", range, NEIGHBOUR) });
  await shop.during(() => pull.setCheck());
  await shop.sweep("pr-steward", { autonomy: "auto", repos: ["acme/shop"] });
  expect(pull.merged).toBe(merges);
});

it.each([
  [["demo"], true],
  [["demo", "pay"], false],
])("carries an approval of a major in one project across a rebase that bumps %j: %s", async (projects, merges) => {
  const manifests = (names, alpha) =>
    Object.fromEntries(
      names.map((name) => [`${name}/package.json`, JSON.stringify({ name, dependencies: { alpha } })]),
    );
  const author = "renovate[bot]";
  const shop = await startShop({ model: "none", files: manifests(["demo"], "1.0.0") });
  shop.repo.protect({ strict: true, approvals: 2, checks: ["test"] });
  const pull = await shop.open(manifests(["demo"], "2.0.0"), { author });
  await shop.repo.commit({ files: manifests(["pay"], "1.0.0") });
  await shop.during(() => pull.review({ by: "maintainer", state: "APPROVED" }));
  await shop.command(pull, "/signalbox merge");
  await pull.forcePush({ files: manifests(projects, "2.0.0"), author });
  await shop.during(() => pull.setCheck());
  expect(pull.merged).toBe(merges);
});
