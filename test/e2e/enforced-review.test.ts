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
  ["yes", "action_required"],
  ["on", "action_required"],
  ["ture", "action_required"],
  ["off", "neutral"],
])("under an invalid `enforce: %s`, an unreviewed change's check is %s", async (value, conclusion) => {
  const shop = await startShop({ config: `review:\n  enforce: ${value}\n` });
  expect(review(await shop.open(BLOCKER))).toBe(conclusion);
});
