import { digest } from "../../util/digest.ts";
import { splitEntries, withEntries } from "./entries.ts";
import { describeSource, type Layer } from "./layers.ts";
import { describeProblem, mayEnforce, parseConfig } from "./parse.ts";
import { DEFAULT_PASSES } from "./passes.ts";
import type { ConfigFile } from "./paths.ts";
import type { RepositoryCheck, RepositoryConfig, ReviewPass } from "./repository-config.ts";
import { readDuration } from "./times.ts";
import { BUILT_IN_LIMITS, type OPT_INS, unclearGuards } from "./warnings.ts";

export interface SizeLimits {
  maxFiles: number;
  maxLines: number;
}

type Written<Section extends "gate" | "steward"> = Required<NonNullable<RepositoryConfig[Section]>>;

export interface Config {
  review: {
    ignore: string[];
    maxInlineComments: number;
    minSeverity: "blocker" | "warning" | "nit";
    passes: ReviewPass[];
    instructions: { paths: string[]; text: string }[];
    skip: { authors: string[]; labels: string[] };
    enforce: boolean;
    upgradeBrief: boolean;
    readJobLogs: boolean;
  };
  checks: RepositoryCheck[];
  gate: SizeLimits & Written<"gate">;
  steward: SizeLimits &
    Omit<Written<"steward">, "maxLevel"> & {
      /** Absent where rules decide and no layer caps them. */
      maxLevel?: "patch" | "minor";
    };
  requester: { authors: string[]; label: string; reviewers: string[] };
}

export interface LoadedConfig {
  config: Config;
  /** Each names the file and the line. While there is one, nothing is reviewed or merged. */
  problems: string[];
  policy: Policy;
}

/** The layers kept apart, so that a hold can say where it came from. */
export interface Policy {
  layers: Layer[];
  /** While there is one, nothing is merged. Reviews go on. */
  problems: string[];
  /** Changes with any layer's `gate` or `steward`. */
  version: string;
  /** The policy repository, into which nothing is merged. */
  repoId?: number;
}

/** What the policy repository says. With a problem, `config` is the last that could be read. */
export interface SharedPolicy {
  config: RepositoryConfig;
  problems: string[];
  repoId?: number;
}

export const ALWAYS_BLOCKS = "do-not-merge";

export function tighten(limits: SizeLimits, ...others: (Partial<SizeLimits> | undefined)[]): SizeLimits {
  return {
    maxFiles: Math.min(limits.maxFiles, ...others.map((other) => other?.maxFiles ?? Infinity)),
    maxLines: Math.min(limits.maxLines, ...others.map((other) => other?.maxLines ?? Infinity)),
  };
}

/** Each layer over those before it. For the gate, a repository's own file only tightens. */
export function effectiveConfig(
  defaults: RepositoryConfig,
  file: RepositoryConfig,
  shared: RepositoryConfig = {},
): Config {
  const layers = [defaults, shared, file];

  function pick<Value>(read: (layer: RepositoryConfig) => Value | undefined, fallback: Value): Value {
    return read(file) ?? read(shared) ?? read(defaults) ?? fallback;
  }
  function join<Item>(read: (layer: RepositoryConfig) => Item[] | undefined): Item[] {
    return layers.flatMap((layer) => read(layer) ?? []);
  }
  const outer = { ...definedOf(defaults.steward), ...definedOf(shared.steward) };
  const [checks, rules] = [join((layer) => layer.checks), join(({ steward }) => steward?.rules)];
  const skipLabels = join(({ review }) => review?.skip?.labels);
  const caps = join(({ steward }) => steward?.maxLevel && [steward.maxLevel]);

  function longer(key: "minimumAge" | "baseWait", fallback: string): string {
    const [inherited = fallback, own = "0d"] = [outer[key], file.steward?.[key]];
    return (readDuration(own) ?? 0) > (readDuration(inherited) ?? 0) ? own : inherited;
  }
  function isOn(key: (typeof OPT_INS)[number]): boolean {
    return outer[key] === true && file.steward?.[key] !== false;
  }

  return {
    review: {
      ignore: withEntries(join(({ review }) => review?.ignore)),
      maxInlineComments: pick(({ review }) => review?.maxInlineComments, 15),
      minSeverity: pick(({ review }) => review?.minSeverity, "warning"),
      passes: pick(({ review }) => review?.passes, DEFAULT_PASSES),
      instructions: join(({ review }) => review?.instructions),
      skip: {
        authors: splitEntries(join(({ review }) => review?.skip?.authors)),
        labels: [...new Set([...skipLabels, ...splitEntries(skipLabels)])],
      },
      enforce: layers.some(({ review }) => review?.enforce),
      upgradeBrief: pick(({ review }) => review?.upgradeBrief, true),
      readJobLogs: pick(({ review }) => review?.readJobLogs, false),
    },
    checks: checks.filter((check) => check === checks.find(({ name }) => name === check.name)),
    gate: {
      ...tighten(BUILT_IN_LIMITS.gate, ...layers.map(({ gate }) => gate)),
      protectedPaths: splitEntries(join(({ gate }) => gate?.protectedPaths)),
      mergeMethod: pick(({ gate }) => gate?.mergeMethod, "squash"),
      blockingLabels: [...new Set([ALWAYS_BLOCKS, ...join(({ gate }) => gate?.blockingLabels)])],
      ignoreChecks: [defaults, shared].flatMap(({ gate }) => gate?.ignoreChecks ?? []),
      windows: join(({ gate }) => gate?.windows),
      freezes: join(({ gate }) => gate?.freezes),
    },
    steward: {
      ...tighten(BUILT_IN_LIMITS.steward, ...layers.map(({ steward }) => steward)),
      maxLevel: caps.includes("patch") ? "patch" : caps.length > 0 || rules.length === 0 ? "minor" : undefined,
      hold: splitEntries(join(({ steward }) => steward?.hold)),
      verifyReleases: outer.verifyReleases === true || file.steward?.verifyReleases === true,
      minimumAge: longer("minimumAge", "0d"),
      rules,
      updateBranches: isOn("updateBranches"),
      rerunFailedJobs: isOn("rerunFailedJobs"),
      mergeOnApproval: isOn("mergeOnApproval"),
      securityFixesAtOnce: isOn("securityFixesAtOnce"),
      ignoreCodeOwnerRequestsOnBumps: isOn("ignoreCodeOwnerRequestsOnBumps"),
      baseWait: longer("baseWait", "30m"),
      shareHoldsFor: outer.shareHoldsFor ?? "7d",
    },
    requester: {
      authors: pick(({ requester }) => requester?.authors, []),
      label: pick(({ requester }) => requester?.label, "signalbox"),
      reviewers: pick(({ requester }) => requester?.reviewers, []),
    },
  };
}

function definedOf<Section extends object>(section: Section | undefined): Partial<Section> {
  return Object.fromEntries(
    Object.entries(section ?? {}).filter(([, value]) => value !== undefined),
  ) as Partial<Section>;
}

/** Only the first check of a name runs, so a different one in a later layer would guard nothing. */
function hiddenChecks(layers: readonly Layer[]): string[] {
  const checks = layers.flatMap(({ name: layer, config }) => (config.checks ?? []).map((check) => ({ layer, check })));
  const meaningOf = ({ when, unless, question }: RepositoryCheck) => digest(when, unless, question);
  return checks.flatMap(({ layer, check }) => {
    const first = checks.find((other) => other.check.name === check.name);
    return first && meaningOf(first.check) !== meaningOf(check)
      ? `${describeSource(`the check ${check.name}`, first.layer)} hides ${describeSource("the one", layer)}; rename one of them`
      : [];
  });
}

export function loadConfig(
  defaults: RepositoryConfig,
  file: ConfigFile | undefined,
  shared?: SharedPolicy,
): LoadedConfig {
  const { config, problems } = parseConfig(file?.text ?? "");
  const layers: Layer[] = [
    { name: "deployment", config: defaults },
    { name: "policy", config: shared?.config ?? {} },
    { name: "repository", config },
  ];
  const unclear = layers.flatMap((layer) =>
    unclearGuards(layer.config).map((problem) => `${describeSource("a guard", layer.name)} is unclear: ${problem}`),
  );
  const isStillEnforced = problems.length > 0 && mayEnforce(file?.text ?? "");
  return {
    config: effectiveConfig(defaults, isStillEnforced ? { review: { enforce: true } } : config, shared?.config),
    problems: problems.map((problem) => describeProblem(file?.path ?? "", problem)),
    policy: {
      layers,
      problems: [
        ...(shared?.problems ?? []),
        ...unclear,
        ...hiddenChecks(layers),
        ...(file?.hides ? [`${file.path} hides ${file.hides}; keep one of them`] : []),
      ],
      version: digest(layers.map((layer) => [layer.config.gate, layer.config.steward])).slice(0, 12),
      repoId: shared?.repoId,
    },
  };
}

/** Changes when a review's result could no longer speak for the configuration: a new check, other ignored paths, or a repaired file. */
export function rulesKeyOf({ config, problems }: LoadedConfig): string {
  const { enforce, ignore } = config.review;
  return digest(config.checks, problems.length > 0, ...(enforce ? ["enforce"] : []), ...ignore);
}
