import { createHash } from "node:crypto";
import { expect, it } from "vitest";
import { editTree } from "../../infra/sandbox/github/git/edit-tree.ts";
import { HOUR, MINUTE } from "../../shared/util/time.ts";
import { checkNamed, holds, marked, promptOf, startShop } from "../support/shop.ts";

const AUTO = { autonomy: "auto" };
const CHECKED = {
  settings: { approveCleanVerdicts: true },
  config: "checks:\n  - name: schema\n    when: db/\n    question: Does behaviour change?\n",
};
const MIGRATION = { "db/a.js": "drop(); // BEHAVIOUR\n" };
const CLEAN = { "src/b.js": "b(); // FLAWLESS\n" };

function verdictsOf(pull) {
  return marked(pull.reviews, "verdict").map(({ state }) => state);
}

/** Two commits on one parent, with different pages, whose SHAs start alike. */
async function lookalikes({ history }, parent) {
  const trees = [];
  for (const text of ["seen\n", "unseen\n"])
    trees.push(await editTree(history.store, history.get(parent).tree, { "docs/a.md": text }));
  const found = [new Map(), new Map()];
  for (let count = 0; ; count++) {
    const person = "outsider <outsider@shop.example> 1700000000 +0000";
    const side = count % 2;
    const body = `tree ${trees[side]}\nparent ${parent}\nauthor ${person}\ncommitter ${person}\n\n${count}\n`;
    const prefix = createHash("sha1").update(`commit ${body.length}\0${body}`).digest("hex").slice(0, 7);
    found[side].set(prefix, body);
    if (!found[1 - side].has(prefix)) continue;
    const shas = found.map((bodies) => history.store.writeObject("commit", Buffer.from(bodies.get(prefix))));
    for (const sha of shas) await history.load(sha);
    return shas;
  }
}

it("wants the whole SHA where two heads start alike", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open({ "docs/a.md": "first\n" }, { fork: true, author: "outsider" });
  const [seen, unseen] = await lookalikes(pull.pull.repository, shop.repo.head());
  for (const sha of [seen, unseen]) await shop.during(() => pull.pushCommit(sha));
  await shop.during(() => pull.setCheck());
  expect(await shop.command(pull, `/signalbox merge ${seen.slice(0, 7)}`)).toContain("all 40 digits");
  expect(pull.merged).toBe(false);
  await shop.command(pull, `/signalbox merge ${unseen}`);
  expect(pull.merged).toBe(true);
});

it("wants the whole SHA where a lookalike may have come and gone unseen", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open({ "docs/a.md": "first\n" }, { fork: true, author: "outsider" });
  const [seen, unseen] = await lookalikes(pull.pull.repository, shop.repo.head());
  await shop.unheard(async () => [await pull.pushCommit(seen), await pull.pushCommit(unseen), pull.setCheck()]);
  expect(await shop.command(pull, `/signalbox merge ${seen.slice(0, 7)}`)).toContain("all 40 digits");
  await shop.unheard(() => pull.forcePush({ files: { "docs/a.md": "next\n" } }));
  expect(await shop.command(pull, "/signalbox merge")).toContain(`/signalbox merge ${pull.head}`);
  expect(pull.merged).toBe(false);
});

it("wants the base with a head that has had two", async () => {
  const shop = await startShop({ model: "none" });
  await shop.repo.setBranch("release", shop.repo.head());
  const pull = await shop.open({ "docs/a.md": "a\n" });
  await shop.during(() => pull.retarget("release", "contributor"));
  await expect(shop.post(pull, "expedite", { ...AUTO, head: pull.head })).rejects.toThrow(/Send `base`/);
  await shop.post(pull, "expedite", { ...AUTO, head: pull.head, base: "release" });
  expect(pull.merged).toBe(true);
});

it("shows no green gate and no button on a commit that two pull requests have", async () => {
  const shop = await startShop({ model: "none" });
  await shop.repo.setBranch("release", shop.repo.head());
  const first = await shop.open({ "docs/a.md": "a\n" });
  const second = await shop.open(undefined, { head: first.head, base: "release" });
  await shop.during(() => second.setCheck({ suite: "second" }));
  expect(checkNamed(first, "Signalbox gate")).toMatchObject({ conclusion: "neutral", actions: [] });

  await shop.during(() => first.close());
  await shop.command(second, "/signalbox gate");
  expect(checkNamed(second, "Signalbox gate").conclusion).toBe("success");
  const [click] = await shop.unheard(() => second.clickButton("Signalbox gate", "merge"));
  await shop.during(() => first.reopen());
  expect(checkNamed(first, "Signalbox gate")).toMatchObject({ conclusion: "neutral", actions: [] });
  await shop.during(() => shop.github.webhooks.post(click));
  expect([first.merged, second.merged]).toEqual([false, false]);
  expect(second.comments.at(-1).body).toContain("Another pull request has this commit");
});

it("takes back an approval and a green check at a retarget, while a review is still running", async () => {
  const shop = await startShop({ manual: true, ...CHECKED });
  await shop.repo.commit({ branch: "middle", files: MIGRATION });
  const pull = await shop.open(CLEAN, { base: "middle", labels: ["ai-review"] });
  expect(verdictsOf(pull)).toEqual(["APPROVED"]);
  async function runAllButModel() {
    for (let round = 0; round < 4; round++) {
      await shop.github.idle();
      for (const queue of ["command", "plan", "gate", "publish"]) while (await shop.deliver(queue));
      shop.clock.advance(MINUTE / 6);
    }
  }
  shop.clock.advance(HOUR);
  pull.comment("/signalbox review full", "contributor");
  await runAllButModel();
  await pull.retarget("main", "contributor");
  await runAllButModel();
  expect(verdictsOf(pull)).toEqual(["DISMISSED"]);
  expect(checkNamed(pull, "Signalbox / schema").conclusion).not.toBe("success");
  await shop.settle();
});

it("judges anew a change that has grown by commits which a force push took off its base", async () => {
  const shop = await startShop(CHECKED);
  const before = shop.repo.head();
  await shop.repo.commit({ files: MIGRATION });
  const pull = await shop.open(CLEAN, { labels: ["ai-review"] });
  expect(verdictsOf(pull)).toEqual(["APPROVED"]);
  shop.clock.advance(HOUR);
  await shop.during(() => shop.repo.setBranch("main", before));
  await shop.command(pull, "/signalbox gate");
  expect([verdictsOf(pull)[0], checkNamed(pull, "Signalbox / schema").conclusion]).toEqual(["DISMISSED", "failure"]);
});

it("ends a person's request at a failure that `gate` shows", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.repo.openPullRequest({ files: { "docs/a.md": "a\n" } });
  await shop.during(() => pull.setCheck({ status: "in_progress" }));
  await shop.command(pull, "/signalbox merge");
  await shop.repo.commit({ files: { ".github/signalbox.yml": "gate: { protectedPaths: [docs/] }\n" } });
  await shop.command(pull, "/signalbox gate");
  expect(holds(await shop.get(pull, "proposal"))["change-class"]).toBe("fail");
  await shop.repo.commit({ files: { ".github/signalbox.yml": null } });
  await shop.during(() => pull.setCheck());
  expect(pull.merged).toBe(false);
});

it("keeps a button that an open page may still show bound to the base that it was for", async () => {
  const shop = await startShop({ model: "none" });
  await shop.repo.setBranch("release", shop.repo.head());
  const pull = await shop.open({ "docs/a.md": "a\n" });
  const { id, externalId } = checkNamed(pull, "Signalbox gate");
  await shop.during(() => pull.retarget("release", "contributor"));
  expect(pull.checkRuns.find((run) => run.id === id).externalId).toBe(externalId);
  await shop.during(() => pull.clickButton("Signalbox gate", "merge"));
  expect(pull.merged).toBe(true);
});

it("reviews no stranger's fork for a click that may have been made on a writer's pull request", async () => {
  const shop = await startShop();
  await shop.repo.setBranch("old", shop.repo.head());
  await shop.repo.commit({ files: { "src/between.js": "between();\n" } });
  const own = await shop.open({ "src/a.js": "a();\n" }, { author: "maintainer" });
  const fork = await shop.open(undefined, { head: own.head, base: "old", fork: true, author: "outsider" });
  shop.clock.advance(5000);
  const { calls } = await shop.during(() => own.rerequestSuite("maintainer"));
  expect(calls).toEqual([]);
  expect(fork.comments.at(-1).body).toContain("To review this one, comment");
});

it("takes no head without a base after a retarget, even a new one", async () => {
  const shop = await startShop({ model: "none" });
  await shop.repo.setBranch("release", shop.repo.head());
  await shop.unheard(async () => (await shop.open({ "docs/a.md": "a\n" })).retarget("release"));
  const [pull] = shop.repo.pulls;
  const ask = () => shop.postAs("maintainer", pull, "expedite", { autonomy: "auto", head: pull.head });
  shop.clock.advance(600_000);
  expect(JSON.stringify(await ask())).toContain("Send `base` with `head`");
  await shop.push(pull, { "docs/a.md": "b\n" });
  expect(JSON.stringify(await ask())).toContain("Send `base` with `head`");
  expect(pull.merged).toBe(false);
});

it("refuses a click that may have been made on a pull request of which no news has come", async () => {
  const shop = await startShop({ model: "none" });
  await shop.repo.setBranch("release", shop.repo.head());
  const first = await shop.open({ "docs/a.md": "x\n" }, { base: "release" });
  await shop.unheard(() => shop.repo.openPullRequest({ head: first.head }));
  await shop.during(() => first.clickButton("Signalbox gate", "merge"));
  expect(first.merged).toBe(false);
  expect(first.comments.at(-1).body).toContain("Another pull request has this commit");
});

it("refuses a click from before a retarget and back, however much has happened since", async () => {
  const shop = await startShop({ model: "none" });
  await shop.repo.setBranch("release", shop.repo.head());
  const pull = await shop.open({ "docs/a.md": "a\n" });
  const [click] = await shop.unheard(async () => {
    pull.clickButton("Signalbox gate", "merge");
    for (const base of ["release", "main"]) await pull.retarget(base);
    for (let count = 0; count < 40; count++) pull.setDraft(count % 2 === 0);
  });
  shop.clock.advance(600_000);
  await shop.during(() => shop.github.webhooks.post(click));
  expect(pull.merged).toBe(false);
  expect(pull.comments.at(-1).body).toContain("after that button was shown");
});

it("gives no verdict on what was read before the base was force-pushed", async () => {
  const shop = await startShop({ manual: true, ...CHECKED });
  const before = shop.repo.head();
  await shop.repo.commit({ files: MIGRATION });
  const pull = await shop.repo.openPullRequest({ files: CLEAN, labels: ["ai-review"] });
  await shop.github.idle();
  await shop.deliver("plan");
  await shop.repo.setBranch("main", before);
  const wasRead = [];
  shop.github.intercept({
    match: ({ body }) => body?.event === "APPROVE",
    before: () => wasRead.push(shop.model.calls.some((call) => promptOf(call).includes("db/a.js"))),
  });
  await shop.settle();
  expect([wasRead.includes(false), checkNamed(pull, "Signalbox / schema").conclusion]).toEqual([false, "failure"]);
});

it("takes no outside verdict on a claim from before the base was force-pushed", async () => {
  const shop = await startShop({ model: "none" });
  const before = shop.repo.head();
  await shop.repo.commit({ files: MIGRATION });
  const pull = await shop.open(CLEAN);
  const { head } = await shop.post(pull, "claim", { reviewer: "agent" });
  await shop.during(() => shop.repo.setBranch("main", before));
  await expect(shop.post(pull, "complete", { reviewer: "agent", head, findings: [] })).rejects.toThrow(/Claim again/);
});

it.each([
  ["closed", (other) => other.close("contributor")],
  ["pushed to", (other) => other.push({ files: { "docs/b.md": "b\n" } })],
])("refuses a click on another pull request that has since been %s", async (_name, change) => {
  const shop = await startShop({ model: "none" });
  await shop.repo.setBranch("scratch", shop.repo.head());
  const pull = await shop.open({ "docs/a.md": "a\n" });
  const opened = await shop.unheard(() => shop.repo.openPullRequest({ head: pull.head, base: "scratch" }));
  const other = shop.repo.pulls[1];
  const [click] = await shop.unheard(() => other.clickButton("Signalbox gate", "merge", "maintainer"));
  for (const delivery of opened) await shop.during(() => shop.github.webhooks.post(delivery));
  await shop.during(() => change(other));
  await shop.during(() => shop.github.webhooks.post(click));
  expect([pull.merged, pull.comments.at(-1).body]).toEqual([false, expect.stringContaining("or just had it")]);
});
