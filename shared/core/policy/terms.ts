import { describeSource, type Layer, type LayerName, mayLoosen } from "../config/layers.ts";
import {
  ALLOWABLE_KINDS,
  type AllowableKind,
  GUARDED_ECOSYSTEMS,
  KINDS_UP_TO,
  type Rule,
} from "../config/policy-schema.ts";
import { readDuration } from "../config/times.ts";
import type { Bump } from "../dependencies/types.ts";
import { matchesRule, mayMeanBump, type Scope } from "./match.ts";

export interface Source {
  /** In words, with its layer: "rule 2 in the policy repository". */
  rule: string;
  layer: LayerName | "built-in";
}

/** What the policy says about one bump. */
export interface Terms {
  /** The kinds that may not merge, each with what forbids it. */
  forbidden: Map<AllowableKind, Source>;
  minimumAge: Source & { milliseconds: number };
  anyTime: boolean;
  isFinal: boolean;
  /** The rule that set `allow` last. */
  allowedBy: Source;
}

export const BUILT_IN: Source = { rule: "the built-in default", layer: "built-in" };

export function sourceOf(key: string, layer: LayerName): Source {
  return { rule: describeSource(key, layer), layer };
}

export function isGuarded({ ecosystem }: Bump): boolean {
  return GUARDED_ECOSYSTEMS.some((name) => name === ecosystem);
}

export function termsFor(bump: Bump, layers: readonly Layer[], scope: Scope): Terms {
  const byDefault: AllowableKind[] = isGuarded(bump) ? [] : ["patch", "minor"];
  const outer = runRules(bump, layers.filter(mayLoosen), scope, byDefault);
  const own = runRules(
    bump,
    layers.filter((layer) => !mayLoosen(layer)),
    scope,
    ALLOWABLE_KINDS,
  );
  const capped = layers.flatMap(({ name, config: { steward } }) =>
    steward?.maxLevel ? forbidAllBut(KINDS_UP_TO[steward.maxLevel], sourceOf("steward.maxLevel", name)) : [],
  );
  return {
    ...outer,
    forbidden: new Map([...capped, ...own.forbidden, ...outer.forbidden]),
    minimumAge: own.minimumAge.milliseconds > outer.minimumAge.milliseconds ? own.minimumAge : outer.minimumAge,
    anyTime: outer.anyTime && !layers.some((layer) => !mayLoosen(layer) && forbidsAnyTime(layer, bump, scope)),
    isFinal: outer.isFinal || own.isFinal,
  };
}

function forbidsAnyTime({ config }: Layer, bump: Bump, scope: Scope): boolean {
  return (config.steward?.rules ?? []).some((rule) => rule.anyTime === false && mayMeanBump(rule, bump, scope));
}

function forbidAllBut(allowed: readonly string[], source: Source): [AllowableKind, Source][] {
  return ALLOWABLE_KINDS.filter((kind) => !allowed.includes(kind)).map((kind) => [kind, source]);
}

function runRules(bump: Bump, layers: readonly Layer[], scope: Scope, allowed: readonly AllowableKind[]): Terms {
  const aged = layers.findLast(({ config }) => config.steward?.minimumAge !== undefined);
  let terms: Terms = {
    forbidden: new Map(forbidAllBut(allowed, BUILT_IN)),
    minimumAge: {
      ...(aged ? sourceOf("steward.minimumAge", aged.name) : BUILT_IN),
      milliseconds: readDuration(aged?.config.steward?.minimumAge ?? "") ?? 0,
    },
    anyTime: false,
    isFinal: false,
    allowedBy: BUILT_IN,
  };
  for (const { name, config } of layers) {
    for (const [index, rule] of (config.steward?.rules ?? []).entries()) {
      if (!mayMeanBump(rule, bump, scope)) continue;
      const next = withRule(terms, rule, sourceOf(`rule ${index + 1}`, name));
      const isNamed = matchesRule(rule, bump, scope) && (!isGuarded(bump) || rule.match?.ecosystem);
      terms = isNamed ? next : stricter(terms, next);
    }
  }
  return terms;
}

function withRule(terms: Terms, { allow, minimumAge, anyTime, final }: Rule, source: Source): Terms {
  return {
    forbidden: allow ? new Map(forbidAllBut(allow, source)) : terms.forbidden,
    minimumAge: minimumAge ? { ...source, milliseconds: readDuration(minimumAge) ?? 0 } : terms.minimumAge,
    anyTime: anyTime ?? terms.anyTime,
    isFinal: final ?? terms.isFinal,
    allowedBy: allow ? source : terms.allowedBy,
  };
}

function stricter(one: Terms, other: Terms): Terms {
  return {
    ...one,
    forbidden: new Map([...other.forbidden, ...one.forbidden]),
    minimumAge: other.minimumAge.milliseconds > one.minimumAge.milliseconds ? other.minimumAge : one.minimumAge,
    anyTime: one.anyTime && other.anyTime,
    isFinal: one.isFinal || other.isFinal,
  };
}

/** The terms that govern a version's age and its hours. One that dependents forced follows those dependents. */
export function governingTerms(bumps: readonly Bump[], layers: readonly Layer[], scope: Scope): (bump: Bump) => Terms {
  const deciding = new Map(bumps.filter(({ decides }) => decides).map((bump) => [bump, termsFor(bump, layers, scope)]));
  return (bump) => {
    const dependents = [...deciding].filter(
      ([{ name, ecosystem }]) => !bump.decides && ecosystem === bump.ecosystem && bump.via.includes(name),
    );
    const own = deciding.get(bump) ?? termsFor(bump, layers, scope);
    if (dependents.length === 0) return own;
    const followed = dependents.map(([, terms]) => terms).reduce(stricter);
    return { ...followed, isFinal: followed.isFinal || own.isFinal };
  };
}
