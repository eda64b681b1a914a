import { authorAssociation } from "../state/access.ts";
import type { Authored, Issue, IssueComment, Label, Pull, Repository } from "../state/types.ts";
import { appJson, userJson } from "./accounts.ts";
import { apiUrl, issueWebUrl, type Json, links } from "./links.ts";

export function authoredJson(repository: Repository, item: Authored): Json {
  return {
    ...{ id: item.id, node_id: item.nodeId, body: item.body },
    user: userJson(repository.world, item.author),
    author_association: authorAssociation(repository, item.author),
    ...{ created_at: item.createdAt, updated_at: item.updatedAt },
  };
}

export function labelJson(repository: Repository, { id, nodeId, name, color, description }: Label): Json {
  const url = apiUrl(repository, `/labels/${encodeURIComponent(name)}`);
  return { id, node_id: nodeId, url, name, color, description, default: false, archived_at: null, archived_by: null };
}

/** What issues and pull requests have in common. */
export function conversationJson(issue: Issue | Pull): Json {
  const { repository, number, title, state } = issue;
  const assignees = issue.assignees.map((account) => userJson(repository.world, account));
  return {
    ...authoredJson(repository, issue),
    ...{ number, title, state, body: issue.body || null, closed_at: issue.closedAt, locked: false, milestone: null },
    html_url: issueWebUrl(issue),
    labels: issue.labels.map((label) => labelJson(repository, label)),
    assignee: assignees[0] ?? null,
    assignees,
  };
}

export function issueJson(issue: Issue | Pull): Json {
  const { repository, number } = issue;
  const url = apiUrl(repository, `/issues/${number}`);
  const pullUrl = apiUrl(repository, `/pulls/${number}`);
  return {
    ...conversationJson(issue),
    url,
    repository_url: apiUrl(repository),
    comments: issue.comments.length,
    pull_request: issue.kind === "pull" ? { url: pullUrl, ...links(pullUrl, "html diff patch") } : undefined,
    ...links(url, "comments events labels"),
  };
}

export function issueCommentJson(issue: Issue | Pull, comment: IssueComment): Json {
  const { repository } = issue;
  const { world } = repository;
  return {
    ...authoredJson(repository, comment),
    url: apiUrl(repository, `/issues/comments/${comment.id}`),
    html_url: `${issueWebUrl(issue)}#issuecomment-${comment.id}`,
    issue_url: apiUrl(repository, `/issues/${issue.number}`),
    performed_via_github_app: comment.author.login === world.app.login ? appJson(world, world.app) : null,
  };
}
