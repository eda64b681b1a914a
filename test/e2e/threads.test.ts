import { expect, it } from "vitest";
import { CART, found, holds, marked, promptOf, startShop, summaryOf } from "../support/shop.ts";

const BLOCKER = "export const rate = 1 / 0; // BUG\n";
const WARNING = "export const tax = 2; // FIXME\n";
const SOUND = "export const rate = 1; // FLAWLESS\n";

it("follows a finding through raised, moved, disputed, fixed, regressed and declined", async () => {
  const shop = await startShop();
  const pull = await shop.open({ "src/rate.js": BLOCKER });
  const [{ id }] = await shop.findings(pull);
  const thread = () => pull.threads[0];
  const lastWord = () => thread().comments.at(-1).body;

  await shop.push(pull, { "src/rate.js": null, "src/rates.js": `// Rates\n\n${BLOCKER}` });
  expect(await shop.findings(pull)).toMatchObject([{ id, status: "open", path: "src/rates.js", line: 3 }]);
  expect(thread()).toMatchObject({ resolved: false, comments: [{}] });

  pull.reply(thread().id, "I doubt that this matters.", "contributor");
  await shop.settle();
  expect(thread().comments.map(({ author }) => author)).toEqual(["signalbox[bot]", "contributor", "signalbox[bot]"]);
  expect(thread().resolved).toBe(false);

  await shop.push(pull, { "src/rates.js": SOUND });
  expect([thread().resolved, lastWord()]).toEqual([true, expect.stringContaining("Fixed as of")]);

  await shop.push(pull, { "src/rates.js": `// Rates\n\n${BLOCKER}` });
  expect(await shop.findings(pull)).toMatchObject([{ id, status: "open" }]);
  expect([thread().resolved, lastWord()]).toEqual([false, expect.stringContaining("This is back")]);

  pull.reply(thread().id, "This is intended.", "maintainer");
  await shop.settle();
  expect(await shop.findings(pull)).toMatchObject([{ id, status: "declined", declinedBy: "maintainer" }]);
  expect(thread().resolved).toBe(true);

  await shop.push(pull, { "src/rates.js": `// All rates\n\n\n  ${BLOCKER}` });
  await shop.command(pull, "/signalbox review full");
  expect(pull.threads).toHaveLength(1);
  expect(await shop.findings(pull)).toMatchObject([{ id, status: "declined" }]);
  expect(thread().comments.filter(({ author }) => !author.endsWith("[bot]"))).toHaveLength(2);
  expect(marked(pull.comments, "summary")).toHaveLength(1);
});

it("settles every thread of a fully reverted pull request", async () => {
  const shop = await startShop();
  const pull = await shop.open({ "src/cart.js": CART + BLOCKER, "src/tax.js": WARNING });
  await shop.push(pull, { "src/cart.js": CART, "src/tax.js": null });
  expect(pull.threads.map(({ resolved }) => resolved)).toEqual([true, true]);
  expect(summaryOf(pull)).toMatch(/Clean[\s\S]*0 new · 0 open · 2 resolved/);
});

it("lets only the right people decline, by reply or by resolving", async () => {
  const shop = await startShop();
  const pull = await shop.open({ "src/rate.js": BLOCKER, "src/tax.js": WARNING }, { author: "outsider" });
  const statuses = async () => (await shop.findings(pull)).map(({ status }) => status);
  const [blocker, warning] = pull.threads.map(({ id }) => id);

  pull.reply(warning, "Won't fix.", "passerby");
  pull.reply(blocker, "Won't fix.", "outsider");
  await shop.settle();
  expect(await statuses()).toEqual(["open", "open"]);
  expect(pull.threads[0].comments.at(-1).body).toContain("only someone with write access can decline a blocker");

  pull.resolve(blocker, "outsider");
  pull.resolve(warning, "outsider");
  await shop.settle();
  expect(await statuses()).toEqual(["open", "declined"]);
  expect(pull.threads.map(({ resolved }) => resolved)).toEqual([false, true]);

  const { calls } = await shop.during(() => pull.resolve(blocker, "maintainer"));
  expect(calls.map(({ purpose }) => purpose)).toEqual(["audit"]);
  expect(await statuses()).toEqual(["declined", "declined"]);
  expect(holds(await shop.get(pull, "proposal"))).not.toHaveProperty("open-findings");

  pull.reply(warning, "Why was this raised?", "outsider");
  await shop.settle();
  expect(pull.threads[1]).toMatchObject({ resolved: true });
  expect(pull.threads[1].comments.at(-1).body).toContain("read your reply");
});

it("does not undo a resolve that follows a reply while that reply is being audited", async () => {
  const shop = await startShop();
  const pull = await shop.open({ "src/rate.js": BLOCKER });
  const { id } = pull.threads[0];
  shop.model.intercept(() => void (pull.threads[0].resolved || pull.resolve(id, "maintainer")));
  await shop.during(() => pull.reply(id, "I doubt that this matters.", "maintainer"));
  expect(await shop.findings(pull)).toMatchObject([{ status: "declined" }]);
  expect(shop.github.requests.filter(({ body }) => body?.query?.includes("unresolve"))).toEqual([]);
});

it("does not let the gate trust an old review when a force-push brings its head back", async () => {
  const shop = await startShop({ manual: true });
  const pull = await shop.open({ "docs/a.md": "BUG\n" });
  const flawed = pull.head;
  await shop.push(pull, { "docs/a.md": "FLAWLESS\n" });
  await shop.repo.setBranch(pull.branch, flawed, "contributor");
  expect(holds(await shop.post(pull, "expedite", { autonomy: "auto" }))).toHaveProperty("open-findings", "wait");
  await shop.settle();
  expect([pull.merged, await shop.findings(pull)]).toMatchObject([false, [{ status: "open" }]]);
});

it("keeps a finding open when the model calls it fixed without evidence, or merely stops finding it", async () => {
  const shop = await startShop();
  const pull = await shop.open({ "src/rate.js": BLOCKER });
  const claim = {
    code: "fixed",
    evidence: "if (divisor === 0) return;",
    replies: "none",
    declineReplyId: "",
    answer: "",
  };
  shop.model.intercept(({ purpose }) =>
    purpose === "audit" ? { answer: { json: claim } } : purpose === "find" ? found() : undefined,
  );
  await shop.push(pull, { "src/rate.js": `// Rates\n${BLOCKER}` });
  expect(await shop.findings(pull)).toMatchObject([{ status: "open" }]);

  await shop.push(pull, { "src/rate.js": `if (divisor === 0) return;\n${BLOCKER}` });
  expect(await shop.findings(pull)).toMatchObject([{ status: "fixed" }]);
});

it("replies once, and names the permission, when it may not resolve a thread", async () => {
  const shop = await startShop();
  const pull = await shop.open({ "src/rate.js": BLOCKER });
  shop.github.setPermissions({ contents: "read" });
  await shop.push(pull, { "src/rate.js": SOUND });
  await shop.push(pull, { "README.md": "FLAWLESS\n" });
  expect(pull.threads[0]).toMatchObject({ resolved: false, comments: [{}, {}] });
  expect(summaryOf(pull)).toContain("the App needs Contents: write");

  shop.github.setPermissions({ contents: "write" });
  await shop.push(pull, { "README.md": "Still FLAWLESS\n" });
  expect(pull.threads[0]).toMatchObject({ resolved: true, comments: [{}, {}] });
});

it("trusts no marker that someone else wrote", async () => {
  const shop = await startShop();
  const twin = await shop.open({ "src/rate.js": BLOCKER });
  const pull = await shop.repo.openPullRequest({ files: { "src/rate.js": BLOCKER }, draft: true });
  const forged = `${marked(twin.comments, "summary")[0].body.split("\n")[0]}\nMine.`;
  pull.comment(forged, "outsider");
  await pull.inlineComment({
    path: "src/rate.js",
    line: 1,
    body: `${twin.threads[0].comments[0].body.split("\n")[0]}\nMine.`,
    by: "outsider",
  });
  pull.setDraft(false);
  await shop.settle();

  expect(pull.comments[0]).toMatchObject({ author: "outsider", body: forged });
  expect(summaryOf(pull)).toContain("1 open");
  expect(pull.threads.map(({ comments }) => comments[0].author)).toEqual(["outsider", "signalbox[bot]"]);
});

it("does not repeat what a person said, yet still tracks that blocker and a different bug on the next line", async () => {
  const shop = await startShop();
  const pull = await shop.repo.openPullRequest({ files: { "src/rate.js": BLOCKER + WARNING }, draft: true });
  await pull.inlineComment({ path: "src/rate.js", line: 1, body: "This divides by zero." });
  const said = `c${pull.threads[0].comments[0].id}`;
  shop.model.intercept((call) => {
    if (call.purpose !== "verify" || !/<finding>\n.*BUG/.test(promptOf(call))) return undefined;
    expect(promptOf(call)).toContain("This divides by zero.");
    return {
      answer: {
        json: {
          reason: "Said.",
          verdict: "confirmed",
          severity: "blocker",
          duplicateOf: said,
          suggestionIsRight: false,
        },
      },
    };
  });
  pull.setDraft(false);
  await shop.settle();
  expect(pull.threads.map(({ line, comments }) => [line, comments[0].author])).toEqual([
    [1, "maintainer"],
    [2, "signalbox[bot]"],
  ]);
  expect(holds(await shop.get(pull, "proposal"))).toHaveProperty("open-findings", "fail");
});

it("finds its own thread behind more than a hundred others", async () => {
  const shop = await startShop();
  const pull = await shop.repo.openPullRequest({ files: { "src/rate.js": BLOCKER }, draft: true });
  await shop.settle();
  shop.github.webhooks.transport = async () => 202;
  for (let index = 0; index < 101; index++)
    await pull.inlineComment({ path: "src/rate.js", line: 1, body: `Remark ${index}` });
  await shop.github.idle();
  shop.github.webhooks.transport = shop.github.webhooks.post.bind(shop.github.webhooks);
  pull.setDraft(false);
  await shop.settle();
  await shop.push(pull, { "src/rate.js": SOUND });
  expect(pull.threads.filter(({ resolved }) => resolved)).toEqual([pull.threads[101]]);
});

it("keeps a finding closed that was declined after its fix, when the code comes back", async () => {
  const shop = await startShop();
  const pull = await shop.open({ "src/rate.js": BLOCKER });
  const [{ id }] = await shop.findings(pull);
  await shop.push(pull, { "src/rate.js": SOUND });
  expect(await shop.command(pull, `/signalbox decline ${id}`)).toContain("will not be raised again");

  await shop.push(pull, { "src/rate.js": BLOCKER });
  expect(await shop.findings(pull)).toMatchObject([{ id, status: "declined" }]);
  expect(pull.threads).toMatchObject([{ resolved: true }]);
});
