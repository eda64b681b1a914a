import picomatch from "picomatch";
import { hasRole } from "./access.ts";
import { branchTip } from "./commits.ts";
import type { Account, Pull, Repository, Team } from "./types.ts";
import { findTeam } from "./world.ts";

const LOCATIONS = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"];

/** For each set of changed files with the same owners, those owners. One of each set must approve. */
export async function codeOwnersOf({ repository, base, files }: Pull): Promise<(Account | Team)[][]> {
  const { history } = repository;
  const { tree } = history.get(branchTip(repository, base));
  const texts = await Promise.all(LOCATIONS.map((path) => history.store.fileAt(tree, path)));
  const rules = (texts.find(Boolean)?.toString() ?? "").split("\n").flatMap((line) => {
    const [pattern, ...names] = line.replace(/#.*/, "").trim().split(/\s+/);
    if (!pattern) return [];
    const owners = names.flatMap((name) => findOwner(repository, name) ?? []);
    return [{ matches: picomatch(toGlobs(pattern), { dot: true }), owners }];
  });
  const sets = new Set(files.map(({ path }) => rules.findLast(({ matches }) => matches(path))?.owners ?? []));
  return [...sets].filter((owners) => owners.length > 0);
}

function toGlobs(pattern: string): string[] {
  const path = pattern.replace(/\/$/, "");
  const glob = path.includes("/") ? path.replace(/^\//, "") : `**/${path}`;
  return pattern.endsWith("/*") ? [glob] : [glob, `${glob}/**`];
}

/** An App, or a person who cannot push, is an unknown owner and is ignored. */
function findOwner(repository: Repository, name: string): Account | Team | undefined {
  const [login = "", slug] = name.slice(1).split("/");
  if (slug) return findTeam(repository.world, login, slug);
  const account = repository.world.accounts.get(login.toLowerCase());
  return account?.type === "User" && hasRole(repository, account, "write") ? account : undefined;
}
