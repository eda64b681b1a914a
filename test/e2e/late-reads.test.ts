import { expect, it } from "vitest";
import { MINUTE } from "../../shared/util/time.ts";
import { checkNamed, marked, startShop } from "../support/shop.ts";

/** Approvals and reviews, when GitHub moves on between two requests or shows a change late. */

const APPROVING = { settings: { approveCleanVerdicts: true } };
const CLEAN = { "src/b.js": "b(); // FLAWLESS\n" };
const FORK = { fork: true, author: "outsider" };

const isApproval = ({ body }) => body?.event === "APPROVE";
const verdicts = (pull) => marked(pull.reviews, "verdict").map(({ state }) => state);

function catchUpSoon(shop, catchUp, lag = 10_000) {
  const at = shop.clock.now() + lag;
  shop.github.intercept({ match: () => shop.clock.now() >= at, before: catchUp });
}

it("shows the model no push that a fork of 300 files makes just after the request", async () => {
  const shop = await startShop();
  const files = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`src/${index}.js`, "asked();\n"]));
  const pull = await shop.open(files, FORK);
  const { head } = pull;
  const before = () => pull.push({ files: { "src/0.js": "unasked();\n" } });
  shop.github.intercept({ match: ({ route }) => route.includes("/compare/"), before });
  const { calls } = await shop.during(() => pull.comment(`/signalbox review ${head}`));
  expect([pull.head === head, calls]).toEqual([false, []]);
});

it("withdraws a clean verdict after a retarget that reads show late", async () => {
  const shop = await startShop(APPROVING);
  await shop.repo.commit({ branch: "middle", files: { "src/unseen.js": "unseen();\n" } });
  const pull = await shop.open(CLEAN, { base: "middle", labels: ["ai-review"] });
  expect(verdicts(pull)).toEqual(["APPROVED"]);
  shop.clock.advance(MINUTE);
  const shown = ({ base, baseSha, files, timeline }) => ({ base, baseSha, files, timeline: [...timeline] });
  const old = shown(pull.pull);
  const deliveries = await shop.unheard(() => pull.retarget("main", "contributor"));
  const fresh = shown(pull.pull);
  Object.assign(pull.pull, old);
  catchUpSoon(shop, () => Object.assign(pull.pull, fresh));
  for (const delivery of deliveries) await shop.during(() => shop.github.webhooks.post(delivery));
  expect(verdicts(pull)[0]).toBe("DISMISSED");
});

it("withdraws a verdict that is posted just after a push, and shown late", async () => {
  const shop = await startShop(APPROVING);
  const pull = await shop.open(CLEAN, FORK);
  shop.github.intercept({
    match: isApproval,
    before: () => pull.push({ files: { "src/c.js": "unseen();\n" } }),
    after() {
      const approval = pull.pull.reviews.pop();
      catchUpSoon(shop, () => pull.pull.reviews.push(approval));
    },
  });
  await shop.command(pull, "/signalbox review");
  expect(verdicts(pull)).toEqual(["DISMISSED"]);
});

it("requests no changes when GitHub has dismissed the approval first", async () => {
  const shop = await startShop({ model: "none" });
  shop.repo.protect({ approvals: 1, dismissStale: true });
  const pull = await shop.openBump();
  shop.github.intercept({ match: isApproval, after: () => pull.setCheck({ name: "late", status: "in_progress" }) });
  await shop.post(pull, "steward", { autonomy: "auto" });
  const before = () => pull.push({ files: { "src/a.js": "1\n" }, author: "contributor" });
  shop.github.intercept({ match: ({ route }) => route.endsWith("/dismissals"), before });
  await shop.command(pull, "/signalbox pause");
  expect(pull.reviews.map(({ state }) => state)).toEqual(["DISMISSED"]);
});

it("withdraws a sweep's approval that is shown only after a push has ended the request", async () => {
  const shop = await startShop({ model: "none" });
  shop.repo.protect({ approvals: 1 });
  const pull = await shop.openBump();
  let approval;
  const after = () => {
    approval = pull.pull.reviews.pop();
    pull.setCheck({ name: "late", status: "in_progress" });
  };
  shop.github.intercept({ match: isApproval, after });
  await shop.sweep("pr-steward", { autonomy: "auto", repos: ["acme/shop"] });
  await shop.during(() => pull.push({ files: { "src/a.js": "1\n" }, author: "contributor" }));
  pull.pull.reviews.push(approval);
  await shop.pass(10 * MINUTE);
  expect(pull.reviews.map(({ state }) => state)).toEqual(["DISMISSED"]);
});

it("gives no approving verdict to a head where a person dismissed the steward's approval", async () => {
  const shop = await startShop(APPROVING);
  const pull = await shop.openBump();
  shop.github.intercept({ match: isApproval, after: () => pull.setCheck({ name: "late", status: "in_progress" }) });
  await shop.post(pull, "steward", { autonomy: "auto" });
  await shop.during(() => pull.dismiss(pull.reviews[0].id, "maintainer"));
  await shop.command(pull, "/signalbox review");
  expect(verdicts(pull)).toEqual(["COMMENTED"]);
});

it("withdraws a clean verdict at a push whose review cannot run", async () => {
  const shop = await startShop(APPROVING);
  const pull = await shop.open(CLEAN, { labels: ["ai-review"] });
  expect(verdicts(pull)).toEqual(["APPROVED"]);
  shop.expectErrors(/Server Error/);
  const stop = shop.github.intercept({ match: "POST /graphql", fault: "502-before", times: Infinity });
  await shop.during(() => pull.push({ files: { "src/unseen.js": "unseen();\n" } }));
  stop();
  await shop.pass(15 * MINUTE);
  shop.expectDeadLetters((await shop.deadLetters()).length);
  expect(verdicts(pull)[0]).toBe("DISMISSED");
});

it("answers no question about a fork whose base changed after it", async () => {
  const shop = await startShop();
  await shop.repo.setBranch("old", shop.repo.head());
  const pull = await shop.open(CLEAN, FORK);
  const after = () => pull.retarget("old", "outsider");
  shop.github.intercept({ match: ({ route }) => route.endsWith("/reactions"), after });
  const { calls } = await shop.during(() => shop.command(pull, "/signalbox ask What is this?"));
  expect([pull.base, calls]).toEqual(["old", []]);
});

it("takes no verdict that a writer has edited for the steward's approval", async () => {
  const shop = await startShop(APPROVING);
  shop.repo.protect({ approvals: 1 });
  shop.github.intercept({ match: ({ route }) => route.endsWith("/dismissals"), fault: "forbidden", times: Infinity });
  const pull = await shop.open({ "docs/a.md": "a\n" }, { labels: ["ai-review"] });
  const [{ id }] = marked(pull.reviews, "verdict");
  await shop.unheard(() => pull.editReview(id, `<!-- signalbox:v1:approval ${pull.head} -->\nx`, "contributor"));
  await shop.command(pull, "/signalbox review", "contributor");
  await shop.command(pull, "/signalbox merge", "contributor");
  expect(pull.merged).toBe(false);
});

it("withdraws two approvals that are each shown one look late", async () => {
  const shop = await startShop({ model: "none" });
  shop.repo.protect({ approvals: 1 });
  const pull = await shop.openBump();
  const hidden = [];
  function after() {
    const newest = pull.pull.reviews.pop();
    if (hidden.length > 0) pull.label("do-not-merge");
    pull.pull.reviews.push(...hidden.splice(0, 1, newest));
  }
  shop.github.intercept({ match: isApproval, after, times: 2 });
  for (const _ of [1, 2]) await shop.post(pull, "steward", { autonomy: "auto" });
  await shop.settle();
  pull.pull.reviews.push(...hidden);
  await shop.pass(11 * MINUTE);
  expect(pull.reviews.map(({ state }) => state)).toEqual(["DISMISSED", "DISMISSED"]);
});

it("reviews no unseen push to a fork at the label of the writer who opened it", async () => {
  const shop = await startShop();
  const pull = await shop.open(CLEAN, { fork: true, author: "contributor" });
  const { calls } = await shop.during(async () => {
    await pull.push({ files: { "src/c.js": "unseen();\n" }, author: "outsider" });
    pull.label("ai-review", "contributor");
  });
  expect(calls).toEqual([]);
});

it("withdraws a verdict when one read shows a push, and the next ones do not yet", async () => {
  const shop = await startShop(APPROVING);
  const pull = await shop.open(CLEAN, FORK);
  await shop.command(pull, "/signalbox review");
  const shown = ({ head, files }) => ({ head, files });
  const old = shown(pull.pull);
  const deliveries = await shop.unheard(() => pull.push({ files: { "src/c.js": "unseen();\n" } }));
  const [fresh, at] = [shown(pull.pull), shop.clock.now() + 10_000];
  let plans = 0;
  function before({ body }) {
    const isFirstOfPlan = !body.query.includes("tested:") && plans++ === 0;
    Object.assign(pull.pull, isFirstOfPlan || shop.clock.now() >= at ? fresh : old);
  }
  shop.github.intercept({ match: "POST /graphql", times: Infinity, before });
  for (const delivery of deliveries) await shop.during(() => shop.github.webhooks.post(delivery));
  expect(verdicts(pull)).toEqual(["DISMISSED"]);
});

/** A close, a reopening or a label is delivered at once, and shown later. */
async function showLate(shop, pull, change, lag) {
  const shown = ({ state, closedAt, labels, timeline }) => ({
    state,
    closedAt,
    labels: [...labels],
    timeline: [...timeline],
  });
  const old = shown(pull.pull);
  const deliveries = await shop.unheard(change);
  const fresh = shown(pull.pull);
  Object.assign(pull.pull, old);
  catchUpSoon(shop, () => Object.assign(pull.pull, fresh), lag);
  for (const delivery of deliveries) await shop.during(() => shop.github.webhooks.post(delivery));
}

it("takes another's green check from a pull request whose reopening is shown late", async () => {
  const shop = await startShop({ config: "checks: [{ name: schema, when: docs/db/, question: Does it change }]" });
  const middle = await shop.repo.commit({ branch: "middle", files: { "docs/db/a.md": "BEHAVIOUR\n" } });
  await shop.repo.setBranch("top", middle);
  const head = await shop.repo.commit({ branch: "top", files: { "docs/a.md": "x\n" } });
  const first = await shop.open(undefined, { head });
  await shop.during(() => first.close());
  const other = await shop.open(undefined, { head, base: "middle" });
  await shop.during(() => other.close());
  expect(checkNamed(first, "Signalbox / schema").conclusion).toBe("success");
  shop.clock.advance(MINUTE);
  await showLate(shop, first, () => first.reopen());
  expect(checkNamed(first, "Signalbox / schema").conclusion).toBe("failure");
});

it("frees our checks when the close of another at the commit is shown late", async () => {
  const shop = await startShop({ config: "review: { enforce: true }\n" });
  const pull = await shop.open(CLEAN);
  const other = await shop.open(undefined, { head: pull.head, ...FORK });
  expect(checkNamed(pull, "Signalbox review").conclusion).toBe("action_required");
  await showLate(shop, other, () => other.close());
  expect(checkNamed(pull, "Signalbox review").conclusion).toBe("success");
});

it("reviews no unseen push at its author's label, in a fork that is older than the installation", async () => {
  const shop = await startShop();
  await shop.unheard(() => shop.repo.openPullRequest({ files: CLEAN, fork: true, author: "contributor" }));
  const [pull] = shop.repo.pulls;
  shop.clock.advance(10 * MINUTE);
  const { calls } = await shop.during(async () => {
    await pull.push({ files: { "src/c.js": "unseen();\n" }, author: "outsider" });
    pull.label("ai-review", "contributor");
  });
  expect(calls).toEqual([]);
});

it("takes back the green gate at a blocking label that is shown late", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open({ "docs/a.md": "a\n" });
  expect(checkNamed(pull, "Signalbox gate").conclusion).toBe("success");
  await showLate(shop, pull, () => pull.label("do-not-merge"));
  expect(checkNamed(pull, "Signalbox gate").conclusion).toBe("neutral");
});

it("withdraws the steward's waiting approval at a blocking label that is shown late", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.openBump();
  const after = () => pull.setCheck({ name: "late", status: "in_progress" });
  shop.github.intercept({ match: isApproval, after });
  await shop.sweep("pr-steward", { autonomy: "auto", repos: ["acme/shop"] });
  await shop.pass(15 * MINUTE);
  expect(pull.reviews.map(({ state }) => state)).toEqual(["APPROVED"]);
  await showLate(shop, pull, () => pull.label("do-not-merge"));
  expect(pull.reviews.map(({ state }) => state)).toEqual(["DISMISSED"]);
});

async function showStatusLate(shop, pull, state) {
  const deliveries = await shop.unheard(() => pull.setStatus({ context: "e2e", state }));
  const { statuses } = pull.pull.repository;
  const newest = statuses.pop();
  catchUpSoon(shop, () => statuses.push(newest));
  for (const delivery of deliveries) await shop.during(() => shop.github.webhooks.post(delivery));
}

it.each(["failure", "pending"])("takes back the green gate at a status of %s that is shown late", async (state) => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open({ "docs/a.md": "a\n" });
  await shop.pass(15 * MINUTE);
  await showStatusLate(shop, pull, state);
  expect(checkNamed(pull, "Signalbox gate").conclusion).toBe("neutral");
});

it("merges within the hour when CI's last pass is shown late", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open({ "docs/a.md": "a\n" });
  await shop.during(() => pull.setStatus({ context: "e2e", state: "pending" }));
  await shop.command(pull, "/signalbox merge");
  await shop.pass(15 * MINUTE);
  await showStatusLate(shop, pull, "success");
  expect(pull.merged).toBe(false);
  await shop.pass(61 * MINUTE);
  expect(pull.merged).toBe(true);
});

it("leaves no green gate when CI passes just after a blocking label that is shown late", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open({ "docs/a.md": "a\n" });
  await shop.during(() => pull.setStatus({ context: "e2e", state: "pending" }));
  await shop.pass(15 * MINUTE);
  await showLate(shop, pull, () => pull.label("do-not-merge"), 50_000);
  await shop.during(() => pull.setStatus({ context: "e2e", state: "success" }));
  expect([pull.labels, checkNamed(pull, "Signalbox gate").conclusion]).toEqual([["do-not-merge"], "neutral"]);
});
