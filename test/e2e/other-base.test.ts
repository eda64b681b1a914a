import { expect, it } from "vitest";
import { MINUTE } from "../../shared/util/time.ts";
import { checkNamed, found, promptOf, startShop } from "../support/shop.ts";

/** What a review answered for one base says nothing for the next. */

const ENFORCE = "review: { enforce: true }\n";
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

/** A blocker, opened against a branch that has `files`. The model lets it pass at `stage` if it is shown the rule. */
async function openAgainstSide(files, stage) {
  const shop = await startShop({ config: ENFORCE });
  await shop.repo.commit({ branch: "side", files });
  await shop.repo.setBranch("topic", shop.repo.head());
  const head = await shop.repo.commit({ branch: "topic", files: { "docs/a.md": "A placeholder. BUG\n" } });
  shop.model.intercept((call) => {
    if (call.purpose !== stage || !promptOf(call).includes(RULE)) return undefined;
    return stage === "find" ? found() : { answer: { json: REFUTED } };
  });
  const pull = await shop.open(undefined, { head, base: "side" });
  shop.clock.advance(5000);
  return { shop, pull };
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
    const config = `${ENFORCE}checks:\n  - { name: schema, when: docs/db/, question: Does behaviour change? }\n`;
    const shop = await startShop({ manual: true, config });
    async function run(queues, rounds) {
      for (let round = 0; round < rounds; round++) {
        await shop.github.idle();
        for (const queue of queues) while (await shop.deliver(queue));
        shop.clock.advance(MINUTE / 2);
      }
      return [checkNamed(pull, "Signalbox / schema").conclusion, reviewCheck(pull)];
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
