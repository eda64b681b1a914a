import { commitsOf, countLines } from "../state/commits.ts";
import type { MergeStateStatus } from "../state/merge-state.ts";
import type { Pull } from "../state/types.ts";
import { teamJson, userJson } from "./accounts.ts";
import { conversationJson, labelJson } from "./issues.ts";
import { apiUrl, type Json, links } from "./links.ts";
import { forkJson, repositoryJson } from "./repository.ts";

const RELATIONS = ["comments", "commits", "statuses", "html", "issue", "review_comments", "review_comment", "self"];

export function reviewRequestsJson({ repository: { world }, reviewRequests }: Pull): { users: Json[]; teams: Json[] } {
  return {
    users: reviewRequests.flatMap(({ reviewer }) => (reviewer.type === "Team" ? [] : [userJson(world, reviewer)])),
    teams: reviewRequests.flatMap(({ reviewer }) => (reviewer.type === "Team" ? [teamJson(world, reviewer)] : [])),
  };
}

export function pullJson(pull: Pull): Json {
  const { repository, merge } = pull;
  const { world, owner } = repository;
  const url = apiUrl(repository, `/pulls/${pull.number}`);
  const repo = repositoryJson(repository);
  const headOwner = pull.fork ? pull.author : owner;
  const { users, teams } = reviewRequestsJson(pull);
  const bottom = pull.stack?.pulls[0];
  return {
    ...conversationJson(pull),
    ...{ url, draft: pull.draft, auto_merge: null, requested_reviewers: users, requested_teams: teams },
    // GitHub's description of this list allows no null.
    labels: pull.labels.map((label) => labelJson(repository, { ...label, description: label.description ?? "" })),
    head: {
      ...{ label: `${headOwner.login}:${pull.branch}`, ref: pull.branch, sha: pull.head },
      user: userJson(world, headOwner),
      repo: pull.fork ? forkJson(repository, headOwner) : repo,
    },
    base: { label: `${owner.login}:${pull.base}`, ref: pull.base, sha: pull.baseSha, user: repo.owner, repo },
    stack: bottom && { base: { ref: bottom.base, sha: bottom.baseSha } },
    merged_at: merge ? pull.closedAt : null,
    merge_commit_sha: merge?.sha ?? null,
    ...links(url, "comments commits diff issue patch review_comment review_comments statuses"),
    _links: Object.fromEntries(RELATIONS.map((name) => [name, { href: `${url}/${name}` }])),
  };
}

export function fullPullJson(pull: Pull, status: MergeStateStatus = "UNKNOWN"): Json {
  return {
    ...pullJson(pull),
    mergeable: status === "UNKNOWN" ? null : status !== "DIRTY",
    mergeable_state: status.toLowerCase(),
    merged: pull.merge !== undefined,
    merged_by: pull.merge ? userJson(pull.repository.world, pull.merge.by) : null,
    maintainer_can_modify: false,
    additions: countLines(pull, "additions"),
    deletions: countLines(pull, "deletions"),
    changed_files: pull.files.length,
    commits: commitsOf(pull).length,
    comments: pull.comments.length,
    review_comments: pull.threads.flatMap((thread) => thread.comments).length,
  };
}
