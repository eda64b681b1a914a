import { expect, it } from "vitest";
import { npmFiles } from "../../infra/sandbox/demo-files.ts";
import { HOUR, MINUTE } from "../../shared/util/time.ts";
import { DEPENDABOT, startShop, VERSIONS } from "../support/shop.ts";

const AUTO = { autonomy: "auto" };
const REVIEW_POST = "POST /repos/{owner}/{repo}/pulls/{pull_number}/reviews";

/** A bump that Signalbox has approved, and that waits for the check `late`. */
async function approvedBump(rules, ask = (shop, pull) => shop.post(pull, "steward", AUTO)) {
  const shop = await startShop({ model: "none" });
  await shop.repo.setBranch("release", shop.repo.head());
  for (const branch of ["main", "release"]) shop.repo.protect({ approvals: 1, ...rules }, branch);
  const pull = await shop.openBump();
  shop.github.intercept({ match: REVIEW_POST, after: () => pull.setCheck({ name: "late", status: "in_progress" }) });
  await shop.during(() => ask(shop, pull));
  return { shop, pull };
}

it("stops at a pause through the API between the approval and the merge", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.openBump();
  shop.github.intercept({ match: REVIEW_POST, after: () => shop.post(pull, "pause") });
  await shop.command(pull, "/signalbox merge");
  expect([pull.merged, pull.reviews.map(({ state }) => state)]).toEqual([false, ["DISMISSED"]]);
});

it("is held by a person's dismissal, whatever then happens to the base", async () => {
  const { shop, pull } = await approvedBump({});
  await shop.during(() => pull.dismiss(pull.reviews[0].id));
  shop.clock.advance(HOUR);
  for (const base of ["release", "main"]) await shop.during(() => pull.retarget(base));
  await shop.during(() => pull.setCheck({ name: "late" }));
  expect(await shop.command(pull, "/signalbox merge")).toContain("our approval of this head was dismissed");
});

it("is not held by GitHub's dismissal at a push that is then undone", async () => {
  const { shop, pull } = await approvedBump({ dismissStale: true });
  const { head } = pull;
  await shop.during(() => pull.push({ files: { "docs/a.md": "a\n" }, by: "maintainer" }));
  await shop.during(() => shop.repo.setBranch(pull.branch, head));
  await shop.during(() => pull.setCheck({ name: "late" }));
  // No workflow has run since, so the gate waits a little for one.
  await shop.pass(3 * MINUTE);
  expect(pull.merged).toBe(false);
  await shop.command(pull, "/signalbox merge");
  expect(pull.merged).toBe(true);
});

it("does not queue again what a person took out before GitHub's lost answer was made good", async () => {
  const shop = await startShop({ model: "none", manual: true });
  shop.repo.addRuleset({ mergeQueue: true });
  const pull = await shop.open({ "docs/a.md": "a\n" });
  shop.clock.advance(2000);
  shop.github.intercept({ match: ({ route, write }) => route === "POST /graphql" && write, fault: "502-after" });
  pull.comment("/signalbox merge");
  await shop.github.idle();
  await shop.deliver("command");
  expect(pull.queued).toBe(true);
  await shop.during(() => pull.dequeue("maintainer"));
  shop.clock.advance(20 * MINUTE);
  await shop.during(() => shop.runSchedule({ v: 1 }));
  expect(pull.queued).toBe(false);
});

it.each(["deleted", "edited", "kept"])("acts on a late command to merge only if it stands: %s", async (fate) => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open({ "docs/a.md": "a\n" });
  shop.clock.advance(2000);
  const [late] = await shop.unheard(() => {
    const id = pull.comment("/signalbox merge");
    if (fate === "deleted") pull.deleteComment(id);
    if (fate === "edited") pull.editComment(id, "Wrong pull request.");
  });
  shop.clock.advance(10 * MINUTE);
  await shop.during(() => shop.github.webhooks.post(late));
  expect(pull.merged).toBe(fate === "kept");
});

it("ends a sweep's request at a dismissal that it sees only after the bot's rebase", async () => {
  const { shop, pull } = await approvedBump({}, (shop) => shop.sweep("pr-steward", AUTO));
  await shop.unheard(() => pull.dismiss(pull.reviews[0].id));
  await shop.repo.commit({ files: { "docs/n.md": "n\n" } });
  await pull.forcePush({ files: npmFiles({ ...VERSIONS, alpha: "1.0.1" }) });
  await shop.during(() => pull.setCheck());
  shop.clock.advance(10 * MINUTE);
  await shop.during(() => shop.runSchedule({ v: 1 }));
  expect(pull.merged).toBe(false);
});

it("lifts no pause for a late resume that was deleted", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.openBump();
  await shop.command(pull, "/signalbox pause");
  shop.clock.advance(5000);
  const [late] = await shop.unheard(() => pull.deleteComment(pull.comment("/signalbox resume")));
  shop.clock.advance(HOUR);
  await shop.during(() => shop.github.webhooks.post(late));
  expect(await shop.post(pull, "steward", AUTO)).toMatchObject({ outcome: "proposed" });
});

it("merges no head that was forced away before the comment, and came back after it", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open({ "docs/a.md": "a\n" });
  const small = pull.head;
  await shop.push(pull, { "docs/unseen.md": "b\n" });
  const big = pull.head;
  shop.clock.advance(5000);
  const late = await shop.unheard(async () => {
    await shop.repo.setBranch(pull.branch, small);
    shop.clock.advance(5000);
    pull.comment("/signalbox merge");
    await shop.repo.setBranch(pull.branch, big);
  });
  shop.clock.advance(3 * MINUTE);
  for (const delivery of late) await shop.during(() => shop.github.webhooks.post(delivery));
  expect([pull.merged, pull.comments.at(-1).body]).toEqual([false, expect.stringContaining("may have changed")]);
});

it("keeps no sweep's request on what became a draft before its job ran", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.openBump();
  shop.github.intercept({ match: "POST /graphql", after: () => pull.setDraft(true) });
  await shop.sweep("pr-steward", AUTO);
  await shop.during(() => pull.setDraft(false));
  expect(pull.merged).toBe(false);
});

it("ends a sweep's request at an unseen dismissal of the approval for a later head", async () => {
  const shop = await startShop({ model: "none" });
  const files = npmFiles({ ...VERSIONS, alpha: "1.0.1" });
  const pull = await shop.repo.openPullRequest({ files, author: DEPENDABOT });
  async function rebase(path) {
    await shop.repo.commit({ files: { [path]: "x\n" } });
    await pull.forcePush({ files });
    await shop.during(() => pull.setCheck());
    shop.clock.advance(10 * MINUTE);
    await shop.during(() => shop.runSchedule({ v: 1 }));
  }
  await shop.during(() => pull.setCheck({ status: "in_progress" }));
  await shop.sweep("pr-steward", AUTO);
  shop.clock.advance(2000);
  shop.github.intercept({ match: REVIEW_POST, after: () => pull.setCheck({ name: "late", status: "in_progress" }) });
  await rebase("docs/a.md");
  await shop.unheard(() => pull.dismiss(pull.reviews[0].id));
  await rebase("docs/b.md");
  expect([pull.merged, pull.reviews.length]).toEqual([false, 1]);
});

it.each(["contributor", "maintainer"])("lets no resume by a %s lift a pause that comes while it runs", async (by) => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open({ "docs/a.md": "a\n" }, { labels: ["signalbox"] });
  shop.github.intercept({
    match: ({ route }) => route.endsWith("/reactions"),
    before() {
      shop.clock.advance(1500);
      return shop.post(pull, "pause");
    },
  });
  expect(await shop.command(pull, "/signalbox resume", by)).not.toContain("Resumed.");
  await shop.sweep("pr-requester", AUTO);
  expect(pull.merged).toBe(false);
});

it("withdraws the approval at a pause while other facts cannot be read", async () => {
  const { shop, pull } = await approvedBump({});
  shop.expectErrors(/Server Error/);
  shop.github.intercept({ match: ({ route }) => route.endsWith("/alerts"), fault: "502-before", times: Infinity });
  await shop.command(pull, "/signalbox pause");
  shop.expectDeadLetters((await shop.deadLetters()).length);
  expect(pull.reviews.map(({ state }) => state)).toEqual(["DISMISSED"]);
});

it("is held by a person's dismissal, though a later approval was withdrawn by a review", async () => {
  const { shop, pull } = await approvedBump({});
  const { head } = pull;
  shop.github.intercept({ match: ({ route }) => route.endsWith("/dismissals"), fault: "forbidden", times: Infinity });
  await shop.during(() => pull.dismiss(pull.reviews[0].id));
  await shop.during(() => pull.setCheck({ name: "late" }));
  await pull.forcePush({ files: npmFiles({ ...VERSIONS, alpha: "1.0.2" }) });
  await shop.during(() => pull.setCheck());
  shop.github.intercept({ match: REVIEW_POST, after: () => pull.setCheck({ name: "late", status: "in_progress" }) });
  await shop.during(() => shop.post(pull, "steward", AUTO));
  await shop.during(() => pull.pushCommit(head, "maintainer"));
  shop.clock.advance(5 * MINUTE);
  await shop.sweep("pr-steward", AUTO);
  expect(pull.reviews.map(({ state }) => state)).toEqual(["DISMISSED", "APPROVED", "CHANGES_REQUESTED"]);
});

it.each(["has not come to it yet", "is tried again after a later sweep"])(
  "does not queue again what a person took out, for a sweep that %s",
  async (how) => {
    const shop = await startShop({ model: "none", manual: true });
    shop.repo.addRuleset({ mergeQueue: true });
    const pull = await shop.openBump();
    async function sweep(steps) {
      await shop.json("/v1/sweeps", { flow: "pr-steward", ...AUTO });
      for (let step = 0; step < steps; step++) await shop.deliver("sweep");
      shop.clock.advance(2000);
    }
    const isRetried = how.includes("again");
    if (isRetried)
      shop.github.intercept({ match: ({ route, write }) => write && route.endsWith("/comments"), fault: "rate-limit" });
    await sweep(4);
    await sweep(isRetried ? 4 : 0);
    expect(pull.queued).toBe(true);
    pull.dequeue("maintainer");
    shop.clock.advance(3 * MINUTE);
    await shop.during(() => shop.runSchedule({ v: 1 }));
    expect(pull.queued).toBe(false);
    await shop.sweep("pr-steward", AUTO);
    expect(pull.queued).toBe(true);
  },
);

it.each([
  [1, []],
  [2, ["DISMISSED"]],
])("stops at a pause through the API while look %i is reading", async (look, reviews) => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.openBump();
  let reads = 0;
  shop.github.intercept({
    match: ({ route }) => route.endsWith("/alerts") && ++reads === look,
    before: () => shop.post(pull, "pause"),
  });
  await shop.command(pull, "/signalbox merge");
  expect([pull.merged, pull.reviews.map(({ state }) => state)]).toEqual([false, reviews]);
});

it("is held by a dismissal, though a note is then put above the approval", async () => {
  const { shop, pull } = await approvedBump({});
  const [{ id, body }] = pull.reviews;
  await shop.during(() => pull.dismiss(id));
  await shop.during(() => pull.editReview(id, `Not this one.\n\n${body}`));
  await shop.during(() => pull.setCheck({ name: "late" }));
  expect(await shop.command(pull, "/signalbox merge")).toContain("our approval of this head was dismissed");
});

it("does not clear a dismissal by updating the branch", async () => {
  const shop = await startShop({ settings: { approveCleanVerdicts: true } });
  shop.repo.protect({ strict: true, checks: ["test"] });
  const pull = await shop.open({ "docs/a.md": "FLAWLESS\n" }, { labels: ["signalbox", "ai-review"] });
  const { head } = pull;
  await shop.during(() => pull.dismiss(pull.reviews[0].id));
  await shop.repo.commit({ files: { "docs/n.md": "n\n" } });
  await shop.sweep("pr-requester", AUTO);
  expect([pull.head, pull.merged]).toEqual([head, false]);
});

it("merges no head that was forced away and came back, however much else has happened", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open({ "docs/a.md": "a\n" });
  const small = pull.head;
  await shop.push(pull, { "docs/unseen.md": "b\n" });
  const big = pull.head;
  shop.clock.advance(5000);
  const late = await shop.unheard(async () => {
    await shop.repo.setBranch(pull.branch, small);
    for (let count = 0; count < 30; count++) pull.setDraft(count % 2 === 0);
    shop.clock.advance(5000);
    pull.comment("/signalbox merge");
    await shop.repo.setBranch(pull.branch, big);
  });
  shop.clock.advance(3 * MINUTE);
  await shop.during(() => shop.github.webhooks.post(late.find(({ event }) => event === "issue_comment")));
  expect(pull.comments.at(-1).body).toContain("may have changed since you looked");
});

it("withdraws the approval of a request that an API call ended, though that call then failed", async () => {
  const { shop, pull } = await approvedBump({});
  shop.github.intercept({ match: ({ route }) => route.endsWith("/dismissals"), fault: "502-before" });
  await expect(shop.post(pull, "steward", { ...AUTO, maxFiles: 1 })).rejects.toThrow();
  shop.clock.advance(6 * MINUTE);
  await shop.during(() => shop.runSchedule({ v: 1 }));
  expect(pull.reviews.map(({ state }) => state)).toEqual(["DISMISSED"]);
});

it("approves again after its own request for changes has come and gone", async () => {
  const { shop, pull } = await approvedBump({}, (shop) => shop.sweep("pr-steward", AUTO));
  const { head } = await shop.post(pull, "claim", { reviewer: "agent" });
  const blocker = {
    severity: "blocker",
    pass: "correctness",
    title: "A defect",
    scenario: "It fails.",
    fix: "Undo it.",
  };
  const findings = [{ ...blocker, path: "package.json", quote: '"alpha"', line: 1 }];
  const { raised } = await shop.post(pull, "complete", { reviewer: "agent", head, findings });
  await shop.command(pull, `/signalbox decline ${raised[0]} It is fine`);
  await shop.during(() => pull.setCheck({ name: "late" }));
  await shop.command(pull, "/signalbox merge");
  expect(pull.merged).toBe(true);
});

it("withdraws a clean verdict when the base was force-pushed just before it was posted", async () => {
  const shop = await startShop({ settings: { approveCleanVerdicts: true } });
  const earlier = shop.repo.head();
  await shop.repo.commit({ files: { "src/unseen.js": "placeholder();\n" } });
  const pull = await shop.open({ "src/b.js": "b(); // FLAWLESS\n" });
  shop.github.intercept({
    match: ({ body }) => body?.event === "APPROVE",
    async before() {
      await shop.repo.setBranch("main", earlier);
      shop.clock.advance(2000);
    },
  });
  await shop.during(() => pull.label("ai-review"));
  await shop.command(pull, "/signalbox gate");
  expect(pull.reviews[0].state).toBe("DISMISSED");
});

it.each([
  ["gate:\n  blockingLabels:\n    wip\n    hold\n", {}, "the label hold blocks"],
  ["gate:\n  blockingLabels: >\n    wip\n    hold\n", {}, "the label hold blocks"],
  ['gate: { blockingLabels: "{wip,hold}" }\n', {}, "the label hold blocks"],
  ["review: {}\n", { ".github/signalbox.yaml": "gate: { protectedPaths: docs/ }\n" }, "keep one of them"],
])("is held by the guard in %j", async (config, files, reason) => {
  const shop = await startShop({ model: "none", config, files });
  const pull = await shop.open({ "docs/a.md": "a\n" }, { labels: ["hold"] });
  const { rails } = await shop.post(pull, "expedite", AUTO);
  expect([pull.merged, JSON.stringify(rails)]).toEqual([false, expect.stringContaining(reason)]);
});
