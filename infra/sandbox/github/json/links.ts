import type { Issue, Pull, Repository } from "../state/types.ts";
import { fullName } from "../state/world.ts";

export type Json = Record<string, unknown>;

/** The start of every address meant for a browser. Nothing is served there. */
export const WEB = "https://github.example";

export function apiUrl(repository: Repository, path = ""): string {
  return `${repository.world.url}/repos/${fullName(repository)}${path}`;
}

export function webUrl(repository: Repository, path = ""): string {
  return `${WEB}/${fullName(repository)}${path}`;
}

export function issueWebUrl({ repository, kind, number }: Issue | Pull): string {
  return webUrl(repository, `/${kind === "pull" ? "pull" : "issues"}/${number}`);
}

/** Fills in the many `NAME_url` fields that GitHub's description requires. */
export function links(base: string, names: string): Json {
  return Object.fromEntries(names.split(" ").map((name) => [`${name}_url`, `${base}/${name}`]));
}

export function encodePath(path: string): string {
  return path.split("/").map(encodeURIComponent).join("/");
}
