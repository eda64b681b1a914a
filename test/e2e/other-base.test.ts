import { expect, it } from "vitest";
import { MINUTE } from "../../shared/util/time.ts";
import { asOperator } from "../support/operator.ts";
import { checkNamed, found, promptOf, startShop } from "../support/shop.ts";

/** What a review answered for one base says nothing for the next. */

const ENFORCE = "review: { enforce: true }\n";
const SCHEMA = `${ENFORCE}checks: [{ name: schema, when: docs/db/, question: Does it change }]\n`;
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

const reviewCheck = (pull) => checkNamed(pull, "Signalbox review").conclusion;
const bothChecks = (pull) => [checkNamed(pull, "Signalbox / schema").conclusion, reviewCheck(pull)];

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

/** A head that is clean against `middle`, and against `main` fires the check and has a blocker. */
async function stacked(options) {
  const shop = await startShop({ config: SCHEMA, ...options });
  const middle = await shop.repo.commit({ branch: "middle", files: { "docs/db/a.md": "BEHAVIOUR BUG\n" } });
  await shop.repo.setBranch("top", middle);
  return { shop, head: await shop.repo.commit({ branch: "top", files: { "docs/a.md": "FLAWLESS\n" } }) };
}

it("keeps a reopened pull request's checks red, when another at its commit is looked at first", async () => {
  const { shop, head } = await stacked({ manual: true });
  const first = await shop.open(undefined, { head });
  await shop.during(() => first.close());
  const second = await shop.open(undefined, { head, base: "middle" });
  expect(bothChecks(first)).toEqual(["success", "success"]);
  await first.reopen();
  await shop.github.idle();
  for (const queue of ["plan", "dedupe", "publish"]) while (await shop.deliver(queue));
  await shop.post(second, "expedite", { autonomy: "propose" });
  expect(bothChecks(first)).toEqual(["failure", "failure"]);
  await shop.settle();
});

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

it("takes a merge queue's checks from a commit that becomes a pull request's head", async () => {
  const shop = await startShop({ manual: true, config: SCHEMA });
  const head = await shop.repo.commit({ branch: "develop", files: { "docs/db/a.md": "BEHAVIOUR BUG\n" } });
  const release = await shop.open(undefined, { head });
  const small = await shop.open({ "docs/a.md": "FLAWLESS\n" }, { base: "develop" });
  const tip = await small.startMergeGroup();
  await shop.settle();
  await release.pushCommit(tip);
  await shop.github.idle();
  for (const queue of ["plan", "gate"]) while (await shop.deliver(queue));
  expect(bothChecks(release)).toEqual(["action_required", "action_required"]);
  await shop.settle();
  expect(bothChecks(release)).toEqual(["failure", "failure"]);
});

it("lets no second pull request hide that a review failed, though it is not enforced", async () => {
  const { shop, head } = await stacked({ config: undefined });
  let isRefused = true;
  shop.model.intercept(({ purpose }) => (isRefused && purpose === "find" ? { fault: "refusal" } : undefined));
  const first = await shop.open(undefined, { head });
  isRefused = false;
  await shop.open(undefined, { head, base: "middle" });
  expect(reviewCheck(first)).toBe("failure");
});

it("leaves no green gate when a second pull request is judged while the first one's run is made", async () => {
  const { shop, head } = await stacked({ model: "none", config: undefined, manual: true });
  const first = await shop.repo.openPullRequest({ head, base: "middle" });
  first.setCheck();
  shop.clock.advance(10 * MINUTE);
  let asked;
  shop.github.intercept({
    match: ({ route, body }) => route.startsWith("POST") && body?.name === "Signalbox gate",
    async before() {
      asked = await shop.postAs("maintainer", await shop.repo.openPullRequest({ head }), "expedite");
    },
  });
  await shop.github.idle();
  for (const queue of ["plan", "dedupe", "publish"]) while (await shop.deliver(queue));
  await shop.settle();
  expect([asked.http, checkNamed(first, "Signalbox gate").conclusion]).toEqual([503, "neutral"]);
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

it("keeps a failed review red at a shared commit while it is tried again", async () => {
  const { shop, head } = await stacked({ config: undefined, manual: true });
  const isRefused = (call) => call.purpose === "find" && promptOf(call).includes("docs/db/a.md");
  shop.model.intercept((call) => (isRefused(call) ? { fault: "refusal" } : undefined));
  const first = await shop.open(undefined, { head });
  await shop.open(undefined, { head, base: "middle" });
  shop.clock.advance(5000);
  first.comment("/signalbox review");
  await shop.github.idle();
  for (const queue of ["command", "plan"]) while (await shop.deliver(queue));
  await shop.post(first, "expedite");
  expect(reviewCheck(first)).toBe("failure");
  await shop.settle();
});

it("gives the gate's check back once Signalbox has merged the other pull request at the commit", async () => {
  const shop = await startShop();
  await shop.repo.setBranch("release", shop.repo.head());
  const first = await shop.open({ "docs/a.md": "FLAWLESS\n" });
  const second = await shop.open(undefined, { head: first.head, base: "release" });
  await shop.pass(10 * MINUTE);
  await shop.command(second, "/signalbox merge");
  expect([second.merged, checkNamed(first, "Signalbox gate").conclusion]).toEqual([true, "success"]);
});

it("frees the checks when a stranger's pull request moves on before the gate has judged it", async () => {
  const shop = await startShop({ manual: true, config: ENFORCE });
  const first = await shop.open({ "docs/a.md": "FLAWLESS\n" });
  await shop.pass(10 * MINUTE);
  const other = await shop.repo.openPullRequest({ head: first.head, fork: true, author: "outsider" });
  await shop.github.idle();
  for (const queue of ["plan", "dedupe", "publish"]) while (await shop.deliver(queue));
  expect(reviewCheck(first)).toBe("action_required");
  await shop.during(() => other.push({ files: { "docs/b.md": "x\n" } }));
  expect(reviewCheck(first)).toBe("success");
});

it("reviews a pull request again whose results have expired, when another comes to its commit", async () => {
  const shop = await startShop({ config: ENFORCE });
  const files = { "docs/db/a.md": "BUG\n", ".github/signalbox.yml": "review: {}\n" };
  await shop.repo.setBranch("top", await shop.repo.commit({ branch: "middle", files }));
  const head = await shop.repo.commit({ branch: "top", files: { "docs/a.md": "FLAWLESS\n" } });
  const first = await shop.open(undefined, { head });
  await shop.pass(10 * MINUTE);
  const records = (await asOperator(shop)).services.store.pull({ repoId: shop.repo.id, number: first.number });
  await Promise.all([records.reviews.at(head).remove(), records.reviewChecks.at(head).remove()]);
  await shop.during(() => shop.repo.openPullRequest({ head, base: "middle" }));
  expect(reviewCheck(first)).toBe("failure");
});
