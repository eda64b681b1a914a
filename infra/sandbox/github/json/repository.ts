import { pathToFileURL } from "node:url";
import type { Account, Repository } from "../state/types.ts";
import { fullName } from "../state/world.ts";
import { userJson } from "./accounts.ts";
import { apiUrl, type Json, links, webUrl } from "./links.ts";

const LINKS =
  "archive assignees blobs branches collaborators comments commits compare contents contributors deployments " +
  "downloads events forks git git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels " +
  "languages merges milestones notifications pulls releases ssh stargazers statuses subscribers subscription svn " +
  "tags teams trees";

export function repositorySummaryJson(repository: Repository): Json {
  const { id, nodeId, name, settings } = repository;
  return { id, node_id: nodeId, name, full_name: fullName(repository), private: settings.private };
}

export function repositoryJson(repository: Repository): Json {
  const { world, settings, createdAt } = repository;
  const openIssues = repository.issues.filter(({ state }) => state === "open").length;
  return {
    ...repositorySummaryJson(repository),
    owner: userJson(world, repository.owner),
    url: apiUrl(repository),
    html_url: webUrl(repository),
    clone_url: pathToFileURL(repository.history.store.directory).href,
    default_branch: repository.defaultBranch,
    archived: repository.archived,
    visibility: settings.private ? "private" : "public",
    has_issues: settings.hasIssues,
    allow_merge_commit: settings.mergeMethods.includes("merge"),
    allow_squash_merge: settings.mergeMethods.includes("squash"),
    allow_rebase_merge: settings.mergeMethods.includes("rebase"),
    ...{ open_issues: openIssues, open_issues_count: openIssues },
    ...{ created_at: createdAt, updated_at: createdAt, pushed_at: createdAt },
    ...{ description: null, homepage: null, language: null, license: null, mirror_url: null },
    ...{ fork: false, disabled: false, has_downloads: false, has_projects: false, has_wiki: false, has_pages: false },
    ...{ has_discussions: false, forks: 0, forks_count: 0, size: 0, stargazers_count: 0 },
    ...{ watchers: 0, watchers_count: 0, network_count: 0, subscribers_count: 0 },
    ...links(apiUrl(repository), LINKS),
  };
}

export function forkJson(repository: Repository, owner: Account): Json {
  const id = repository.id * 1_000_000 + (owner.id % 1_000_000);
  return {
    ...repositoryJson(repository),
    ...{ id, node_id: `R_fork${id}`, fork: true, full_name: `${owner.login}/${repository.name}` },
    owner: userJson(repository.world, owner),
  };
}
