import { expect, it } from "vitest";
import { HOUR } from "../../shared/util/time.ts";
import { checkNamed, startShop } from "../support/shop.ts";

const CONFIG = ".github/signalbox.yml";
const ENFORCE = "review: { enforce: true }\n";
const BLOCKER = { "src/tax.js": "export const tax = 1 / 0; // BUG\n" };

const review = (pull) => checkNamed(pull, "Signalbox review").conclusion;

it.each(["gate", "pause"])("fails an open blocker at the look after `%s`, once enforcing is on", async (command) => {
  const shop = await startShop();
  const pull = await shop.open(BLOCKER);
  expect(review(pull)).toBe("neutral");
  await shop.repo.commit({ files: { [CONFIG]: ENFORCE } });
  await shop.command(pull, `/signalbox ${command}`);
  expect(review(pull)).toBe("failure");
});

it("ends a bump's enforced check after a force push to the base", async () => {
  const shop = await startShop({ config: ENFORCE });
  const before = shop.repo.head();
  const pull = await shop.openBump();
  await shop.repo.commit({ files: { "docs/oops.md": "x\n" } });
  shop.clock.advance(HOUR);
  await shop.during(() => shop.repo.setBranch("main", before));
  await shop.command(pull, "/signalbox gate");
  shop.clock.advance(HOUR);
  await shop.settle();
  expect(review(pull)).toBe("neutral");
});

it.each([
  ["enforce: yes", "action_required"],
  ["enforce: ture", "action_required"],
  ["enforced: true", "action_required"],
  ["enforce: true", "action_required", "utf16le"],
  ["enforce: off", "neutral"],
])("under an invalid `%s`, an unreviewed change's check is %s", async (line, conclusion, encoding = "utf8") => {
  const shop = await startShop({ files: { [CONFIG]: Buffer.from(`review:\n  ${line}\n`, encoding) } });
  expect(review(await shop.open(BLOCKER))).toBe(conclusion);
});

it("lets no stranger's closed pull request at the same commit hold a clean one", async () => {
  const shop = await startShop({ config: ENFORCE });
  shop.repo.protect({ checks: ["Signalbox review"] });
  const pull = await shop.open({ "docs/a.md": "FLAWLESS\n" });
  const other = await shop.open(undefined, { head: pull.head, fork: true, author: "outsider" });
  expect(await pull.mergeState()).toBe("BLOCKED");
  await shop.during(() => other.close());
  await shop.post(pull, "expedite", { autonomy: "auto" });
  expect(pull.merged).toBe(true);
});

it("merges a bump once the invalid file that seemed to enforce is repaired", async () => {
  const shop = await startShop({ config: "review: { enforce: yes }\n" });
  const pull = await shop.openBump();
  expect(review(pull)).toBe("action_required");
  await shop.repo.commit({ files: { [CONFIG]: "review: {}\n" } });
  await shop.command(pull, "/signalbox merge");
  expect([review(pull), pull.merged]).toEqual(["neutral", true]);
});

it("fails over an outside reviewer's blocker, though a pause follows it at once", async () => {
  const shop = await startShop({ manual: true, config: ENFORCE });
  const pull = await shop.open({ "src/a.js": "one();\n" });
  const blocker = {
    path: "src/a.js",
    line: 1,
    quote: "one();",
    severity: "blocker",
    title: "Wrong",
    scenario: "It fails.",
  };
  await shop.postAs("maintainer", pull, "claim");
  await shop.postAs("maintainer", pull, "complete", { head: pull.head, findings: [blocker] });
  await shop.postAs("maintainer", pull, "pause");
  await shop.settle();
  expect(review(pull)).toBe("failure");
});
