import { webUrl } from "../json/links.ts";
import { roleOf } from "../state/access.ts";
import type { Pull, Repository } from "../state/types.ts";
import { findPull, fullName, pullsOf } from "../state/world.ts";
import { findObject, refNode } from "./git.ts";
import { actorNode, connection, guarded, identified, type Node, notFound, type Paging, type Viewer } from "./node.ts";
import { pullNode, pullState } from "./pull-request.ts";

interface PullFilter extends Paging {
  states?: string[];
  labels?: string[];
  baseRefName?: string;
  headRefName?: string;
  orderBy?: { field: "CREATED_AT" | "UPDATED_AT" | "COMMENTS"; direction: "ASC" | "DESC" };
}

const ORDERS = {
  CREATED_AT: (pull: Pull) => pull.number,
  UPDATED_AT: (pull: Pull) => Date.parse(pull.updatedAt),
  COMMENTS: (pull: Pull) => pull.comments.length,
};

function listPulls(viewer: Viewer, repository: Repository, filter: PullFilter): Node {
  const { states, labels, baseRefName, headRefName, orderBy, ...paging } = filter;
  const rank = ORDERS[orderBy?.field ?? "CREATED_AT"];
  const all = pullsOf(repository).sort((a, b) => rank(a) - rank(b));
  if (orderBy?.direction === "DESC") all.reverse();
  const pulls = all
    .filter((pull) => states?.includes(pullState(pull)) ?? true)
    .filter((pull) => !labels || pull.labels.some(({ name }) => labels.includes(name)))
    .filter((pull) => pull.base === (baseRefName ?? pull.base) && pull.branch === (headRefName ?? pull.branch));
  return connection(pulls, paging, (pull) => pullNode(viewer, pull), all);
}

export function repositoryNode(viewer: Viewer, repository: Repository): Node {
  const { name, settings } = repository;
  return {
    ...identified("Repository", repository),
    ...{ name, nameWithOwner: fullName(repository), url: webUrl(repository), owner: actorNode(repository.owner) },
    ...{ isArchived: repository.archived, isPrivate: settings.private, hasIssuesEnabled: settings.hasIssues },
    squashMergeAllowed: settings.mergeMethods.includes("squash"),
    mergeCommitAllowed: settings.mergeMethods.includes("merge"),
    rebaseMergeAllowed: settings.mergeMethods.includes("rebase"),
    viewerPermission: viewer.caller.kind === "user" ? roleOf(repository, viewer.account).toUpperCase() : null,
    defaultBranchRef: () =>
      guarded(viewer, "contents:read", () => refNode(viewer, repository, repository.defaultBranch)),
    ref: ({ qualifiedName }: { qualifiedName: string }) =>
      guarded(viewer, "contents:read", () => refNode(viewer, repository, qualifiedName.replace(/^refs\/heads\//, ""))),
    object: ({ oid, expression }: { oid?: string; expression?: string }) =>
      guarded(viewer, "contents:read", () => findObject(viewer, repository, oid ?? expression ?? "")),
    pullRequests: (filter: PullFilter) =>
      guarded(viewer, "pull_requests:read", () => listPulls(viewer, repository, filter)),
    pullRequest: ({ number }: { number: number }) =>
      guarded(viewer, "pull_requests:read", () => {
        const pull = findPull(repository, number);
        return pull
          ? pullNode(viewer, pull)
          : notFound(`Could not resolve to a PullRequest with the number of ${number}.`);
      }),
  };
}
