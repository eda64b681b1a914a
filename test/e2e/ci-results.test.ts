import { expect, it } from "vitest";
import { readChecks } from "../../shared/adapters/github/checks.ts";
import { findRepository } from "../../shared/adapters/github/installations.ts";
import { githubAccess } from "../../shared/app/runtime/github.ts";
import { MINUTE } from "../../shared/util/time.ts";
import { asOperator } from "../support/operator.ts";
import { holds, reasonOf, startShop } from "../support/shop.ts";

const AUTO = { autonomy: "auto" };
const BARE_MATRIX = ["$", "{{ matrix.os }}"].join("");
const MATRIX = ["test ($", "{{ matrix.node }})"].join("");

/** Each step is a job, or with `run` a whole workflow run. `suite` tells runs of one workflow apart. */
async function openWith(shop, steps) {
  const pull = await shop.repo.openPullRequest({ files: { [`docs/${shop.repo.pulls.length}.md`]: "x\n" } });
  for (const { run, ...job } of steps) run ? pull.setSuite({ ...run, ...job }) : pull.setCheck(job);
  await shop.settle();
  return pull;
}

const lint = { name: "lint" };
const skipped = { conclusion: "skipped" };
const cancelled = { conclusion: "cancelled" };
const failed = { conclusion: "failure" };
const later = { suite: "later" };
const again = { rerun: true };
const posted = { posted: true };
const byHand = { event: "workflow_dispatch" };
const twin = { twin: true };
const rerunAll = { run: {}, rerun: true };
const deploy = { name: "deploy", ...skipped };
const leg = { name: "test (20)" };
const coverage = { name: "coverage", ...failed };

it("does not take what did not run for a pass", async () => {
  const shop = await startShop({ model: "none", settings: { defaults: { gate: { ignoreChecks: ["coverage"] } } } });
  const cases = [
    [[skipped], "no CI passed"],
    [[{ conclusion: "neutral" }], "no CI passed"],
    [[skipped, { run: {} }], "no CI passed"],
    [[{ conclusion: "failure" }, { ...lint, ...later }, { ...skipped, ...later }], "failing: test"],
    [[lint, cancelled, { ...skipped, rerun: true }], "failing: test"],
    [[lint, { run: { status: "queued", workflow: "Tests" } }], "still running: Tests"],
    [[lint, { run: { conclusion: "startup_failure", workflow: "Tests" } }], "failing: Tests"],
    [[lint, { run: { conclusion: "action_required", workflow: "Tests" } }], "failing: Tests"],
    [
      [
        { name: "test (20)", ...cancelled },
        { ...lint, ...later },
        { name: MATRIX, ...skipped, ...later },
      ],
      "test (20)",
    ],
    [
      [
        { name: "ci", ...cancelled },
        { name: "ci / lint", ...later },
        { name: "ci / test", ...skipped, ...later },
      ],
      "failing: ci",
    ],
    [
      [
        { name: MATRIX, ...cancelled },
        { ...lint, ...later },
        { name: "test (20)", ...skipped, ...later },
      ],
      "failing: test",
    ],
    [
      [
        ...[cancelled, { ...lint, ...later }, { name: "build", ...cancelled, ...later }],
        ...[lint, { name: "build" }, skipped].map((job) => ({ ...job, suite: "last" })),
      ],
      "failing: CI, test",
    ],
    [[lint, cancelled, { run: { status: "queued", ...later } }], "still running: CI"],
    [[{ name: "slow", conclusion: "failure" }, later], "failing: slow"],
    [[{ ...lint, workflow: "Lint" }, { run: cancelled }, { ...skipped, ...later }, { run: later }], "failing: CI"],
    [[lint, { name: "coverage", ...cancelled }, { run: cancelled }], "failing: CI"],
    [[cancelled, { ...lint, ...later }, { name: "matrix.name", ...skipped, ...later }], "failing: test"],
    [[failed, twin, coverage, { run: failed }], "failing: CI"],
    [[failed, twin, { run: failed }, { ...lint, ...later }, { ...skipped, ...later }], "failing: CI"],
    [[failed, twin, { run: failed }, { ...lint, ...later }], "failing: CI"],
    [[{ run: cancelled }, { ...lint, ...later }, { ...skipped, ...later }], "failing: CI"],
    [[failed, { ...cancelled, ...later }, { ...lint, suite: "last" }], "failing: CI, test"],
    [[{}, { ...failed, ...twin }, later, { ...skipped, ...later, ...twin }], "failing: CI"],
    [[{}, { ...failed, ...twin }, coverage, later, { ...skipped, ...later, ...twin }], "failing: CI"],
    [[{}, { ...failed, ...twin }, later], "failing: CI"],
    [
      [
        { ...lint, ...cancelled },
        { ...lint, ...later },
        { ...skipped, ...later },
      ],
      "failing: CI",
    ],
    [[{ ...lint, workflow: "Lint" }, cancelled, { name: "coverage", ...later }], "failing: test"],
    [[{ ...lint, workflow: "Lint" }, {}, { run: cancelled }, { name: "coverage", ...later }], "failing: CI"],
    [[lint, coverage, skipped], "perhaps because an ignored job failed: test"],
    [
      [
        lint,
        { ...coverage, ...cancelled },
        skipped,
        ...[lint, { ...coverage, ...skipped }, skipped].map((job) => ({ ...job, ...later })),
      ],
      "perhaps because an ignored job failed: test",
    ],
    [[lint, { ...leg, ...cancelled }, { ...lint, ...later }, { ...coverage, ...later }], "failing: test (20)"],
    [[{ app: "other-deployment", name: "Signalbox review" }], "no CI has reported"],
    [[{ name: MATRIX, ...cancelled }, lint, { run: {} }], "failing: test"],
    [[{ name: MATRIX, ...cancelled }, { name: "test (20)" }], "failing: test"],
    [[cancelled, rerunAll, leg, { name: "test (22)", ...skipped }], "failing: test"],
    [[lint, failed, rerunAll, lint, skipped], "failing: test"],
    [
      [lint, ...[coverage, { run: { conclusion: "startup_failure" }, ...again }].map((job) => ({ ...job, ...byHand }))],
      "failing: CI",
    ],
    [
      [
        { name: MATRIX, ...cancelled },
        ...[lint, leg].map((job) => ({ ...job, ...later })),
        ...[lint, coverage, { name: MATRIX, ...skipped }].map((job) => ({ ...job, suite: "last" })),
      ],
      "an ignored job failed: test",
    ],
    [[lint, ...[failed, rerunAll, lint, skipped].map((job) => ({ ...job, ...byHand }))], "failing: test"],
    [[lint, failed, twin, { run: failed }, rerunAll, lint, skipped, { ...skipped, ...twin }], "failing: test"],
    [[lint, { ...leg, ...failed }, rerunAll, lint, { name: MATRIX, ...skipped }], "failing: test (20)"],
    [[lint, { ...leg, ...cancelled }, rerunAll, lint, { name: MATRIX, ...skipped }], "failing: test (20)"],
    [
      [lint, { ...leg, ...cancelled }, ...[1, 2].flatMap(() => [rerunAll, lint, { name: MATRIX, ...skipped }])],
      "failing: test (20)",
    ],
    [[lint, coverage, skipped, { run: { ...skipped, ...later } }], "an ignored job failed: test"],
    [[lint, coverage, skipped, { run: later }], "an ignored job failed: test"],
    [[lint, { run: {} }, { status: "in_progress" }, { ...lint, ...later }], "still running: test"],
    [[lint, { run: {} }, { ...cancelled, ...posted }, { ...lint, ...later }], "failing: test"],
    [[lint, { run: cancelled }, { ...lint, ...later }, { ...cancelled, ...posted }], "failing: test"],
    [
      [lint, { ...leg, ...cancelled }, { ...lint, ...later }, { ...coverage, ...skipped, ...later }],
      "failing: test (20)",
    ],
    [[{ ...leg, ...cancelled }, {}, { ...skipped, ...later }, { ...later, ...twin }], "failing: test (20)"],
    [[{ run: failed }, { ...coverage, ...posted }, { workflow: "Tests" }], "failing: CI"],
    [[lint, coverage, { name: "coverage", ...twin }, skipped, { run: failed }], "an ignored job failed: test"],
    [
      [
        ...[lint, coverage, { name: "coverage", ...twin }, skipped, { run: failed }],
        ...[lint, coverage, {}].map((job) => ({ ...job, ...skipped, ...later })),
      ],
      "an ignored job failed: test",
    ],
    [[lint, { status: "in_progress", ...posted }, { ...skipped, ...twin }, { run: {} }], "still running: test"],
    [[failed, { ...cancelled, ...again }, { ...lint, ...later }], "failing: test"],
    [[lint, coverage, { name: MATRIX, ...skipped }, { name: "test (summary)" }], "an ignored job failed: test"],
    [
      [{}, later].flatMap((run) => [leg, coverage, { name: MATRIX, ...skipped }].map((job) => ({ ...job, ...run }))),
      "an ignored job failed: test",
    ],
  ];
  const results = [];
  for (const [steps] of cases) {
    const pull = await openWith(shop, steps);
    results.push([reasonOf(await shop.post(pull, "expedite", AUTO), "checks"), pull.merged]);
  }
  expect(results).toEqual(cases.map(([, reason]) => [expect.stringContaining(reason), false]));
});

it("merges past skips, superseded runs, and Apps that are silent or private", async () => {
  const shop = await startShop({ model: "none", settings: { defaults: { gate: { ignoreChecks: ["coverage"] } } } });
  shop.github.settings.privateApps.push("in-house");
  shop.repo.protect({ checks: ["test"] });
  const cases = [
    [lint, skipped],
    [{}, { ...skipped, ...later }],
    [{ name: MATRIX, ...cancelled }, later],
    [{ name: MATRIX, ...cancelled }, deploy, later, { ...deploy, ...later }],
    [failed, deploy, later, { ...deploy, ...later }],
    [{}, ...[cancelled, later].map((job) => ({ name: "coverage", workflow: "Coverage", ...job }))],
    [{ run: cancelled }, later],
    [{ run: cancelled }, later, { ...coverage, ...skipped, ...later }],
    [failed, coverage, again, { ...coverage, ...again }],
    [{}, { run: { app: "silent", status: "queued" } }],
    [{ app: "in-house" }],
    [{ workflow: "Tests" }, { name: MATRIX, ...cancelled }, ...[leg, coverage].map((job) => ({ ...job, ...later }))],
    [
      { workflow: "Tests" },
      { ...lint, ...failed },
      { name: MATRIX, ...skipped },
      coverage,
      { run: failed, rerun: true },
      lint,
      leg,
      coverage,
    ],
    [{ workflow: "Tests" }, { name: MATRIX, ...cancelled }, rerunAll, leg],
    [{ name: BARE_MATRIX, ...cancelled }, deploy, later, { ...deploy, ...later }],
    [{ name: BARE_MATRIX, ...cancelled }, later, { ...coverage, ...later }],
    [cancelled, { name: BARE_MATRIX, ...skipped }, later, { ...lint, ...later }, { ...coverage, ...later }],
    [
      {},
      { name: "scan", app: "scanner", status: "in_progress" },
      { name: "scan", app: "scanner", ...skipped, ...again },
    ],
    [
      ...[lint, { name: MATRIX }].map((job) => ({ ...job, ...cancelled })),
      ...[rerunAll, { ...lint, ...failed }, leg, rerunAll, lint, leg, { workflow: "Tests" }],
    ],
    [failed, { ...lint, ...failed }, again, { ...lint, ...failed, ...again }, later, { ...lint, ...later }],
    [failed, coverage, again],
    [{}, { run: {} }, { ...coverage, ...posted }, { ...deploy, ...posted }],
    [failed, { run: failed }, { ...lint, ...failed, ...posted }, later, { ...lint, ...posted }],
    [{}, deploy, { ...coverage, workflow: "Coverage" }],
    [{}, ...[failed, later].map((job) => ({ ...job, ...lint, ...byHand }))],
    [{}, { ...coverage, ...posted, workflow: "" }],
    [{}, ...[{ name: MATRIX, ...cancelled }, rerunAll, leg].map((job) => ({ ...job, ...byHand }))],
  ];
  const results = [];
  for (const steps of cases) {
    const pull = await openWith(shop, steps);
    shop.clock.advance(2 * MINUTE);
    results.push([holds(await shop.post(pull, "expedite", AUTO)), pull.merged]);
  }
  expect(results).toEqual(cases.map(() => [{}, true]));
});

it.each(["read", "none"])("waits for a job that does not exist yet, with Actions: %s", async (actions) => {
  const shop = await startShop({ model: "none" });
  shop.github.setPermissions({ actions });
  const pull = await openWith(shop, [{ run: { status: "in_progress" } }, lint]);
  expect(holds(await shop.post(pull, "expedite", AUTO))).toEqual({ checks: "wait" });
  await shop.during(() => pull.setCheck());
  expect(pull.merged).toBe(false);
  await shop.during(() => pull.setSuite());
  expect(pull.merged).toBe(true);
});

it("finds an unfinished workflow and a failed job past the first hundred", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.repo.openPullRequest({ files: { "docs/a.md": "x\n" } });
  shop.github.webhooks.transport = () => 202;
  for (let index = 0; index < 101; index++) pull.setCheck({ workflow: `Part ${index}` });
  pull.setSuite({ status: "queued" });
  expect(reasonOf(await shop.post(pull, "what-if"), "checks")).toBe("still running: CI");
  pull.setCheck({ conclusion: "failure" });
  expect(reasonOf(await shop.post(pull, "what-if"), "checks")).toBe("failing: test");
});

it("keeps where each check's details are, its workflow run and what started it", async () => {
  const shop = await startShop({ model: "none" });
  shop.repo.setCheck(shop.repo.head(), { event: "push", conclusion: "failure" });
  const { services, host } = await asOperator(shop);
  const { github } = await githubAccess(host, "write")(services);
  const client = await github.repository(await findRepository(github, "acme/shop"));
  const [job, run] = await readChecks(client, shop.repo.head());
  expect(run).toMatchObject({ kind: "workflow", state: "failed", url: expect.stringMatching(`/runs/${run.runId}$`) });
  expect(job).toMatchObject({ event: "push", runId: run.runId, url: expect.stringContaining(`${run.url}/job/`) });
});

it.each(["another pull request", "a retarget"])(
  "lets no run for %s clear a failure against this base",
  async (cause) => {
    const shop = await startShop({ model: "none" });
    await shop.repo.setBranch("release", shop.repo.head());
    const pull = await openWith(shop, [{ conclusion: "failure" }]);
    if (cause === "a retarget") await shop.during(() => pull.retarget("release"));
    const other = cause === "a retarget" ? pull : await shop.repo.openPullRequest({ head: pull.head, base: "release" });
    await shop.during(() => other.setCheck({ suite: "later" }));
    if (cause === "a retarget") await shop.during(() => pull.retarget("main"));
    shop.clock.advance(2000);
    expect(holds(await shop.post(pull, "expedite", AUTO))).toMatchObject({ checks: "fail" });
    await shop.during(() => pull.setCheck({ rerun: true }));
    expect(await shop.post(pull, "expedite", AUTO)).toMatchObject({ outcome: "merged" });
  },
);

it("lets runs that began after a retarget replace each other", async () => {
  const shop = await startShop({ model: "none" });
  await shop.repo.setBranch("release", shop.repo.head());
  const pull = await openWith(shop, []);
  await shop.during(() => pull.retarget("release"));
  shop.clock.advance(2 * MINUTE);
  pull.setCheck({ name: MATRIX, ...cancelled });
  await shop.during(() => pull.setCheck(later));
  expect(await shop.post(pull, "expedite", AUTO)).toMatchObject({ outcome: "merged" });
});

it("counts workflows as CI where their account is a listed bot", async () => {
  const shop = await startShop({ model: "none", settings: { botAuthors: ["github-actions[bot]"] } });
  expect(await shop.post(await openWith(shop, [{}]), "expedite", AUTO)).toMatchObject({ outcome: "merged" });
});

it.each([failed, cancelled])("waits for a rerun that has not come to the job that ended in %o", async (result) => {
  const shop = await startShop({ model: "none" });
  const pull = await openWith(shop, [lint, result, { run: { status: "queued" }, rerun: true }]);
  expect(holds(await shop.post(pull, "expedite", AUTO)).checks).toBe("wait");
  await shop.during(() => [pull.setCheck(lint), pull.setCheck(), pull.setSuite()]);
  expect(pull.merged).toBe(true);
});

it.each([
  ["*node*", "fail"],
  ["test ()", "fail"],
  ["test (*)", undefined],
  [MATRIX, undefined],
])("with %s ignored, answers %s for a matrix skipped behind an ignored failure", async (entry, status) => {
  const gate = { ignoreChecks: ["coverage", entry] };
  const shop = await startShop({ model: "none", settings: { defaults: { gate } } });
  const pull = await openWith(shop, [lint, coverage, { name: MATRIX, ...skipped }]);
  expect(holds(await shop.post(pull, "what-if")).checks).toBe(status);
});

it.each([
  [0, undefined],
  [MINUTE, "fail"],
])("lets a run make up for one that began %i ms after it and was cancelled: holds with %s", async (gap, status) => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.repo.openPullRequest({ files: { "docs/a.md": "x\n" } });
  pull.setSuite({ status: "queued" });
  shop.clock.advance(gap);
  pull.setSuite({ ...later, ...cancelled });
  await shop.during(() => [pull.setCheck(), pull.setSuite()]);
  expect(holds(await shop.post(pull, "what-if")).checks).toBe(status);
});

it.each([
  ["cancelled", true],
  ["startup_failure", false],
])("lets a run that skips what has passed replace one that ended in %s with no job: %s", async (conclusion, merges) => {
  const shop = await startShop({ model: "none" });
  const pull = await openWith(shop, [{}]);
  shop.clock.advance(10 * MINUTE);
  pull.setSuite({ conclusion, ...later });
  await shop.during(() => pull.setCheck({ ...skipped, suite: "last" }));
  await shop.post(pull, "expedite", AUTO);
  expect(pull.merged).toBe(merges);
});

it("lets no ignored posted check excuse a run that never started, without Actions: read", async () => {
  const shop = await startShop({ model: "none", settings: { defaults: { gate: { ignoreChecks: ["coverage"] } } } });
  shop.github.setPermissions({ actions: "none" });
  const pull = await openWith(shop, [{ run: failed }, { ...coverage, ...posted }, { workflow: "Tests" }]);
  expect(reasonOf(await shop.post(pull, "what-if"), "checks")).toBe("failing: a workflow");
});

it("lets no job erase a posted check of its name, without Actions: read", async () => {
  const shop = await startShop({ model: "none" });
  shop.github.setPermissions({ actions: "none" });
  const pull = await openWith(shop, [{ ...failed, ...posted }, twin, { run: {} }]);
  expect(reasonOf(await shop.post(pull, "what-if"), "checks")).toBe("failing: test");
});

it("waits for a run that may yet run what a draft's run skipped, though an ignored job has failed", async () => {
  const shop = await startShop({ model: "none", settings: { defaults: { gate: { ignoreChecks: ["coverage"] } } } });
  const pull = await openWith(shop, [skipped, { run: { status: "in_progress", ...later } }, { ...coverage, ...later }]);
  expect(holds(await shop.post(pull, "expedite", AUTO)).checks).toBe("wait");
});

it.each([cancelled, failed])("merges past a job that ended in %o, and passed in a later run", async (end) => {
  const shop = await startShop({ model: "none" });
  const proposal = await shop.post(await openWith(shop, [end, later]), "expedite", AUTO);
  expect([proposal.outcome, reasonOf(proposal, "mergeable")]).toEqual(["merged", expect.stringContaining("replaced")]);
});

it.each(["first", "last"])(
  "lets no run that ended %s make up for one that began with it and timed out",
  async (end) => {
    const shop = await startShop({ model: "none" });
    const pull = await shop.repo.openPullRequest({ files: { "docs/a.md": "x\n" } });
    pull.setCheck(end === "first" ? {} : { status: "in_progress" });
    pull.setCheck({ suite: "labeled" });
    shop.clock.advance(60 * MINUTE);
    pull.setCheck({ name: "windows", suite: "labeled", conclusion: "cancelled" });
    shop.clock.advance(MINUTE);
    pull.setCheck(end === "first" ? { name: "report", posted: true } : {});
    expect(reasonOf(await shop.post(pull, "expedite", AUTO), "checks")).toBe("failing: windows");
  },
);

it.each([
  ["failure", "success", false],
  ["pending", "failure", false],
  ["pending", "success", true],
])("after %s and then %s on the trial merge commit, merges: %s", async (first, then, merges) => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.openBump();
  const report = (state) => shop.repo.setStatus(pull.pull.testMerge.sha, { context: "teamcity", state });
  report(first);
  expect(reasonOf(await shop.post(pull, "steward", AUTO), "checks")).toContain("GitHub tries the merge");
  expect(pull.reviews).toEqual([]);
  await shop.settle();
  report(then);
  shop.clock.advance(6 * MINUTE);
  await shop.during(() => shop.runSchedule({ v: 1 }));
  expect(pull.merged).toBe(merges);
});

it.each([
  ["is only listed again", false],
  ["runs again", true],
])("lets a pass that %s clear another run's later failure: %s", async (_name, runsAgain) => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.repo.openPullRequest({ files: { "docs/a.md": "x\n" } });
  pull.setCheck(lint);
  pull.setCheck(later);
  pull.setCheck({ ...lint, ...later, ...failed });
  shop.clock.advance(10 * MINUTE);
  pull.setCheck(failed);
  pull.setSuite({ conclusion: "success" });
  shop.clock.advance(10 * MINUTE);
  pull.setSuite({ ...later, rerun: true });
  pull.setCheck({ ...lint, ...later });
  pull.setCheck(later);
  const [first, , again] = pull.pull.repository.checkRuns.filter(({ name }) => name === "test");
  if (!runsAgain) again.completedAt = first.completedAt;
  await shop.post(pull, "expedite", AUTO);
  expect(pull.merged).toBe(runsAgain);
});

it.each([
  ["test (20)", "failure"],
  ["test (20)", "cancelled"],
  ["test", "cancelled"],
])("lets no rerun that skips erase that %s ended in %s, behind an older run's pass", async (name, conclusion) => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.repo.openPullRequest({ files: { "docs/a.md": "x\n" } });
  pull.setCheck({ name: "plan" });
  shop.clock.advance(MINUTE);
  pull.setCheck({ name, suite: "later", conclusion });
  pull.setCheck({ name });
  shop.clock.advance(10 * MINUTE);
  pull.setSuite({ suite: "later", rerun: true });
  pull.setCheck({ name: "plan", suite: "later" });
  pull.setCheck({ name: "test", suite: "later", conclusion: "skipped" });
  expect(reasonOf(await shop.post(pull, "expedite", AUTO), "checks")).toBe(`failing: ${name}`);
});

it.each(["test", MATRIX])(
  "merges past a %s that a cancelled run left queued, once a later run passes",
  async (name) => {
    const shop = await startShop({ model: "none" });
    const pull = await openWith(shop, [{ name, status: "queued" }, { run: cancelled }, later]);
    await shop.post(pull, "expedite", AUTO);
    expect(pull.merged).toBe(true);
  },
);

it("merges past an App's suite that stays in progress for a check that it ended by posting it again", async () => {
  const shop = await startShop({ model: "none" });
  const [app, status] = ["circle", "in_progress"];
  const pull = await openWith(shop, [lint, { app, status }, { app, ...again }, { run: { app, status } }]);
  await shop.post(pull, "expedite", AUTO);
  expect(pull.merged).toBe(true);
});

it("asks for no person's commit on a bump whose check failed", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.openBump();
  await shop.during(() => pull.setCheck({ ...lint, ...failed }));
  expect(await shop.command(pull, "/signalbox gate")).toContain("have the bot rebase or recreate it");
});

it.each([
  ["failed its summary job", true, [cancelled, { name: "summary", ...failed }], [{}, { name: "summary" }]],
  ["left a job unfinished, so that its end is unknown", false, [lint, { status: "in_progress" }], [lint]],
])("when the newer of two runs is cancelled, and %s, merges: %s", async (_name, merges, lost, kept) => {
  const shop = await startShop({ model: "none" });
  const pull = await openWith(shop, [{ run: { status: "queued" } }, ...lost.map((job) => ({ ...job, ...later }))]);
  pull.setSuite({ ...cancelled, ...later });
  shop.clock.advance(20_000);
  for (const job of kept) pull.setCheck(job);
  pull.setSuite();
  await shop.post(pull, "expedite", AUTO);
  expect(pull.merged).toBe(merges);
});

it("merges past a job that was left queued, once a rerun has expanded its matrix", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await openWith(shop, [{ name: MATRIX, status: "queued" }, { run: cancelled }, rerunAll, leg]);
  await shop.post(pull, "expedite", AUTO);
  expect(pull.merged).toBe(true);
});

it.each([
  [["skipped"], false],
  [["success"], true],
  [["success", "neutral"], true],
])("after an App's failure has left GitHub's list, its %j merges: %s", async (conclusions, merges) => {
  const shop = await startShop({ model: "none" });
  const app = { app: "circle" };
  const asked = { run: { status: "queued" }, ...app, ...again };
  const pull = await openWith(shop, [
    lint,
    { ...app, ...failed },
    asked,
    ...conclusions.map((conclusion) => ({ ...app, ...again, conclusion })),
    { run: app },
  ]);
  await shop.post(pull, "expedite", AUTO);
  expect(pull.merged).toBe(merges);
});

it("names the concurrency group when a cancelled job holds it", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await openWith(shop, [cancelled, { ...deploy, ...cancelled }, later, { ...deploy, ...later }]);
  expect(await shop.command(pull, "/signalbox gate")).toContain("concurrency group");
});

it.each([cancelled, { status: "queued" }])(
  "merges past %o, which cancelling an older run created last",
  async (left) => {
    const shop = await startShop({ model: "none" });
    const started = [lint, { ...lint, ...later }, { status: "in_progress", ...later }];
    const pull = await openWith(shop, [...started, left, { run: cancelled }, later]);
    await shop.post(pull, "expedite", AUTO);
    expect(pull.merged).toBe(true);
  },
);

it("lets no older run's quick pass clear the failure that came just after it", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await openWith(shop, [{ run: { status: "queued" } }]);
  pull.setCheck({ status: "in_progress", ...later });
  pull.setCheck();
  pull.setSuite();
  shop.clock.advance(3000);
  pull.setCheck({ ...failed, ...later });
  pull.setSuite({ ...cancelled, ...later });
  expect(holds(await shop.post(pull, "expedite", AUTO)).checks).toBe("fail");
});

it.each([
  ["a failure", [failed]],
  ["a job that was left queued", [{ name: MATRIX, status: "queued" }, { run: cancelled }]],
])("looks again when the run after %s still showed as unfinished at its last event", async (_name, first) => {
  const shop = await startShop({ model: "none" });
  const pull = await openWith(shop, [...first, later, { run: { status: "in_progress" }, ...later }]);
  expect(await shop.command(pull, "/signalbox merge")).toContain("will be merged once");
  await shop.unheard(() => pull.setSuite(later));
  await shop.pass(6 * MINUTE);
  expect(pull.merged).toBe(true);
});

it("lets no skip in a rerun bring back a failure that a later run has mended", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await openWith(shop, [lint, failed, { ...lint, ...later }, later, rerunAll, lint, skipped]);
  await shop.post(pull, "expedite", AUTO);
  expect(pull.merged).toBe(true);
});

it("reruns a bump's failed job though its cancelled run left another queued", async () => {
  const shop = await startShop({ model: "none", settings: { defaults: { steward: { rerunFailedJobs: true } } } });
  const pull = await shop.openBump();
  await shop.during(() => {
    pull.setCheck({ ...lint, ...failed });
    pull.setCheck({ name: "browser", status: "queued" });
    pull.setSuite(cancelled);
  });
  const { writes } = await shop.during(() => shop.post(pull, "steward", AUTO));
  expect(writes.filter(({ route }) => route.endsWith("/rerun-failed-jobs"))).toHaveLength(1);
});
