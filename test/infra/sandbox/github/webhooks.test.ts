import { once } from "node:events";
import { createServer } from "node:http";
import { createNodeMiddleware, Webhooks } from "@octokit/webhooks";
import { expect, it, onTestFinished } from "vitest";
import { at, atIssue, atPull, MINUTE, scene, statusOf } from "./scene.ts";

it("posts signed events in order, the App's own among them", async () => {
  const { github, app, octokit, repo, pull, installationId } = await scene();
  const receiver = new Webhooks({ secret: "rotated" });
  const events = [];
  receiver.onAny(({ name, payload }) => void events.push({ name, ...payload }));
  const server = createServer(createNodeMiddleware(receiver, { path: "/webhook" })).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  // Octokit would take a `url` parameter for the request's own address.
  const data = { url: `http://127.0.0.1:${server.address().port}/webhook`, secret: "rotated" };
  await app.apps.updateWebhookConfigForApp({ data });

  await pull.push({ files: { b: "" } });
  await octokit.issues.createComment({ ...atIssue, body: "Héllo" });
  const actions = [{ label: "Merge", description: "Merge it", identifier: "merge" }];
  await octokit.checks.create({
    ...at,
    name: "gate",
    head_sha: pull.head,
    status: "completed",
    conclusion: "neutral",
    actions,
  });
  pull.clickButton("gate", "merge");
  await pull.review({ state: "APPROVED" });
  const group = await pull.startMergeGroup();
  await github.idle();
  expect(events).toMatchObject([
    { name: "push", after: pull.head, installation: { id: installationId }, repository: { id: repo.id } },
    { name: "pull_request", action: "synchronize", pull_request: { head: { sha: pull.head }, mergeable: null } },
    {
      name: "issue_comment",
      sender: { login: "signalbox[bot]" },
      comment: { body: "Héllo", created_at: "2027-01-01T00:00:00Z" },
    },
    { name: "check_run", action: "created" },
    { name: "check_run", action: "completed" },
    { name: "check_suite", action: "completed" },
    { name: "check_run", requested_action: { identifier: "merge" }, sender: { login: "maintainer" } },
    { name: "pull_request_review", review: { state: "approved" } },
    { name: "push", created: true },
    { name: "merge_group", merge_group: { head_sha: group } },
  ]);
});

it("names no pull request for a fork's checks, and sends nothing the App may not read", async () => {
  const { github, pull } = await scene({ pull: { fork: true }, sandbox: { permissions: { issues: "none" } } });
  pull.comment("Unheard");
  pull.setCheck({ status: "in_progress" });
  await github.idle();
  expect(github.webhooks.deliveries).toMatchObject([
    { event: "pull_request", payload: { pull_request: { head: { repo: { full_name: "contributor/shop" } } } } },
    { event: "check_run", payload: { check_run: { pull_requests: [] } } },
  ]);
});

it("redelivers a failed delivery under its GUID, for three days", async () => {
  const { github, app, clock } = await scene();
  const failed = await app.paginate("GET /app/hook/deliveries", { status: "failure", per_page: 1 });
  expect(failed).toMatchObject([{ event: "pull_request", action: "opened", status_code: 0 }, { event: "push" }]);
  github.webhooks.transport = () => 202;
  await app.apps.redeliverWebhookDelivery({ delivery_id: failed[0].id });
  await github.idle();
  const [latest] = (await app.apps.listWebhookDeliveries()).data;
  expect(latest).toMatchObject({ guid: failed[0].guid, redelivery: true, status_code: 202 });
  expect((await app.apps.getWebhookConfigForApp()).data.secret).toBe("********");
  clock.time += 72 * 60 * MINUTE;
  expect(await statusOf(app.apps.redeliverWebhookDelivery({ delivery_id: failed[1].id }))).toBe(404);
});

it.each([
  ["502-before", 502, 0],
  ["502-after", 502, 1],
  ["forbidden", 403, 0],
  ["rate-limit", 403, 0],
])("injects the fault %s once, and logs it", async (fault, status, applied) => {
  const { github, octokit, pull } = await scene();
  const route = "POST /repos/{owner}/{repo}/issues/{issue_number}/comments";
  const comment = () => octokit.issues.createComment({ ...atIssue, body: "Hello" });
  github.intercept({ match: route, fault, retryAfter: 7 });
  const { response } = await comment().catch((error) => error);
  expect(response.headers["retry-after"]).toBe(fault === "rate-limit" ? "7" : undefined);
  expect(pull.comments).toHaveLength(applied);
  await comment();
  expect(github.requests).toMatchObject([
    { actor: "app", mintsToken: true, write: false },
    { route, actor: "signalbox[bot]", write: true, status },
    { route, status: 201 },
  ]);
});

it("runs a test's code before a chosen request", async () => {
  const { github, octokit, pull } = await scene();
  github.intercept({ match: ({ write }) => write, before: () => pull.push({ files: { b: "" } }) });
  expect(await statusOf(octokit.pulls.merge({ ...atPull, sha: pull.head }))).toBe(409);
});
