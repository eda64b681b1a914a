import { expect, it } from "vitest";
import { marked, startShop } from "../support/shop.ts";

const DOCS = { "docs/a.md": "x\n" };
const RUNNING = { status: "in_progress" };

it("reacts, answers, and gives a typo the help", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open(DOCS);
  expect(await shop.command(pull, "  /SignalBox   GATE ")).toContain("Ready to merge");
  expect(pull.comments.find(({ author }) => author === "maintainer").reactions).toMatchObject([{ content: "eyes" }]);
  expect(marked(pull.comments, "proposal")).toHaveLength(1);
  expect(await shop.command(pull, "/signalbox mrege")).toMatch(/`mrege` is not a command[\s\S]*\/signalbox merge/);
  expect(await shop.command(pull, "/signalbox help", "outsider")).toContain("/signalbox follow-up");
  expect(await shop.command(pull, "/signalbox merge", "outsider")).toContain("needs write access");
  expect(await shop.command(pull, "> /signalbox merge")).toBeUndefined();
  expect(await shop.command(pull, "/signalbox merge", "other[bot]")).toBeUndefined();
  expect(pull.merged).toBe(false);

  expect(await shop.command(pull, "/signalbox merge")).toContain("Merged");
  expect(await shop.get(pull, "proposal")).toMatchObject({
    outcome: "merged",
    autonomy: "auto",
    askedBy: "maintainer",
  });
});

it("merges only the head that the commenter can have seen", async () => {
  const shop = await startShop({ model: "none", manual: true });
  const pull = await shop.open(DOCS);
  const seen = pull.head;
  shop.clock.advance(5000);
  pull.comment("/signalbox merge");
  await pull.push({ files: { "docs/a.md": "y\n" } });
  await shop.during(() => pull.setCheck());

  const sha = pull.head.slice(0, 7);
  expect(marked(pull.comments, "reply")[0].body).toContain(`\`/signalbox merge ${sha}\``);
  expect(await shop.command(pull, `/signalbox merge ${seen.slice(0, 7)}`)).toContain(`The head is now \`${sha}\``);
  expect(pull.merged).toBe(false);
  await shop.command(pull, `/signalbox merge ${sha.toUpperCase()}`);
  expect(pull.merged).toBe(true);
});

it("waits for pending checks, and lapses on a push, a new base, a failure, a pause or after a day", async () => {
  const shop = await startShop({ model: "none" });
  await shop.repo.setBranch("release", shop.repo.head());
  const interruptions = {
    nothing: () => {},
    push: (pull) => pull.push({ files: { "docs/more.md": "y\n" } }),
    base: (pull) => pull.retarget("release"),
    failure: (pull) => pull.setCheck({ conclusion: "failure" }),
    pause: async (pull) => [
      await shop.command(pull, "/signalbox pause"),
      await shop.command(pull, "/signalbox resume"),
    ],
    day: () => shop.clock.advance(86_400_001),
  };
  const merged = {};
  for (const [name, interrupt] of Object.entries(interruptions).reverse()) {
    const pull = await shop.repo.openPullRequest({ files: { [`docs/${name}.md`]: "x\n" } });
    await shop.during(() => pull.setCheck(RUNNING));
    expect(await shop.command(pull, "/signalbox merge")).toContain("will be merged once these clear");
    await shop.during(() => interrupt(pull));
    await shop.during(() => pull.setCheck());
    merged[name] = pull.merged;
  }
  expect(merged).toEqual({ nothing: true, push: false, base: false, failure: false, pause: false, day: false });
});

it("bypasses no rail, and can be switched off", async () => {
  const shop = await startShop({ model: "none" });
  const source = await shop.open({ "src/a.js": "1\n" });
  expect(await shop.command(source, "/signalbox merge")).toMatch(/Not merged[\s\S]*change-class/);

  const off = await startShop({ model: "none", settings: { mergeCommand: false } });
  const pull = await off.open(DOCS);
  expect(await off.command(pull, "/signalbox merge")).toContain("switched `merge` off");
  expect(await off.postAs("maintainer", pull, "expedite", { autonomy: "auto" })).toMatchObject({ http: 403 });
  expect([source.merged, pull.merged]).toEqual([false, false]);
});

it("pauses reviews and merges until someone who may resumes", async () => {
  const shop = await startShop();
  const pull = await shop.open({ "docs/a.md": "FLAWLESS\n" }, { author: "outsider" });
  await shop.command(pull, "/signalbox pause");
  expect(await shop.command(pull, "/signalbox merge")).toContain("maintainer paused Signalbox");
  expect((await shop.during(() => shop.push(pull, { "docs/a.md": "BUG\n" }))).calls).toEqual([]);
  await shop.command(pull, "/signalbox pause", "outsider");
  expect(await shop.command(pull, "/signalbox resume", "outsider")).toContain("needs write access");
  await shop.command(pull, "/signalbox resume");
  expect(pull.threads).toHaveLength(1);
});

it("keeps the gate's result current when a paused pull request is reopened", async () => {
  const shop = await startShop();
  const pull = await shop.open({ "docs/a.md": "FLAWLESS\n" });
  await shop.command(pull, "/signalbox pause");
  await shop.during(() => pull.close());
  await shop.during(() => pull.reopen());
  expect(await shop.get(pull, "proposal")).toMatchObject({ state: "open", outcome: "proposed" });
});

it("reviews again and merges from the check runs' buttons", async () => {
  const shop = await startShop();
  const pull = await shop.open({ "docs/a.md": "FLAWLESS\n" });
  const { calls } = await shop.during(() => pull.clickButton("Signalbox review", "review"));
  expect(calls.map(({ purpose }) => purpose)).toEqual(["find"]);
  await shop.during(() => pull.clickButton("Signalbox gate", "merge", "outsider"));
  expect(pull.merged).toBe(false);
  await shop.during(() => pull.clickButton("Signalbox gate", "merge"));
  expect(pull.merged).toBe(true);
});
