import { splitEntries } from "./entries.ts";
import type { Layer } from "./layers.ts";
import { GUARDED_ECOSYSTEMS, KINDS_UP_TO, type Rule } from "./policy-schema.ts";
import { repositoryConfigSchema } from "./repository-config.ts";
import { readDuration, readMoment } from "./times.ts";
import { swallowedKey, unclearEntry, unclearLabel, unclearWhen } from "./unclear.ts";

/** What is valid, but does not do what it seems to. */

export const BUILT_IN_LIMITS = { gate: { maxFiles: 10, maxLines: 200 }, steward: { maxFiles: 10, maxLines: 4000 } };

/** These loosen, so a repository's own file can only switch them off. */
export const OPT_INS = [
  "updateBranches",
  "rerunFailedJobs",
  "mergeOnApproval",
  "securityFixesAtOnce",
  "ignoreCodeOwnerRequestsOnBumps",
] as const;

/** Guards whose meaning cannot be told. Each holds every merge, and no review. */
export function unclearGuards({ review, gate, steward, checks }: Layer["config"]): string[] {
  const unclear = {
    "gate.protectedPaths": unclearEntry(gate?.protectedPaths ?? [], "path"),
    "gate.blockingLabels": unclearLabel(gate?.blockingLabels ?? []),
    "steward.hold": unclearEntry(steward?.hold ?? [], "name"),
    "checks.when": checks?.map(unclearWhen).find(Boolean),
    "review.ignore": splitEntries(review?.ignore ?? []).find((entry) => entry.startsWith("!")),
  };
  const { shape } = repositoryConfigSchema;
  const swallowed = {
    "gate.protectedPaths": swallowedKey(gate?.protectedPaths, shape.gate.unwrap()),
    "gate.blockingLabels": swallowedKey(gate?.blockingLabels, shape.gate.unwrap()),
    "steward.hold": swallowedKey(steward?.hold, shape.steward.unwrap()),
    "review.ignore": swallowedKey(review?.ignore, shape.review.unwrap()),
  };
  return [
    ...describe(unclear, "is not a plain name or glob"),
    ...describe(swallowed, "looks like a key that is indented too far"),
  ];
}

function describe(entries: Record<string, string | undefined>, fault: string): string[] {
  return Object.entries(entries).flatMap(([key, entry]) =>
    entry === undefined ? [] : [`${key} has ${JSON.stringify(entry)}, which ${fault}`],
  );
}

/** About the last of the layers. */
export function warningsAbout(layers: readonly Layer[], now: number): string[] {
  const own = layers.at(-1);
  if (!own) return [];
  const outer = layers.slice(0, -1).map(({ config }) => config);
  const { gate, steward } = own.config;
  const all = [...outer, own.config];
  const rules = steward?.rules ?? [];
  const hasAge = steward?.minimumAge !== undefined || rules.some(({ minimumAge }) => minimumAge !== undefined);
  const cap = all.findLast((config) => config.steward?.maxLevel)?.steward?.maxLevel;
  const warnings = [
    ...unclearGuards(own.config).map((problem) => `${problem}. Nothing merges until it is rewritten`),
    ...limitWarnings(own.config, outer),
    ...ignoreWarnings(own.config.review?.ignore ?? []),
    ...joinedWarnings(
      "checks.unless",
      own.config.checks?.flatMap(({ unless = [] }) => unless),
    ),
    ...joinedWarnings("gate.ignoreChecks", gate?.ignoreChecks),
    steward?.maxLevel === "minor" &&
      outer.some((config) => config.steward?.maxLevel === "patch") &&
      "steward.maxLevel: minor has no effect, since an earlier layer says patch",
    hasAge &&
      !all.some((config) => config.steward?.verifyReleases) &&
      "without steward.verifyReleases in any layer, minimumAge counts from when Signalbox first saw a version",
    ...rules.map((rule, index) => {
      const why = whyRuleIsIdle(rule, rules.slice(index + 1), cap);
      return why && `steward.rules, rule ${index + 1}: ${why}`;
    }),
    ...(gate?.freezes ?? []).map(
      ({ to }) => (readMoment(to, "end") ?? now) < now && `the freeze that ended on ${to} has no effect any more`,
    ),
    ...(own.name === "repository" ? looseningWarnings(own.config, outer) : []),
  ];
  return warnings.filter((warning) => typeof warning === "string");
}

/** Read as widely as a guard is, an entry would leave code unreviewed. */
function ignoreWarnings(items: readonly string[]): string[] {
  const entry = unclearEntry(items, "path") ?? splitEntries(items).find((one) => /\s\*|\/\.[*+]$/.test(one));
  return entry === undefined || entry.startsWith("!")
    ? []
    : [`review.ignore has ${JSON.stringify(entry)}, which is read as one glob only`];
}

/** These lists loosen, so one string is never taken for several entries. */
function joinedWarnings(key: string, items: readonly string[] = []): string[] {
  return items
    .filter((item) => splitEntries([item.replace(/\(.*\)/, "")]).length > 1)
    .map((item) => `${key} has ${JSON.stringify(item)}, which is read as one entry. For several, write a list`);
}

function limitWarnings(own: Layer["config"], outer: readonly Layer["config"][]): string[] {
  return (["gate", "steward"] as const).flatMap((section) =>
    (["maxFiles", "maxLines"] as const).flatMap((key) => {
      const written = own[section]?.[key] ?? 0;
      const limit = Math.min(
        BUILT_IN_LIMITS[section][key],
        ...outer.map((config) => config[section]?.[key] ?? Infinity),
      );
      return written > limit
        ? [`${section}.${key}: ${written} has no effect; it can only lower the limit of ${limit}`]
        : [];
    }),
  );
}

function whyRuleIsIdle({ match, ...keys }: Rule, later: readonly Rule[], cap?: "patch" | "minor"): string | undefined {
  const isGuarded = GUARDED_ECOSYSTEMS.some((name) => match?.ecosystem?.includes(name));
  const replaced = Object.keys(keys).find((key) => later.some((rule) => !rule.match && key in rule));
  if (replaced && !isGuarded) return `${replaced} has no effect, since a later rule sets it for every bump`;
  const capped = keys.allow?.find((kind) => cap && !KINDS_UP_TO[cap].includes(kind));
  if (capped) return `allowing ${capped} has no effect, since steward.maxLevel is ${cap}`;
  const isIdleDigest = keys.allow?.includes("digest") && match?.ecosystem && !isGuarded;
  return isIdleDigest ? `allowing digest has no effect in ${match?.ecosystem?.join(" or ")}` : undefined;
}

function looseningWarnings({ steward }: Layer["config"], outer: readonly Layer["config"][]): (string | false)[] {
  const outerRules = outer.flatMap((config) => config.steward?.rules ?? []);
  const allowed = ["patch", "minor", ...outerRules.flatMap(({ allow = [] }) => allow)];
  const onlyTightens = "a repository's own file only tightens the policy";
  return [
    ...(steward?.rules ?? []).map(({ allow = [], match }, index) => {
      const closed = GUARDED_ECOSYSTEMS.filter(
        (name) => match?.ecosystem?.includes(name) && !outerRules.some((rule) => rule.match?.ecosystem?.includes(name)),
      );
      const idle = allow.length > 0 ? [...closed, ...allow.filter((kind) => !allowed.includes(kind))] : [];
      return (
        idle.length > 0 &&
        `steward.rules, rule ${index + 1}: allowing ${idle.join(" and ")} has no effect unless the deployment or the policy repository allows it too; ${onlyTightens}`
      );
    }),
    ...OPT_INS.map((key) => steward?.[key] === true && `steward.${key}: true has no effect; ${onlyTightens}`),
    steward?.shareHoldsFor !== undefined && "steward.shareHoldsFor has no effect in a repository's own file",
    steward?.verifyReleases === false && `steward.verifyReleases: false has no effect; ${onlyTightens}`,
    readDuration(steward?.minimumAge ?? "") === 0 &&
      `steward.minimumAge: ${steward?.minimumAge} has no effect; ${onlyTightens}`,
  ];
}
