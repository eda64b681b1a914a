import { ContractViolation } from "../state/errors.ts";
import type { Authored, Conversation } from "../state/types.ts";
import type { RestRequest } from "./route.ts";

/** Applies `sort` and `direction`. */
export function sorted<T extends Authored>({ query }: RestRequest, items: T[], defaultDirection: "asc" | "desc"): T[] {
  const { sort = "created", direction = defaultDirection } = query;
  if (sort !== "created" && sort !== "updated") throw new ContractViolation(501, `The sandbox cannot sort by ${sort}`);
  const ascending = items.toSorted((a, b) => a[`${sort}At`].localeCompare(b[`${sort}At`]) || a.id - b.id);
  return direction === "asc" ? ascending : ascending.reverse();
}

export function updatedSince<T extends Authored>({ query: { since } }: RestRequest, items: T[]): T[] {
  return since ? items.filter(({ updatedAt }) => Date.parse(updatedAt) >= Date.parse(since)) : items;
}

export function inState<T extends Conversation>({ query: { state = "open" } }: RestRequest, items: T[]): T[] {
  return items.filter((item) => state === "all" || item.state === state);
}
