import { plural, someOf } from "../../../util/text.ts";
import { isPolicyHold } from "../../policy/judge.ts";
import { protectedPathHold } from "../../policy/paths.ts";
import { authorshipProblem } from "../bumps.ts";
import { modeProblemOf } from "../describe-change.ts";
import { classify } from "../harmless-files.ts";
import { APPROVE_AND_ASK, BY_HAND, pass, refuse } from "../results.ts";
import type { Change, GateFacts, GateFile, RailResult } from "../types.ts";

export function changeClassRail(facts: GateFacts): RailResult {
  const { change, policy, configProblems, operation } = facts;
  if (configProblems[0])
    return refuse(
      "config-invalid",
      `the configuration is invalid: ${configProblems[0]}`,
      "Correct the file on the base branch. `signalbox config check` shows each problem.",
    );
  if (change.files.length === 0)
    return refuse("empty", "the pull request changes no file", "Close it, or push a change.");
  if (!change.isComplete) return refuse("files-unlisted", "GitHub did not list every changed file");
  const guarded = protectedPathHold(change.files.flatMap(bothPaths), policy);
  if (guarded) return refuse(guarded.code, guarded.message);

  const byContent = operation === "steward" ? judgeBump(facts) : judgePaths(change);
  const modeProblem = change.files.map(modeProblemOf).find(Boolean)?.message;
  return byContent.status === "pass" && modeProblem ? refuse("file-mode", modeProblem) : byContent;
}

function judgeBump({ pull, change, verdict: dependencies, settings }: GateFacts): RailResult {
  const problem = authorshipProblem(pull, change, settings.botAuthors);
  if (problem) return refuse("not-the-bots-work", problem);
  if (!dependencies) return refuse("files-unlisted", "the dependency change was not read");
  if (!dependencies.eligible) {
    // A manifest and its lockfile usually give the same reason.
    const reasons = new Map(
      dependencies.reasons.toReversed().map(({ path, message }) => [message, `${message} (${path})`]),
    );
    const [first] = dependencies.reasons;
    const reason = someOf([...reasons.values()].reverse());
    if (!first || !dependencies.reasons.every(isPolicyHold)) return refuse("bump-refused", reason);
    const isFinal = dependencies.reasons.some((hold) => hold.isFinal);
    return refuse(first.code, reason, isFinal ? `The policy makes this final. ${BY_HAND}` : APPROVE_AND_ASK);
  }
  const { level, bumps } = dependencies;
  return pass(
    `a verified ${level ?? "lockfile"} bump by ${pull.author.login}, moving ${plural(bumps.length, "package")}${dependencies.liftedBy ? `; ${dependencies.liftedBy}'s approval lifts the rule that held it` : ""}`,
  );
}

function judgePaths({ files, unsafeSetting, dependencies }: Change): RailResult {
  const classes = files.flatMap(bothPaths).map((path) => ({ path, kind: classify(path) }));
  const refused = classes.flatMap(({ path, kind }) => (typeof kind === "string" ? [] : [`${path} is ${kind.refused}`]));
  if (refused.length > 0)
    return refuse(
      "not-low-risk",
      `${refused[0]}${refused.length > 1 ? `; ${refused.length - 1} more cannot merge either` : ""}`,
      "Source changes stay with people: merge it by hand, or turn on GitHub's own auto-merge.",
    );
  // It was read as a bump, so its settings were not.
  if (dependencies) return refuse("not-low-risk", "a listed bot's pull request merges only as a bump");
  if (unsafeSetting) return refuse("setting-not-harmless", unsafeSetting);
  return pass(`only ${[...new Set(classes.map(({ kind }) => kind))].join(" and ")}`);
}

function bothPaths({ path, previousPath }: GateFile): string[] {
  return previousPath === undefined ? [path] : [path, previousPath];
}
