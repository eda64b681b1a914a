import { digest } from "../../../util/digest.ts";
import { foldSeparators } from "../../config/guards/names.ts";
import type { Bump } from "../../dependencies/types.ts";
import { isSameVersion } from "../../dependencies/versions.ts";
import type { RepositoryRef } from "../../jobs/jobs.ts";
import { heldNames } from "../../policy/held-names.ts";
import { familyOf } from "../../policy/match.ts";
import { isGuarded } from "../../policy/terms.ts";
import { sameLogin } from "../../pull/logins.ts";

/** A version that Signalbox does not merge, because of what it once did or because the operator said so. */
export interface Hold {
  id: string;
  cause: "broke-base" | "reverted" | "operator";
  owner: string;
  /** Where it happened, and in which pull request. Absent for the operator's. */
  origin?: { repoId: number; repo: string; number: number };
  /** Each is absent where the operator's hold covers all. */
  ecosystem?: string;
  name: string;
  version?: string;
  reason?: string;
  by: string;
  at: number;
  /** Until then the owner's other repositories hold it too. Absent for the operator's, which has no end. */
  sharedUntil?: number;
  lifted?: Lifting;
  /** The owner's other repositories that have lifted it for themselves. */
  liftedIn: (Lifting & { repoId: number })[];
}

export interface Lifting {
  by: string;
  at: number;
}

export type HeldBump = Pick<Bump, "ecosystem" | "name" | "to">;

export function holdIdOf(
  scope: number | string,
  { ecosystem, name, version }: Pick<Hold, "ecosystem" | "name" | "version">,
): string {
  return digest(scope, ecosystem, name.toLowerCase(), version).slice(0, 8);
}

export function appliesIn(
  hold: Hold,
  { repoId, owner }: Pick<RepositoryRef, "repoId" | "owner">,
  now: number,
): boolean {
  if (hold.lifted) return false;
  if (hold.origin?.repoId === repoId) return true;
  const isLiftedHere = hold.liftedIn.some((lifting) => lifting.repoId === repoId);
  return sameLogin(hold.owner, owner) && now < (hold.sharedUntil ?? Infinity) && !isLiftedHere;
}

export function covers(hold: Hold, { ecosystem, name, to }: HeldBump): boolean {
  if (to === null || (hold.ecosystem !== undefined && familyOf(hold.ecosystem) !== familyOf(ecosystem))) return false;
  const isSameName = hold.origin ? foldName(hold.name) === foldName(name) : heldNames([hold.name])({ ecosystem, name });
  return isSameName && (hold.version === undefined || isHeldVersion(hold.version, to, ecosystem));
}

function foldName(name: string): string {
  return foldSeparators(name.toLowerCase());
}

/** A tag alone covers each of its digests, and a digest each of its tags. */
function isHeldVersion(held: string, version: string, ecosystem: string): boolean {
  const [[heldTag = "", heldDigest], [tag = "", pinned]] = [held.split("@"), version.split("@")];
  if (heldDigest && pinned) return heldDigest === pinned;
  if (held === pinned || version === heldDigest) return true;
  return isSameVersion(lowestIn(heldTag), lowestIn(tag), familyOf(ecosystem) === "pip" ? "python" : "tag");
}

/** A manifest with no lockfile gives a range, such as `>=1.2,<2`. */
function lowestIn(range: string): string {
  return /(?:^|[,\s])[\s^~=>[]*(\w[\w.+:!-]*)/.exec(range)?.[1] ?? range;
}

/** The same arrival, should it ever come again. That means that someone has undone it. */
export function moveKeyOf(base: string, bump: Bump): string {
  const { ecosystem, manifest, name, from, to, direct } = bump;
  // A lockfile or a workflow can hold several versions at once, so there a move from another one undoes nothing.
  return digest(base, ecosystem, manifest, name, direct && !isGuarded(bump) ? null : from, to);
}

/** The pull request that a merged one says it undoes, as GitHub's button and `git revert` word it. */
export function revertedNumber(pull: { title: string; headBranch: string }): number | undefined {
  const [, number] = /^revert-(\d{1,9})-/.exec(pull.headBranch) ?? /^Revert ".*\(#(\d{1,9})\)"/.exec(pull.title) ?? [];
  return number === undefined ? undefined : Number(number);
}
