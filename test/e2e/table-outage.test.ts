import { expect, it } from "vitest";
import { checkNamed, marked, startShop } from "../support/shop.ts";

const MINUTE = 60_000;

it.each([10, 70])("loses no command or check event while the table fails for %i minutes", async (minutes) => {
  let failsUntil = 0;
  const shop = await startShop({
    model: "none",
    aroundAws: ({ service }, proceed) =>
      service === "dynamodb" && shop.clock.now() < failsUntil ? Promise.reject(new Error("throttled")) : proceed(),
  });
  const pull = await shop.open({ "docs/a.md": "x\n" });

  failsUntil = shop.clock.now() + minutes * MINUTE;
  pull.setCheck({ conclusion: "failure" });
  pull.comment("/signalbox help");
  await shop.settle();

  expect(marked(pull.comments, "reply")).toHaveLength(1);
  expect(checkNamed(pull, "Signalbox gate").summary).toContain("failing");
});
