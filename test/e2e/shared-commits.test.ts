import { expect, it } from "vitest";
import { MINUTE } from "../../shared/util/time.ts";
import { asOperator } from "../support/operator.ts";
import { checkNamed, promptOf, startShop } from "../support/shop.ts";
import { bothChecks, ENFORCE, reviewCheck, SCHEMA, stacked } from "../support/stacked.ts";

/** GitHub keeps check runs by commit, which several pull requests, and a merge queue, can have. */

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
