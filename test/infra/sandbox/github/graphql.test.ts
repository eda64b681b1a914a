import { expect, it } from "vitest";
import { scene } from "./scene.ts";

it.each([
  ["pullRequests { nodes { number } }", "from 1 to 100"],
  ["pullRequests(first: 101) { nodes { number } }", "from 1 to 100"],
  ["pullRequests(first: 1, last: 1) { totalCount }", "from 1 to 100"],
  [
    "pullRequests(first: 100) { nodes { reviewThreads(first: 100) { nodes { comments(first: 100) { nodes { id } } } } } }",
    "limit is 500000",
  ],
  ["homepageUrl", "does not implement Repository.homepageUrl"],
  ['pullRequest(number: 1) { reviews(first: 1, author: "maintainer") { totalCount } }', "the argument author"],
  ["colour", 'Cannot query field "colour"'],
])("rejects %s", async (fields, problem) => {
  const { github, query } = await scene();
  await expect(query(fields)).rejects.toThrow(problem);
  expect(github.violations.splice(0)).toEqual([expect.stringContaining(problem)]);
});

it("holds pages still while pull requests close", async () => {
  const { repo, pull, query } = await scene();
  await repo.openPullRequest({ files: { b: "" } });
  const page = async (after) =>
    (
      await query(
        `pullRequests(states: OPEN, first: 1, after: ${after}) { nodes { number } pageInfo { hasNextPage endCursor } }`,
      )
    ).pullRequests;
  const first = await page(null);
  pull.close();
  expect(first).toMatchObject({ nodes: [{ number: 1 }], pageInfo: { hasNextPage: true } });
  expect(await page(`"${first.pageInfo.endCursor}"`)).toMatchObject({
    nodes: [{ number: 2 }],
    pageInfo: { hasNextPage: false },
  });
});

it("spells a bot as GraphQL does, and shows who signed each commit", async () => {
  const { pull, queryPull } = await scene({ pull: { author: "dependabot[bot]" } });
  await pull.push({ files: { b: "" }, author: "dependabot[bot]", signed: false, by: "contributor" });
  const { author, commits } = await queryPull(`author { __typename login } commits(first: 9) { nodes { commit {
    author { user { login } } committer { user { login } } signature { isValid wasSignedByGitHub } } } }`);
  const bot = { user: { login: "dependabot[bot]" } };
  expect(author).toEqual({ __typename: "Bot", login: "dependabot" });
  expect(commits.nodes.map(({ commit }) => commit)).toEqual([
    { author: bot, committer: { user: { login: "web-flow" } }, signature: { isValid: true, wasSignedByGitHub: true } },
    { author: bot, committer: bot, signature: null },
  ]);
});

it("reads files, cutting long text and naming a missing path", async () => {
  const files = { "a.txt": "x".repeat(600_000), "bin/run": { content: new Uint8Array([0]), mode: "100755" } };
  const { query } = await scene({ repository: { files } });
  const blob = "... on Blob { text byteSize isBinary isTruncated }";
  const error = await query(`long: object(expression: "main:a.txt") { ${blob} }
    folder: object(expression: "HEAD:bin") { ... on Tree { entries { path mode object { ${blob} } } } }
    commit: object(expression: "main") { ... on Commit { file(path: "missing") { oid } } }`).catch((thrown) => thrown);
  expect(error.errors).toMatchObject([{ type: "NOT_FOUND", path: ["repository", "commit", "file"] }]);
  expect(error.data.repository).toEqual({
    long: { text: "x".repeat(524_288), byteSize: 600_000, isBinary: false, isTruncated: true },
    folder: {
      entries: [
        { path: "bin/run", mode: 0o100755, object: { text: null, byteSize: 1, isBinary: true, isTruncated: false } },
      ],
    },
    commit: { file: null },
  });
});

it("rolls up checks, hiding only the workflow without Actions: read", async () => {
  const { github, pull, queryPull } = await scene();
  const rollup = () =>
    queryPull(`statusCheckRollup { state contexts(first: 9) { nodes { ... on StatusContext { context state }
      ... on CheckRun { conclusion checkSuite { app { slug } workflowRun { event workflow { name } } } } } } }`);
  expect(await rollup()).toEqual({ statusCheckRollup: null });
  pull.setCheck();
  pull.setStatus({ context: "deploy", state: "pending" });
  const checkSuite = {
    app: { slug: "github-actions" },
    workflowRun: { event: "pull_request", workflow: { name: "CI" } },
  };
  expect((await rollup()).statusCheckRollup).toEqual({
    state: "PENDING",
    contexts: {
      nodes: [
        { conclusion: "SUCCESS", checkSuite },
        { context: "deploy", state: "PENDING" },
      ],
    },
  });
  github.setPermissions({ actions: "none" });
  const { errors } = await rollup().catch((thrown) => thrown);
  expect(errors.map(({ type, path }) => [type, path.at(-1)])).toEqual([["FORBIDDEN", "workflowRun"]]);
});
