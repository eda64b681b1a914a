import { WEB } from "../json/links.ts";
import { isGranted, type Need } from "../state/access.ts";
import { ContractViolation, GitHubError } from "../state/errors.ts";
import type { MergeStateStatus } from "../state/merge-state.ts";
import type { Account, Caller, Entity, Pull, World } from "../state/types.ts";

/** A GraphQL object. Each field is a value, or a function of the field's arguments. */
export type Node = Record<string, unknown>;

export interface Viewer {
  world: World;
  caller: Caller;
  account: Account;
  /** One request is one read of mergeability, however many fields ask. */
  mergeStates: Map<Pull, Promise<MergeStateStatus>>;
}

export interface Paging {
  first?: number | null;
  last?: number | null;
  after?: string | null;
  before?: string | null;
}

export function notFound(message: string): GitHubError {
  return new GitHubError(404, message);
}

/** An error in a value's place nulls that value alone. */
export function guarded<T>({ world, caller }: Viewer, need: Need, value: () => T): T | GitHubError {
  return isGranted(world, need, caller) ? value() : new GitHubError(403, "Resource not accessible by integration");
}

export function identified(__typename: string, { id, nodeId }: Entity): Node {
  return { __typename, id: nodeId, databaseId: id, fullDatabaseId: String(id) };
}

/** GraphQL names a bot without `[bot]`, except as the `User` of a commit or a resolved thread. */
export function actorNode(account: Account): Node {
  return { ...userNode(account), __typename: account.type, login: account.login.replace(/\[bot\]$/, "") };
}

export function userNode(account: Account): Node {
  return { ...identified("User", account), login: account.login, url: `${WEB}/${encodeURIComponent(account.login)}` };
}

/** Cursors name an item where it has an id, so that pages hold still while the list changes. */
function cursorOf(item: unknown, index: number): string {
  return Buffer.from(`cursor:${(item as Partial<Entity>).id ?? index}`).toString("base64");
}

/** `paging` must hold no other argument: one that the resolver has not taken out is not implemented. */
export function connection<T>(items: readonly T[], paging: Paging, toNode: (item: T) => unknown, all = items): Node {
  const { first, last, after, before, ...rest } = paging;
  const ignored = Object.keys(rest).join(", ");
  if (ignored) throw new ContractViolation(501, `The sandbox does not implement the argument ${ignored} here`);
  const kept = new Set(items);
  const edges = all.map((item, index) => ({ item, index, cursor: cursorOf(item, index) }));
  const indexOf = (cursor: string) => {
    const edge = edges.find((candidate) => candidate.cursor === cursor);
    if (!edge) throw new GitHubError(422, `\`${cursor}\` does not appear to be a valid cursor.`);
    return edge.index;
  };
  const listed = edges.filter(({ item }) => kept.has(item));
  const [low, high] = [after ? indexOf(after) : -1, before ? indexOf(before) : edges.length];
  const between = listed.filter(({ index }) => index > low && index < high);
  const page = last ? between.slice(-last) : between.slice(0, first ?? 0);
  return {
    totalCount: items.length,
    nodes: () => page.map(({ item }) => toNode(item)),
    edges: () => page.map(({ item, cursor }) => ({ cursor, node: () => toNode(item) })),
    pageInfo: {
      startCursor: page[0]?.cursor,
      endCursor: page.at(-1)?.cursor,
      hasNextPage: page.length > 0 && page.at(-1) !== listed.at(-1),
      hasPreviousPage: page.length > 0 && page[0] !== listed[0],
    },
  };
}

/** The resolver of a connection that takes only paging arguments. */
export function listOf<T>(items: readonly T[], toNode: (item: T) => unknown): (paging: Paging) => Node {
  return (paging) => connection(items, paging, toNode);
}
