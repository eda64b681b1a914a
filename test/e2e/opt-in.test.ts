import { expect, it } from "vitest";
import { MINUTE } from "../../shared/util/time.ts";
import { startShop } from "../support/shop.ts";

const AUTO = { autonomy: "auto" };
const FORK = { author: "stranger", fork: true };
const push = (pull) => pull.push({ files: { "docs/b.md": "b\n" } });

it.each([
  ["a writer's, by a writer", {}, "maintainer", push, true],
  ["a writer's, by a workflow", {}, "github-actions[bot]", push, true],
  ["a writer's, by a triager", {}, "triager", undefined, false],
  ["a fork, by a writer", FORK, "maintainer", undefined, true],
  ["a fork, by a workflow", FORK, "github-actions[bot]", undefined, false],
  ["a fork, before a push", FORK, "maintainer", push, false],
  ["a fork, before a retarget", FORK, "maintainer", (pull) => pull.retarget("release"), false],
  [
    "a fork, before it is reopened",
    FORK,
    "maintainer",
    async (pull) => [await pull.close(), await pull.reopen()],
    false,
  ],
  [
    "a fork, before it is made a draft",
    FORK,
    "maintainer",
    (pull) => [pull.setDraft(true), pull.setDraft(false)],
    false,
  ],
  ["a triager's, before a push", { author: "triager" }, "maintainer", push, false],
])("decides whether a label lets a sweep merge: %s", async (_name, options, by, change, merges) => {
  const shop = await startShop({ model: "none" });
  shop.repo.setCollaborator("triager", "triage");
  await shop.repo.setBranch("release", shop.repo.head());
  const pull = await shop.open({ "docs/a.md": "a\n" }, options);
  for (const step of [() => pull.label("signalbox", by), () => change?.(pull), () => pull.setCheck()]) {
    shop.clock.advance(5 * MINUTE);
    await shop.during(step);
  }
  await shop.sweep("pr-requester", AUTO);
  const { rails } = await shop.get(pull, "proposal");
  expect([pull.merged, rails.some(({ code }) => code === "opted-out")]).toEqual([merges, !merges]);
});

it("stops a sweep that has begun at a label that comes off and back", async () => {
  const shop = await startShop({ model: "none", manual: true });
  const pull = await shop.open({ "docs/a.md": "a\n" }, { labels: ["signalbox"] });
  await shop.json("/v1/sweeps", { flow: "pr-requester", ...AUTO, repos: ["acme/shop"] });
  shop.clock.advance(MINUTE);
  await shop.during(() => [pull.unlabel("signalbox"), pull.label("signalbox", "contributor")]);
  expect(pull.merged).toBe(false);
});

it.each([true, false])("reviews a labelled fork only if its push was seen first: %s", async (wasSeen) => {
  const shop = await startShop();
  const pull = await shop.open({ "docs/a.md": "a\n" }, FORK);
  await (wasSeen ? shop.during : shop.unheard)(() => push(pull));
  shop.clock.advance(MINUTE);
  const { calls } = await shop.during(() => pull.label("ai-review", "maintainer"));
  expect(calls.length > 0).toBe(wasSeen);
});
