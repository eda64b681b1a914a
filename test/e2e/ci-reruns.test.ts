import { expect, it } from "vitest";
import { MINUTE } from "../../shared/util/time.ts";
import { holds, reasonOf, startShop } from "../support/shop.ts";

/** Running CI again on a commit that already has results. */

const AUTO = { autonomy: "auto" };
const DOCS = { files: { "docs/a.md": "x\n" } };

/** Two runs pass, and then the first is run again and ends badly. GitHub calls a timeout a cancellation. */
async function rerunOlder(conclusion, name) {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open(DOCS.files);
  shop.clock.advance(MINUTE);
  pull.setCheck({ suite: "later" });
  shop.clock.advance(10 * MINUTE);
  pull.setSuite({ rerun: true, status: "in_progress" });
  if (name) pull.setCheck({ name, status: "in_progress" });
  shop.clock.advance(30 * MINUTE);
  if (name) pull.setCheck({ name, conclusion });
  pull.setSuite({ conclusion });
  return { shop, pull };
}

it.each([
  ["failure", "test"],
  ["cancelled", "test"],
  ["startup_failure", undefined],
])("lets no run that had already ended make up for a rerun that ends in %s", async (conclusion, name) => {
  const { shop, pull } = await rerunOlder(conclusion, name);
  expect([holds(await shop.post(pull, "expedite", AUTO)).checks, pull.merged]).toEqual(["fail", false]);
  shop.clock.advance(MINUTE);
  const mending = name ? { suite: "latest" } : {};
  pull.setSuite({ ...mending, rerun: !name, status: "in_progress" });
  pull.setCheck(mending);
  pull.setSuite({ ...mending, conclusion: "success" });
  await shop.post(pull, "expedite", AUTO);
  expect(pull.merged).toBe(true);
});

it.each([
  ["an App", { app: "circle" }, {}],
  ["a workflow, in a suite with no run", { workflow: "" }, { posted: true }],
])("keeps a failure that was posted by %s, when its suite is asked to run again", async (_name, suite, how) => {
  const shop = await startShop({ model: "none", settings: { defaults: { gate: { ignoreChecks: ["coverage"] } } } });
  const pull = await shop.repo.openPullRequest(DOCS);
  pull.setStatus({ context: "licence", state: "success" });
  await shop.during(() => pull.setCheck({ ...suite, ...how, conclusion: "failure" }));
  shop.clock.advance(10 * MINUTE);
  pull.setSuite({ ...suite, status: "queued", rerun: true });
  expect(holds(await shop.post(pull, "what-if")).checks).toBeDefined();
  pull.setSuite({ ...suite, status: "in_progress" });
  pull.setCheck({ ...suite, ...how, name: "coverage", status: "in_progress" });
  pull.setCheck({ ...suite, ...how, conclusion: "skipped" });
  await shop.post(pull, "expedite", AUTO);
  expect(pull.merged).toBe(false);
});

const lint = { name: "lint" };
const later = { suite: "later" };

function pass(pull, run = {}) {
  pull.setCheck({ ...lint, ...run });
  pull.setCheck(run);
  pull.setSuite({ ...run, conclusion: "success" });
}

function rerunUntilTimeout(shop, pull) {
  shop.clock.advance(10 * MINUTE);
  pull.setSuite({ rerun: true, status: "in_progress" });
  pull.setCheck(lint);
  pull.setCheck({ status: "in_progress" });
  shop.clock.advance(30 * MINUTE);
  pull.setCheck({ conclusion: "cancelled" });
  pull.setSuite({ conclusion: "cancelled" });
  shop.clock.advance(MINUTE);
}

it.each([
  [
    "its first attempt had no job",
    (shop, pull) => {
      pull.setSuite({ conclusion: "action_required" });
      pass(pull, later);
      rerunUntilTimeout(shop, pull);
    },
  ],
  [
    "the next rerun skips the job",
    (shop, pull) => {
      pass(pull);
      pass(pull, later);
      rerunUntilTimeout(shop, pull);
      pull.setSuite({ rerun: true, status: "in_progress" });
      pull.setCheck(lint);
      pull.setCheck({ conclusion: "skipped" });
      pull.setSuite({ conclusion: "success" });
    },
  ],
  [
    "that pass is listed again",
    (shop, pull) => {
      const newestTest = () => pull.pull.repository.checkRuns.findLast(({ name }) => name === "test");
      pass(pull);
      pull.setCheck(later);
      pull.setCheck({ ...lint, ...later, conclusion: "failure" });
      const { startedAt, completedAt } = newestTest();
      rerunUntilTimeout(shop, pull);
      pull.setSuite({ ...later, rerun: true, status: "in_progress" });
      pass(pull, later);
      Object.assign(newestTest(), { startedAt, completedAt });
    },
  ],
])("lets no old pass clear a rerun's timeout, when %s", async (_name, history) => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.repo.openPullRequest(DOCS);
  history(shop, pull);
  expect(reasonOf(await shop.post(pull, "expedite", AUTO), "checks")).toMatch(/^failing: .*test/);
});

it.each(["failure", "cancelled"])("lets no pass from before a queued job started clear its %s", async (conclusion) => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.repo.openPullRequest(DOCS);
  pull.setCheck({ status: "queued" });
  pull.setCheck(later);
  pull.setCheck({ ...lint, ...later, status: "in_progress" });
  shop.clock.advance(10 * MINUTE);
  pull.setCheck({ status: "in_progress" });
  pull.setCheck({ conclusion });
  pull.setCheck({ ...lint, ...later });
  expect(reasonOf(await shop.post(pull, "expedite", AUTO), "checks")).toMatch(/^failing: .*test/);
});

const leg = { name: "test (20)" };
const third = { suite: "third" };

it.each([
  [
    "a run that ended long ago, and left an ignored job queued",
    (shop, pull) => {
      pull.setCheck(lint);
      pull.setCheck({ ...lint, ...later });
      pull.setCheck({ name: "coverage", status: "queued", ...later });
      pull.setSuite(later);
      rerunUntilTimeout(shop, pull);
    },
  ],
  [
    "a job of its name that an older run left queued",
    (shop, pull) => {
      for (const run of [{}, later, third]) pull.setCheck({ ...lint, ...run });
      pull.setCheck({ ...leg, ...third, status: "in_progress" });
      pull.setCheck({ ...leg, status: "queued" });
      pull.setSuite({ conclusion: "cancelled" });
      shop.clock.advance(30 * MINUTE);
      pull.setCheck({ ...leg, ...third, conclusion: "cancelled" });
      pull.setSuite({ ...third, rerun: true });
      pull.setCheck({ ...lint, ...third });
      pull.setCheck({ ...third, conclusion: "skipped" });
    },
  ],
  [
    "an older run's pass, and a rerun that skips it",
    (_shop, pull) => {
      for (const run of [{}, later]) pull.setCheck({ ...lint, ...run });
      pull.setCheck({ ...later, status: "in_progress" });
      pull.setCheck();
      pull.setSuite({ ...later, conclusion: "cancelled" });
      pull.setSuite({ ...later, rerun: true });
      pull.setCheck({ ...lint, ...later });
      pull.setCheck({ ...later, conclusion: "skipped" });
    },
  ],
  ...Object.entries({ first: [{}, later], last: [later, {}] }).map(([place, order]) => [
    `an older run's pass, whose job was made ${place}, and reruns of both that skip it`,
    (shop, pull) => {
      for (const run of [{}, later]) pull.setCheck({ ...run, ...lint });
      for (const run of order) pull.setCheck({ ...run, status: "in_progress" });
      shop.clock.advance(MINUTE);
      pull.setCheck();
      shop.clock.advance(30 * MINUTE);
      pull.setCheck({ ...later, conclusion: "cancelled" });
      for (const run of [later, {}]) {
        shop.clock.advance(MINUTE);
        pull.setSuite({ ...run, rerun: true });
        pull.setCheck({ ...run, ...lint });
        pull.setCheck({ ...run, conclusion: "skipped" });
      }
    },
  ]),
  [
    "an App's rerun, when GitHub counts it and lists it nowhere",
    (shop, pull) => {
      const app = { app: "circle" };
      pull.setCheck(lint);
      pull.setCheck({ ...app, conclusion: "cancelled" });
      pull.setSuite({ ...app, rerun: true, status: "queued" });
      const fault = () => Response.json({ total_count: 0, check_runs: [] });
      shop.github.intercept({ match: "GET /repos/{owner}/{repo}/commits/{ref}/check-runs", fault, times: Infinity });
    },
  ],
])("hides no job that was cut short behind %s", async (_name, history) => {
  const shop = await startShop({ model: "none", settings: { defaults: { gate: { ignoreChecks: ["coverage"] } } } });
  const pull = await shop.repo.openPullRequest(DOCS);
  history(shop, pull);
  expect(reasonOf(await shop.post(pull, "expedite", AUTO), "checks")).toMatch(
    /^(failing|still running): .*(test|circle)/,
  );
});

/** Posts a check again and again. GitHub lists only the newest, and still counts the others. */
function repost(pull, ...results) {
  for (const result of results) pull.setCheck({ app: "circle", name: "title", rerun: true, ...result });
  const own = pull.pull.repository.checkRuns.filter(({ name }) => name === "title");
  for (const run of own.slice(0, -1)) run.isWithdrawn = true;
}

it.each([
  ["an App passes, fails and passes within a second", (_shop, pull) => repost(pull, {}, { conclusion: "failure" }, {})],
  [
    "an App ends a check by posting it again, and its suite stays in progress",
    (_shop, pull) => {
      repost(pull, { status: "in_progress" }, {});
      pull.setSuite({ app: "circle", status: "in_progress" });
    },
  ],
  [
    "a later run's job is made before the one that fails, and starts after it",
    (shop, pull) => {
      pull.setCheck({ ...later, status: "queued" });
      pull.setCheck({ conclusion: "failure" });
      shop.clock.advance(MINUTE);
      pull.setCheck({ ...later, status: "in_progress" });
      pull.setCheck(later);
    },
  ],
])("merges when %s", async (_name, history) => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.repo.openPullRequest(DOCS);
  pull.setCheck(lint);
  history(shop, pull);
  await shop.post(pull, "expedite", AUTO);
  expect(pull.merged).toBe(true);
});
