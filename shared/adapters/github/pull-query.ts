import type { Pull, Review } from "../../core/pull/types.ts";
import type { RawActor } from "./actors.ts";
import type { RawChecks } from "./checks-query.ts";
import { type Connection, PAGE_INFO } from "./graphql.ts";
import type { RawHistory, RawParents } from "./pull-history.ts";
import { HISTORY_FIELDS, PARENTS } from "./pull-history.ts";
import type { RawStamp } from "./rules-stamp.ts";

/** The GraphQL that reads a pull request, beside the shape of its answer. */

type RawUser = { user: { login: string } | null } | null;

export interface RawWritten {
  fullDatabaseId: string;
  author: RawActor;
  body: string;
  url: string;
  createdAt: string;
  publishedAt: string | null;
  createdViaEmail: boolean;
  lastEditedAt: string | null;
}

export interface RawNodes {
  reviews: RawWritten & {
    state: Review["state"];
    commit: { oid: string } | null;
    authorCanPushToRepository: boolean;
  };
  reviewRequests: {
    asCodeOwner: boolean;
    requestedReviewer: { __typename: string; login?: string; combinedSlug?: string } | null;
  };
  reviewThreads: {
    id: string;
    path: string;
    line: number | null;
    isResolved: boolean;
    resolvedBy: { login: string } | null;
    comments: Connection<RawWritten>;
  };
  comments: RawWritten;
  timelineItems: {
    actor: RawActor;
    dismissalMessage: string | null;
    previousReviewState: string;
    review: { fullDatabaseId: string } | null;
  };
  commits: {
    commit: RawParents & {
      oid: string;
      author: RawUser;
      committer: RawUser;
      signature: { isValid: boolean; wasSignedByGitHub: boolean; signer: { login: string } | null } | null;
    };
  };
}

export interface RawOutline {
  number: number;
  title: string;
  author: RawActor;
  isDraft: boolean;
  headRefOid: string;
  baseRefName: string;
  baseRefOid: string;
  baseRef: ({ target: { oid: string } & Record<string, unknown> } & RawStamp) | null;
  labels: Connection<{ name: string }>;
  reviewTotal: { totalCount: number };
  requestTotal: { totalCount: number };
  tip?: Connection<{ commit: { oid: string } & RawChecks }>;
}

export type RawPull = RawOutline &
  RawHistory &
  Pick<Pull, "url" | "body" | "createdAt" | "changedFiles" | "mergeable" | "reviewDecision" | "isInMergeQueue"> & {
    [Name in keyof RawNodes]: Connection<RawNodes[Name]>;
  } & {
    id: string;
    state: "OPEN" | "CLOSED" | "MERGED";
    headRefName: string;
    isCrossRepository: boolean;
    additions: number;
    deletions: number;
    mergeStateStatus: Pull["mergeState"];
    isMergeQueueEnabled: boolean;
    stack?: object | null;
  };

const ACTOR = "{ __typename login }";
export const WRITTEN = `fullDatabaseId author ${ACTOR} body url createdAt publishedAt createdViaEmail lastEditedAt`;

function nodeFields(size: number): Record<keyof RawNodes, string> {
  return {
    reviews: `${WRITTEN} state commit { oid } authorCanPushToRepository`,
    reviewRequests: `asCodeOwner requestedReviewer {
    __typename ... on User { login } ... on Bot { login } ... on Team { combinedSlug }
  }`,
    reviewThreads: `id path line isResolved resolvedBy { login }
    comments(first: ${size}) { ${PAGE_INFO} nodes { ${WRITTEN} } }`,
    comments: WRITTEN,
    timelineItems: `... on ReviewDismissedEvent { actor ${ACTOR} dismissalMessage previousReviewState review { fullDatabaseId } }`,
    commits: `commit {
    oid ${PARENTS}
    author { user { login } } committer { user { login } } signature { isValid wasSignedByGitHub signer { login } }
  }`,
  };
}

export function connectionFields(name: keyof RawNodes, size: number, more = ""): string {
  const filter = name === "timelineItems" ? ", itemTypes: [REVIEW_DISMISSED_EVENT]" : "";
  return `${name}(first: ${size}${more}${filter}) { totalCount ${PAGE_INFO} nodes { ${nodeFields(size)[name]} } }`;
}

export const OUTLINE_FIELDS = `
  number title author ${ACTOR} isDraft headRefOid baseRefName baseRefOid baseRef { target { oid } }
  labels(first: 100) { nodes { name } }
  reviewTotal: reviews(first: 1) { totalCount }
  requestTotal: reviewRequests(first: 1) { totalCount }`;

export function detailFields(size: number): string {
  const lists = Object.keys(nodeFields(size)).map((name) => connectionFields(name as keyof RawNodes, size));
  return `id url body createdAt state headRefName isCrossRepository changedFiles additions deletions
    mergeable mergeStateStatus reviewDecision isMergeQueueEnabled isInMergeQueue ${HISTORY_FIELDS} ${lists.join("\n")}`;
}
