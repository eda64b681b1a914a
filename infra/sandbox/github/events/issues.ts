import { userJson } from "../json/accounts.ts";
import { issueCommentJson, issueJson, labelJson } from "../json/issues.ts";
import { isCollaborator } from "../state/access.ts";
import { checkBody, found, GitHubError, validationFailed } from "../state/errors.ts";
import type { Account, Conversation, Issue, IssueComment, Label, Pull, Repository } from "../state/types.ts";
import { newAuthored, newEntity, noteEvent, sameName, timestamp } from "../state/world.ts";
import { emit, emitAbout } from "./emit.ts";

const TITLE_LIMIT = 256;

function checkTitle(title: string): void {
  if (!title.trim() || [...title].length > TITLE_LIMIT) {
    throw validationFailed("Issue", "title", `title must have 1 to ${TITLE_LIMIT} characters`, "invalid");
  }
}

export function newConversation(
  repository: Repository,
  prefix: string,
  { author, title, body }: Pick<Conversation, "author" | "title" | "body">,
): Conversation {
  checkTitle(title);
  checkBody("Issue", body);
  return {
    ...newAuthored(repository.world, prefix, author, body),
    repository,
    number: repository.issues.length + 1,
    title,
    state: "open",
    closedAt: null,
    labels: [],
    assignees: [],
    comments: [],
  };
}

export function openIssue(repository: Repository, fields: Pick<Issue, "author" | "title" | "body">): Issue {
  if (!repository.settings.hasIssues) throw new GitHubError(410, "Issues has been disabled in this repository.");
  const issue: Issue = { ...newConversation(repository, "I", fields), kind: "issue" };
  repository.issues.push(issue);
  emitAbout(issue, "opened", fields.author);
  return issue;
}

export function editText(issue: Issue | Pull, { title, body }: { title?: string; body?: string }, by: Account): void {
  if (title === undefined && body === undefined) return;
  checkTitle(title ?? issue.title);
  checkBody("Issue", body ?? "");
  const changes = {
    title: title === undefined ? undefined : { from: issue.title },
    body: body === undefined ? undefined : { from: issue.body },
  };
  Object.assign(issue, { title: title ?? issue.title, body: body ?? issue.body });
  emitAbout(issue, "edited", by, { changes });
}

export function closeIssue(issue: Issue | Pull, by: Account): void {
  if (issue.state === "closed") return;
  issue.state = "closed";
  issue.closedAt = timestamp(issue.repository.world);
  if (issue.kind === "pull") {
    issue.queueEntry = undefined;
    noteEvent(issue, "ClosedEvent", by);
  }
  emitAbout(issue, "closed", by);
}

function announceComment(issue: Issue | Pull, action: string, comment: IssueComment, by: Account, extra = {}): void {
  issue.updatedAt = timestamp(issue.repository.world);
  const payload = { issue: issueJson(issue), comment: issueCommentJson(issue, comment), ...extra };
  emit(issue.repository, `issue_comment.${action}`, by, payload);
}

export function addComment(issue: Issue | Pull, body: string, author: Account): IssueComment {
  checkBody("IssueComment", body, { required: true });
  const comment = { ...newAuthored(issue.repository.world, "IC", author, body), edits: 0, reactions: [] };
  issue.comments.push(comment);
  announceComment(issue, "created", comment, author);
  return comment;
}

export function findComment(repository: Repository, id: number): { issue: Issue | Pull; comment: IssueComment } {
  const issue = found(repository.issues.find(({ comments }) => comments.some((comment) => comment.id === id)));
  return { issue, comment: found(issue.comments.find((comment) => comment.id === id)) };
}

export function editComment(issue: Issue | Pull, comment: IssueComment, body: string, by: Account): void {
  checkBody("IssueComment", body, { required: true });
  const changes = { body: { from: comment.body } };
  Object.assign(comment, { body, edits: comment.edits + 1, updatedAt: timestamp(issue.repository.world) });
  announceComment(issue, "edited", comment, by, { changes });
}

export function deleteComment(issue: Issue | Pull, comment: IssueComment, by: Account): void {
  issue.comments = issue.comments.filter((other) => other !== comment);
  announceComment(issue, "deleted", comment, by);
}

export function findLabel({ labels }: { labels: Label[] }, name: string): Label | undefined {
  return labels.find((label) => sameName(label.name, name));
}

export function checkLabel({ name, color, description }: Omit<Label, "id" | "nodeId">): void {
  if (!name.trim() || name.length > 50) throw validationFailed("Label", "name", "name is invalid", "invalid");
  if (!/^[0-9a-f]{6}$/i.test(color)) throw validationFailed("Label", "color", "color is invalid", "invalid");
  if (description && description.length > 100) {
    throw validationFailed("Label", "description", "description is too long (maximum is 100 characters)");
  }
}

export function createLabel(repository: Repository, name: string, color = "ededed", description?: string): Label {
  if (findLabel(repository, name)) throw validationFailed("Label", "name", "name is taken", "already_exists");
  const label = { ...newEntity(repository.world, "LA"), name, color, description: description ?? null };
  checkLabel(label);
  repository.labels.push(label);
  return label;
}

export function addLabels(issue: Issue | Pull, names: string[], by: Account): void {
  for (const name of names) {
    if (findLabel(issue, name)) continue;
    const label = findLabel(issue.repository, name) ?? createLabel(issue.repository, name);
    issue.labels.push(label);
    if (issue.kind === "pull") noteEvent(issue, "LabeledEvent", by, label);
    emitAbout(issue, "labeled", by, { label: labelJson(issue.repository, label) });
  }
}

export function removeLabel(issue: Issue | Pull, name: string, by: Account): void {
  const label = found(findLabel(issue, name), "Label does not exist");
  issue.labels = issue.labels.filter((other) => other !== label);
  if (issue.kind === "pull") noteEvent(issue, "UnlabeledEvent", by, label);
  emitAbout(issue, "unlabeled", by, { label: labelJson(issue.repository, label) });
}

/** As on GitHub, people who cannot be assigned are skipped in silence. */
export function assign(issue: Issue | Pull, logins: string[], by: Account): void {
  const { world } = issue.repository;
  for (const login of logins) {
    const account = world.accounts.get(login.toLowerCase());
    if (!account || !isCollaborator(issue.repository, account) || issue.assignees.includes(account)) continue;
    issue.assignees.push(account);
    emitAbout(issue, "assigned", by, { assignee: userJson(world, account) });
  }
}
