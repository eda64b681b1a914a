import { expect, it } from "vitest";
import { MINUTE } from "../../shared/util/time.ts";
import { DEPENDABOT, holds, marked, startShop } from "../support/shop.ts";

const AUTO = { autonomy: "auto" };
const MERGE = ({ route }) => route.endsWith("/merge");
const DISMISSAL = ({ route }) => route.endsWith("/dismissals");
const APPROVAL = "POST /repos/{owner}/{repo}/pulls/{pull_number}/reviews";

async function failToMerge(shop, pull) {
  await expect(shop.post(pull, "steward", AUTO)).rejects.toThrow();
  await shop.settle();
  shop.clock.advance(11 * MINUTE);
  await shop.runSchedule({ v: 1 });
  await shop.settle();
}

it("withdraws the approval of an API call whose merge failed, by a later review where it may not dismiss", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.openBump();
  shop.github.intercept({ match: MERGE, fault: "502-before", times: Infinity });
  shop.github.intercept({ match: DISMISSAL, fault: "forbidden", times: Infinity });
  await failToMerge(shop, pull);
  expect(pull.reviews.map(({ state }) => state)).toEqual(["APPROVED", "CHANGES_REQUESTED"]);
});

it.each([
  ["was rate limited", [{ match: MERGE, fault: "rate-limit" }]],
  [
    "failed to withdraw it",
    [
      { match: MERGE, fault: "forbidden" },
      { match: DISMISSAL, fault: "502-before" },
    ],
  ],
])("withdraws the approval of an API call that %s", async (_name, troubles) => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.openBump();
  for (const trouble of troubles) shop.github.intercept(trouble);
  await failToMerge(shop, pull);
  expect(pull.reviews.map(({ state }) => state)).toEqual(["DISMISSED"]);
});

async function openStacked(options) {
  const shop = await startShop({ ...options, settings: { approveCleanVerdicts: true } });
  await shop.repo.commit({ branch: "middle", files: { "src/unseen.js": "placeholder();\n" } });
  return { shop, pull: await shop.open({ "src/b.js": "b(); // FLAWLESS\n" }, { base: "middle" }) };
}

it("has an outside reviewer claim again once the base has changed", async () => {
  const { shop, pull } = await openStacked({ model: "none" });
  const claim = () => shop.post(pull, "claim", { reviewer: "agent" });
  const { head } = await claim();
  const complete = () => shop.post(pull, "complete", { reviewer: "agent", head, findings: [] });
  await shop.during(() => pull.retarget("main", "contributor"));
  await expect(complete()).rejects.toThrow("Claim again");
  expect(JSON.stringify((await claim()).task)).toContain("unseen.js");
  shop.clock.advance(MINUTE);
  await shop.during(complete);
  expect(marked(pull.reviews, "verdict").map(({ state }) => state)).toEqual(["APPROVED"]);
});

it("withdraws a clean verdict when the base changed just before it was posted", async () => {
  const { shop, pull } = await openStacked();
  shop.github.intercept({
    match: ({ body }) => body?.event === "APPROVE",
    async before() {
      await pull.retarget("main", "contributor");
      shop.clock.advance(2000);
    },
  });
  await shop.during(() => pull.label("ai-review"));
  expect(marked(pull.reviews, "verdict").map(({ state }) => state)).toEqual(["DISMISSED"]);
});

it("holds a major for development once the base has made the package one for production", async () => {
  const manifest = (section, version) =>
    `{\n  "name": "shop",\n  "${section}": {\n    "a": "1.0.0",\n    "b": "1.0.0",\n    "c": "1.0.0",\n    "tool": "${version}"\n  }\n}\n`;
  const steward = { rules: [{ match: { type: "development" }, allow: ["major"] }] };
  const shop = await startShop({ model: "none", settings: { defaults: { steward } } });
  const repo = await shop.github.createRepository({
    name: "acme/bare",
    files: { "package.json": manifest("devDependencies", "1.0.0") },
  });
  const pull = await repo.openPullRequest({
    files: { "package.json": manifest("devDependencies", "2.0.0") },
    author: DEPENDABOT,
  });
  pull.setCheck();
  await repo.commit({ files: { "package.json": manifest("dependencies", "1.0.0") } });
  await shop.settle();
  expect(holds(await shop.json("/v1/repos/acme/bare/pulls/1/steward", AUTO))).toEqual({ "merge-result": "fail" });
});

it("tries again when GitHub will not take a held change out of the merge queue", async () => {
  const shop = await startShop({ model: "none" });
  shop.repo.addRuleset({ mergeQueue: true });
  const pull = await shop.openBump();
  await shop.post(pull, "steward", AUTO);
  await shop.settle();
  expect(pull.queued).toBe(true);
  shop.github.intercept({ match: "dequeuePullRequest", fault: "forbidden" });
  await shop.during(() => pull.label("do-not-merge"));
  expect(pull.queued).toBe(false);
});

async function passQuarters(shop, count) {
  for (let quarter = 0; quarter < count; quarter++) {
    shop.clock.advance(15 * MINUTE);
    await shop.runSchedule({ v: 1 });
    await shop.settle();
  }
}

it("withdraws an approval after an outage that outlasted every retry", async () => {
  const shop = await startShop({ model: "none" });
  shop.expectErrors(/Server Error/);
  const pull = await shop.openBump();
  shop.github.intercept({ match: APPROVAL, after: () => pull.setCheck({ name: "late", status: "in_progress" }) });
  await shop.post(pull, "steward", AUTO);
  await shop.settle();
  const stop = shop.github.intercept({ match: DISMISSAL, fault: "502-before", times: Infinity });
  await shop.during(() => pull.push({ files: { "src/a.js": "1\n" }, author: "contributor" }));
  await passQuarters(shop, 2);
  const dead = (await shop.deadLetters()).length;
  shop.expectDeadLetters(dead);
  expect([dead > 0, pull.reviews[0].state]).toEqual([true, "APPROVED"]);
  stop();
  await passQuarters(shop, 2);
  expect(pull.reviews[0].state).toBe("DISMISSED");
});

it("withdraws an approval that the second look did not show yet", async () => {
  const shop = await startShop({ model: "none" });
  shop.repo.protect({ approvals: 1 });
  const pull = await shop.openBump();
  const hidden = [];
  shop.github.intercept({ match: APPROVAL, after: () => hidden.push(pull.pull.reviews.pop()) });
  shop.github.intercept({
    match: ({ route }) => hidden.length > 0 && route === "POST /graphql",
    after: () => pull.pull.reviews.push(...hidden),
  });
  await shop.post(pull, "steward", AUTO);
  await passQuarters(shop, 1);
  expect([pull.merged, pull.reviews[0].state]).toEqual([false, "DISMISSED"]);
});

it("approves again after its own request for changes, beside a person's approval", async () => {
  const shop = await startShop({ model: "none" });
  shop.repo.protect({ approvals: 1 });
  const pull = await shop.openBump();
  await shop.during(() => pull.review({ by: "maintainer", state: "APPROVED" }));
  shop.github.intercept({ match: ({ route }) => route.endsWith("/dismissals"), fault: "forbidden", times: Infinity });
  const after = () => pull.label("do-not-merge");
  shop.github.intercept({ match: "POST /repos/{owner}/{repo}/pulls/{pull_number}/reviews", after });
  await shop.post(pull, "steward", { autonomy: "auto" });
  await shop.during(() => pull.unlabel("do-not-merge"));
  expect(pull.reviews.at(-1).state).toBe("CHANGES_REQUESTED");
  await shop.post(pull, "steward", { autonomy: "auto" });
  expect(pull.merged).toBe(true);
});

it("withdraws a sweep's approval while a new hold lasts, and approves again after it", async () => {
  const { shop, pull } = await approvedAndWaiting();
  await shop.during(() => [pull.label("do-not-merge"), pull.setCheck({ name: "late" })]);
  expect(await pull.mergeState()).toBe("BLOCKED");
  await shop.during(() => pull.unlabel("do-not-merge"));
  expect([pull.merged, pull.reviews.map(({ state }) => state)]).toEqual([true, ["DISMISSED", "APPROVED"]]);
});

it("is not held once its own request for changes has been edited and dismissed", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.openBump();
  shop.github.intercept({ match: ({ route }) => route.endsWith("/dismissals"), fault: "forbidden", times: Infinity });
  shop.github.intercept({ match: ({ body }) => body?.event === "APPROVE", after: () => pull.label("do-not-merge") });
  await shop.post(pull, "steward", { autonomy: "auto" });
  const { id, body, state } = pull.reviews.at(-1);
  expect(state).toBe("CHANGES_REQUESTED");
  await shop.during(() => [pull.editReview(id, `${body}\nSeen.`), pull.dismiss(id), pull.unlabel("do-not-merge")]);
  await shop.command(pull, "/signalbox merge");
  expect(pull.merged).toBe(true);
});

/** A sweep has approved it, and waits for the check `late`. */
async function approvedAndWaiting() {
  const shop = await startShop({ model: "none" });
  shop.repo.protect({ approvals: 1 });
  const pull = await shop.openBump();
  const after = () => pull.setCheck({ name: "late", status: "in_progress" });
  shop.github.intercept({ match: ({ body }) => body?.event === "APPROVE", after });
  await shop.sweep("pr-steward", { autonomy: "auto", repos: ["acme/shop"] });
  expect(pull.reviews.map(({ state }) => state)).toEqual(["APPROVED"]);
  return { shop, pull };
}

it.each([
  ["a freeze", (shop) => shop.json("/v1/freezes", { reason: "incident" })],
  [
    "an alert that a command finds",
    (shop, pull) => [shop.repo.addAlert({ package: "alpha", range: "< 9" }), pull.comment("/signalbox gate")],
  ],
  [
    "a lower size limit",
    async (shop, pull) => {
      await shop.repo.commit({ files: { ".github/signalbox.yml": "steward: { maxLines: 1 }\n" } });
      pull.setCheck({ name: "late" });
    },
  ],
  [
    "a red base",
    (shop, pull) => [
      shop.repo.setCheck(shop.repo.head(), { conclusion: "failure", event: "push" }),
      pull.setCheck({ name: "late" }),
    ],
  ],
])("withdraws a waiting approval at %s", async (_name, happen) => {
  const { shop, pull } = await approvedAndWaiting();
  await shop.during(() => happen(shop, pull));
  expect(pull.reviews.map(({ state }) => state)).toEqual(["DISMISSED"]);
});

it("approves anew in the look that finds a retarget", async () => {
  const { shop, pull } = await approvedAndWaiting();
  await shop.repo.setBranch("release", shop.repo.head());
  shop.repo.protect({ approvals: 1 }, "release");
  await shop.unheard(async () => [await pull.retarget("release"), pull.setCheck({ name: "late" })]);
  await shop.post(pull, "what-if");
  shop.clock.advance(300_000);
  await shop.post(pull, "steward", { autonomy: "auto", head: pull.head, base: "release" });
  expect([pull.merged, pull.reviews.map(({ state }) => state)]).toEqual([true, ["DISMISSED", "APPROVED"]]);
});

it("approves once while a rule that only GitHub can judge blocks the merge", async () => {
  const shop = await startShop({ model: "none" });
  const parameters = { required_deployment_environments: ["staging"] };
  shop.repo.addRuleset({ approvals: 1, otherRules: [{ type: "required_deployments", parameters }] });
  const pull = await shop.openBump();
  await shop.sweep("pr-steward", { autonomy: "auto", repos: ["acme/shop"] });
  for (const _ of [1, 2, 3]) await shop.pass(20 * 60_000);
  expect([pull.merged, pull.reviews.map(({ state }) => state)]).toEqual([false, ["APPROVED"]]);
});

it("withdraws a clean verdict at an outside blocker, though a review is running", async () => {
  const shop = await startShop({ manual: true, settings: { approveCleanVerdicts: true } });
  async function runAllButModel() {
    await shop.github.idle();
    for (const queue of ["command", "plan", "gate"]) while (await shop.deliver(queue));
  }
  const pull = await shop.open({ "src/b.js": "b(); // FLAWLESS\n" }, { labels: ["ai-review"] });
  await shop.postAs("maintainer", pull, "claim");
  pull.label("second-opinion");
  await runAllButModel();
  expect(marked(pull.reviews, "verdict")[0].state).toBe("APPROVED");
  const blocker = { path: "src/b.js", line: 1, quote: "b();", severity: "blocker", title: "Wrong", scenario: "Fails." };
  await shop.postAs("maintainer", pull, "enrich", { head: pull.head, findings: [blocker] });
  await runAllButModel();
  expect(marked(pull.reviews, "verdict")[0].state).toBe("DISMISSED");
  await shop.settle();
});

it("withdraws the approval at a pause, when GitHub will not take it out of the queue", async () => {
  const shop = await startShop({ model: "none" });
  shop.repo.addRuleset({ mergeQueue: true, approvals: 1 });
  const pull = await shop.openBump();
  await shop.post(pull, "steward", AUTO);
  expect(pull.queued).toBe(true);
  shop.expectErrors(/merge queue|accessible/);
  shop.github.intercept({ match: "dequeuePullRequest", fault: "forbidden", times: Infinity });
  await shop.command(pull, "/signalbox pause");
  shop.expectDeadLetters((await shop.deadLetters()).length);
  expect(pull.reviews.map(({ state }) => state)).toEqual(["DISMISSED"]);
});
