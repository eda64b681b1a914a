import { once } from "../data.ts";
import type { LockedPackage, Member } from "../model.ts";
import { UNKNOWN_STEP, versionStep } from "../steps.ts";
import type { BumpOrigin } from "../types.ts";
import type { VersionChange } from "./changes.ts";
import { claimsOf } from "./claims.ts";
import type { Comparison } from "./comparison.ts";
import type { Move } from "./judgement.ts";
import { typesOf } from "./usage.ts";

/** Describes each change with what the lockfile says about the version that it leads to. */
export function toMoves(
  changes: readonly VersionChange[],
  comparison: Comparison,
  path: string,
  members: readonly Member[],
): Move[] {
  const { base, head, format } = comparison;
  const typeOf = once(() => typesOf(comparison));
  const paths = new Map(members.map((member) => [member.manifest, member.path]));
  const rootManifest = members.find(({ directory, file }) => directory === "" && !/\.ya?ml$/.test(file))?.path ?? path;
  return changes.map(({ name, from, to, project, forced, pushedBy }): Move => {
    const release = { name, version: to ?? from ?? "" };
    const entries = (to === null ? base : head).twinsOf(release);
    const origins = entries.map((locked) => locked.origin());
    const declaring = project?.copiedFrom?.find(({ declared }) =>
      declared.some((entry) => entry.name === name || entry.alias === name),
    );
    const manifest = declaring ?? project?.readFrom;
    const alreadyLocked = to !== null && base.twinsOf(release).length > 0;
    const bump: Move["bump"] = {
      ecosystem: format.ecosystem,
      name: entries[0]?.spelling ?? name,
      from,
      to,
      direct: project !== undefined,
      type: typeOf()(release, project !== undefined),
      path,
      manifest: (manifest && paths.get(manifest)) ?? (project ? path : rootManifest),
      origin: mergeOrigins(origins),
      hashes: to === null ? [] : [...new Set(origins.flatMap(({ hashes }) => hashes))],
      claims: to === null ? undefined : claimsOf(entries, base.twinsOf({ name, version: from ?? "" }), members),
      ...(alreadyLocked && { alreadyLocked }),
    };
    const step = from !== null && to !== null ? versionStep(from, to, format.scheme) : undefined;
    const written = [project?.id, ...new Set(entries.map(describeEntry).sort())];
    return { bump, written, locked: true, step, forced, pushedBy: pushedBy?.map((label) => label.toLowerCase()) };
  });
}

/** Without the versions that its dependencies resolve to, which the base can move. */
function describeEntry(entry: LockedPackage): string {
  const needs = entry.edges().map(({ name, range, source, condition }) => [name, range, source, condition]);
  return JSON.stringify([entry.origin(), needs]);
}

/** One release may be locked several times. A copy that is fetched says more than one that is bundled. */
function mergeOrigins(origins: readonly BumpOrigin[]): BumpOrigin {
  const kind = (["other", "registry", "bundled"] as const).find((one) => origins.some((origin) => origin.kind === one));
  return { kind: kind ?? "other", sources: [...new Set(origins.flatMap(({ sources }) => sources))] };
}

/** A package from git can move to another commit and keep its version. */
export function listNewReferences({ base, edited, format }: Comparison, path: string): Move[] {
  return edited.flatMap((locked): Move[] => {
    const twins = locked.local || locked.inert ? [] : base.twinsOf(locked).map((twin) => twin.origin());
    const { kind, sources, hashes } = locked.origin();
    const [from, to] = [twins[0]?.sources, sources].map((places) => `${locked.version} (${places?.join(" ")})`);
    const isKnown = twins.some((old) => old.kind !== "other" || old.sources.join() === sources.join());
    if (kind !== "other" || twins.length === 0 || isKnown || !from || !to) return [];
    const direct = base.projects.some(({ edges }) => edges.some(({ name }) => name === locked.name));
    const bump = { ecosystem: format.ecosystem, name: locked.name, from, to, direct, path, manifest: path, hashes };
    return [{ bump: { ...bump, type: "production", origin: { kind, sources } }, locked: true, step: UNKNOWN_STEP }];
  });
}
