import { expect, it } from "vitest";
import { examine } from "../../../cli/doctor/doctor.ts";
import { smokeTest } from "../../../cli/doctor/smoke.ts";
import { githubAccess } from "../../../shared/app/runtime/github.ts";
import { HOUR } from "../../../shared/util/time.ts";
import { asOperator, forgetSetup, operatorCli, secretOf } from "../../support/operator.ts";
import { startShop } from "../../support/shop.ts";

async function problems(shop) {
  const { host, services } = await asOperator(shop);
  return (await examine(host, services))
    .filter(({ status }) => status !== "ok")
    .map(({ status, subject, message, fix }) => `${status} ${subject}: ${message} -> ${fix}`);
}

function lines(...patterns: RegExp[]) {
  return patterns.map((pattern) => expect.stringMatching(pattern));
}

async function healthyShop() {
  const shop = await startShop();
  shop.github.setPermissions({ workflows: "none" });
  await shop.during(() => shop.repo.setCheck(shop.repo.head(), {}));
  return shop;
}

it("passes a healthy deployment, follows a throwaway pull request and cleans up", async () => {
  const shop = await healthyShop();
  const signalbox = await operatorCli(shop);
  shop.github.settings.unknownMergeabilityReads = 0;
  const { code, stdout } = await signalbox(["doctor", "--smoke", "acme/shop"]);
  expect(stdout).toMatch(
    /the review ended as findings.*the gate's check is on GitHub.*closed #1.*0 failures, 0 warnings/s,
  );
  expect(code).toBe(0);
  expect(shop.repo.pulls).toMatchObject([{ state: "closed", merged: false }]);
  expect(shop.repo.branches).toEqual(["main"]);
  await shop.settle();

  forgetSetup(shop);
  const [unset, lost] = await Promise.all([signalbox(["doctor", "--json"]), signalbox(["doctor", "--stack", "Other"])]);
  expect(unset.code).toBe(4);
  expect(JSON.parse(unset.stdout).checks).toContainEqual({
    status: "fail",
    subject: "App",
    message: "none is set up",
    fix: "Run `signalbox setup`.",
  });
  expect(lost).toMatchObject({ code: 1, stderr: expect.stringMatching(/Other does not exist.*--region/s) });
});

it("compares the account's concurrency with what the queues can start", async () => {
  const shop = await healthyShop();
  async function diagnose(account) {
    const { code, stdout } = await (await operatorCli(shop, account))(["doctor", "--json"]);
    expect(code).toBe(0);
    return Object.values(JSON.parse(stdout).checks.find(({ subject }) => subject === "Concurrency")).join(" ");
  }
  const [fresh, hidden] = await Promise.all([diagnose({ concurrency: 10 }), diagnose({})]);
  expect(fresh).toMatch(/^warn .* 10 functions .* start 79.*L-B99A9384.* 99 or more/);
  expect(hidden).toMatch(/^warn .*denied.*lambda:GetAccountSettings/);
  shop.secrets.set("settings", JSON.stringify({ ...secretOf(shop, "settings"), concurrency: { findings: 2 } }));
  expect(await diagnose({ concurrency: 81 })).toMatch(/^ok .* start 61$/);
});

it("names the fix for each failure", async () => {
  const shop = await healthyShop();
  await shop.repo.commit({ files: { ".github/signalbox.yml": "gate:\n  maxFile: 3\n" } });
  shop.github.setPermissions({ administration: "none" });
  shop.github.app.events = shop.github.app.events.filter((event) => event !== "status");
  shop.github.app.webhookSecret = "changed by hand";
  shop.secrets.set("model", JSON.stringify({ v: 1, apiKey: "revoked-key" }));
  shop.expectErrors(/unreadable message/);
  shop.expectDeadLetters(1);
  await shop.send("gate", "not a job");
  await shop.during(() => shop.repo.setCheck(shop.repo.head(), {}));
  await shop.json("/v1/writes/pause", {});
  const { services } = await asOperator(shop);
  await services.store.due.put({ id: "late", dueAt: shop.clock.now() - HOUR, isAlarm: false, message: {} });

  expect(await problems(shop)).toEqual(
    lines(
      /^warn Writes: paused since .*signalbox resume/,
      /^fail Queues: gate has 1 dead letter .*signalbox redrive/,
      /^fail Reconcile: .*EventBridge/,
      /^fail Model: Anthropic refuses the stored key .*--anthropic-key/,
      /^fail App: lacks Administration: read -> Grant/,
      /^fail App: does not hear status -> Subscribe/,
      /^fail Webhook: .*another secret .*--rotate webhook/,
      /^fail acme: has not granted Administration: read -> Accept/,
      /^fail acme\/shop: .*signalbox\.yml.*maxFile.*config check/,
      /^fail acme\/shop: branch protection cannot be read/,
    ),
  );

  shop.github.webhooks.url = "https://other.example/hook?token=theirs";
  shop.github.uninstall("acme");
  shop.github.webhooks.transport = () => 0;
  const moved = await problems(shop);
  expect(moved.slice(-2)).toEqual(
    lines(/^fail Webhook: goes to other\.example, /, /installed nowhere.*installations\/new/),
  );
  shop.secrets.set("app", JSON.stringify({ ...secretOf(shop, "app"), appId: 7 }));
  expect((await problems(shop)).at(-1)).toMatch(/^fail App: GitHub does not accept the stored key.*--private-key/);
});

it("warns of a guard that matches no file or label, and fails one that is unclear", async () => {
  const shop = await healthyShop();
  async function problemsWith(gate) {
    const files = { ".github/signalbox.yml": `gate: ${gate}`, "docs/legal/terms.md": "x\n" };
    await shop.repo.commit({ files });
    await shop.during(() => shop.repo.setCheck(shop.repo.head(), {}));
    return problems(shop);
  }
  await shop.open({ "docs/a.md": "x\n" }, { labels: ["On Hold"] });
  expect(await problemsWith("{ protectedPaths: [legal, docs/legel], blockingLabels: [on-hold, hold] }")).toEqual(
    lines(/^warn acme\/shop: .*"docs\/legel", which matches no file/, /^warn .*"hold", which matches no label/),
  );
  expect(await problemsWith("{ protectedPaths: legal|hr }")).toEqual(lines(/^fail acme\/shop: .*Rewrite it/));
});

it("warns where a repository's rules would hold every bump", async () => {
  const shop = await healthyShop();
  const owners = { ".github/CODEOWNERS": "# All of it\r\n* @maintainer\r\n" };
  const cases = {
    approvals: [{ approvals: 2, dismissStale: true, checks: ["test"] }],
    owned: [{ approvals: 1, dismissStale: true, codeOwners: true, checks: ["test"] }, owners],
    asked: [{ checks: ["test"] }, owners],
    partly: [
      { approvals: 1, dismissStale: true, codeOwners: true, checks: ["test"] },
      { CODEOWNERS: "/src/ @maintainer\n" },
    ],
    methods: [{ mergeMethods: ["rebase"], checks: ["test"] }],
    untested: [{}],
    restricted: [{ otherRules: [{ type: "update" }], checks: ["test"] }],
    stale: [{ approvals: 1, checks: ["test"] }],
    strict: [{ strict: true, checks: ["test"] }],
    pushed: [{ strict: true, lastPushApproval: true, checks: ["test"] }],
    renovated: [{ strict: true, checks: ["test"] }, { "renovate.json": "{}" }],
    asking: [{ strict: true, checks: ["test"] }, { "renovate.json": '{ "rebaseWhen": "conflicted" }' }],
    queued: [{ strict: true, mergeQueue: true, checks: ["test"] }],
  };
  for (const [name, [rules, files = { "README.md": "x\n" }]] of Object.entries(cases)) {
    (await shop.github.createRepository({ name: `acme/${name}`, files, mergeMethods: ["squash"] })).addRuleset(rules);
  }
  expect(await problems(shop)).toEqual(
    lines(
      /^warn acme\/approvals: every bump is held: main needs 2 approvals/,
      /^warn acme\/owned: every bump is held: .*code owner/,
      /^warn acme\/asked: every bump is held: .*ignoreCodeOwnerRequestsOnBumps/,
      /^warn acme\/methods: every bump is held: .*no merge method/,
      /^warn acme\/untested: .*no CI/,
      /^warn acme\/restricted: every bump is held: main restricts who can push.*bypass list/,
      /^warn acme\/stale: .*outlives a push.*Dismiss stale/,
      /^warn acme\/strict: .*bumps stall.*updateBranches/,
      /^warn acme\/pushed: .*bumps stall.*most recent reviewable push/,
      /^warn acme\/renovated: .*rebase every open bump.*rebaseWhen/,
    ),
  );
});

it("runs the gate's own query on the newest pull request", async () => {
  const shop = await healthyShop();
  await shop.open({ "docs/a.md": "x\n" });
  const errors = [{ message: "Field 'stack' doesn't exist on type 'PullRequest'" }];
  const match = ({ body }) => body?.query?.includes("mergeStateStatus");
  shop.github.intercept({ match, fault: () => Response.json({ errors }) });
  expect(await problems(shop)).toEqual(lines(/^fail acme\/shop: .*Field 'stack' doesn't exist/));
});

it("asks only an organization for its members", async () => {
  const shop = await healthyShop();
  const own = await shop.github.createRepository({ name: "maintainer/notes", personal: true });
  own.protect({ checks: ["test"] });
  expect(await problems(shop)).toEqual([]);
  shop.github.setPermissions({ members: "none" });
  expect(await problems(shop)).toEqual(lines(/^fail acme: has not granted Members: read/));
});

it("cleans up after a smoke test that fails", async () => {
  const shop = await startShop({ model: "none" });
  shop.github.webhooks.transport = () => 502;
  const { host, services } = await asOperator(shop);
  const withGitHub = await githubAccess(host, "write")(services);
  const smoke = (name) => smokeTest(withGitHub, name, { stop: AbortSignal.abort(), progress() {} });

  expect(await smoke("acme/absent")).toMatchObject([
    { status: "fail", message: expect.stringMatching("not installed") },
  ]);
  expect(await smoke("acme/shop")).toMatchObject([
    { status: "fail", message: expect.stringMatching("no event") },
    { status: "ok" },
  ]);
  shop.github.intercept({ match: "POST /repos/{owner}/{repo}/pulls", fault: "forbidden" });
  expect(await smoke("acme/shop")).toMatchObject([{ status: "fail" }, { status: "ok", message: "deleted its branch" }]);
  expect(shop.repo.branches).toEqual(["main"]);
  expect(shop.repo.pulls).toMatchObject([{ state: "closed" }]);
});

it("warns where bumps merge with auto and no release is verified", async () => {
  const shop = await healthyShop();
  const warning = lines(/^warn acme\/shop: bumps are merged with `auto`.*verifyReleases/);
  const settings = secretOf(shop, "settings");
  shop.secrets.set("settings", JSON.stringify({ ...settings, autoRepos: ["acme/*"] }));
  expect(await problems(shop)).toEqual(warning);
  shop.secrets.set("settings", JSON.stringify(settings));
  const pull = await shop.openBump();
  expect(await problems(shop)).toEqual([]);
  await shop.post(pull, "steward", { autonomy: "auto" });
  expect(await problems(shop)).toEqual(warning);
  await shop.repo.commit({ files: { ".github/signalbox.yml": "steward:\n  verifyReleases: true\n" } });
  expect(await problems(shop)).toEqual([]);
});
