import { expect, it } from "vitest";
import { npmFiles } from "../../infra/sandbox/demo-files.ts";
import { withMarker } from "../../shared/core/pull/marker.ts";
import { HOUR, MINUTE } from "../../shared/util/time.ts";
import { checkNamed, startShop, VERSIONS } from "../support/shop.ts";
import { signedInAs } from "../support/visitor.ts";

const AUTO = { autonomy: "auto" };
const REVIEW_POST = "POST /repos/{owner}/{repo}/pulls/{pull_number}/reviews";
const DISMISS = "PUT /repos/{owner}/{repo}/pulls/{pull_number}/reviews/{review_id}/dismissals";
const CHECK = "checks:\n  - name: schema\n    when: db/\n    question: Does behaviour change?\n";
const HOLD_ALPHA = "steward: { rules: [{ match: { package: alpha }, allow: [] }] }\n";
const RUNNING = { name: "late", status: "in_progress" };

it("approves again after withdrawing by a later review", async () => {
  const shop = await startShop({ model: "none" });
  shop.repo.protect({ approvals: 1 });
  const pull = await shop.openBump();
  shop.github.intercept({ match: DISMISS, fault: "forbidden", times: Infinity });
  shop.github.intercept({ match: REVIEW_POST, after: () => pull.setCheck(RUNNING) });
  await shop.during(() => shop.post(pull, "steward", AUTO));
  await shop.command(pull, "/signalbox pause");
  await shop.command(pull, "/signalbox resume");
  await shop.during(() => pull.setCheck({ name: "late" }));
  await shop.command(pull, "/signalbox merge");
  expect(pull.reviews.map(({ state }) => state)).toEqual(["APPROVED", "CHANGES_REQUESTED", "APPROVED"]);
  expect(pull.merged).toBe(true);
});

it("lifts a hold only by an approval that follows the retarget", async () => {
  const shop = await startShop({ model: "none", config: HOLD_ALPHA });
  await shop.repo.setBranch("release", shop.repo.head());
  const pull = await shop.openBump();
  await shop.during(() => pull.review({ state: "APPROVED" }));
  await shop.during(() => pull.retarget("release"));
  shop.clock.advance(HOUR);
  await shop.command(pull, "/signalbox merge");
  expect(pull.merged).toBe(false);
  await shop.during(() => pull.review({ state: "APPROVED" }));
  await shop.command(pull, "/signalbox merge");
  expect(pull.merged).toBe(true);
});

it("withdraws an approval at a retarget that GitHub credits to the App", async () => {
  const shop = await startShop({ settings: { approveCleanVerdicts: true } });
  await shop.repo.commit({ branch: "middle", files: { "docs/m.md": "m\n" } });
  const pull = await shop.open({ "src/b.js": "b(); // FLAWLESS\n" }, { base: "middle", labels: ["ai-review"] });
  shop.clock.advance(HOUR);
  await shop.during(() => pull.retarget("main", "signalbox[bot]"));
  expect(pull.reviews[0].state).toBe("DISMISSED");
});

it.each(["push", "close"])(
  "clears a shared commit's checks when the other pull request leaves by a %s",
  async (how) => {
    const shop = await startShop({ config: CHECK });
    await shop.repo.setBranch(
      "top",
      await shop.repo.commit({ branch: "middle", files: { "db/a.js": "// BEHAVIOUR\n" } }),
    );
    const head = await shop.repo.commit({ branch: "top", files: { "docs/a.md": "x\n" } });
    const first = await shop.open(undefined, { head });
    const second = await shop.open(undefined, { head, base: "middle" });
    await shop.during(() => second.setCheck({ suite: "second" }));
    const shown = () => ["Signalbox / schema", "Signalbox gate"].map((name) => checkNamed(second, name).conclusion);
    expect(shown()).toEqual(["failure", "neutral"]);
    await (how === "push" ? shop.push(first, { "docs/b.md": "b\n" }) : shop.during(() => first.close()));
    expect(shown()).toEqual(["success", "success"]);
  },
);

it("lets no late merge group clear a fired check of a pull request at its commit", async () => {
  const shop = await startShop({ config: CHECK });
  await shop.repo.commit({ branch: "middle", files: { "db/a.js": "// BEHAVIOUR\n" } });
  const small = await shop.open({ "docs/a.md": "a\n" }, { base: "middle" });
  let head = "";
  const late = await shop.unheard(async () => {
    head = await small.startMergeGroup();
  });
  const pull = await shop.open(undefined, { head });
  for (const delivery of late) await shop.during(() => shop.github.webhooks.post(delivery));
  expect([late.length > 0, checkNamed(pull, "Signalbox / schema").conclusion]).toEqual([true, "failure"]);
});

it("refuses a request made during a pause, and delivered after it", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open({ "docs/a.md": "a\n" });
  await shop.command(pull, "/signalbox pause");
  shop.clock.advance(5000);
  const [late] = await shop.unheard(() => pull.comment("/signalbox merge"));
  await shop.command(pull, "/signalbox resume");
  await shop.during(() => shop.github.webhooks.post(late));
  expect(pull.merged).toBe(false);
  await shop.command(pull, "/signalbox merge");
  expect(pull.merged).toBe(true);
});

it("lets no author called operator lift the operator's pause", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open({ "docs/a.md": "a\n" }, { author: "operator" });
  await shop.post(pull, "pause");
  expect(await shop.command(pull, "/signalbox resume", "operator")).toContain("write access");
});

it("ends a sweep's request when a person dismisses the approval, though the bot then rebases", async () => {
  const shop = await startShop({ model: "none" });
  shop.repo.protect({ approvals: 1 });
  const pull = await shop.openBump();
  shop.github.intercept({ match: REVIEW_POST, after: () => pull.setCheck(RUNNING) });
  await shop.sweep("pr-steward", AUTO);
  await shop.during(() => pull.dismiss(pull.reviews[0].id));
  await shop.repo.commit({ files: { "docs/n.md": "n\n" } });
  await pull.forcePush({ files: npmFiles({ ...VERSIONS, alpha: "1.0.1" }) });
  await shop.during(() => pull.setCheck());
  await shop.pass(10 * MINUTE);
  expect(pull.merged).toBe(false);
});

it.each(["propose", "auto"])(
  "leaves what a person queued in the queue when a sweep with %s comes",
  async (autonomy) => {
    const shop = await startShop({ model: "none", config: HOLD_ALPHA });
    shop.repo.addRuleset({ mergeQueue: true });
    const pull = await shop.openBump();
    await shop.during(() => pull.review({ state: "APPROVED" }));
    await shop.command(pull, "/signalbox merge");
    await shop.sweep("pr-steward", { autonomy });
    expect([pull.queued, (await shop.get(pull, "proposal")).askedBy]).toEqual([true, "maintainer"]);
  },
);

it("takes it out of the queue when its author is no longer opted in", async () => {
  const shop = await startShop({ model: "none", config: "requester: { authors: [contributor] }\n" });
  shop.repo.addRuleset({ mergeQueue: true });
  const pull = await shop.open({ "docs/a.md": "a\n" });
  await shop.sweep("pr-requester", { ...AUTO, repos: ["acme/shop"] });
  expect(pull.queued).toBe(true);
  await shop.repo.commit({ files: { ".github/signalbox.yml": null } });
  await shop.pass(20 * MINUTE);
  expect(pull.queued).toBe(false);
});

it("covers only the head that a sweep found, when its job is tried again", async () => {
  const shop = await startShop({ model: "none", config: "requester: { reviewers: [maintainer] }\n" });
  const pull = await shop.open({ "docs/a.md": "a\n" }, { labels: ["signalbox"] });
  await shop.during(() => pull.setCheck(RUNNING));
  const found = pull.head;
  shop.github.intercept({
    match: "POST /repos/{owner}/{repo}/issues/{issue_number}/comments",
    fault: "502-before",
    async before() {
      await pull.push({ files: { "docs/a.md": "unseen\n" } });
      pull.setCheck();
      const account = "Changed: one page of the docs\nVerified: I read the page again\nReady: it is complete now";
      pull.comment(`/signalbox self-review ${pull.head}\n${account}`, "contributor");
    },
  });
  await shop.sweep("pr-requester", { ...AUTO, repos: ["acme/shop"] });
  await shop.pass(20 * MINUTE);
  await shop.during(() => pull.review({ state: "COMMENTED" }));
  await shop.pass(20 * MINUTE);
  expect([pull.head === found, pull.merged]).toEqual([false, false]);
});

it("refuses a button that was shown before the base was force-pushed", async () => {
  const shop = await startShop({ model: "none" });
  await shop.repo.commit({ files: { "src/dropped.js": "1\n" } });
  const pull = await shop.open({ "docs/a.md": "a\n" });
  shop.clock.advance(HOUR);
  await shop.during(() => shop.repo.setBranch("main", pull.pull.repository.history.get(shop.repo.head()).parents[0]));
  shop.clock.advance(HOUR);
  await shop.during(() => pull.clickButton("Signalbox gate", "merge"));
  expect(pull.comments.at(-1).body).toContain("force-pushed after that button was shown");
});

it.each(["/signalbox pause until Monday", "/signalbox pause.", "/signalbox review\n/signalbox Pause!"])(
  "stops at %s",
  async (body) => {
    const shop = await startShop({ model: "none" });
    const pull = await shop.open({ "docs/a.md": "a\n" });
    await shop.during(() => pull.setCheck(RUNNING));
    await shop.command(pull, "/signalbox merge");
    await shop.command(pull, body);
    await shop.during(() => pull.setCheck({ name: "late" }));
    expect(pull.merged).toBe(false);
  },
);

it("withdraws an approval whose marker someone has edited", async () => {
  const shop = await startShop({ model: "none" });
  shop.repo.protect({ approvals: 1 });
  const pull = await shop.openBump();
  shop.github.intercept({ match: REVIEW_POST, after: () => pull.setCheck(RUNNING) });
  await shop.during(() => shop.post(pull, "steward", AUTO));
  await pull.push({ files: { "src/b.js": "1\n" }, by: "maintainer" });
  await shop.during(() => pull.editReview(pull.reviews[0].id, withMarker("verdict", pull.head, "Fine.")));
  expect(pull.reviews.map(({ state }) => state)).toEqual(["DISMISSED"]);
});

it("does not put back what a person took out of the queue, when a command's job is tried again", async () => {
  const shop = await startShop({ model: "none", manual: true });
  shop.repo.addRuleset({ mergeQueue: true });
  const pull = await shop.open({ "docs/a.md": "a\n" });
  await shop.command(pull, "/signalbox gate");
  shop.github.intercept({ match: "POST /repos/{owner}/{repo}/issues/{issue_number}/comments", fault: "502-before" });
  pull.comment("/signalbox merge");
  await shop.github.idle();
  await shop.deliver("command");
  expect(pull.queued).toBe(true);
  shop.clock.advance(2 * MINUTE);
  await shop.during(() => pull.dequeue("maintainer"));
  await shop.pass(20 * MINUTE);
  expect([pull.queued, pull.comments.at(-1).body]).toEqual([false, expect.stringContaining("Not merged")]);
});

it("keeps no second request beside a place in the queue", async () => {
  const shop = await startShop({ model: "none" });
  shop.repo.addRuleset({ mergeQueue: true });
  const pull = await shop.openBump();
  await shop.command(pull, "/signalbox merge");
  await shop.during(() => pull.setCheck(RUNNING));
  await shop.command(pull, "/signalbox merge");
  await shop.pass(2 * MINUTE);
  await shop.during(() => pull.dequeue("maintainer"));
  await shop.during(() => pull.setCheck({ name: "late" }));
  expect(pull.queued).toBe(false);
});

it("is not held by an approval that GitHub dismissed at a retarget", async () => {
  const shop = await startShop({ model: "none" });
  await shop.repo.setBranch("release", shop.repo.head());
  for (const branch of ["main", "release"]) shop.repo.protect({ approvals: 1, dismissStale: true }, branch);
  const pull = await shop.openBump();
  shop.github.intercept({ match: REVIEW_POST, after: () => pull.setCheck(RUNNING) });
  await shop.during(() => shop.post(pull, "steward", AUTO));
  shop.clock.advance(5000);
  await shop.during(() => pull.retarget("release"));
  await shop.during(() => pull.setCheck({ name: "late" }));
  // No workflow has run since, so the gate waits a little for one.
  await shop.pass(3 * MINUTE);
  expect(pull.merged).toBe(false);
  await shop.command(pull, "/signalbox merge");
  expect(pull.merged).toBe(true);
});

it.each([
  ["nothing", true, () => {}],
  ["a retarget", false, (pull) => pull.retarget("release")],
  [
    "a close",
    false,
    (pull) => {
      pull.close();
      return pull.reopen();
    },
  ],
])("after a rebase and %s, a security fix merges before the next sweep: %s", async (_name, merges, stop) => {
  const settings = { defaults: { steward: { securityFixesAtOnce: true } } };
  const shop = await startShop({ model: "none", autoRepos: ["acme/*"], settings });
  await shop.repo.setBranch("release", shop.repo.head());
  shop.repo.addAlert({ package: "alpha", range: "< 1.0.1" });
  const files = npmFiles({ ...VERSIONS, alpha: "1.0.1" });
  const pull = await shop.repo.openPullRequest({ files, author: "dependabot[bot]" });
  await shop.settle();
  await shop.during(() => pull.forcePush({ files, message: "Bump again" }));
  shop.clock.advance(MINUTE);
  await shop.during(() => stop(pull));
  await shop.during(() => pull.setCheck());
  await shop.pass(5 * MINUTE);
  expect(pull.merged).toBe(merges);
});

it("withdraws an approval after a push that GitHub did not show at first", async () => {
  const shop = await startShop({ manual: true, settings: { approveCleanVerdicts: true } });
  const pull = await shop.open({ "src/b.js": "b(); // FLAWLESS\n" }, { labels: ["ai-review"] });
  const approved = pull.head;
  const late = await shop.unheard(() => pull.push({ files: { "src/c.js": "c();\n" } }));
  const pushed = pull.head;
  await shop.unheard(() => shop.repo.setBranch(pull.branch, approved));
  for (const delivery of late) await shop.github.webhooks.post(delivery);
  for (const stage of ["plan", "audit", "dedupe", "publish", "gate", "gate"]) await shop.deliver(stage);
  expect(pull.reviews[0].state).toBe("APPROVED");
  await shop.unheard(() => shop.repo.setBranch(pull.branch, pushed));
  await shop.pass(2 * MINUTE);
  expect(pull.reviews[0].state).toBe("DISMISSED");
});

it.each(["pr-requester", "pr-steward"])(
  "lets %s merge nothing once a person dismisses a clean verdict",
  async (flow) => {
    const shop = await startShop({ settings: { approveCleanVerdicts: true } });
    const pull = await (flow === "pr-steward"
      ? shop.openBump()
      : shop.open({ "docs/a.md": "FLAWLESS\n" }, { labels: ["signalbox"] }));
    await shop.command(pull, "/signalbox review");
    await shop.during(() => pull.dismiss(pull.reviews.find(({ state }) => state === "APPROVED").id));
    await shop.sweep(flow, AUTO);
    expect(pull.merged).toBe(false);
    expect(await shop.command(pull, "/signalbox merge")).toContain("our approval of this head was dismissed");
  },
);

it("binds a sweep to the base that it found, though it yielded to a person's request", async () => {
  const shop = await startShop({ model: "none" });
  await shop.repo.setBranch("release", shop.repo.head());
  const pull = await shop.openBump();
  await shop.during(() => pull.setCheck(RUNNING));
  await shop.command(pull, "/signalbox merge");
  await shop.unheard(() => pull.setCheck({ ...RUNNING, name: "other" }));
  shop.github.intercept({
    match: ({ route, write }) => write && route.includes("check-runs"),
    fault: "502-before",
    async before() {
      await pull.retarget("release");
      for (const name of ["late", "other"]) pull.setCheck({ name });
    },
  });
  await shop.sweep("pr-steward", AUTO);
  await shop.pass(20 * MINUTE);
  expect([pull.base, pull.merged]).toEqual(["release", false]);
});

it("withdraws a clean verdict at a push while the policy cannot be read", async () => {
  const shop = await startShop({ settings: { approveCleanVerdicts: true, policyRepository: "acme/policy" } });
  await shop.github.createRepository({ name: "acme/policy", files: { "signalbox.yml": "" } });
  const pull = await shop.open({ "src/b.js": "b(); // FLAWLESS\n" }, { labels: ["ai-review"] });
  shop.expectErrors(/Server Error/);
  shop.clock.advance(20 * MINUTE);
  const match = ({ path, body }) => JSON.stringify([path, body?.variables]).includes("policy");
  shop.github.intercept({ match, fault: "502-before", times: Infinity });
  await shop.during(() => pull.push({ files: { "src/c.js": "c();\n" } }));
  shop.expectDeadLetters((await shop.deadLetters()).length);
  expect(pull.reviews[0].state).toBe("DISMISSED");
});

it.each([
  ["nothing", true, () => {}],
  ["a retarget", false, (_shop, pull) => pull.retarget("release")],
  ["a draft toggle", false, (_shop, pull) => [true, false].map((isDraft) => pull.setDraft(isDraft))],
  ["two days", false, (shop) => shop.clock.advance(48 * HOUR)],
])("after %s, a security fix's delayed sweep merges: %s", async (_name, merges, meanwhile) => {
  const settings = { defaults: { steward: { securityFixesAtOnce: true } } };
  const shop = await startShop({ model: "none", manual: true, autoRepos: ["acme/*"], settings });
  await shop.repo.setBranch("release", shop.repo.head());
  shop.repo.addAlert({ package: "alpha", range: "< 1.0.1" });
  const files = npmFiles({ ...VERSIONS, alpha: "1.0.1" });
  const pull = await shop.repo.openPullRequest({ files, author: "dependabot[bot]" });
  pull.setCheck();
  await shop.github.idle();
  for (const stage of ["plan", "dedupe", "publish", "gate", "gate"]) await shop.deliver(stage);
  await meanwhile(shop, pull);
  await shop.pass(5 * MINUTE);
  expect(pull.merged).toBe(merges);
});

it("lets no approval of a patch lift the major that a rebase makes of it", async () => {
  const filesAt = (alpha) => npmFiles({ ...VERSIONS, alpha });
  const shop = await startShop({ model: "none", files: filesAt("2.0.0") });
  shop.repo.protect({ strict: true, checks: ["test"] });
  const pull = await shop.open(filesAt("2.0.1"), { author: "renovate[bot]" });
  await shop.repo.commit({ files: { "README.md": "# Moved\n" } });
  await pull.review({ state: "APPROVED" });
  await shop.command(pull, "/signalbox merge");
  expect(pull.labels).toContain("rebase");
  await shop.repo.commit({ files: filesAt("1.0.0") });
  await pull.forcePush({ files: filesAt("2.0.1"), author: "renovate[bot]" });
  await shop.during(() => pull.setCheck());
  expect(await shop.command(pull, "/signalbox merge")).toContain("major");
  expect(pull.merged).toBe(false);
});

it("stops a sweep that has begun at a close, though it comes only after the reopening", async () => {
  const shop = await startShop({ model: "none", manual: true });
  const pull = await shop.openBump();
  await shop.json("/v1/sweeps", { flow: "pr-steward", ...AUTO });
  shop.clock.advance(MINUTE);
  pull.close();
  await pull.reopen();
  await shop.pass(5 * MINUTE);
  expect(pull.merged).toBe(false);
  await shop.sweep("pr-steward", AUTO);
  expect(pull.merged).toBe(true);
});

it("ends a sweep's request at a person's push that only a proposal has seen", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.openBump();
  await shop.during(() => pull.setCheck(RUNNING));
  await shop.sweep("pr-steward", AUTO);
  await shop.unheard(() => pull.push({ files: {}, by: "maintainer", author: "maintainer" }));
  await shop.command(pull, "/signalbox gate");
  await shop.pass(30 * MINUTE);
  await pull.forcePush({ files: npmFiles({ ...VERSIONS, alpha: "1.0.1" }), message: "Bump again" });
  await shop.during(() => pull.setCheck());
  await shop.pass(10 * MINUTE);
  expect(pull.merged).toBe(false);
});

it("hurries no security fix whose approval a person dismissed before the alert", async () => {
  const settings = { defaults: { steward: { securityFixesAtOnce: true } } };
  const shop = await startShop({ model: "none", autoRepos: ["acme/*"], settings });
  const pull = await shop.openBump();
  shop.github.intercept({ match: REVIEW_POST, after: () => pull.setCheck(RUNNING) });
  await shop.during(() => shop.post(pull, "steward", AUTO));
  await shop.during(() => pull.dismiss(pull.reviews[0].id));
  shop.repo.addAlert({ package: "alpha", range: "< 1.0.1" });
  await pull.forcePush({ files: npmFiles({ ...VERSIONS, alpha: "1.0.1" }), message: "Bump again" });
  await shop.during(() => pull.setCheck());
  await shop.pass(5 * MINUTE);
  expect(pull.merged).toBe(false);
});

it("withdraws the approval of a request that a dying dashboard call ended", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.openBump();
  const writer = await signedInAs(shop, "maintainer");
  const { html, csrf } = await writer.visit("/");
  const button = /action="([^"]+\/merge\?[^"]+)"/.exec(html)[1].replaceAll("&amp;", "&");
  await pull.forcePush({ files: npmFiles({ ...VERSIONS, alpha: "1.0.1" }), message: "Bump again" });
  await shop.during(() => pull.setCheck());
  shop.github.intercept({ match: REVIEW_POST, after: () => pull.setCheck(RUNNING) });
  await shop.during(() => shop.post(pull, "steward", AUTO));
  shop.github.intercept({ match: DISMISS, fault: "502-before" });
  await writer.visit(button, { csrf });
  expect(pull.reviews[0].state).toBe("APPROVED");
  await shop.pass(6 * MINUTE);
  expect(pull.reviews[0].state).toBe("DISMISSED");
});

it("keeps a writer's sweep to the repository that they could write to, though another takes its name", async () => {
  const shop = await startShop({ model: "none", manual: true });
  const other = await shop.github.createRepository({ name: "acme/next", files: npmFiles(VERSIONS) });
  const pull = await other.openPullRequest({
    files: npmFiles({ ...VERSIONS, alpha: "1.0.1" }),
    author: "dependabot[bot]",
  });
  await shop.during(() => pull.setCheck());
  const headers = { authorization: `Bearer ${shop.github.userToken("contributor")}` };
  const body = JSON.stringify({ flow: "pr-steward", ...AUTO, repos: ["acme/shop"] });
  expect((await shop.api("/v1/sweeps", { method: "POST", headers, body })).status).toBe(202);
  shop.repo.rename("shop-old");
  other.rename("shop");
  await shop.pass(5 * MINUTE);
  expect(pull.merged).toBe(false);
});

it("lets no sweep whose head has gone replace the request that an approval stands on", async () => {
  const shop = await startShop({ model: "none", manual: true });
  const pull = await shop.openBump();
  await shop.during(() => pull.setCheck(RUNNING));
  await shop.sweep("pr-steward", AUTO);
  shop.clock.advance(HOUR);
  shop.github.intercept({
    match: ({ route }) => route.includes("dependabot/alerts"),
    fault: "502-before",
    async before() {
      await pull.forcePush({ files: npmFiles({ ...VERSIONS, alpha: "1.0.1" }), message: "Bump again" });
      pull.setCheck();
    },
  });
  shop.github.intercept({ match: REVIEW_POST, after: () => pull.setCheck(RUNNING) });
  await shop.sweep("pr-steward", AUTO);
  await shop.pass(20 * MINUTE);
  await shop.during(() => pull.setCheck({ name: "late" }));
  expect(pull.merged).toBe(true);
});

it("takes no person with the bot's bare name for the bot", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.openBump();
  await shop.during(() => pull.setCheck(RUNNING));
  await shop.sweep("pr-steward", AUTO);
  await pull.forcePush({ files: npmFiles({ ...VERSIONS, alpha: "1.0.1" }), message: "Bump again", by: "dependabot" });
  await shop.during(() => pull.setCheck());
  expect(pull.merged).toBe(false);
});

it("hurries no security fix whose request by API has failed", async () => {
  const settings = { defaults: { steward: { securityFixesAtOnce: true } } };
  const shop = await startShop({ model: "none", autoRepos: ["acme/*"], settings });
  const pull = await shop.openBump();
  await shop.during(() => pull.setCheck({ name: "late", conclusion: "failure" }));
  await shop.post(pull, "steward", AUTO);
  shop.repo.addAlert({ package: "alpha", range: "< 1.0.1" });
  await shop.during(() => pull.setCheck({ name: "late", rerun: true }));
  await shop.pass(5 * MINUTE);
  expect(pull.merged).toBe(false);
});

it("keeps a dismissal whose review is edited to name another head", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.openBump();
  shop.github.intercept({ match: REVIEW_POST, after: () => pull.setCheck(RUNNING) });
  await shop.sweep("pr-steward", AUTO);
  const [{ id, body }] = pull.reviews;
  await shop.during(() => [pull.dismiss(id), pull.editReview(id, body.replace(pull.head, "a".repeat(40)))]);
  await shop.during(() => pull.setCheck({ name: "late" }));
  await shop.sweep("pr-steward", AUTO);
  expect(pull.merged).toBe(false);
});
