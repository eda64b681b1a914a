import { expect, it } from "vitest";
import { MINUTE } from "../../shared/util/time.ts";
import { startShop } from "../support/shop.ts";

/** Gives the commands in order, but delivers the first one's webhook last. */
async function withFirstLate(first, ...others) {
  const shop = await startShop({ model: "none" });
  const pull = await shop.openBump();
  const [late] = await shop.unheard(() => shop.command(pull, `/signalbox ${first}`));
  for (const command of others) await shop.command(pull, `/signalbox ${command}`);
  await shop.during(() => shop.github.webhooks.post(late));
  return { shop, pull };
}

it("does not merge on a request from before a pause that has since been lifted", async () => {
  const { pull } = await withFirstLate("merge", "pause", "resume");
  expect(pull.merged).toBe(false);
  expect(pull.comments.at(-1).body).toContain("after the merge was asked for, it was paused");
});

it("stays paused when an earlier resume arrives late", async () => {
  const { shop, pull } = await withFirstLate("resume", "pause");
  expect(pull.comments.at(-1).body).toContain("stays paused");
  await shop.command(pull, "/signalbox merge");
  expect(pull.merged).toBe(false);
});

it.each([
  ["after the resume", ["resume"], ["merge"]],
  ["after a request to merge, which finds it unanswered", ["resume", "merge"], []],
])("is not paused by a pause that arrives %s", async (_name, before, after) => {
  const { shop, pull } = await withFirstLate("pause", ...before);
  for (const command of after) await shop.command(pull, `/signalbox ${command}`);
  expect(pull.merged).toBe(true);
});

it.each([
  [[], true],
  [["pause", "resume"], false],
])("after %j, a replayed click on Merge merges: %s", async (commands, merges) => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open({ "docs/a.md": "a\n" });
  const { webhooks } = shop.github;
  const { transport } = webhooks;
  webhooks.transport = () => 502;
  shop.clock.advance(MINUTE);
  await shop.during(() => pull.clickButton("Signalbox gate", "merge"));
  webhooks.transport = transport;
  for (const command of commands) await shop.command(pull, `/signalbox ${command}`);
  shop.clock.advance(2 * MINUTE);
  await shop.runSchedule({ v: 1 });
  await shop.settle();
  expect(pull.merged).toBe(merges);
});

it.each([
  ["marked ready", (pull) => pull.setDraft(true), (pull) => pull.setDraft(false)],
  ["reopened", (pull) => pull.close(), (pull) => pull.reopen()],
])("does not merge on a request from before it was %s", async (event, stop, start) => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open({ "docs/a.md": "a\n" });
  await shop.during(() => stop(pull));
  const [late] = await shop.unheard(() => shop.command(pull, "/signalbox merge"));
  shop.clock.advance(MINUTE);
  await shop.during(() => start(pull));
  shop.clock.advance(3 * MINUTE);
  await shop.during(() => shop.github.webhooks.post(late));
  expect(pull.comments.at(-1).body).toContain(`after the merge was asked for, it was ${event}`);
  await shop.command(pull, "/signalbox merge");
  expect(pull.merged).toBe(true);
});

const QUOTED = "\r\n\r\nFrom: outsider\r\nSubject: Re: [acme/shop] Notes\r\n\r\n/signalbox merge\r\n";
it.each([
  ["No, not yet.", false],
  ["", false],
  ["/signalbox gate", false],
  ["/signalbox merge", true],
])("after an email that says %j above a quoted command, merges: %s", async (reply, merges) => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open({ "docs/a.md": "a\n" }, { fork: true, author: "outsider" });
  shop.clock.advance(60_000);
  await shop.during(() => pull.email(reply + QUOTED, "maintainer"));
  expect(pull.merged).toBe(merges);
});

it.each(["This adds a <script> tag.", "Press <kbd>Ctrl<kbd>."])(
  "takes a pause, and no merge, after %j",
  async (text) => {
    const shop = await startShop({ model: "none" });
    const pull = await shop.open({ "docs/a.md": "a\n" });
    await shop.during(() => pull.comment(`${text}\n\n/signalbox merge`));
    expect(pull.merged).toBe(false);
    expect(await shop.command(pull, `${text}\n\n/signalbox pause`)).toContain("Paused");
  },
);

it("takes no head as seen that was forced away while it was being read", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open({ "docs/a.md": "a\n" }, { fork: true, author: "outsider" });
  const small = pull.head;
  const late = await shop.unheard(async () => {
    const big = await pull.push({ files: { "docs/unseen.md": "b\n" } });
    pull.setCheck();
    const after = async () => [shop.clock.advance(2000), await pull.pushCommit(small), shop.clock.advance(3000)];
    shop.github.intercept({ match: "POST /graphql", after });
    await shop.post(pull, "expedite");
    shop.clock.advance(60_000);
    pull.comment("/signalbox merge");
    await pull.pushCommit(big);
  });
  shop.clock.advance(180_000);
  for (const delivery of late) await shop.during(() => shop.github.webhooks.post(delivery));
  expect(pull.merged).toBe(false);
  expect(pull.comments.map(({ body }) => body).join()).toContain("may have changed since you looked");
});

it("dates a pause that was edited into an old comment by the edit", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open({ "docs/a.md": "a\n" });
  const id = pull.comment("Looking.", "maintainer");
  await shop.during(() => pull.setCheck({ name: "late", status: "in_progress" }));
  for (const name of ["pause", "resume", "merge"]) {
    await shop.command(pull, `/signalbox ${name}`);
    shop.clock.advance(60_000);
  }
  pull.editComment(id, "/signalbox pause", "maintainer");
  await shop.during(() => pull.setCheck({ name: "late" }));
  expect(pull.merged).toBe(false);
});

it.each(["merge", "puase"])("heeds a pause that is edited into an answered `/signalbox %s`", async (name) => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open({ "docs/a.md": "a\n" });
  await shop.during(() => pull.setCheck({ name: "late", status: "in_progress" }));
  await shop.command(pull, "/signalbox merge");
  const id = pull.comment(`/signalbox ${name}`, "maintainer");
  await shop.settle();
  shop.clock.advance(MINUTE);
  pull.editComment(id, "/signalbox pause", "maintainer");
  await shop.during(() => pull.setCheck({ name: "late" }));
  expect(pull.merged).toBe(false);
  for (const next of ["resume", "merge"]) await shop.command(pull, `/signalbox ${next}`);
  expect(pull.merged).toBe(true);
});

it("dates a pause in a review by when the review was submitted", async () => {
  const shop = await startShop({ model: "none" });
  const pull = await shop.open({ "docs/a.md": "a\n" });
  const review = await pull.draftReview({ path: "docs/a.md", body: "/signalbox pause", by: "maintainer" });
  await shop.during(() => pull.setCheck({ name: "late", status: "in_progress" }));
  for (const name of ["pause", "resume", "merge"]) {
    shop.clock.advance(60_000);
    await shop.command(pull, `/signalbox ${name}`);
  }
  await shop.during(() => pull.publishReview(review));
  await shop.during(() => pull.setCheck({ name: "late" }));
  expect(pull.merged).toBe(false);
  expect(await shop.command(pull, "/signalbox merge")).toContain("maintainer paused Signalbox");
});
