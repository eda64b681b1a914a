import { expect, it } from "vitest";
import { checkNamed, DEPENDABOT, holds, reasonOf, startShop } from "../support/shop.ts";

/** What a repository check's run means once the configuration that asked for it has changed. */

const CONFIG = ".github/signalbox.yml";
const SCHEMA = "checks:\n  - { name: schema, when: docs/db/, question: Does behaviour change? }\n";
const FIRES = { "docs/db/a.md": "BEHAVIOUR\n" };

const schema = (pull) => checkNamed(pull, "Signalbox / schema").conclusion;

it.each([
  ["kept", false, SCHEMA],
  ["removed", true, "review: {}\n"],
])("once a check that fired is %s on the base, merges: %s", async (_name, merges, config) => {
  const shop = await startShop({ config: SCHEMA });
  const pull = await shop.open(FIRES);
  expect(schema(pull)).toBe("failure");
  await shop.repo.commit({ files: { [CONFIG]: `${config}# edited\n` } });
  await shop.command(pull, "/signalbox merge");
  expect(pull.merged).toBe(merges);
});

it("merges past the check that a closed pull request into another base left at its head", async () => {
  const shop = await startShop();
  await shop.repo.commit({ branch: "release", files: { [CONFIG]: SCHEMA } });
  const pull = await shop.open(FIRES);
  const other = await shop.open(undefined, { head: pull.head, base: "release", fork: true, author: "outsider" });
  await shop.during(() => other.close());
  const proposal = await shop.post(pull, "expedite", { autonomy: "auto" });
  expect(reasonOf(proposal, "mergeable")).toContain("that this base does not have");
  expect(pull.merged).toBe(true);
});

it("lets no other pull request pass a check for one whose configuration cannot be read", async () => {
  const shop = await startShop({ config: SCHEMA });
  await shop.repo.setBranch("top", await shop.repo.commit({ branch: "middle", files: FIRES }));
  const head = await shop.repo.commit({ branch: "top", files: { "docs/a.md": "x\n" } });
  const first = await shop.open(undefined, { head });
  await shop.repo.commit({ files: { [CONFIG]: "gate:\n  checks: []\n" } });
  await shop.command(first, "/signalbox gate");
  await shop.open(undefined, { head, base: "middle" });
  expect(schema(first)).toBe("action_required");
});

it.each(["is retargeted", "has moved on"])(
  "keeps no pass for a base whose configuration cannot be read, from a pull request that %s",
  async (how) => {
    const shop = await startShop({ config: SCHEMA });
    await shop.repo.setBranch("top", await shop.repo.commit({ branch: "middle", files: FIRES }));
    const head = await shop.repo.commit({ branch: "top", files: { "docs/a.md": "x\n" } });
    await shop.repo.commit({ files: { [CONFIG]: "gate:\n  checks: []\n" } });
    const small = await shop.open(undefined, { head, base: "middle" });
    expect(schema(small)).toBe("success");
    const isMoved = how === "has moved on";
    await (isMoved ? shop.push(small, { "docs/b.md": "y\n" }) : shop.during(() => small.retarget("main")));
    expect(schema(isMoved ? await shop.open(undefined, { head }) : small)).toBe("action_required");
  },
);

it("passes no check with an unclear `when` for a file that the rest of it covers", async () => {
  const shop = await startShop({ config: SCHEMA.replace("docs/db/", "[api/, ^docs/db/]") });
  expect(schema(await shop.open({ ...FIRES, "api/note.js": "// nothing\n" }))).toBe("action_required");
});

it("asks a check again once its files are no longer ignored", async () => {
  const shop = await startShop({ config: `${SCHEMA}review: { ignore: docs/ }\n` });
  const pull = await shop.open(FIRES);
  expect(schema(pull)).toBe("success");
  await shop.repo.commit({ files: { [CONFIG]: SCHEMA } });
  await shop.command(pull, "/signalbox merge");
  expect([schema(pull), pull.merged]).toEqual(["failure", false]);
});

it("concludes, for a repair and in the merge queue, the check that the invalid file hides", async () => {
  const shop = await startShop({ config: "gate:\n  checks: []\n" });
  const repair = await shop.open({ [CONFIG]: SCHEMA });
  expect(schema(repair)).toBe("neutral");
  const group = await repair.startMergeGroup();
  await shop.settle();
  expect(shop.repo.checkRuns(group).map(({ name }) => name)).toContain("Signalbox / schema");
});

it("takes for no repair of the configuration a covered file that is renamed to it", async () => {
  const text = "# nothing\n";
  const shop = await startShop({ config: `${SCHEMA}oops: 1\n`, files: { "docs/db/a.md": text } });
  const pull = await shop.open({ "docs/db/a.md": null, ".github/signalbox.yaml": text });
  expect(schema(pull)).toBe("action_required");
});

it("warns of an unclear `when` where it is written, and lets its repair pass", async () => {
  const unclear = SCHEMA.replace("docs/db/", "^docs/db/");
  const shop = await startShop({ config: SCHEMA });
  const first = await shop.open({ [CONFIG]: unclear });
  expect(first.comments.map(({ body }) => body).join()).toContain("Nothing would merge");
  await shop.repo.commit({ files: { [CONFIG]: unclear } });
  expect(schema(await shop.open({ [CONFIG]: SCHEMA }))).toBe("neutral");
});

it("is not held by a command on a pull request that closed at its commit before the App came", async () => {
  const shop = await startShop({ config: SCHEMA });
  let old;
  await shop.unheard(async () => {
    old = await shop.repo.openPullRequest({ files: { "docs/a.md": "x\n" } });
    await old.close();
  });
  const pull = await shop.open(undefined, { head: old.head });
  await shop.command(old, "/signalbox help", "outsider");
  await shop.command(pull, "/signalbox merge");
  expect(pull.merged).toBe(true);
});

/** The commit that a merge queue built becomes the base's tip. */
async function landByQueue(shop, files) {
  const tip = await (await shop.open(files)).startMergeGroup();
  await shop.settle();
  await shop.during(() => shop.repo.setBranch("main", tip));
  return tip;
}

it("leaves no green gate at a merge queue's commit that two pull requests share", async () => {
  const shop = await startShop({ model: "none" });
  for (const branch of ["staging", "production"]) await shop.repo.setBranch(branch, shop.repo.head());
  const head = await landByQueue(shop, { "docs/a.md": "x\n" });
  const first = await shop.open(undefined, { head, base: "staging" });
  expect(checkNamed(first, "Signalbox gate").conclusion).toBe("success");
  await shop.open(undefined, { head, base: "production" });
  expect(checkNamed(first, "Signalbox gate").conclusion).toBe("neutral");
});

it("keeps no merge queue's result for a base whose configuration cannot be read", async () => {
  const shop = await startShop({ config: SCHEMA });
  await shop.repo.commit({ branch: "release", files: { [CONFIG]: SCHEMA.replace("checks:", "check:") } });
  const head = await landByQueue(shop, { "docs/db/a.md": "x\n" });
  expect(schema(await shop.open(undefined, { head, base: "release" }))).toBe("action_required");
});

async function bumpThatFired() {
  const config = SCHEMA.replace("docs/db/", "requirements.txt");
  const pins = (version) => ({ "requirements.txt": `alpha==${version}  # BEHAVIOUR\n` });
  const shop = await startShop({ manual: true, config, files: pins("1.0.0") });
  const pull = await shop.open(pins("1.0.1"), { author: DEPENDABOT });
  await shop.command(pull, "/signalbox review");
  expect(schema(pull)).toBe("failure");
  return { shop, pull, config };
}

it("keeps a bump's fired check through a file that is invalid for one look", async () => {
  const { shop, pull, config } = await bumpThatFired();
  for (const text of [`${config}oops: 1\n`, config]) {
    await shop.repo.commit({ files: { [CONFIG]: text } });
    await shop.command(pull, "/signalbox merge");
  }
  expect([schema(pull), pull.merged]).toEqual(["failure", false]);
});

it("asks a bump's fired check again after a rebase", async () => {
  const { shop, pull } = await bumpThatFired();
  await shop.repo.commit({ files: { "docs/a.md": "x\n" } });
  await shop.during(async () => [await pull.rebase(), pull.setCheck()]);
  await shop.command(pull, "/signalbox merge");
  expect([schema(pull), pull.merged]).toEqual(["failure", false]);
});

it.each(["runs again", "is outdated"])("holds a bump whose check fired while its review %s", async (what) => {
  const { shop, pull, config } = await bumpThatFired();
  if (what === "is outdated") await shop.repo.commit({ files: { [CONFIG]: `${config}review: { ignore: a/ }\n` } });
  else {
    pull.comment("/signalbox review");
    await shop.github.idle();
    for (const queue of ["command", "plan"]) while (await shop.deliver(queue));
  }
  expect(holds(await shop.post(pull, "what-if"))["open-findings"]).toBe("wait");
  await shop.settle();
});
