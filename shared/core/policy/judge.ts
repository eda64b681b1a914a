import type { Policy } from "../config/effective.ts";
import { ALLOWABLE_KINDS, type AllowableKind } from "../config/policy-schema.ts";
import { sortRefusals } from "../dependencies/refusals.ts";
import type { Bump, DependencyChange, DependencyVerdict, Refusal } from "../dependencies/types.ts";
import { heldNames, isUnnamed } from "./held-names.ts";
import { familyOf, type Scope } from "./match.ts";
import { BUILT_IN, governingTerms, isGuarded, type Source, sourceOf, type Terms } from "./terms.ts";

const DESCRIPTIONS: Record<AllowableKind, string> = {
  patch: "is a patch update",
  minor: "is a minor update",
  "zero-minor": "is a minor update below 1.0, which may break",
  major: "is a major update",
  prerelease: "involves a pre-release",
  digest: "is a new digest under the same tag",
};

/** A change's own problems, and what the policy holds. With no policy, only patch and minor updates of packages merge. */
export function judgeDependencies(
  { problems, footprint: _footprint, ...change }: DependencyChange,
  { layers }: Pick<Policy, "layers"> = { layers: [] },
  scope: Scope = {},
): DependencyVerdict {
  const termsOf = governingTerms(change.bumps, layers, scope);
  const lists = layers.map(({ name, config }) => ({ name, has: heldNames(config.steward?.hold ?? []) }));
  const holds = change.bumps.flatMap((bump) => {
    const list = lists.find(({ has }) => has(bump));
    return [
      ...(bump.decides ? holdsByKind(bump, termsOf(bump)) : []),
      ...(list ? [holdByName(bump, sourceOf("steward.hold", list.name), termsOf(bump))] : []),
    ];
  });
  const reasons = sortRefusals([...problems, ...holds]);
  return { eligible: reasons.length === 0, ...change, reasons };
}

/** A rule is behind it, not the change's integrity, so a policy or a person may lift it. */
export function isPolicyHold({ rule }: Refusal): boolean {
  return rule !== undefined;
}

/** Integrity is never lifted, nor a hold that the policy makes final. */
export function liftHolds(verdict: DependencyVerdict, liftedBy: string | undefined): DependencyVerdict {
  const isLiftable = verdict.reasons.every((reason) => isPolicyHold(reason) && !reason.isFinal);
  return liftedBy && isLiftable && !verdict.eligible ? { ...verdict, eligible: true, reasons: [], liftedBy } : verdict;
}

/** How old each version that comes in must be, and which rule says so. */
export function minimumAges(
  bumps: readonly Bump[],
  { layers }: Pick<Policy, "layers">,
  scope: Scope = {},
): (bump: Bump) => { milliseconds: number; source: string } {
  const termsOf = governingTerms(bumps, layers, scope);
  return (bump) => {
    const { milliseconds, rule } = termsOf(bump).minimumAge;
    return { milliseconds, source: rule };
  };
}

function holdByName(bump: Bump, source: Source, { isFinal }: Terms): Refusal {
  const { name, path } = bump;
  if (isUnnamed(bump)) {
    const message = `${source.rule} may list the package behind ${name}, which ${path} does not name`;
    return { code: "held", path, message, ...source, isFinal, lift: `name the package in ${path}` };
  }
  const lift = `remove ${name} from ${source.rule}`;
  return { code: "held", path, message: `${source.rule} lists ${name}`, ...source, isFinal, lift };
}

/** A package that only comes or goes needs what the least update needs. */
function kindsOf({ kind, prerelease }: Bump): AllowableKind[] {
  const own = ALLOWABLE_KINDS.find((allowable) => allowable === kind) ?? "patch";
  return prerelease && own !== "prerelease" ? [own, "prerelease"] : [own];
}

function holdsByKind(bump: Bump, { forbidden, isFinal }: Terms): Refusal[] {
  const { name, from, to, path, ecosystem } = bump;
  const kinds = kindsOf(bump);
  const allow = [...new Set(["patch", "minor", ...kinds])].join(", ");
  const addRule = `add the rule { match: { ecosystem: ${familyOf(ecosystem)} }, allow: [${allow}] }`;
  const isClosed = isGuarded(bump) && forbidden.get("patch") === BUILT_IN;
  const holds = kinds.flatMap((kind): Refusal[] => {
    const source = forbidden.get(kind);
    if (!source || (isClosed && (kind === "patch" || kind === "minor"))) return [];
    const message = `${name} ${from} to ${to} ${DESCRIPTIONS[kind]}: not allowed by ${source.rule}`;
    const lift = source === BUILT_IN ? addRule : `allow ${kind} in ${source.rule}`;
    return [
      { code: isClosed && kind === "digest" ? "unknown-version" : kind, path, message, ...source, isFinal, lift },
    ];
  });
  if (!isClosed) return holds;
  const message = `by ${BUILT_IN.rule}, ${ecosystem} updates are left to a person until a rule names ${ecosystem}`;
  return [...holds, { code: "never-merged", path, message, ...BUILT_IN, isFinal, lift: addRule }];
}
