import type { ConfigFile } from "../../core/config/paths.ts";
import { CONFIG_PATHS } from "../../core/config/paths.ts";
import { sameLogin } from "../../core/pull/logins.ts";
import { readMarker } from "../../core/pull/marker.ts";
import type { Commit, MergeMethod, Pull, PullOutline, Thread, Written } from "../../core/pull/types.ts";
import { Gone } from "../../util/errors.ts";
import { toActor } from "./actors.ts";
import { CHECKS_UNREADABLE, readChecks } from "./checks.ts";
import { checksFields, isForbiddenCheck, type RawChecks } from "./checks-query.ts";
import type { RepositoryClient } from "./client.ts";
import {
  allNodes,
  type Connection,
  type GraphqlError,
  nodesOf,
  PAGE_INFO,
  queryRepository,
  withSmallerPages,
} from "./graphql.ts";
import { parentsOf, toHistory } from "./pull-history.ts";
import {
  connectionFields,
  detailFields,
  OUTLINE_FIELDS,
  type RawNodes,
  type RawOutline,
  type RawPull,
  type RawWritten,
  WRITTEN,
} from "./pull-query.ts";
import { isAboutStamp, STAMP_FIELDS, stampOf } from "./rules-stamp.ts";

/** GitHub credits its own dismissals to whoever caused them. A person must give a message. */
const STALE_DISMISSALS = [null, "The base branch was changed.", "The merge-base changed after approval."];

const MAX_COMMITS = 100;
const CONFIG_FILES = CONFIG_PATHS.map(
  (path, index) => `config${index}: file(path: "${path}") { object { ... on Blob { text } } }`,
).join(" ");

function tipChecks(size: number): string {
  return `tip: commits(last: 1) { nodes { commit { oid ${checksFields(size)} } } }
    tested: potentialMergeCommit { statusCheckRollup { state } }`;
}

interface RawRepository {
  nameWithOwner: string;
  isArchived: boolean;
  squashMergeAllowed: boolean;
  mergeCommitAllowed: boolean;
  rebaseMergeAllowed: boolean;
  pullRequest: RawPull;
}

/** Everything about a pull request that can change, in one request unless a list runs past 100. */
export function readPull(client: RepositoryClient, number: number, want: { checks?: boolean } = {}): Promise<Pull> {
  return withSmallerPages([100, 30, 10], (size) => readPullInPages(client, number, want, size));
}

async function readPullInPages(
  client: RepositoryClient,
  number: number,
  want: { checks?: boolean },
  size: number,
): Promise<Pull> {
  // Enterprise Server has no stacks, and older ones no rulesets. It would reject those fields.
  const isCloud = !client.octokit.request.endpoint.DEFAULTS.baseUrl.endsWith("/api/v3");
  const errors: GraphqlError[] = [];
  const repository = await queryRepository<RawRepository>(client, {
    fields: `nameWithOwner isArchived squashMergeAllowed mergeCommitAllowed rebaseMergeAllowed
      pullRequest(number: $number) {
        ${OUTLINE_FIELDS} ${detailFields(size)} ${want.checks ? tipChecks(size) : ""} ${isCloud ? "stack { id }" : ""}
        baseRef {
          target { ... on Commit { ${CONFIG_FILES} ${want.checks ? checksFields(size) : ""} } }
          ${isCloud && want.checks ? STAMP_FIELDS : ""}
        }
      }`,
    variables: { number: ["Int!", number] },
    tolerate: (error) => errors.push(error) > 0 && (isExpected(error) || isAboutStamp(error)),
  });
  if (repository.isArchived) throw new Gone("the repository is archived");
  const raw = repository.pullRequest;

  function all<Name extends keyof RawNodes>(name: Name): Promise<RawNodes[Name][]> {
    return allNodes(raw[name] as Connection<RawNodes[Name]>, async (after) => {
      const { pullRequest } = await queryRepository<{ pullRequest: Record<Name, Connection<RawNodes[Name]>> }>(client, {
        fields: `pullRequest(number: $number) { ${connectionFields(name, size, ", after: $after")} }`,
        variables: { number: ["Int!", number], after: ["String", after] },
        tolerate: isExpected,
      });
      return pullRequest[name];
    });
  }

  const base = raw.baseRef?.target;
  const commitCount = raw.commits.totalCount ?? 0;
  const dismissals = await all("timelineItems");
  const stale = dismissals.filter(({ dismissalMessage }) => STALE_DISMISSALS.includes(dismissalMessage));
  const objections = dismissals.filter(({ previousReviewState }) => previousReviewState === "CHANGES_REQUESTED");
  const dismissedByUs = dismissals
    .filter(({ actor }) => sameLogin(toActor(actor).login, client.self))
    .map(({ review }) => review?.fullDatabaseId);
  const allowed: Record<MergeMethod, boolean> = {
    squash: repository.squashMergeAllowed,
    merge: repository.mergeCommitAllowed,
    rebase: repository.rebaseMergeAllowed,
  };

  return {
    ...(await toOutline(client, raw, errors, size)),
    nodeId: raw.id,
    repository: repository.nameWithOwner,
    url: raw.url,
    body: raw.body,
    createdAt: raw.createdAt,
    state: raw.state.toLowerCase() as Pull["state"],
    rulesStamp: stampOf(raw.baseRef, errors),
    headBranch: raw.headRefName,
    isFork: raw.isCrossRepository,
    isStacked: Boolean(raw.stack),
    changedFiles: raw.changedFiles,
    changedLines: raw.additions + raw.deletions,
    commitCount,
    commits: (commitCount > MAX_COMMITS ? nodesOf(raw.commits) : await all("commits")).map(toCommit),
    mergeable: raw.mergeable,
    mergeState: raw.mergeStateStatus,
    reviewDecision: raw.reviewDecision,
    mergeMethods: (Object.keys(allowed) as MergeMethod[]).filter((method) => allowed[method]),
    hasMergeQueue: raw.isMergeQueueEnabled,
    isInMergeQueue: raw.isInMergeQueue,
    ...toHistory(raw),
    baseChecks:
      base && want.checks && toActor(raw.author).isBot
        ? await readChecks(client, base.oid, { page: base as unknown as RawChecks, errors, pageSize: size })
        : undefined,
    reviews: (await all("reviews")).map((review) => ({
      ...toWritten(client, review),
      state: review.state,
      commit: headOfOwn(toWritten(client, review)) ?? review.commit?.oid,
      authorCanPush: review.authorCanPushToRepository,
      dismissedAsStale: stale.some((event) => event.review?.fullDatabaseId === review.fullDatabaseId),
      dismissedByUs: dismissedByUs.includes(review.fullDatabaseId),
      wasObjection: objections.some((event) => event.review?.fullDatabaseId === review.fullDatabaseId),
    })),
    reviewRequests: (await all("reviewRequests")).map(({ asCodeOwner, requestedReviewer: who }) => ({
      reviewer: who?.login ? toActor({ ...who, login: who.login }).login : (who?.combinedSlug ?? "a team"),
      asCodeOwner,
    })),
    threads: await Promise.all((await all("reviewThreads")).map((thread) => toThread(client, thread))),
    comments: (await all("comments")).map((comment) => toWritten(client, comment)),
    configFile: configFileOf(raw),
  };
}

interface OpenPulls {
  pulls: (PullOutline & Pick<Pull, "configFile">)[];
  next: string | undefined;
}

/** One page of open pull requests, with enough of each to tell whether it changed. */
export function listOpenPulls(client: RepositoryClient, after: string | undefined): Promise<OpenPulls> {
  return withSmallerPages([25, 5, 1], (size) => readOpenPulls(client, after, size));
}

async function readOpenPulls(client: RepositoryClient, after: string | undefined, size: number): Promise<OpenPulls> {
  const errors: GraphqlError[] = [];
  const { pullRequests, isArchived } = await queryRepository<{
    isArchived: boolean;
    pullRequests: Connection<RawOutline>;
  }>(client, {
    fields: `isArchived pullRequests(states: [OPEN], first: ${size}, after: $after) {
      ${PAGE_INFO} nodes { ${OUTLINE_FIELDS} ${tipChecks(100)} baseRef { target { ... on Commit { ${CONFIG_FILES} } } } }
    }`,
    variables: { after: ["String", after ?? null] },
    tolerate: (error) => errors.push(error) > 0 && isExpected(error),
  });
  if (isArchived) throw new Gone("the repository is archived");
  const pulls = nodesOf(pullRequests).map(async (raw) => ({
    ...(await toOutline(client, raw, errors, 100)),
    configFile: configFileOf(raw),
  }));
  const { hasNextPage, endCursor } = pullRequests.pageInfo;
  return { pulls: await Promise.all(pulls), next: (hasNextPage && endCursor) || undefined };
}

/** No configuration file, hidden checks and a team that the App may not see are all answers, not failures. */
function isExpected(error: GraphqlError): boolean {
  const field = `${error.path?.at(-1)}`;
  if (error.type === "NOT_FOUND") return /^config\d$/.test(field);
  return isForbiddenCheck(error) || (error.type === "FORBIDDEN" && error.path?.includes("requestedReviewer") === true);
}

async function toOutline(
  client: RepositoryClient,
  raw: RawOutline,
  errors: readonly GraphqlError[],
  pageSize: number,
): Promise<PullOutline> {
  // The last commit in the list is not the head when the list is cut, or sorted by date.
  const last = raw.tip?.nodes[0]?.commit;
  const page = last?.oid === raw.headRefOid ? last : undefined;
  return {
    number: raw.number,
    title: raw.title,
    author: toActor(raw.author),
    isDraft: raw.isDraft,
    head: raw.headRefOid,
    base: raw.baseRefName,
    baseSha: raw.baseRef?.target.oid ?? raw.baseRefOid,
    labels: nodesOf(raw.labels).map(({ name }) => name),
    reviewCount: raw.reviewTotal.totalCount,
    reviewRequestCount: raw.requestTotal.totalCount,
    checks: raw.tip ? await readChecks(client, raw.headRefOid, { page, errors, pageSize }) : CHECKS_UNREADABLE,
  };
}

async function toThread(client: RepositoryClient, raw: RawNodes["reviewThreads"]): Promise<Thread> {
  const comments = await allNodes(raw.comments, async (after) => {
    const { node } = await client.octokit.graphql<{ node: { comments: Connection<RawWritten> } }>(
      `query($id: ID!, $after: String) { node(id: $id) { ... on PullRequestReviewThread {
        comments(first: 100, after: $after) { ${PAGE_INFO} nodes { ${WRITTEN} } }
      } } }`,
      { id: raw.id, after },
    );
    return node.comments;
  });
  const resolver = raw.isResolved ? raw.resolvedBy?.login : undefined;
  return {
    id: raw.id,
    path: raw.path,
    line: raw.line ?? undefined,
    isResolved: raw.isResolved,
    resolvedBy: sameLogin(resolver, client.self) ? undefined : resolver,
    comments: comments.map((comment) => toWritten(client, comment)),
  };
}

function toWritten(client: RepositoryClient, raw: RawWritten): Written {
  const author = toActor(raw.author);
  const isOurs = sameLogin(author.login, client.self);
  const marker = isOurs ? readMarker(raw.body) : undefined;
  const { body, url } = raw;
  return {
    id: Number(raw.fullDatabaseId),
    author,
    body,
    url,
    createdAt: Date.parse(raw.createdAt),
    editedAt: raw.lastEditedAt ? Date.parse(raw.lastEditedAt) : undefined,
    shownAt: Math.max(...[raw.createdAt, raw.publishedAt, raw.lastEditedAt].map((at) => (at ? Date.parse(at) : 0))),
    isEmail: raw.createdViaEmail,
    isOurs,
    marker,
  };
}

/** After a force push GitHub can move a review to the new head. Our marker says which one it was given for. */
function headOfOwn({ marker, editedAt }: Written): string | undefined {
  if (editedAt) return undefined;
  return marker?.kind === "approval" || marker?.kind === "verdict" ? marker.key.split(".")[0] : undefined;
}

function toCommit({ commit }: RawNodes["commits"]): Commit {
  const { signature } = commit;
  const committer = commit.committer?.user?.login;
  const signer = signature?.wasSignedByGitHub ? { github: true as const } : (signature?.signer ?? undefined);
  return {
    sha: commit.oid,
    parents: parentsOf(commit),
    author: commit.author?.user?.login,
    committer: committer === "web-flow" ? undefined : committer,
    signedBy: signature?.isValid ? signer : undefined,
  };
}

function configFileOf({ baseRef }: RawOutline): ConfigFile | undefined {
  const [file, second] = CONFIG_PATHS.flatMap((path, index) => {
    const entry = baseRef?.target[`config${index}`] as { object: { text?: string | null } | null } | null | undefined;
    // A file that GitHub cannot give as text must not pass for an empty one.
    return entry ? { path, text: entry.object?.text ?? "\0" } : [];
  });
  return file && second ? { ...file, hides: second.path } : file;
}

/** The hundred that changed last, open or not. Asking by commit would leave out forks. */
export async function newestPulls({
  octokit,
  at,
}: RepositoryClient): Promise<{ number: number; head: string; isOpen: boolean; updatedAt: number }[]> {
  const { data } = await octokit.pulls.list({ ...at, state: "all", sort: "updated", direction: "desc", per_page: 100 });
  return data.map(({ number, head, state, updated_at }) => ({
    number,
    head: head.sha,
    isOpen: state === "open",
    updatedAt: Date.parse(updated_at),
  }));
}
