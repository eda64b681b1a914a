import { describe, expect, it } from "vitest";
import { npmFiles } from "../../infra/sandbox/demo-files.ts";
import { DAY, HOUR } from "../../shared/util/time.ts";
import { checkNamed, DEPENDABOT, found, holds, marked, startShop, VERSIONS } from "../support/shop.ts";

const REVIEW_POST = "POST /repos/{owner}/{repo}/pulls/{pull_number}/reviews";
const MERGE = "PUT /repos/{owner}/{repo}/pulls/{pull_number}/merge";
const DISMISS = "PUT /repos/{owner}/{repo}/pulls/{pull_number}/reviews/{review_id}/dismissals";
const AUTO = { autonomy: "auto" };
const BUMP = npmFiles({ ...VERSIONS, alpha: "1.0.1" });

const approvalsOf = (pull) => marked(pull.reviews, "approval").map(({ state }) => state);

/** A bump that Signalbox has approved, and that waits for a check which started just then. */
async function approvedAndWaiting() {
  const shop = await startShop({ model: "none" });
  shop.repo.protect({ approvals: 1 });
  const pull = await shop.openBump();
  shop.github.intercept({ match: REVIEW_POST, after: () => pull.setCheck({ name: "late", status: "in_progress" }) });
  await shop.post(pull, "steward", AUTO);
  await shop.settle();
  expect(approvalsOf(pull)).toEqual(["APPROVED"]);
  return { shop, pull };
}

describe("our approval", () => {
  it("is withdrawn when a person pushes to the bot's branch", async () => {
    const { shop, pull } = await approvedAndWaiting();
    await pull.push({ files: { "src/a.js": "1\n" }, author: "contributor" });
    pull.setCheck();
    await shop.settle();
    expect([approvalsOf(pull), await pull.mergeState()]).toEqual([["DISMISSED"], "BLOCKED"]);
  });

  it("is withdrawn when GitHub has moved it to a new head with the same content", async () => {
    const { shop, pull } = await approvedAndWaiting();
    await pull.forcePush({ files: BUMP, author: "contributor" });
    expect(pull.reviews[0].commit).toBe(pull.head);
    await shop.settle();
    expect(approvalsOf(pull)).toEqual(["DISMISSED"]);
  });

  it("is replaced at a new base, where GitHub does not let us dismiss it", async () => {
    const { shop, pull } = await approvedAndWaiting();
    await shop.repo.setBranch("release", shop.repo.head());
    shop.repo.protect({ approvals: 1 }, "release");
    shop.github.intercept({ match: DISMISS, fault: "forbidden", times: Infinity });
    await shop.during(() => pull.retarget("release"));
    expect(pull.reviews.map(({ state }) => state)).toEqual(["APPROVED", "CHANGES_REQUESTED"]);
  });

  it("of a clean verdict is withdrawn at a new base, and when a blocker is found after all", async () => {
    const shop = await startShop({ settings: { approveCleanVerdicts: true } });
    await shop.repo.commit({ branch: "middle", files: { "src/a.js": "a(); // FLAWLESS\n" } });
    const open = (path, base) => shop.open({ [path]: "b(); // FLAWLESS\n" }, { base, labels: ["ai-review"] });
    const [moved, misjudged] = [await open("src/b.js", "middle"), await open("src/c.js", "main")];
    const verdicts = () => [moved, misjudged].map((pull) => marked(pull.reviews, "verdict")[0].state);
    expect(verdicts()).toEqual(["APPROVED", "APPROVED"]);

    await shop.during(() => moved.retarget("main"));
    const blocker = found({ path: "src/c.js", quote: "b();", severity: "blocker" });
    shop.model.intercept(({ purpose }) => (purpose === "find" ? blocker : undefined));
    await shop.command(misjudged, "/signalbox review full");
    expect(verdicts()).toEqual(["DISMISSED", "DISMISSED"]);
  });

  it("is withdrawn when the request runs out, and that holds no later request", async () => {
    const { shop, pull } = await approvedAndWaiting();
    shop.clock.advance(DAY + HOUR);
    await shop.runSchedule({ v: 1 });
    await shop.settle();
    expect(approvalsOf(pull)).toEqual(["DISMISSED"]);
    expect((await shop.get(pull, "proposal")).outcome).toBe("approved");

    pull.setCheck({ name: "late" });
    await shop.settle();
    expect(pull.merged).toBe(false);
    expect(await shop.post(pull, "steward", AUTO)).toMatchObject({ outcome: "approved-and-merged" });
  });
});

it("ends a request at each thing that is done and undone while no webhook arrives", async () => {
  const shop = await startShop({ model: "none" });
  await shop.repo.setBranch("release", shop.repo.head());
  const detours = {
    nothing() {},
    close: async (pull) => [pull.close(), await pull.reopen()],
    draft: (pull) => [pull.setDraft(true), pull.setDraft(false)],
    retarget: async (pull) => [await pull.retarget("release"), await pull.retarget("main")],
    async forcePush(pull) {
      const { head } = pull;
      await pull.forcePush({ files: { "src/a.js": "1\n" } });
      await pull.pushCommit(head);
    },
    label: (pull) => [pull.unlabel("signalbox"), pull.label("signalbox")],
  };
  const pulls = {};
  for (const name of Object.keys(detours)) {
    pulls[name] = await shop.repo.openPullRequest({ files: { [`docs/${name}.md`]: "x\n" }, labels: ["signalbox"] });
    pulls[name].setCheck({ status: "in_progress" });
  }
  await shop.sweep("pr-requester", { ...AUTO, repos: ["acme/shop"] });

  const { transport } = shop.github.webhooks;
  shop.github.webhooks.transport = async () => 202;
  for (const [name, detour] of Object.entries(detours)) await detour(pulls[name]);
  await shop.github.idle();
  shop.github.webhooks.transport = transport;
  for (const pull of Object.values(pulls)) pull.setCheck();
  await shop.settle();
  expect(Object.keys(pulls).filter((name) => pulls[name].merged)).toEqual(["nothing"]);
});

it("merges into no other base than the one that was asked for", async () => {
  const shop = await startShop({ model: "none" });
  await shop.repo.setBranch("release", shop.repo.head());
  const asks = [
    (pull) => pull.clickButton("Signalbox gate", "merge"),
    (pull) => pull.comment(`/signalbox merge ${pull.head}`),
  ];
  for (const [index, ask] of asks.entries()) {
    const pull = await shop.open({ [`docs/${index}.md`]: "x\n" });
    shop.clock.advance(2000);
    await shop.during(() => [ask(pull), pull.retarget("release")]);
    expect(pull.merged).toBe(false);
    const proposal = await shop.post(pull, "expedite", { ...AUTO, head: pull.head, base: "main" });
    expect(holds(proposal)).toEqual({ "head-unchanged": "fail" });
  }
});

it("obeys a pause that comes between the approval and the merge, though its webhook is lost", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.openBump();
  shop.github.webhooks.transport = async () => 202;
  shop.github.intercept({ match: REVIEW_POST, after: () => pull.comment("/signalbox pause") });
  await shop.post(pull, "steward", AUTO);
  await shop.settle();
  expect([pull.merged, approvalsOf(pull)]).toEqual([false, ["DISMISSED"]]);
});

it.each([
  ["is paused", (shop, pull) => shop.command(pull, "/signalbox pause")],
  [
    "is paused and resumed at once",
    (shop, pull) => shop.during(() => [pull.comment("/signalbox pause"), pull.comment("/signalbox resume")]),
  ],
  ["is a draft for a moment", (shop, pull) => shop.during(() => [pull.setDraft(true), pull.setDraft(false)])],
  [
    "is paused, and that event is lost",
    async (shop, pull) => {
      const { transport } = shop.github.webhooks;
      shop.github.webhooks.transport = () => 202;
      await shop.during(() => pull.comment("/signalbox pause"));
      shop.github.webhooks.transport = transport;
      await shop.during(() => pull.label("other"));
    },
  ],
  ["is dropped by GitHub", (shop, pull) => shop.during(() => pull.dequeue())],
])("does not stay queued when it %s", async (_name, act) => {
  const shop = await startShop({ model: "none" });
  shop.repo.addRuleset({ mergeQueue: true });
  const pull = await shop.openBump();
  expect(await shop.post(pull, "steward", AUTO)).toMatchObject({ outcome: "queued" });
  await shop.settle();
  expect(approvalsOf(pull)).toEqual(["APPROVED"]);

  await act(shop, pull);
  expect([pull.queued, approvalsOf(pull)]).toEqual([false, ["DISMISSED"]]);
  expect((await shop.get(pull, "proposal")).outcome).toBe("approved");
});

it("leaves the merge queue when a sweep's label comes off, even for a moment", async () => {
  const shop = await startShop({ model: "none" });
  shop.repo.addRuleset({ mergeQueue: true });
  const open = (name) => shop.open({ [`docs/${name}.md`]: "x\n" }, { labels: ["signalbox"] });
  const [swept, asked] = [await open("a"), await open("b")];
  await shop.post(asked, "expedite", AUTO);
  await shop.sweep("pr-requester", { ...AUTO, repos: ["acme/shop"] });
  expect([swept.queued, asked.queued]).toEqual([true, true]);
  shop.clock.advance(2000);
  await shop.during(() => [swept.unlabel("signalbox"), swept.label("signalbox"), asked.unlabel("signalbox")]);
  expect([swept.queued, asked.queued]).toEqual([false, true]);
});

it("outlasts a merge state that stays blocked for a while", async () => {
  const shop = await startShop({ model: "none" });
  shop.repo.protect({ checks: ["test"] });
  const pull = await shop.repo.openPullRequest({ files: BUMP, author: DEPENDABOT });
  pull.setCheck({ status: "in_progress" });
  await shop.settle();
  await shop.post(pull, "steward", AUTO);
  shop.github.settings.staleBlockedReads = 3;
  await shop.during(() => pull.setCheck());
  expect([shop.github.settings.staleBlockedReads, pull.merged]).toEqual([0, true]);
});

it("sends one merge at a time into a branch", async () => {
  const shop = await startShop({ model: "none" });
  const [first, second] = [await shop.open({ "docs/a.md": "a\n" }), await shop.open({ "docs/b.md": "b\n" })];
  let meanwhile;
  shop.github.intercept({
    match: MERGE,
    async before() {
      const path = `/v1/repos/acme/shop/pulls/${second.number}/expedite`;
      const { ok } = await shop.api(path, { method: "POST", body: JSON.stringify(AUTO) });
      meanwhile = { ok, merged: second.merged };
    },
  });
  await shop.post(first, "expedite", AUTO);
  expect([meanwhile, first.merged]).toEqual([{ ok: false, merged: false }, true]);
});

it("reviews no push that a fork makes just after a maintainer's request", async () => {
  const shop = await startShop();
  const pull = await shop.open({ "src/a.js": "1\n" }, { fork: true, author: "outsider" });
  const { head } = pull;
  shop.clock.advance(2000);
  const { calls } = await shop.during(async () => {
    await pull.push({ files: { "src/a.js": "2\n" } });
    pull.comment(`/signalbox review ${head.slice(0, 7)}`);
  });
  expect(calls).toEqual([]);
});

it("shows the worse result of two pull requests at one head", async () => {
  const shop = await startShop({
    config: "checks:\n  - name: schema\n    when: db/\n    question: Does behaviour change?\n",
  });
  const middle = await shop.repo.commit({ branch: "middle", files: { "db/a.js": "drop(); // BEHAVIOUR\n" } });
  await shop.repo.setBranch("top", middle);
  const head = await shop.repo.commit({ branch: "top", files: { "docs/a.md": "x\n" } });
  const first = await shop.open(undefined, { head });
  expect(checkNamed(first, "Signalbox / schema").conclusion).toBe("failure");

  await shop.open(undefined, { head, base: "middle" });
  expect(checkNamed(first, "Signalbox / schema").conclusion).toBe("failure");
});

it("leaves the merge queue when the approval that lifted a wait is dismissed", async () => {
  const shop = await startShop({ model: "none", settings: { defaults: { steward: { minimumAge: "3d" } } } });
  shop.repo.addRuleset({ mergeQueue: true });
  const pull = await shop.openBump();
  const approval = await pull.review({ state: "APPROVED" });
  expect(await shop.post(pull, "steward", AUTO)).toMatchObject({ outcome: "queued" });
  await shop.during(() => pull.dismiss(approval));
  expect(pull.queued).toBe(false);
});

it("does not expedite a bot's edit of a setting that loads code", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open({ ".prettierrc": "plugins: [./NOTICE]\n" }, { author: DEPENDABOT });
  expect(holds(await shop.post(pull, "expedite", AUTO))).toEqual({ "change-class": "fail" });
});

it.each([
  ["an owner, of this head", "maintainer", false, true],
  ["an owner, of an earlier head", "maintainer", true, false],
  ["a known agent", "helper-agent", false, false],
])("decides whether an approval by %s stands for a code owner's", async (_name, by, isPushed, merges) => {
  const files = { ".github/CODEOWNERS": `/docs/ @${by}\n` };
  const shop = await startShop({ model: "none", files, settings: { knownAgentLogins: ["helper-agent"] } });
  shop.repo.setCollaborator("helper-agent", "write");
  shop.repo.protect({ codeOwners: true, approvals: 0 });
  const pull = await shop.open({ "docs/a.md": "a\n" });
  await shop.during(() => pull.review({ by, state: "APPROVED" }));
  if (isPushed) await shop.push(pull, { "docs/a.md": "b\n" });
  await shop.post(pull, "expedite", AUTO);
  expect(pull.merged).toBe(merges);
});

it("lets no author who has lost write access lift a maintainer's pause that they repeated", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open({ "docs/a.md": "a\n" });
  for (const by of ["maintainer", "contributor"]) await shop.command(pull, "/signalbox pause", by);
  shop.repo.setCollaborator("contributor", "read");
  shop.clock.advance(5000);
  expect(await shop.command(pull, "/signalbox resume", "contributor")).toContain("write access");
});

it("counts no person's approval from before a retarget", async () => {
  const shop = await startShop({ model: "none" });
  shop.repo.protect({ approvals: 1 });
  await shop.repo.commit({ branch: "middle", files: { "docs/unseen.md": "x\n" } });
  const pull = await shop.open({ "docs/a.md": "a\n" }, { base: "middle" });
  const approve = () => shop.during(() => pull.review({ by: "maintainer", state: "APPROVED" }));
  await approve();
  await shop.during(() => pull.retarget("main", "contributor"));
  shop.clock.advance(600_000);
  expect(await shop.command(pull, "/signalbox merge")).toContain("1 approval required; 0 at this head");
  await approve();
  await shop.command(pull, "/signalbox merge");
  expect(pull.merged).toBe(true);
});

it("has a sweep ask no reviewer during a pause", async () => {
  const shop = await startShop({ model: "none", config: "requester: { reviewers: [maintainer] }\n" });
  const pull = await shop.open({ "docs/a.md": "a\n" }, { labels: ["signalbox"] });
  await shop.command(pull, "/signalbox self-review\nChanged: a\nVerified: b\nReady: c", "contributor");
  for (const [command, reviewers] of [
    ["pause", []],
    ["resume", ["maintainer"]],
  ]) {
    await shop.command(pull, `/signalbox ${command}`);
    await shop.sweep("pr-requester");
    expect(pull.requestedReviewers).toEqual(reviewers);
  }
});
