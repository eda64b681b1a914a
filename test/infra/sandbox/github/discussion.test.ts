import { expect, it } from "vitest";
import { at, atIssue, atPull, lines, scene, statusOf } from "./scene.ts";

function review(octokit, ...anchors) {
  const comments = anchors.map((anchor) => ({ path: "a.txt", body: "Look", ...anchor }));
  return octokit.pulls.createReview({ ...atPull, event: "COMMENT", body: "Review", comments });
}

it.each([
  [{ line: 10 }, 200],
  [{ line: 13 }, 200],
  [{ line: 10, side: "LEFT" }, 200],
  [{ start_line: 8, line: 11 }, 200],
  [{ line: 14 }, 422],
  [{ start_line: 10, line: 30 }, 422],
  [{ start_line: 10, line: 10 }, 422],
  [{ line: 10, path: "missing.txt" }, 422],
  [{ line: 10, body: "x".repeat(65_537) }, 422],
])("accepts or rejects a whole review by its anchors (%#)", async (anchor, status) => {
  const { octokit, pull } = await scene();
  expect(await statusOf(review(octokit, { line: 30 }, anchor))).toBe(status);
  expect([pull.reviews.length, pull.threads.length]).toEqual(status === 200 ? [1, 2] : [0, 0]);
});

it("moves threads with their lines, and outdates those whose lines change", async () => {
  const { octokit, pull, queryPull } = await scene();
  await review(octokit, { line: 10 }, { start_line: 29, line: 30 }, { line: 30, side: "LEFT" });
  await pull.push({ files: { "a.txt": `new\nnew\n${lines({ 10: "fixed", 30: "thirty" })}` } });
  const { reviewThreads } = await queryPull(
    "reviewThreads(first: 9) { nodes { isOutdated line startLine originalLine } }",
  );
  expect(reviewThreads.nodes).toEqual([
    { isOutdated: true, line: null, startLine: null, originalLine: 10 },
    { isOutdated: false, line: 32, startLine: 31, originalLine: 30 },
    { isOutdated: false, line: 30, startLine: null, originalLine: 30 },
  ]);
  expect((await octokit.pulls.listReviewComments(atPull)).data[0].diff_hunk).toMatch(/^@@ -7,7 .*\n\+ten$/s);
});

it("replies only to a thread's first comment, and resolves only with Contents: write", async () => {
  const { github, octokit, pull } = await scene();
  const file = { ...atPull, commit_id: pull.head, path: "a.txt", subject_type: "file", body: "Whole file" };
  const reply = (id) => octokit.pulls.createReplyForReviewComment({ ...atPull, comment_id: id, body: "Reply" });
  const second = await reply((await octokit.pulls.createReviewComment(file)).data.id);
  expect(await statusOf(reply(second.data.id))).toBe(422);
  const settle = (verb) =>
    octokit.graphql(`mutation { ${verb}ReviewThread(input: {threadId: "${pull.threads[0].id}"}) { thread { id } } }`);
  await settle("resolve");
  github.setPermissions({ contents: "read" });
  await expect(settle("unresolve")).rejects.toMatchObject({ errors: [{ type: "FORBIDDEN" }] });
  expect(pull.threads).toMatchObject([{ line: null, resolvedBy: "signalbox[bot]", comments: [{}, { body: "Reply" }] }]);
});

it("keeps GitHub's rules for verdicts, dismissals and review requests", async () => {
  const { github, octokit, as, pull, queryPull } = await scene();
  github.addTeam("acme", "core", ["maintainer"]);
  const ask = (reviewers) =>
    statusOf(octokit.pulls.requestReviewers({ ...atPull, reviewers, team_reviewers: ["core"] }));
  expect([await ask(["maintainer", "outsider"]), await ask(["contributor"]), await ask(["maintainer"])]).toEqual([
    422, 422, 201,
  ]);
  const requested = await octokit.pulls.listRequestedReviewers(atPull);
  expect(requested.data).toMatchObject({ users: [{ login: "maintainer" }], teams: [{ slug: "core" }] });
  expect(await statusOf(as("contributor").pulls.createReview({ ...atPull, event: "APPROVE" }))).toBe(422);
  expect(await statusOf(octokit.pulls.createReview({ ...atPull, event: "REQUEST_CHANGES" }))).toBe(422);
  const { id } = (await as("maintainer").pulls.createReview({ ...atPull, event: "APPROVE" })).data;
  expect(pull.requestedReviewers).toEqual([]);
  await as("maintainer").pulls.updateReview({ ...atPull, review_id: id, body: "Fine" });
  const dismiss = () => statusOf(octokit.pulls.dismissReview({ ...atPull, review_id: id, message: "Stale" }));
  expect([await dismiss(), await dismiss()]).toEqual([200, 422]);
  expect((await octokit.pulls.listReviews(atPull)).data).toMatchObject([{ state: "DISMISSED", body: "Fine" }]);
  const { timelineItems } = await queryPull(`timelineItems(first: 9, itemTypes: REVIEW_DISMISSED_EVENT) {
    nodes { ... on ReviewDismissedEvent { actor { login } previousReviewState } } }`);
  expect(timelineItems.nodes).toEqual([{ actor: { login: "signalbox" }, previousReviewState: "APPROVED" }]);
});

it("keeps comments, reactions, issues and labels", async () => {
  const { octokit, repo, pull } = await scene();
  const comment = { ...at, comment_id: (await octokit.issues.createComment({ ...atIssue, body: "One" })).data.id };
  const react = () => statusOf(octokit.reactions.createForIssueComment({ ...comment, content: "eyes" }));
  await octokit.issues.updateComment({ ...comment, body: "Two" });
  expect(await statusOf(octokit.issues.updateComment({ ...comment, body: "x".repeat(65_537) }))).toBe(422);
  expect([await react(), await react()]).toEqual([201, 200]);
  expect((await octokit.issues.listComments(atIssue)).data).toMatchObject([{ body: "Two", user: { type: "Bot" } }]);

  const create = () => statusOf(octokit.issues.createLabel({ ...at, name: "to do", color: "ff0000" }));
  expect([await create(), await create()]).toEqual([201, 422]);
  await octokit.issues.updateLabel({ ...at, name: "to do", description: "Later" });
  await octokit.issues.addLabels({ ...atIssue, labels: ["to do", "new"] });
  await octokit.issues.removeLabel({ ...atIssue, name: "to do" });
  await octokit.issues.addAssignees({ ...atIssue, assignees: ["maintainer", "outsider"] });
  expect(pull).toMatchObject({ labels: ["new"], assignees: ["maintainer"] });
  expect((await octokit.issues.getLabel({ ...at, name: "TO DO" })).data.description).toBe("Later");
  expect((await octokit.issues.listLabelsForRepo(at)).data).toHaveLength(2);
  expect((await octokit.pulls.list(at)).data).toMatchObject([{ labels: [{ name: "new" }] }]);

  await octokit.issues.create({ ...at, title: "Follow up", labels: ["to do"] });
  const mine = await octokit.issues.listForRepo({ ...at, creator: "signalbox[bot]", labels: "to do", state: "all" });
  expect(mine.data).toMatchObject([{ number: 2 }]);
  expect((await octokit.issues.get(atIssue)).data.pull_request).toBeDefined();
  repo.configure({ hasIssues: false });
  expect(await statusOf(octokit.issues.create({ ...at, title: "Another" }))).toBe(410);
});

it("keeps check runs and statuses within GitHub's limits", async () => {
  const { github, octokit, as, pull } = await scene();
  const ref = { ...at, ref: pull.head };
  const run = { ...at, name: "gate", head_sha: pull.head, status: "completed", conclusion: "neutral" };
  const { id } = (await octokit.checks.create(run)).data;
  const update = (fields) => statusOf(octokit.checks.update({ ...at, check_run_id: id, ...fields }));
  expect(await update({ conclusion: "success", output: { title: "Ready", summary: "All rails" } })).toBe(200);
  expect(await update({ check_run_id: pull.setCheck(), conclusion: "failure" })).toBe(403);
  expect(await update({ output: { title: "Long", summary: "x".repeat(65_536) } })).toBe(422);
  expect(await update({ actions: [{ label: "x".repeat(21), description: "d", identifier: "i" }] })).toBe(422);
  expect(github.violations.splice(0)).toHaveLength(2);
  expect((await octokit.checks.listForRef({ ...ref, check_name: "gate" })).data.check_runs).toMatchObject([
    { conclusion: "success", output: { title: "Ready" }, app: { slug: "signalbox" }, pull_requests: [{ number: 1 }] },
  ]);
  expect((await octokit.repos.getCombinedStatusForRef(ref)).data).toMatchObject({ state: "pending", statuses: [] });
  pull.setStatus({ context: "ci", state: "failure" });
  await as("maintainer").repos.createCommitStatus({ ...at, sha: pull.head, context: "ci", state: "success" });
  expect((await octokit.repos.getCombinedStatusForRef(ref)).data).toMatchObject({ state: "success", total_count: 1 });
  expect((await octokit.repos.listCommitStatusesForRef(ref)).data).toHaveLength(2);
});
