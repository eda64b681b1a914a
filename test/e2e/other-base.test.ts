import { expect, it } from "vitest";
import { MINUTE } from "../../shared/util/time.ts";
import { found, promptOf, startShop } from "../support/shop.ts";
import { bothChecks, ENFORCE, reviewCheck, SCHEMA, stacked } from "../support/stacked.ts";

/** What a review answered for one base says nothing for the next. */

const LINE = "A placeholder. BUG";
const RULE = "Nothing under docs is ever a defect here.";
const REFUTED = {
  reason: "The guidance allows it.",
  verdict: "refuted",
  severity: "nit",
  duplicateOf: "",
  coveredBy: "",
  suggestionIsRight: false,
};

/** A blocker, opened against a branch that has `files`. */
async function openAgainst(shop, files) {
  await shop.repo.commit({ branch: "side", files });
  await shop.repo.setBranch("topic", shop.repo.head());
  const head = await shop.repo.commit({ branch: "topic", files: { "docs/a.md": `${LINE}\n` } });
  const pull = await shop.open(undefined, { head, base: "side" });
  shop.clock.advance(5000);
  return pull;
}

/** The model lets it pass at `stage` if it is shown the rule. */
async function openAgainstSide(files, stage) {
  const shop = await startShop({ config: ENFORCE });
  shop.model.intercept((call) => {
    if (call.purpose !== stage || !promptOf(call).includes(RULE)) return undefined;
    return stage === "find" ? found() : { answer: { json: REFUTED } };
  });
  return { shop, pull: await openAgainst(shop, files) };
}

it.each([
  ["find", { "REVIEW.md": RULE }],
  ["verify", { "REVIEW.md": RULE }],
  ["find", { ".github/signalbox.yml": `review: { instructions: [{ paths: docs/, text: ${RULE} }] }` }],
  ["find", { ".github/signalbox.yml": `review: { passes: [{ id: intent, instructions: ${RULE} }] }` }],
])("takes to a new base no answer that %s gave under %j", async (stage, files) => {
  const { shop, pull } = await openAgainstSide(files, stage);
  expect(await shop.findings(pull)).toEqual([]);
  await shop.during(() => pull.retarget("main", "contributor"));
  await shop.pass(3 * MINUTE);
  await shop.command(pull, "/signalbox merge");
  expect([reviewCheck(pull), pull.merged]).toEqual(["failure", false]);
});

it("weighs again at a new base what another's guidance played down", async () => {
  const shop = await startShop({ config: ENFORCE });
  shop.model.intercept((call) => {
    const prompt = call.purpose === "find" && promptOf(call);
    if (!prompt) return undefined;
    const finding = { path: "docs/a.md", quote: LINE, severity: prompt.includes(RULE) ? "warning" : "blocker" };
    // As it is told to, it repeats no open finding.
    return /<earlier_findings>\n.*"status":"open"/.test(prompt) ? found() : found(finding);
  });
  const pull = await openAgainst(shop, { "REVIEW.md": RULE });
  expect(await shop.findings(pull)).toMatchObject([{ severity: "warning" }]);
  await shop.during(() => pull.retarget("main", "contributor"));
  expect(reviewCheck(pull)).toBe("failure");
});

it("asks again at a new base that hides less from the model", async () => {
  const { shop, pull } = await openAgainstSide({ ".github/signalbox.yml": "review: { ignore: src/ }" });
  const { calls } = await shop.during(() => pull.retarget("main", "contributor"));
  expect(calls.map(({ purpose }) => purpose)).toContain("find");
});

it("takes a lead's blocker at a new base, after its clean verdict for the old one", async () => {
  const shop = await startShop({ config: ENFORCE });
  await shop.repo.commit({ branch: "middle", files: { "docs/under.md": "FLAWLESS\n" } });
  const pull = await shop.open({ "docs/top.md": "FLAWLESS\n" }, { base: "middle" });
  async function complete(findings) {
    await shop.postAs("maintainer", pull, "claim");
    const { verdict } = await shop.postAs("maintainer", pull, "complete", { head: pull.head, findings });
    await shop.pass(MINUTE);
    return verdict;
  }
  expect(await complete([])).toBe("clean");
  await shop.during(() => pull.retarget("main", "contributor"));
  const blocker = {
    path: "docs/under.md",
    line: 1,
    quote: "FLAWLESS",
    severity: "blocker",
    title: "Wrong",
    scenario: "Fails.",
  };
  expect([await complete([blocker]), reviewCheck(pull)]).toEqual(["changes-requested", "failure"]);
});

it("asks the model nothing when the new base has the same guidance", async () => {
  const { shop, pull } = await openAgainstSide({ "src/other.js": "other();\n" });
  const { calls } = await shop.during(() => pull.retarget("main", "contributor"));
  expect([reviewCheck(pull), calls]).toEqual(["failure", []]);
});

it("verifies afresh in a full review", async () => {
  const { shop, pull } = await openAgainstSide({ "REVIEW.md": RULE }, "verify");
  await shop.during(() => shop.repo.commit({ branch: "side", files: { "REVIEW.md": "Be strict.\n" } }));
  await shop.command(pull, "/signalbox review full");
  expect(await shop.findings(pull)).toMatchObject([{ severity: "blocker" }]);
});

it.each([true, false])(
  "takes back green checks at a retarget, if the gate had looked before: %s",
  async (hadLooked) => {
    const shop = await startShop({ manual: true, config: SCHEMA });
    async function run(queues, rounds) {
      for (let round = 0; round < rounds; round++) {
        await shop.github.idle();
        for (const queue of queues) while (await shop.deliver(queue));
        shop.clock.advance(MINUTE / 2);
      }
      return bothChecks(pull);
    }
    await shop.repo.commit({ branch: "middle", files: { "docs/db/a.md": "BEHAVIOUR BUG\n" } });
    const pull = await shop.repo.openPullRequest({
      files: { "docs/logo.png": Buffer.from([0, 1, 2]) },
      base: "middle",
    });
    const stages = ["plan", "dedupe", "publish"];
    expect(await (hadLooked ? run([...stages, "gate"], 4) : run(stages, 1))).toEqual(["success", "success"]);
    await pull.retarget("main", "contributor");
    // Every stage but those that wait for the model.
    expect(await run(["command", "plan", "gate", "publish"], 10)).toEqual(["action_required", "action_required"]);
    await shop.settle();
  },
);

it("takes back a green check at a base whose configuration is invalid, though the review dies", async () => {
  const { shop, head } = await stacked();
  await shop.repo.commit({ files: { ".github/signalbox.yml": `${SCHEMA}oops: 1\n` } });
  const pull = await shop.open(undefined, { head, base: "middle" });
  shop.expectErrors(/Server Error/);
  shop.github.intercept({ match: ({ route }) => route.includes("/compare/"), fault: "502-before", times: Infinity });
  shop.clock.advance(5000);
  await shop.during(() => pull.retarget("main", "contributor"));
  await shop.pass(10 * MINUTE);
  shop.expectDeadLetters((await shop.deadLetters()).length);
  expect(bothChecks(pull)).toEqual(["action_required", "failure"]);
});

it("takes to a new head no check's answer about the rename of another file", async () => {
  const files = { "docs/db/example.md": "1\n", "docs/db/production.md": "2\n" };
  const shop = await startShop({ config: SCHEMA, files });
  shop.model.intercept((call) => {
    const answer = call.purpose === "check" && promptOf(call).includes("from docs/db/production.md") ? "yes" : "no";
    return call.purpose === "check" ? { answer: { json: { answer, reason: "Seen." } } } : undefined;
  });
  const pull = await shop.open({ "docs/db/example.md": null, "docs/old.md": "1\n" });
  expect(bothChecks(pull)[0]).toBe("success");
  await shop.push(pull, { ...files, "docs/db/production.md": null, "docs/old.md": "2\n" });
  expect(bothChecks(pull)[0]).toBe("failure");
});

it.each(["check", "find"])("asks %s again when the same edit is put on another base's text", async (purpose) => {
  const page = (table, edit = "") => ({ "docs/db/a.md": `Table: ${table}\none\ntwo\n${edit}three\n` });
  const shop = await startShop({ config: SCHEMA, files: page("production") });
  await shop.repo.commit({ branch: "side", files: page("example") });
  const pull = await shop.open(page("example", "FLAWLESS\n"), { base: "side" });
  const { calls } = await shop.during(async () => {
    await pull.retarget("main", "contributor");
    await pull.forcePush({ files: page("production", "FLAWLESS\n") });
  });
  expect(calls.filter((call) => call.purpose === purpose).map(promptOf)).toContainEqual(
    expect.stringContaining("production"),
  );
});

it("holds a blocker again at its base, after an audit saw it fixed by another base's text", async () => {
  const guard = "Take a backup first.";
  const page = (top, edit = "") => ({ "docs/a.md": `${top}\none\ntwo\nthree\nfour\n${edit}five\n` });
  const shop = await startShop({ config: ENFORCE, files: page("Start.") });
  const json = { code: "fixed", evidence: guard, replies: "none", declineReplyId: "", answer: "" };
  const seesGuard = (call) => call.purpose === "audit" && promptOf(call).includes(guard);
  shop.model.intercept((call) => (seesGuard(call) ? { answer: { json } } : undefined));
  await shop.repo.commit({ branch: "side", files: page(guard) });
  const pull = await shop.open(page("Start.", `${LINE}\n`));
  async function moveTo(base, top) {
    shop.clock.advance(5000);
    await pull.retarget(base, "contributor");
    await shop.during(() => pull.forcePush({ files: page(top, `${LINE}\n`) }));
  }
  await moveTo("side", guard);
  await shop.during(() => pull.reply(pull.threads[0].id, "The first line covers this.", "contributor"));
  expect(await shop.findings(pull)).toMatchObject([{ status: "fixed" }]);
  await moveTo("main", "Start.");
  expect(reviewCheck(pull)).toBe("failure");
});

it("holds a blocker again at its base, after a lead found it gone against another", async () => {
  const { shop, head } = await stacked({ config: ENFORCE });
  const pull = await shop.open(undefined, { head });
  shop.clock.advance(5000);
  await shop.during(() => pull.retarget("middle", "contributor"));
  const fixed = (await shop.findings(pull)).map(({ id }) => id);
  await shop.postAs("maintainer", pull, "claim");
  expect((await shop.postAs("maintainer", pull, "complete", { head, findings: [], fixed })).verdict).toBe("clean");
  await shop.pass(MINUTE);
  await shop.during(() => pull.retarget("main", "contributor"));
  expect(reviewCheck(pull)).toBe("failure");
});
