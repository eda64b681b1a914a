import { digest } from "../../util/digest.ts";
import { pathMatcher } from "../../util/globs.ts";
import { mapInParallel } from "../../util/parallel.ts";
import { shorten, someOf } from "../../util/text.ts";
import { guardedPaths } from "../config/guards/paths.ts";
import { CONFIG_PATHS, POLICY_PATH, touchesOnly } from "../config/paths.ts";
import type { RepositoryCheck } from "../config/repository-config.ts";
import { unclearWhen } from "../config/unclear.ts";
import type { ChangedPath } from "../dependencies/types.ts";
import { type Model, ModelFailure, tryAsk } from "../model/types.ts";
import { MODEL_CONCURRENCY } from "../review/limits.ts";
import { fileListing } from "../review/listing.ts";
import type { Bundle } from "../review/types.ts";
import { checkPrompt } from "./prompt.ts";

/** Every exit has this shape. `undecided` blocks as `fired` does; `skipped` does not. */
export interface CheckResult {
  name: string;
  status: "passed" | "fired" | "undecided" | "skipped";
  reason: string;
}

const MAX_QUESTION_BYTES = 150_000;

function appliesTo({ when }: RepositoryCheck): (file: ChangedPath) => boolean {
  const matches = when ? guardedPaths(when) : () => true;
  return ({ path, previousPath }) => matches(path) || (previousPath !== undefined && matches(previousPath));
}

/** The result, if the paths alone settle it. */
export function decideByPaths(
  check: RepositoryCheck,
  files: readonly ChangedPath[],
  isListComplete: boolean,
): CheckResult | undefined {
  const { name, unless = [] } = check;
  const isExcuse = pathMatcher(unless);
  const excuse = files.find(({ path }) => isExcuse(path));
  if (excuse) return { name, status: "passed", reason: `${excuse.path} changed too` };
  if (!isListComplete) return { name, status: "undecided", reason: "GitHub does not list every changed file" };
  const unclear = unclearWhen(check);
  if (unclear && touchesOnly(files, [...CONFIG_PATHS, POLICY_PATH]))
    return { name, status: "skipped", reason: "its `when` is unclear, and only the configuration changed" };
  if (unclear)
    return {
      name,
      status: "undecided",
      reason: `its \`when\` has ${JSON.stringify(unclear)}, which is not a plain glob`,
    };
  return files.some(appliesTo(check))
    ? undefined
    : { name, status: "passed", reason: "no path that it covers changed" };
}

/** Stays the same while the question and the changes that it covers do. */
export function checkKey(check: RepositoryCheck, { manifest, files }: Bundle): string {
  const patchKeys = files.filter(appliesTo(check)).map(({ patchKey }) => patchKey);
  return digest(
    check,
    patchKeys,
    manifest.map(({ path, status, skipped, previousPath }) => [
      path,
      status,
      skipped,
      ...(previousPath ? [previousPath] : []),
    ]),
  );
}

export async function runCheck(model: Model, check: RepositoryCheck, bundle: Bundle): Promise<CheckResult> {
  const { name, question, message } = check;
  const byPaths = decideByPaths(check, bundle.manifest, bundle.unlistedFiles === 0);
  if (byPaths) return byPaths;

  const portions = [""];
  for (const file of bundle.files.filter(appliesTo(check))) {
    const listing = fileListing(file, 5);
    const current = portions.at(-1) ?? "";
    if (current && current.length + listing.length > MAX_QUESTION_BYTES) portions.push(listing);
    else portions[portions.length - 1] = `${current}\n${listing}`;
  }
  const answers = await mapInParallel(portions, MODEL_CONCURRENCY, (portion) =>
    tryAsk(model, checkPrompt(bundle, question, portion)),
  );

  let reason = "";
  for (const answer of answers) {
    if (answer instanceof ModelFailure) continue;
    reason = shorten(answer.reason, 1000);
    if (answer.answer === "yes") return { name, status: "fired", reason: message ? `${message} ${reason}` : reason };
  }
  // A no counts only if the model saw everything that the check covers.
  const failure = answers.find((answer) => answer instanceof ModelFailure);
  if (failure) return { name, status: "undecided", reason: failure.message };
  const unshown = bundle.manifest.filter(appliesTo(check)).filter(({ skipped }) => skipped);
  const unread = unshown.find(({ skipped }) => skipped === "too-large" || skipped === "over-limit");
  if (unread) return { name, status: "undecided", reason: `${unread.path} is past the review's limits` };
  const caveat = unshown.length > 0 ? ` Judged by name alone: ${someOf(unshown.map(({ path }) => path))}.` : "";
  return { name, status: "passed", reason: reason + caveat };
}
