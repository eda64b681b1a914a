import { type CheckResult, decideByPaths } from "../../core/checks/repository-check.ts";
import { describeProblem, namedChecks, parseConfig } from "../../core/config/parse.ts";
import type { ConfigFile } from "../../core/config/paths.ts";
import { CONFIG_PATHS, touchesOnly } from "../../core/config/paths.ts";
import { unclearGuards } from "../../core/config/warnings.ts";
import { isVersionOnlyBump } from "../../core/gate/bumps.ts";
import type { NotRunCause } from "../../core/gate/types.ts";
import { baseKeyOf } from "../../core/pull/history.ts";
import { isReviewSkipped } from "../../core/pull/labels.ts";
import { isListedBot } from "../../core/pull/logins.ts";
import type { ChangeSource } from "../../core/review/types.ts";
import type { PullContext } from "../pull/open-pull.ts";
import { readChange } from "../pull/read-change.ts";
import type { RunOutcome } from "./run-data.ts";

const REASONS: Record<NotRunCause, string> = {
  config: "the configuration on the base branch is invalid",
  bump: "a dependency bot changed only versions, which the gate verifies without a model",
  "no-model": "no model is configured",
  paused: "Signalbox is paused on this pull request; `/signalbox resume` starts it again",
  skipped: "`review.skip` lists its author or one of its labels",
  draft: "drafts are reviewed once they are marked ready",
  fork: "a fork is reviewed only when a maintainer comments `/signalbox review`",
};

/** Why no model should see this head, if there is a reason. Asking overrides the rules for bumps, drafts and `review.skip`. */
export async function notRunCause(
  context: PullContext,
  hasModel: boolean,
  isAskedFor: boolean,
): Promise<NotRunCause | undefined> {
  const { pull, state, problems, services } = context;
  const { botAuthors } = services.settings;
  if (problems.length > 0) return "config";
  if (
    !isAskedFor &&
    !state.hasFiredCheck &&
    isListedBot(pull.author, botAuthors) &&
    isVersionOnlyBump(pull, await readChange(context), botAuthors)
  ) {
    return "bump";
  }
  if (!hasModel) return "no-model";
  if (state.pausedBy) return "paused";
  if (pull.isDraft && !isAskedFor) return "draft";
  if (!isAskedFor && isReviewSkipped(pull, context.config)) return "skipped";
  const { trustedForkHead, trustedForkBase = baseKeyOf(pull) } = state;
  return pull.isFork && (trustedForkHead !== pull.head || trustedForkBase !== baseKeyOf(pull)) ? "fork" : undefined;
}

/** Teams make repository checks required, so each must conclude even when nothing is reviewed. */
export async function notRunOutcome(
  context: PullContext,
  source: ChangeSource,
  cause: NotRunCause,
): Promise<RunOutcome> {
  const reason = REASONS[cause];
  const { config, problems, pull } = context;
  const edited = await editedConfigs(source);
  const editProblems = edited.flatMap(problemsOf);
  const isRepair =
    cause === "config" &&
    touchesOnly(source.files, CONFIG_PATHS) &&
    edited.every(({ text }) => parseConfig(text).problems.length === 0);
  // Pausing, or opening from a fork, must not be a way around a required check.
  const status: CheckResult["status"] = cause === "bump" || cause === "no-model" || isRepair ? "skipped" : "undecided";
  const checks = config.checks.map(
    (check) =>
      decideByPaths(check, source.files, source.files.length === source.totalFiles) ?? {
        name: check.name,
        status,
        reason,
      },
  );
  // The invalid file may hide the name of a check that its repair needs.
  const texts = [pull.configFile?.text ?? "", ...(isRepair ? edited.map(({ text }) => text) : [])];
  for (const name of cause === "config" ? texts.flatMap(namedChecks) : []) {
    if (!checks.some((check) => check.name === name)) checks.push({ name, status, reason });
  }
  return {
    notRun: { cause, reason, isExcused: status === "skipped" },
    raise: [],
    places: [],
    decisions: [],
    checks,
    notices: [...problems, ...editProblems],
  };
}

/** A pull request that edits the configuration learns of a mistake before it is merged. */
export async function editedConfigProblems(source: ChangeSource): Promise<string[]> {
  return (await editedConfigs(source)).flatMap(problemsOf);
}

async function editedConfigs(source: ChangeSource): Promise<ConfigFile[]> {
  const paths = CONFIG_PATHS.filter((path) =>
    source.files.some((file) => file.path === path && file.status !== "removed"),
  );
  const files = await source.read("after", paths);
  return paths.map((path, index) => ({ path, text: files[index]?.text ?? "\0" }));
}

function problemsOf({ path, text }: ConfigFile): string[] {
  const { config, problems } = parseConfig(text);
  return [
    ...problems.map((problem) => describeProblem(path, problem)),
    ...unclearGuards(config).map((problem) => `${problem}. Nothing would merge until it is rewritten`),
  ].map((problem) => `In this pull request, ${problem}`);
}
