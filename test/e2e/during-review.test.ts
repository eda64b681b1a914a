import { expect, it } from "vitest";
import { HOUR, MINUTE } from "../../shared/util/time.ts";
import { checkNamed, startShop } from "../support/shop.ts";

const check = (when) => `checks:\n  - name: schema\n    when: ${when}\n    question: Does behaviour change?\n`;
const CHECKED = { manual: true, settings: { approveCleanVerdicts: true }, config: check("db/") };
const MIGRATION = { "db/a.js": "drop(); // BEHAVIOUR\n" };
const CLEAN = { "src/b.js": "b(); // FLAWLESS\n" };

/** Runs every stage but those that wait for the model. */
async function whileModelThinks(shop, rounds = 4) {
  for (let round = 0; round < rounds; round++) {
    await shop.github.idle();
    for (const queue of ["command", "plan", "gate", "publish"]) while (await shop.deliver(queue));
    shop.clock.advance(MINUTE / 2);
  }
}

it("gives the verdict of a review that was paused only once it is resumed", async () => {
  const shop = await startShop(CHECKED);
  const pull = await shop.repo.openPullRequest({ files: CLEAN, labels: ["ai-review"] });
  await whileModelThinks(shop, 1);
  pull.comment("/signalbox pause");
  await whileModelThinks(shop, 2);
  await shop.settle();
  expect(pull.reviews).toEqual([]);
  await shop.command(pull, "/signalbox resume");
  expect(pull.reviews.map(({ state }) => state)).toEqual(["APPROVED"]);
});

it("takes no outside verdict during a pause", async () => {
  const shop = await startShop({ model: "none", settings: { approveCleanVerdicts: true } });
  const pull = await shop.open(CLEAN);
  await shop.postAs("maintainer", pull, "claim");
  await shop.command(pull, "/signalbox pause");
  const answer = await shop.postAs("maintainer", pull, "complete", { head: pull.head, findings: [] });
  expect([JSON.stringify(answer), pull.reviews]).toEqual([expect.stringContaining("is paused"), []]);
});

it("shows a reopened pull request none of the green checks that another earned at its commit", async () => {
  const shop = await startShop(CHECKED);
  await shop.repo.setBranch("top", await shop.repo.commit({ branch: "middle", files: MIGRATION }));
  const head = await shop.repo.commit({ branch: "top", files: { "docs/a.md": "x\n" } });
  const first = await shop.open(undefined, { head });
  await shop.during(() => first.close());
  await shop.open(undefined, { head, base: "middle" });
  await shop.during(() => first.label("second-opinion"));
  await first.reopen();
  await whileModelThinks(shop);
  for (const name of ["Signalbox / schema", "Signalbox gate"])
    expect(checkNamed(first, name).conclusion).not.toBe("success");
});

it("takes back a green check at the first look after the base was force-pushed", async () => {
  const shop = await startShop(CHECKED);
  const before = shop.repo.head();
  await shop.repo.commit({ files: MIGRATION });
  const pull = await shop.open(CLEAN);
  shop.clock.advance(HOUR);
  await shop.during(() => shop.repo.setBranch("main", before));
  shop.clock.advance(5000);
  pull.comment("/signalbox gate");
  await whileModelThinks(shop);
  expect(checkNamed(pull, "Signalbox / schema").conclusion).toBe("action_required");
});

it.each(["db/, api/", "|\n      db/\n      api/", "DB/"])(
  "asks a check whose paths are written as %j",
  async (when) => {
    const shop = await startShop({ config: check(when) });
    expect(checkNamed(await shop.open(MIGRATION), "Signalbox / schema").conclusion).toBe("failure");
  },
);

it.each([false, true])(
  "lets no second pull request answer a check that the first never had; paused: %s",
  async (isPaused) => {
    const shop = await startShop();
    await shop.repo.setBranch("top", await shop.repo.commit({ branch: "middle", files: MIGRATION }));
    const head = await shop.repo.commit({ branch: "top", files: { "docs/a.md": "x\n" } });
    const first = await shop.open(undefined, { head });
    if (isPaused) await shop.command(first, "/signalbox pause");
    for (const branch of ["main", "middle"])
      await shop.repo.commit({ branch, files: { ".github/signalbox.yml": check("db/") } });
    await shop.during(() => shop.repo.openPullRequest({ head, base: "middle" }));
    expect(checkNamed(first, "Signalbox / schema").conclusion).toBe(isPaused ? "action_required" : "failure");
  },
);

it.each(["before its job runs", "after the review"])(
  "reviews no fork against a base that it chose %s",
  async (when) => {
    const shop = await startShop();
    await shop.repo.setBranch("release", shop.repo.head());
    await shop.repo.commit({ files: { "src/new.js": "n();\n" } });
    const pull = await shop.open(CLEAN, { fork: true, author: "outsider" });
    const { webhooks } = shop.github;
    const { transport } = webhooks;
    if (when === "before its job runs") webhooks.transport = () => 202;
    await shop.command(pull, `/signalbox review ${pull.head}`);
    const late = when === "before its job runs" ? webhooks.deliveries.slice(-1) : [];
    webhooks.transport = transport;
    shop.clock.advance(2000);
    const { calls } = await shop.during(async () => {
      await pull.retarget("release", "outsider");
      for (const delivery of late) await webhooks.post(delivery);
    });
    expect([calls, pull.comments.at(-1).body.includes("base branch has changed")]).toEqual([[], late.length > 0]);
  },
);

it("takes an API request to review a fork only with the base, once that has changed", async () => {
  const shop = await startShop();
  await shop.repo.setBranch("release", shop.repo.head());
  const pull = await shop.open(CLEAN, { fork: true, author: "outsider" });
  await shop.during(() => pull.retarget("release", "outsider"));
  const ask = async (base) => (await shop.postAs("maintainer", pull, "review", { head: pull.head, base })).http;
  expect([await ask(undefined), await ask("main"), await ask("release")]).toEqual([409, 409, 200]);
});

it("answers no question from a fork's push that came after it", async () => {
  const shop = await startShop({ manual: true });
  const pull = await shop.open(CLEAN, { fork: true, author: "outsider" });
  shop.clock.advance(2000);
  const { calls } = await shop.during(async () => {
    pull.comment("/signalbox ask What is this?");
    await pull.push({ files: { "src/c.js": "unseen();\n" } });
  });
  expect([calls, pull.comments.at(-1).body]).toEqual([[], expect.stringContaining("ask again")]);
});

it("comes to rest when a paused pull request's review goes out of date", async () => {
  const shop = await startShop({ config: check("db/") });
  const pull = await shop.open(CLEAN);
  await shop.command(pull, "/signalbox pause");
  await shop.repo.commit({ files: { ".github/signalbox.yml": check("src/") } });
  const { requests } = await shop.during(() => pull.setCheck({ name: "other" }));
  expect(requests.length).toBeLessThan(20);
});

it("withdraws an approval when the base is deleted, and made again elsewhere", async () => {
  const shop = await startShop({ settings: { approveCleanVerdicts: true } });
  await shop.repo.commit({ branch: "release", files: MIGRATION });
  const pull = await shop.open(CLEAN, { base: "release", labels: ["ai-review"] });
  shop.clock.advance(HOUR);
  for (const tip of [undefined, shop.repo.head()]) await shop.during(() => shop.repo.setBranch("release", tip));
  await shop.during(() => pull.reopen());
  expect(pull.reviews[0].state).toBe("DISMISSED");
});

it("lets no earlier pull request answer a check that was added after both were reviewed", async () => {
  const shop = await startShop();
  await shop.repo.setBranch("top", await shop.repo.commit({ branch: "middle", files: MIGRATION }));
  const head = await shop.repo.commit({ branch: "top", files: { "docs/a.md": "x\n" } });
  const small = await shop.open(undefined, { head, base: "middle" });
  await shop.open(undefined, { head });
  for (const branch of ["main", "middle"])
    await shop.repo.commit({ branch, files: { ".github/signalbox.yml": check("db/") } });
  await shop.command(small, "/signalbox review");
  expect(checkNamed(small, "Signalbox / schema").conclusion).toBe("failure");
});

it("gives another verdict after GitHub has dismissed one as stale", async () => {
  const shop = await startShop({ settings: { approveCleanVerdicts: true } });
  shop.repo.protect({ approvals: 1, dismissStale: true });
  const pull = await shop.open(CLEAN, { labels: ["ai-review"] });
  await shop.push(pull, { "src/c.js": "c(); // FLAWLESS\n" });
  await shop.command(pull, "/signalbox review");
  expect(pull.reviews.map(({ state }) => state)).toEqual(["DISMISSED", "APPROVED"]);
});

it("makes no approval of a writer's outside verdict, since they may have pushed the change", async () => {
  const shop = await startShop({ model: "none", settings: { approveCleanVerdicts: true } });
  const pull = await shop.open(CLEAN);
  await shop.postAs("maintainer", pull, "claim");
  await shop.postAs("maintainer", pull, "complete", { head: pull.head, findings: [] });
  expect(pull.reviews.map(({ state }) => state)).toEqual(["COMMENTED"]);
});

it("hands an outside reviewer nothing while the configuration is invalid", async () => {
  const shop = await startShop({ model: "none", config: "review:\n  ignore: [src/]\n  typo: 1\n" });
  const answer = await shop.postAs("maintainer", await shop.open(CLEAN), "claim");
  expect(JSON.stringify(answer)).toMatch(/config-invalid.*unknown key review.typo/);
});

it.each(["^db/", "[]"])("passes no check whose paths are %s", async (when) => {
  const shop = await startShop({ config: check(when) });
  expect(checkNamed(await shop.open(MIGRATION), "Signalbox / schema").conclusion).toBe("action_required");
});
