import { createAppAuth } from "@octokit/auth-app";
import { Octokit } from "@octokit/rest";
import { expect, onTestFinished } from "vitest";
import { startGitHubSandbox } from "../../../../infra/sandbox/github/index.ts";

export const at = { owner: "acme", repo: "shop" };
export const atPull = { ...at, pull_number: 1 };
export const atIssue = { ...at, issue_number: 1 };
export const MINUTE = 60_000;

const log = { debug() {}, info() {}, warn() {}, error() {} };

/** Forty numbered lines, some replaced. */
export function lines(replacements = {}) {
  return Array.from({ length: 40 }, (_, index) => `${replacements[index + 1] ?? `line ${index + 1}`}\n`).join("");
}

/** One repository, and a pull request that changes lines 10 and 30 of a.txt. Any violation left over fails the test. */
export async function scene({ sandbox = {}, repository = {}, pull: pullOptions = {} } = {}) {
  const clock = { time: Date.parse("2027-01-01T00:00:00Z") };
  const github = await startGitHubSandbox({ now: () => clock.time, unknownMergeabilityReads: 0, ...sandbox });
  onTestFinished(async () => {
    await github.close();
    expect(github.violations).toEqual([]);
  });
  const repo = await github.createRepository({ name: "acme/shop", files: { "a.txt": lines() }, ...repository });
  const pull = await repo.openPullRequest({ files: { "a.txt": lines({ 10: "ten", 30: "thirty" }) }, ...pullOptions });
  const client = (options = {}) => new Octokit({ baseUrl: github.url, log, ...options });
  const credentials = { appId: github.app.id, privateKey: github.app.privateKey };
  const installationId = github.installationId("acme");
  const app = client({ authStrategy: createAppAuth, auth: credentials });
  const octokit = client({ authStrategy: createAppAuth, auth: { ...credentials, installationId } });
  const as = (login) => client({ auth: github.userToken(login) });
  async function query(fields) {
    return (await octokit.graphql(`{ repository(owner: "acme", name: "shop") { ${fields} } }`)).repository;
  }
  async function queryPull(fields) {
    return (await query(`pullRequest(number: 1) { ${fields} }`)).pullRequest;
  }
  return { github, repo, pull, clock, client, app, octokit, as, installationId, query, queryPull };
}

export function statusOf(request) {
  return request.then(
    ({ status }) => status,
    (error) => error.status ?? Promise.reject(error),
  );
}
