import { expect, it } from "vitest";
import { HOUR, isoTime, MINUTE } from "../../shared/util/time.ts";
import { NOTES } from "../support/history.ts";
import { startShop } from "../support/shop.ts";

const AUTO = { autonomy: "auto" };

async function shopWithQueue(options = {}) {
  const shop = await startShop({ model: "none", files: { "docs/notes.md": NOTES }, ...options });
  shop.repo.addRuleset({ mergeQueue: true });
  return shop;
}

it.each([
  ["a 502", () => ({ fault: "502-after" }), []],
  [
    "a timeout",
    (pull) => ({
      before: () => pull.enqueue(),
      fault: () => Response.json({ data: null, errors: [{ message: "This may be the result of a timeout." }] }),
    }),
    [/did not say whether it joined/],
  ],
])("obeys a pause although joining the queue was answered with %s", async (_name, trouble, expectedErrors) => {
  const shop = await shopWithQueue();
  shop.expectErrors(...expectedErrors);
  const pull = await shop.open({ "docs/a.md": "a\n" });
  shop.github.intercept({ match: "enqueuePullRequest", ...trouble(pull) });
  await expect(shop.post(pull, "expedite", AUTO)).rejects.toThrow();
  await shop.during(() => pull.startMergeGroup());
  expect([pull.queued, (await shop.get(pull, "proposal")).outcome]).toEqual([true, "queued"]);
  await shop.command(pull, "/signalbox pause");
  expect(pull.queued).toBe(false);
});

it("obeys a blocking label although a sweep never heard that it had joined the queue", async () => {
  const shop = await shopWithQueue();
  const pull = await shop.open({ "docs/a.md": "a\n" }, { labels: ["signalbox"] });
  const after = () => pull.setCheck({ name: "late", status: "in_progress" });
  shop.github.intercept({ match: "enqueuePullRequest", fault: "502-after", after });
  await shop.sweep("pr-requester", { ...AUTO, repos: ["acme/shop"] });
  expect(pull.queued).toBe(true);
  await shop.during(() => pull.label("do-not-merge"));
  expect(pull.queued).toBe(false);
});

it.each(["freeze", "policy edit"])("leaves the queue at a %s, of which no event tells", async (cause) => {
  const shop = await shopWithQueue({ settings: { policyRepository: "acme/policy" } });
  const [from, to] = [HOUR, 30 * HOUR].map((time) => isoTime(shop.clock.now() + time));
  const files = { "signalbox.yml": cause === "freeze" ? `gate: { freezes: [{ from: "${from}", to: "${to}" }] }` : "" };
  const policy = await shop.github.createRepository({ name: "acme/policy", files });
  const pull = await shop.openBump();
  await shop.post(pull, "steward", AUTO);
  await shop.pass(20 * MINUTE);
  expect(pull.queued).toBe(true);
  if (cause === "policy edit") await policy.commit({ files: { "signalbox.yml": "steward: { hold: [alpha] }" } });
  await shop.pass(HOUR);
  expect(pull.queued).toBe(false);
});

it("does not let an approval lift a new hold on a bump that a sweep queued", async () => {
  const shop = await shopWithQueue();
  const pull = await shop.openBump();
  await pull.review({ state: "APPROVED" });
  await shop.sweep("pr-steward", AUTO);
  expect(pull.queued).toBe(true);
  const rules = "steward: { rules: [{ match: { package: alpha }, allow: [] }] }\n";
  await shop.repo.commit({ files: { ".github/signalbox.yml": rules } });
  await shop.during(() => pull.startMergeGroup());
  expect(pull.queued).toBe(false);
});

async function queueBehind(shop, files) {
  const ahead = await shop.open(files);
  await ahead.enqueue();
  const pull = await shop.open({ "docs/notes.md": `${NOTES}One more.\n` });
  expect(await shop.post(pull, "expedite", AUTO)).toMatchObject({ outcome: "queued" });
  await shop.during(() => ahead.startMergeGroup());
  return pull;
}

it("judges the queue's commit although GitHub did not show it when its event came", async () => {
  const shop = await shopWithQueue();
  const pull = await queueBehind(shop, { "docs/notes.md": null, "AGENTS.md": NOTES });
  await pull.startMergeGroup();
  const entry = pull.pull.queueEntry;
  const { group } = entry;
  entry.group = undefined;
  await shop.settle();
  expect(pull.queued).toBe(true);
  entry.group = group;
  await shop.pass(6 * MINUTE);
  expect(pull.queued).toBe(false);
});

it.each([
  [".github/signalbox.yml", false],
  ["other.yml", true],
])("behind a change to %s, staying queued is %s", async (path, stays) => {
  const shop = await shopWithQueue();
  const pull = await queueBehind(shop, { [path]: "gate: { protectedPaths: [docs/notes.md] }\n" });
  await shop.during(() => pull.startMergeGroup());
  expect(pull.queued).toBe(stays);
});

it.each([
  ["a later run", ["setCheck", "failure"], ["setSuite", { suite: "later" }]],
  ["a later run's job", ["setCheck", "failure"], ["setCheck", { suite: "later" }]],
  ["a rerun", ["setCheck", "failure"], ["setCheck", { rerun: true }]],
  ["the successor of a run with no failed job", ["setSuite", "failure"], ["setSuite", { suite: "later" }]],
])("leaves the queue at a failure, although %s is under way", async (_, [fail, conclusion], [start, later]) => {
  const shop = await shopWithQueue();
  const pull = await shop.open({ "docs/a.md": "a\n" });
  expect(await shop.post(pull, "expedite", AUTO)).toMatchObject({ outcome: "queued" });
  await shop.during(() => {
    pull.setCheck({ workflow: "Browser", name: "plan" });
    pull[fail]({ workflow: "Browser", conclusion });
    pull[start]({ workflow: "Browser", status: "queued", ...later });
  });
  expect(pull.queued).toBe(false);
});

it.each([
  ["second", "failure"],
  ["third", "failure"],
  ["third", "cancelled"],
])(
  "leaves the queue at a failure that an older run's pass hides, while the %s is under way after %s",
  async (suite, conclusion) => {
    const shop = await shopWithQueue();
    const pull = await shop.open({ "docs/a.md": "a\n" });
    await shop.post(pull, "expedite", AUTO);
    await shop.during(() => {
      pull.setCheck({ workflow: "Browser", name: "plan" });
      shop.clock.advance(MINUTE);
      pull.setCheck({ workflow: "Browser", suite: "second", conclusion: "failure" });
      pull.setCheck({ workflow: "Browser" });
      pull.setSuite({ workflow: "Browser", suite: "second", conclusion });
      pull.setSuite({ workflow: "Browser", suite, status: "queued" });
    });
    expect(pull.queued).toBe(false);
  },
);

it("obeys a pause while other facts cannot be read", async () => {
  const shop = await shopWithQueue();
  shop.expectErrors(/Server Error/);
  const pull = await shop.openBump();
  await shop.post(pull, "steward", AUTO);
  await shop.settle();
  shop.github.intercept({
    match: ({ route }) => route.includes("dependabot/alerts"),
    fault: "502-before",
    times: Infinity,
  });
  await shop.command(pull, "/signalbox pause");
  shop.expectDeadLetters((await shop.deadLetters()).length);
  expect(pull.queued).toBe(false);
});

it.each([
  ["its reaction", ({ route }) => route.endsWith("/reactions")],
  ["its author's access", ({ route }) => route.endsWith("/permission")],
  ["the checks", ({ body }) => body?.query?.includes("checkSuites")],
  ["the policy", ({ path, body }) => JSON.stringify([path, body?.variables]).includes("policy")],
])("obeys a pause while GitHub fails on %s", async (name, match) => {
  const shop = await shopWithQueue({ settings: { policyRepository: "acme/policy" } });
  await shop.github.createRepository({ name: "acme/policy", files: { "signalbox.yml": "" } });
  const pull = await shop.open({ "docs/a.md": "a\n" });
  await shop.during(() => shop.post(pull, "expedite", AUTO));
  expect(pull.queued).toBe(true);
  if (/access|policy/.test(name)) shop.expectErrors(/Server Error/);
  shop.github.intercept({ match: (request) => pull.queued && match(request), fault: "502-before", times: Infinity });
  await shop.command(pull, "/signalbox pause");
  await shop.pass(5 * MINUTE);
  shop.expectDeadLetters((await shop.deadLetters()).length);
  expect(pull.queued).toBe(false);
});

it("stays queued through a short outage of one fact, but not through a long one", async () => {
  const shop = await shopWithQueue();
  shop.expectErrors(/Server Error/);
  const pull = await shop.openBump();
  await shop.during(() => shop.post(pull, "steward", AUTO));
  shop.github.intercept({ match: ({ route }) => route.endsWith("/alerts"), fault: "502-before", times: Infinity });
  await shop.pass(5 * MINUTE);
  expect([pull.queued, pull.reviews[0].state]).toEqual([true, "APPROVED"]);
  await shop.pass(20 * MINUTE);
  shop.expectDeadLetters((await shop.deadLetters()).length);
  expect([pull.queued, pull.reviews[0].state]).toEqual([false, "DISMISSED"]);
});

it("leaves a queue that has not merged it within a day", async () => {
  const shop = await shopWithQueue();
  const pull = await shop.openBump();
  await shop.post(pull, "steward", AUTO);
  await shop.pass(23 * HOUR);
  expect(pull.queued).toBe(true);
  await shop.pass(2 * HOUR);
  expect([pull.queued, pull.reviews[0].state]).toEqual([false, "DISMISSED"]);
});

it("leaves the queue within minutes of a freeze that follows a dead look", async () => {
  const shop = await shopWithQueue();
  shop.expectErrors(/Server Error/);
  const pull = await shop.openBump();
  await shop.during(() => shop.post(pull, "steward", AUTO));
  let isDown = true;
  const match = ({ route }) => isDown && route.endsWith("/alerts");
  shop.github.intercept({ match, fault: "502-before", times: Infinity });
  await shop.pass(5 * MINUTE);
  isDown = false;
  shop.expectDeadLetters(1);
  await shop.during(() => shop.json("/v1/freezes", { reason: "Incident" }));
  expect(pull.queued).toBe(true);
  await shop.pass(6 * MINUTE);
  expect(pull.queued).toBe(false);
});

it("keeps a request waiting whose entry in the queue was never made", async () => {
  const shop = await shopWithQueue();
  const pull = await shop.open({ "docs/a.md": "a\n" });
  const before = () => pull.setCheck({ name: "late", status: "in_progress" });
  shop.github.intercept({ match: "enqueuePullRequest", fault: "502-before", before });
  expect(await shop.command(pull, "/signalbox merge")).toContain("will be merged once these clear");
  await shop.during(() => pull.setCheck({ name: "late" }));
  expect(pull.queued).toBe(true);
});

it("ends a request whose own pass takes the pull request out of the queue", async () => {
  const shop = await shopWithQueue();
  const pull = await shop.openBump();
  await shop.during(() => shop.post(pull, "steward", AUTO));
  await shop.unheard(() =>
    shop.repo.commit({
      files: { ".github/signalbox.yml": "gate: { freezes: [{ from: 2000-01-01, to: 2100-01-01 }] }\n" },
    }),
  );
  expect(await shop.command(pull, "/signalbox merge")).toContain("Not merged");
  expect([pull.queued, pull.reviews[0].state]).toEqual([false, "DISMISSED"]);
});

it("stays queued when a stranger edits an old comment into a pause", async () => {
  const shop = await shopWithQueue();
  const pull = await shop.open({ "docs/a.md": "a\n" });
  const id = pull.comment("Nice.", "stranger");
  await shop.pass(3 * MINUTE);
  await shop.command(pull, "/signalbox merge");
  await shop.pass(MINUTE);
  pull.editComment(id, "/signalbox pause", "stranger");
  await shop.pass(4 * MINUTE);
  expect([pull.queued, pull.comments.some(({ body }) => body.includes("Only the author"))]).toEqual([true, true]);
});

it("lets no later label keep a place that was given to a listed author", async () => {
  const shop = await shopWithQueue({ config: "requester: { authors: [stranger] }\n" });
  const pull = await shop.open({ "docs/a.md": "a\n" }, { fork: true, author: "stranger" });
  await shop.sweep("pr-requester", AUTO);
  await shop.during(() => pull.label("signalbox", "stranger"));
  expect(pull.queued).toBe(true);
  await shop.repo.commit({ files: { ".github/signalbox.yml": "requester: { authors: [] }\n" } });
  await shop.pass(6 * MINUTE);
  expect(pull.queued).toBe(false);
});
