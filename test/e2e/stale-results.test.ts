import { describe, expect, it } from "vitest";
import { checkNamed, found, holds, startShop, summaryOf } from "../support/shop.ts";

const AUTO = { autonomy: "auto" };
const CHECK = "checks:\n  - name: docs-drift\n    question: Does behaviour change?\n";
const BLOCKER = "wipe(); // BUG\n";

function audited(evidence) {
  return { answer: { json: { code: "fixed", evidence, replies: "none", declineReplyId: "", answer: "" } } };
}

describe("a finding", () => {
  it("reopens when a revert lands on a patch whose review was told not to repeat it", async () => {
    const shop = await startShop();
    const pull = await shop.open({ "src/a.js": BLOCKER });
    shop.model.intercept(({ purpose }) => (purpose === "find" ? found() : undefined));
    const statuses = [];
    for (const text of [`// Note\n${BLOCKER}`, "// Note\n", `// Note\n${BLOCKER}`]) {
      await shop.push(pull, { "src/a.js": text });
      statuses.push(...(await shop.findings(pull)).map(({ status }) => status));
    }
    expect(statuses).toEqual(["open", "fixed", "open"]);
  });

  it("is fixed from another file once someone points there, and reopens when that line goes", async () => {
    const shop = await startShop();
    const pull = await shop.open({ "src/a.js": BLOCKER });
    await shop.push(pull, { "src/guard.js": "requireAdmin(); // FLAWLESS\n" });
    shop.model.intercept(({ purpose }) => (purpose === "audit" ? audited("wipe();") : undefined));
    await shop.during(() => pull.reply(pull.threads[0].id, "It is fine.", "outsider"));
    expect(await shop.findings(pull)).toMatchObject([{ status: "open" }]);

    shop.model.intercept(({ purpose }) => (purpose === "audit" ? audited("requireAdmin();") : undefined));
    await shop.during(() => pull.reply(pull.threads[0].id, "See guard.js.", "contributor"));
    expect(await shop.findings(pull)).toMatchObject([{ status: "fixed" }]);
    await shop.push(pull, { "src/guard.js": null });
    expect(await shop.findings(pull)).toMatchObject([{ status: "open" }]);
  });

  it("that was declined stays so however it is reworded, but hides no blocker on its line", async () => {
    const shop = await startShop();
    const pull = await shop.open({ "src/a.js": "query(input); // FIXME\n" });
    const [{ id, quote }] = await shop.findings(pull);
    await shop.command(pull, `/signalbox decline ${id}`, "contributor");
    const twins = [
      { path: "src/a.js", quote, title: "Reworded" },
      { path: "src/a.js", quote, title: "Injection", severity: "blocker" },
    ];
    shop.model.intercept(({ purpose }) => (purpose === "find" ? found(...twins) : undefined));
    await shop.command(pull, "/signalbox review full");
    expect(await shop.findings(pull)).toMatchObject([
      { title: "Injection", status: "open" },
      { id, status: "declined" },
    ]);
  });

  it("that is settled leaves a notice when GitHub will not let the verdict be withdrawn", async () => {
    const shop = await startShop();
    const pull = await shop.open({ "src/a.js": BLOCKER }, { labels: ["ai-review"] });
    shop.github.intercept({ match: ({ route }) => route.endsWith("/dismissals"), fault: "forbidden", times: 9 });
    await shop.push(pull, { "src/a.js": "// FLAWLESS\n" });
    expect(summaryOf(pull)).toContain("did not let Signalbox withdraw");
  });
});

describe("nothing merges on a result from before", () => {
  it("the model's key was stored", async () => {
    const shop = await startShop();
    const key = shop.secrets.get("model");
    shop.secrets.set("model", JSON.stringify({ v: 1 }));
    const [keyless, pull] = [await shop.open({ "docs/a.md": "x\n" }), await shop.open({ "docs/b.md": "BUG\n" })];
    await shop.command(keyless, "/signalbox merge");
    shop.secrets.set("model", key);
    shop.clock.advance(61_000);
    await shop.command(pull, "/signalbox merge");
    expect([keyless.merged, pull.merged, pull.threads.length]).toEqual([true, false, 1]);
  });

  it("a repository check was added", async () => {
    const shop = await startShop();
    const pull = await shop.open({ "docs/a.md": "BEHAVIOUR FLAWLESS\n" });
    const bump = await shop.openBump();
    await shop.repo.commit({ files: { ".github/signalbox.yml": CHECK } });
    await shop.sweep("pr-steward");
    expect(checkNamed(bump, "Signalbox / docs-drift").conclusion).toBe("neutral");
    await shop.during(() => shop.post(pull, "expedite", AUTO));
    expect([pull.merged, checkNamed(pull, "Signalbox / docs-drift").conclusion]).toEqual([false, "failure"]);
  });

  it("the configuration was repaired, which its own required check does not block", async () => {
    const shop = await startShop({ config: `${CHECK}typo: 1\n` });
    const pull = await shop.open({ "docs/a.md": "FLAWLESS\n" });
    const repair = await shop.open({ ".github/signalbox.yml": CHECK });
    expect([pull, repair].map((one) => checkNamed(one, "Signalbox / docs-drift").conclusion)).toEqual([
      "action_required",
      "neutral",
    ]);
    await repair.merge();
    await shop.during(() => shop.post(pull, "expedite"));
    expect(holds(await shop.get(pull, "proposal"))).toEqual({ autonomy: "fail" });
  });
});

describe("a sweep's auto ends", () => {
  it("with a push while the sweep waits for the review", async () => {
    const shop = await startShop();
    shop.github.webhooks.transport = async () => 202;
    const pull = await shop.open({ "docs/a.md": "FLAWLESS\n" }, { labels: ["signalbox"] });
    const found = pull.head;
    shop.model.intercept(async () => {
      if (pull.head !== found) return;
      await pull.push({ files: { "docs/a.md": "Other, FLAWLESS\n" } });
      pull.setCheck();
    });
    expect((await shop.sweep("pr-requester", AUTO)).counts).toMatchObject({ proposed: 1, ready: 1 });
    expect(pull.merged).toBe(false);
  });

  it("when the label is taken off", async () => {
    const shop = await startShop({ model: "none" });
    const pull = await shop.repo.openPullRequest({ files: { "docs/a.md": "x\n" }, labels: ["signalbox"] });
    await shop.sweep("pr-requester", AUTO);
    pull.unlabel("signalbox");
    await shop.during(() => pull.setCheck());
    expect(pull.merged).toBe(false);
  });
});
