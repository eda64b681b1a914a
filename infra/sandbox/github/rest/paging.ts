import type { RestRequest } from "./route.ts";

interface Page {
  body: unknown[];
  headers: Record<string, string>;
}

function pageSize({ query }: RestRequest, fallback: number): number {
  return Number(query.per_page) > 0 ? Math.min(Number(query.per_page), 100) : fallback;
}

function link({ world, url }: RestRequest, relation: string, parameter: string, value: string | number): string {
  const target = new URL(url.pathname + url.search, world.url);
  target.searchParams.set(parameter, String(value));
  return `<${target}>; rel="${relation}"`;
}

export function paged<T>(
  request: RestRequest,
  items: readonly T[],
  toJson: (item: T) => unknown,
  defaultSize = 30,
): Page {
  const size = pageSize(request, defaultSize);
  const page = Math.max(1, Number(request.query.page ?? 1));
  const last = Math.ceil(items.length / size);
  const relations = { ...(page < last && { next: page + 1, last }), ...(page > 1 && { prev: page - 1, first: 1 }) };
  const links = Object.entries(relations).map(([relation, target]) => link(request, relation, "page", target));
  return {
    body: items.slice((page - 1) * size, page * size).map((item) => toJson(item)),
    headers: links.length > 0 ? { link: links.join(", ") } : {},
  };
}

/** Newest first. The cursor names an item, so that new arrivals do not shift the pages. */
export function pagedByCursor<T>(
  request: RestRequest,
  parameter: string,
  items: readonly T[],
  { idOf, toJson }: { idOf(item: T): number; toJson(item: T): unknown },
): Page {
  const size = pageSize(request, 30);
  const below = Number(request.query[parameter]?.replace("v1_", "") ?? Number.POSITIVE_INFINITY);
  const remaining = items.filter((item) => idOf(item) < below).sort((a, b) => idOf(b) - idOf(a));
  const page = remaining.slice(0, size);
  const end = remaining.length > size ? page.at(-1) : undefined;
  return {
    body: page.map((item) => toJson(item)),
    headers: end ? { link: link(request, "next", parameter, `v1_${idOf(end)}`) } : {},
  };
}
