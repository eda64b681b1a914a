import { expect, it } from "vitest";
import { npmFiles } from "../../infra/sandbox/demo-files.ts";
import { DAY, MINUTE } from "../../shared/util/time.ts";
import { SPACED, startMonday } from "../support/monday.ts";
import { marked } from "../support/shop.ts";

const breaksMain = ({ event, versions }) => event === "push" && versions.b === "1.0.1";

it("stops the line at a bump that breaks the base, opens a revert, and holds the version", async () => {
  const monday = await startMonday({ fails: breaksMain });
  const other = await monday.addRepository("acme/web");
  const [, culprit, waiting] = await monday.openBumps(["a", "b", "c"]);
  monday.github.intercept({ match: "revertPullRequest", fault: "502-after" });
  await monday.sweepAuto();
  const [revert, ...more] = monday.repo.pulls.slice(3);
  expect([monday.mergeOrder(), revert.title, more]).toEqual([[1, 2], 'Revert "Bump b from 1.0.0 to 1.0.1"', []]);
  expect(marked(culprit.comments, "base-red").map(({ body }) => body)).toEqual([
    expect.stringContaining("Merge #4 to undo it"),
  ]);
  expect((await monday.reports()).map(({ subject }) => subject)).toContain(
    "Signalbox: the base branch is red after acme/api#2",
  );
  expect(await monday.codes(waiting)).toContain("base-red");
  expect((await monday.json("/v1/merges")).items[0].afterwards).toMatchObject({
    base: "red",
    isToBlame: true,
    revert: 4,
  });

  const elsewhere = await other.openBump("b", "1.0.1");
  await monday.sweepAuto(["acme/web"]);
  expect(await monday.codes(elsewhere, "acme/web")).toEqual(["held-elsewhere"]);
  expect(JSON.stringify([elsewhere.comments, elsewhere.checkRuns])).not.toContain("acme/api");

  await monday.command(revert, "/signalbox merge");
  expect(await monday.codes(revert)).toContain("own-pull-request");
  await revert.merge();
  await monday.rest();
  expect(waiting.merged).toBe(true);

  const again = await monday.openBump("b", "1.0.1");
  await monday.pass(8 * DAY);
  await monday.sweepAuto(["acme/api", "acme/web"]);
  expect([await monday.codes(again), elsewhere.merged]).toEqual([["held-here"], true]);
});

it("puts bumps in the merge queue once their base is green again, with no further sweep", async () => {
  const monday = await startMonday();
  monday.repo.addRuleset({ mergeQueue: true });
  const pulls = await monday.openBumps(["a", "b"]);
  const deploy = { name: "deploy", event: "push", workflow: "Deploy" };
  monday.repo.setCheck(monday.repo.head(), { ...deploy, conclusion: "failure" });
  await monday.sweepAuto();
  expect(pulls.map(({ queued }) => queued)).toEqual([false, false]);
  monday.repo.setCheck(monday.repo.head(), { ...deploy, rerun: true });
  await monday.rest();
  expect(pulls.map(({ queued }) => queued)).toEqual([true, true]);
});

it("blames nobody for a base that passes on its rerun", async () => {
  const monday = await startMonday({ fails: (job) => breaksMain(job) && !job.isRerun });
  await monday.openBumps(["b", "c"]);
  await monday.sweepAuto();
  expect([monday.mergeOrder(), monday.repo.pulls.length]).toEqual([[1, 2], 2]);
  expect((await monday.json("/v1/merges?package=b")).items[0].afterwards).toMatchObject({
    base: "green",
    passedOnRerun: ["browser", "test"],
  });
});

it("says so when GitHub refuses the revert's branch", async () => {
  const monday = await startMonday({ fails: breaksMain });
  monday.repo.configure({ refusesRevertBranches: true });
  const [culprit] = await monday.openBumps(["b"]);
  await monday.sweepAuto();
  expect(marked(culprit.comments, "base-red")[0].body).toContain("Revert it by hand");
});

it.each([
  ["a failed push check", { name: "deploy", event: "push", workflow: "Deploy" }, false],
  ["failed CI outside Actions", { name: "build", app: "other-ci" }, false],
  ["a nightly job", { name: "nightly", event: "schedule", workflow: "Nightly" }, true],
  ["an ignored check", { name: "coverage/all", event: "push", workflow: "Coverage" }, true],
])("with %s at the tip, a sweep lands or not, and a writer always can", async (_name, check, isLanded) => {
  const monday = await startMonday({ gate: { ignoreChecks: ["coverage/*"] } });
  const [pull] = await monday.openBumps(["a"]);
  monday.repo.setCheck(monday.repo.head(), { ...check, conclusion: "failure" });
  await monday.sweepAuto();
  expect(pull.merged).toBe(isLanded);
  await monday.command(pull, "/signalbox merge");
  expect(pull.merged).toBe(true);
});

it("waits for the base's checks only up to the limit", async () => {
  const monday = await startMonday();
  const [pull] = await monday.openBumps(["a"]);
  monday.repo.setStatus(monday.repo.head(), { context: "slow", state: "pending" });
  await monday.sweepAuto();
  await monday.pass(20 * MINUTE);
  expect(await monday.codes(pull)).toEqual(["base-pending"]);
  await monday.pass(11 * MINUTE);
  expect(pull.merged).toBe(true);
});

it.each([
  ["the Revert button", async (_monday, pull) => (await pull.revert()).merge(), 1],
  ["a plain push", (monday) => monday.repo.commit({ files: npmFiles(SPACED) }), 0],
])("holds a bump that a person undid by %s, until a writer lifts it", async (_name, undo, heldAtOnce) => {
  const monday = await startMonday();
  const [first] = await monday.openBumps(["a"]);
  await monday.sweepAuto();
  await undo(monday, first);
  await monday.rest();
  expect((await monday.json("/v1/holds")).items).toHaveLength(heldAtOnce);
  const [again] = await monday.openBumps(["a"]);
  await monday.sweepAuto();
  expect(await monday.codes(again)).toEqual(["held-here"]);

  const [{ id }] = (await monday.json("/v1/holds")).items;
  for (const [login, status] of [
    ["contributor", 403],
    ["maintainer", 200],
  ]) {
    monday.repo.setCollaborator("contributor", "read");
    const headers = { authorization: `Bearer ${monday.github.userToken(login)}` };
    const response = await monday.api(`/v1/holds/${id}/lift`, { method: "POST", headers, body: '{"repo":"acme/api"}' });
    await monday.rest();
    expect([response.status, again.merged]).toEqual([status, status === 200]);
  }
  expect((await monday.json("/v1/holds?all=true")).items).toMatchObject([
    { cause: "reverted", lifted: { by: "maintainer" } },
  ]);
});

it("does not take a second pull request for the same bump for a revert", async () => {
  const monday = await startMonday();
  monday.repo.protect(undefined);
  await monday.openBumps(["a", "a"]);
  await monday.sweepAuto();
  expect([monday.mergeOrder(), (await monday.json("/v1/holds")).items]).toEqual([[1], []]);
});

it("names no private repository in a hold, lets a security fix through, and keeps the operator's hold", async () => {
  const monday = await startMonday({ fails: breaksMain });
  monday.repo.configure({ private: true });
  const other = await monday.addRepository("acme/web", { fails: undefined });
  other.repo.setCollaborator("contributor", "write");
  monday.repo.setCollaborator("contributor", "none");
  await monday.openBumps(["b"]);
  await monday.sweepAuto();
  const fix = await other.openBump("b", "1.0.1");
  await monday.rest();
  const headers = { authorization: `Bearer ${monday.github.userToken("contributor")}` };
  const listed = await (await monday.api("/v1/holds?repo=acme/web", { headers })).json();
  expect(listed.items).toMatchObject([{ name: "b", version: "1.0.1" }]);
  expect(JSON.stringify(listed)).not.toContain("acme/api");

  other.repo.addAlert({ package: "b", range: "< 1.0.1" });
  const body = { owner: "acme", name: "b", reason: "Under review" };
  expect((await monday.api("/v1/holds", { method: "POST", headers, body: JSON.stringify(body) })).status).toBe(403);
  for (const version of ["1.0.x", "1.x", "latest"])
    await expect(monday.json("/v1/holds", { ...body, version })).rejects.toThrow(/one exact version/);
  const { id } = await monday.json("/v1/holds", body);
  await monday.sweepAuto(["acme/web"]);
  expect(await monday.codes(fix, "acme/web")).toEqual(["operator-hold"]);
  expect(
    (await monday.api(`/v1/holds/${id}/lift`, { method: "POST", headers, body: '{"repo":"acme/web"}' })).status,
  ).toBe(403);
  await monday.json(`/v1/holds/${id}/lift`, {});
  await monday.rest();
  expect(fix.merged).toBe(true);
});

it("merges nothing in a frozen repository, and goes on at the thaw", async () => {
  const monday = await startMonday();
  const [pull] = await monday.openBumps(["a"]);
  await monday.json("/v1/freezes", { repos: ["acme/a*"], reason: "Incident", by: "on call" });
  await monday.sweepAuto();
  expect(marked(pull.comments, "proposal")[0].body).toContain("merges are frozen by the operator (on call): Incident");
  await expect(monday.json("/v1/freezes/thaw", { repos: ["acme/api"] })).rejects.toThrow("covers acme/a*");
  expect(await monday.json("/v1/freezes/thaw", {})).toEqual({ items: [], cursor: null });
  await monday.rest();
  expect(pull.merged).toBe(true);
});

it.each([
  ["is running", { status: "in_progress" }],
  ["was cancelled", { conclusion: "cancelled" }],
])("lands nothing on a red base whose rerun %s", async (_name, rerun) => {
  const monday = await startMonday();
  const [pull] = await monday.openBumps(["a"]);
  const report = (fields) => monday.repo.setCheck(monday.repo.head(), { name: "e2e", app: "other-ci", ...fields });
  report({ conclusion: "failure" });
  await monday.sweepAuto();
  await monday.pass(40 * MINUTE);
  report({ ...rerun, rerun: true });
  await monday.pass(16 * MINUTE);
  expect(await monday.codes(pull)).toEqual(["base-red"]);
  report({ conclusion: "success" });
  await monday.rest();
  expect(pull.merged).toBe(true);
});
