import { describeDifference, groupBy } from "../data.ts";
import type { ManifestFile } from "../files.ts";
import { insistWithin, LIMITS } from "../limits.ts";
import type { Declared, Ecosystem } from "../model.ts";
import { namedVersion, respell } from "../ranges.ts";
import { DIGEST_STEP, rangeStep, UNKNOWN_STEP, type VersionStep, versionStep } from "../steps.ts";
import { isSameVersion, type Scheme } from "../versions.ts";
import { checkDerived } from "./derived.ts";
import { checkNextHashes, checkSameHashes, findReusedHashes } from "./hashes.ts";
import type { Judgement, Move, Problem } from "./judgement.ts";
import { keyOfMove } from "./judgement.ts";
import { checkOrder } from "./order.ts";

export interface Pair {
  name: string;
  before?: Declared;
  after?: Declared;
}

export function judgeManifest(file: ManifestFile, ecosystem: Ecosystem): Judgement {
  const { base, head, format } = file;
  const pairs = pairUp(base?.declared ?? [], head?.declared ?? []);
  const moved = pairs.filter((pair) => hasMoved(pair, format.scheme));
  insistWithin(moved.length, LIMITS.movedRequirements, "changed requirements");
  const moves = listMoves(moved, file, ecosystem);
  if (!base || !head) return { problems: [], moves };

  const problems = [
    ...pairs.flatMap(checkPresence),
    ...pairs.flatMap(checkPatch),
    ...moved.flatMap(checkMove),
    ...checkHashes(pairs, format.scheme),
  ];
  const difference = describeDifference(base.rest, head.rest);
  if (difference) problems.push({ code: "manifest-changed", message: `More than versions changed: see ${difference}` });
  else problems.push(...checkOrder(base, head));
  problems.push(...checkDerived(pairs, moved.filter(isPackage), head));
  if (format.executable && problems.length === 0 && moves.length === 0) {
    problems.push({ code: "no-bump", message: "The file changed, but no version in it did" });
  }
  return { problems, moves };
}

function listMoves(moved: readonly Pair[], { base, format, path }: ManifestFile, ecosystem: Ecosystem): Move[] {
  const keys = new Map(moved.map(({ name, after }) => [name, keyOfMove({ name, to: shown(after) })]));
  const isDirect = ({ before, after }: Pair) => [before, after].some((entry) => entry && entry.role !== "derived");
  const direct = moved.filter((pair) => isDirect(pair) && isPackage(pair)).map(({ name }) => name);
  // An override says nothing of who needs the package.
  const uses = groupBy(base?.declared.filter(({ role }) => role !== "override") ?? [], ({ name }) => name);
  const directKeys = direct.flatMap((parent) => keys.get(parent) ?? []);
  return moved.map((pair): Move => {
    const { name, before, after } = pair;
    const isDevelopment = uses.get(name)?.every(({ development }) => development);
    const pin = after?.pin === undefined ? [] : [after.pin.includes(":") ? after.pin : `commit:${after.pin}`];
    const { ecosystem: own, reference } = after ?? before ?? {};
    const scheme = own ? "tag" : format.scheme;
    return {
      bump: {
        ecosystem: own ?? ecosystem,
        name,
        from: shown(before),
        to: shown(after),
        direct: isDirect(pair),
        type: isDevelopment ? "development" : "production",
        path,
        manifest: path,
        origin: { kind: scheme === "tag" || reference ? "other" : "registry", sources: [] },
        hashes: after?.hashes ?? pin,
      },
      locked: false,
      written: [after?.section, after?.alias, written(after), after?.hashes],
      step: before && after && stepOf(before, after, scheme),
      // go.mod does not say which module asks for an indirect one.
      pushedBy: isDirect(pair) ? [] : (after?.neededBy?.flatMap((parent) => keys.get(parent) ?? []) ?? directKeys),
    };
  });
}

function pairUp(base: readonly Declared[], head: readonly Declared[]): Pair[] {
  const slotOf = ({ section, name, alias }: Declared) => `${section}\0${name}\0${alias ?? ""}`;
  const [before, after] = [groupBy(base, slotOf), groupBy(head, slotOf)];
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((slot) => {
    const [old, current] = [before.get(slot) ?? [], after.get(slot) ?? []];
    const longer = old.length > current.length ? old : current;
    return longer.map(({ name }, at) => ({ name, before: old[at], after: current[at] }));
  });
}

/** A toolchain that moves is no reason for any package to. */
function isPackage({ before, after }: Pair): boolean {
  return (after ?? before)?.ecosystem !== "toolchain";
}

/** To pip, `==1.0` and `==1.0.0` are one pin, and Go rewrites `go 1.23` to `go 1.23.0`. */
function hasMoved({ before, after }: Pair, scheme: Scheme): boolean {
  if (written(before) === written(after)) return false;
  const [old, current] = [before?.range, after?.range];
  if (!old || !current) return true;
  if (scheme === "go" && after?.ecosystem) return !isSameVersion(old, current, "tag");
  return scheme !== "python" || respell(old, scheme) !== respell(current, scheme);
}

function written(declared: Declared | undefined): string {
  return [declared?.range?.replace(/\s/g, "") ?? declared?.reference, declared?.pin].filter(Boolean).join("@");
}

function shown(declared: Declared | undefined): string | null {
  const version = declared?.range === undefined ? declared?.reference : namedVersion(declared.range);
  return [version, declared?.pin].filter(Boolean).join("@") || null;
}

function stepOf(before: Declared, after: Declared, scheme: Scheme): VersionStep {
  if (before.range === undefined || after.range === undefined) return UNKNOWN_STEP;
  if (scheme !== "tag") return rangeStep(before.range, after.range, scheme);
  if (before.range === after.range) return DIGEST_STEP;
  // `v4` stands for the newest 4.x, and `v4.0.0` for one release of it.
  const isNarrowed = after.range.length > before.range.length && isSameVersion(before.range, after.range, scheme);
  return isNarrowed ? { level: "patch", concerns: [] } : versionStep(before.range, after.range, scheme);
}

function checkMove({ name, before, after }: Pair): Problem[] {
  if (after?.manual)
    return [{ code: "never-merged", message: `${name} is ${after.manual}, which is left to a person` }];
  if (!before?.pin || !after || after.pin) return [];
  return [{ code: "manifest-changed", message: `${name} is no longer pinned to a commit or digest` }];
}

function checkPresence({ name, before, after }: Pair): Problem[] {
  if ((before && after) || (before ?? after)?.role === "derived") return [];
  if (after) return [{ code: "dependency-added", message: `${name} was added to ${after.section}` }];
  return [{ code: "dependency-removed", message: `${name} was removed from ${before?.section}` }];
}

function checkHashes(pairs: readonly Pair[], scheme: Scheme): Problem[] {
  const releasesOf = (side: "before" | "after", among: readonly Pair[]) =>
    among.flatMap((pair) =>
      pair[side] ? [{ name: pair.name, version: shown(pair[side]) ?? "", hashes: pair[side].hashes ?? [] }] : [],
    );
  const fresh = releasesOf(
    "after",
    pairs.filter((pair) => hasMoved(pair, scheme)),
  );
  return [
    ...pairs.flatMap((pair) => {
      const { name, before, after } = pair;
      if (!before?.hashes || !after) return [];
      const check = hasMoved(pair, scheme) ? checkNextHashes : checkSameHashes;
      return check(`${name} ${shown(after)}`, before.hashes, after.hashes ?? []);
    }),
    ...findReusedHashes(fresh, [...releasesOf("before", pairs), ...fresh]),
  ];
}

function checkPatch({ name, before, after }: Pair): Problem[] {
  if (!before || !after || before.patched === after.patched) return [];
  const message = before.patched
    ? `The replacement of ${name} ${shown(before)} no longer applies`
    : `${name} ${shown(after)} is replaced by other code`;
  return [{ code: before.patched ? "patch-lost" : "new-source", message }];
}
