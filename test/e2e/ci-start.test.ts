import { expect, it } from "vitest";
import { createStore } from "../../shared/adapters/store/store.ts";
import { Table } from "../../shared/adapters/store/table.ts";
import { DAY, MINUTE } from "../../shared/util/time.ts";
import { reasonOf, startShop } from "../support/shop.ts";

const AUTO = { autonomy: "auto" };

it.each([true, false])("gives workflows time to start after an App's quick pass: one starts, %s", async (starts) => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.repo.openPullRequest({ files: { "docs/a.md": "x\n" } });
  await shop.settle();
  await shop.post(pull, "expedite", AUTO);
  await shop.github.idle();
  pull.setStatus({ context: "licence", state: "success" });
  expect(reasonOf(await shop.post(pull, "expedite", AUTO), "checks")).toContain("more CI may yet start");
  if (starts) pull.setSuite({ status: "queued" });
  shop.clock.advance(2 * MINUTE);
  await shop.runSchedule({ v: 1 });
  await shop.settle();
  expect(pull.merged).toBe(!starts);
});

it("gives workflows time to start on a new pull request whose commit passed long ago", async () => {
  const shop = await startShop({ model: "none" });
  const head = await shop.repo.commit({ branch: "topic", files: { "docs/a.md": "x\n" } });
  shop.repo.setStatus(head, { context: "preview", state: "success" });
  shop.clock.advance(10 * MINUTE);
  const pull = await shop.repo.openPullRequest({ head });
  expect(reasonOf(await shop.post(pull, "what-if"), "checks")).toContain("more CI may yet start");
});

it("gives workflows time to start when a commit that passed elsewhere is pushed", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.repo.openPullRequest({ files: { "docs/a.md": "x\n" } });
  await shop.settle();
  await shop.repo.setBranch("side", pull.head);
  const head = await shop.repo.commit({ branch: "side", files: { "docs/a.md": "y\n" } });
  shop.repo.setCheck(head, { name: "lint", event: "push" });
  shop.clock.advance(10 * MINUTE);
  await shop.repo.setBranch(pull.branch, head);
  expect(reasonOf(await shop.post(pull, "expedite", AUTO), "checks")).toContain("more CI may yet start");
});

it("gives workflows time to start on a new pull request whose push ran one", async () => {
  const shop = await startShop({ model: "none" });
  const head = await shop.repo.commit({ branch: "topic", files: { "docs/a.md": "x\n" } });
  shop.repo.setCheck(head, { name: "lint", event: "push" });
  shop.clock.advance(10 * MINUTE);
  const pull = await shop.repo.openPullRequest({ head });
  expect(reasonOf(await shop.post(pull, "what-if"), "checks")).toContain("more CI may yet start");
});

it("gives workflows time to start after a retarget, at the first sight of a pull request", async () => {
  const shop = await startShop({ model: "none" });
  shop.github.webhooks.transport = () => 202;
  await shop.repo.setBranch("release", shop.repo.head());
  const pull = await shop.open({ "docs/a.md": "x\n" }, { base: "release" });
  shop.clock.advance(10 * MINUTE);
  await pull.retarget("main");
  expect(reasonOf(await shop.post(pull, "what-if"), "checks")).toContain("more CI may yet start");
});

it.each([
  ["marked ready", (pull) => pull.setDraft(true), (pull) => pull.setDraft(false)],
  ["reopened", (pull) => pull.close(), (pull) => pull.reopen()],
])("gives workflows time to start once it is %s", async (_event, stop, start) => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open({ "docs/a.md": "x\n" });
  await shop.during(() => stop(pull));
  shop.clock.advance(10 * MINUTE);
  await shop.during(() => start(pull));
  expect(await shop.command(pull, "/signalbox merge")).toContain("more CI may yet start");
  await shop.during(() => pull.setCheck({ name: "full", suite: "second" }));
  expect(pull.merged).toBe(true);
});

it("waits for a run whose earlier attempt GitHub counts and does not list, and says how to go on", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.repo.openPullRequest({ files: { "docs/a.md": "x\n" } });
  pull.setCheck({ conclusion: "failure" });
  pull.setSuite({ rerun: true });
  pull.setCheck({ name: "lint" });
  pull.setCheck({ conclusion: "skipped" });
  shop.github.intercept({
    match: "GET /repos/{owner}/{repo}/commits/{ref}/check-runs",
    fault: () => Response.json({ total_count: 0, check_runs: [] }),
    times: Infinity,
  });
  const { rails } = await shop.post(pull, "what-if");
  expect(rails.find(({ id }) => id === "checks")).toMatchObject({
    code: "checks-running",
    next: expect.stringContaining("push a commit"),
  });
});

it("gives workflows time to start after one that skipped everything", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.repo.openPullRequest({ files: { "docs/a.md": "x\n" } });
  pull.setStatus({ context: "licence", state: "success" });
  pull.setCheck({ name: "label", workflow: "Labels", event: "pull_request_target", conclusion: "skipped" });
  pull.setCheck({ name: "report", workflow: "Labels", event: "pull_request_target", posted: true });
  pull.setSuite({ workflow: "Labels", event: "pull_request_target", conclusion: "success" });
  expect(reasonOf(await shop.post(pull, "what-if"), "checks")).toContain("more CI may yet start");
});

it("gives workflows time to start after one that ran only an ignored job", async () => {
  const shop = await startShop({ model: "none", settings: { defaults: { gate: { ignoreChecks: ["label"] } } } });
  const pull = await shop.repo.openPullRequest({ files: { "docs/a.md": "x\n" } });
  pull.setStatus({ context: "licence", state: "success" });
  pull.setCheck({ name: "label", workflow: "Labels", event: "pull_request_target" });
  expect(reasonOf(await shop.post(pull, "what-if"), "checks")).toContain("more CI may yet start");
});

it.each([
  ["success", "still running: test"],
  ["failure", "failed, and a later run is under way: test"],
])("waits for an App that was asked to run again after a %s", async (conclusion, reason) => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.repo.openPullRequest({ files: { "docs/a.md": "x\n" } });
  pull.setCheck({ app: "circle", status: "in_progress" });
  pull.setCheck({ app: "circle", conclusion, rerun: true });
  await shop.settle();
  shop.clock.advance(10 * MINUTE);
  pull.setSuite({ app: "circle", status: "queued" });
  expect(reasonOf(await shop.post(pull, "expedite", AUTO), "checks")).toBe(reason);
  await shop.during(() => [pull.setCheck({ app: "circle", rerun: true }), pull.setSuite({ app: "circle" })]);
  expect(pull.merged).toBe(true);
});

it("does not wait for its own suite, which a rerun with nothing to change leaves open", async () => {
  const shop = await startShop({ config: "checks:\n  - name: schema\n    when: db/\n    question: Is it safe?\n" });
  shop.repo.protect({ checks: ["Signalbox / schema"] });
  const pull = await shop.open({ "docs/a.md": "x\n" });
  pull.setSuite({ app: "signalbox", status: "queued" });
  await shop.post(pull, "expedite", AUTO);
  expect(pull.merged).toBe(true);
});

it("is woken by CI on a head that has outlived its trace", async () => {
  const shop = await startShop({ model: "none", settings: { historyDays: 7 } });
  const pull = await shop.open({ "docs/a.md": "x\n" });
  shop.clock.advance(8 * DAY);
  // The embedded table applies no time to live.
  await createStore(new Table(shop.hosts.api), 7).commit(shop.repo.id, pull.head).pulls.at(`${pull.number}`).remove();
  await shop.during(() => pull.setCheck({ name: "late", status: "in_progress" }));
  await shop.command(pull, "/signalbox merge");
  await shop.during(() => pull.setCheck({ name: "late" }));
  expect(pull.merged).toBe(true);
});

it("looks again at a run that still showed as unfinished after its last event", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open({ "docs/a.md": "x\n" });
  pull.setSuite({ status: "in_progress" });
  await shop.command(pull, "/signalbox merge");
  await shop.unheard(() => pull.setSuite());
  shop.clock.advance(6 * MINUTE);
  await shop.during(() => shop.runSchedule({ v: 1 }));
  expect(pull.merged).toBe(true);
});

it.each(["success", "neutral", "failure"])("lets no posted %s hide a run that could not start", async (conclusion) => {
  const shop = await startShop({ model: "none", settings: { defaults: { gate: { ignoreChecks: ["report"] } } } });
  const pull = await shop.open({ "docs/a.md": "x\n" });
  pull.setCheck({ workflow: "", name: "report", posted: true, conclusion });
  pull.setSuite({ workflow: "", conclusion: "startup_failure" });
  expect(reasonOf(await shop.post(pull, "expedite", { autonomy: "auto" }), "checks")).toBe("failing: a workflow");
});

it("waits for an unfinished run that GitHub shows with a job, and without its workflow", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open({ "docs/a.md": "x\n" });
  pull.setCheck({ workflow: "", name: "lint" });
  pull.pull.repository.checkRuns.at(-1).detailsUrl = "https://github.example/acme/shop/actions/runs/1/job/2";
  pull.setSuite({ workflow: "", status: "in_progress" });
  expect(reasonOf(await shop.post(pull, "expedite", { autonomy: "auto" }), "checks")).toBe("still running: a workflow");
});
