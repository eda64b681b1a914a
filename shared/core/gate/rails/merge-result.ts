import { pathMatcher } from "../../../util/globs.ts";
import { someOf } from "../../../util/text.ts";
import { formatOf } from "../../dependencies/formats.ts";
import type { Bump } from "../../dependencies/types.ts";
import { isLinear } from "../../pull/history.ts";
import { bumpsBeyond } from "../bumps.ts";
import { isPartOf } from "../file-edits.ts";
import { refreshPlan } from "../landing/refresh.ts";
import { fail, pass, skip, wait } from "../results.ts";
import type { Change, GateFacts, GateFile, RailResult } from "../types.ts";
import { changeClassRail } from "./change-class.ts";
import { sizeRail } from "./size.ts";

const UPDATE = "Update the branch, best by rebasing it, so that it shows what would land.";

/** A pull request shows its change since it left the base. Renames and merge commits can make the merge do more. */
export function mergeResultRail(facts: GateFacts): RailResult {
  const { merged, change, pull } = facts;
  if (merged === undefined) return skip("the change as shown is held already");
  if (merged === "as-shown") return pass("the merge does exactly what the pull request shows");
  if (merged === "unknown") {
    const next = "GitHub can take 12 hours to try it. Rebasing the branch settles it at once.";
    return wait("merge-untried", `GitHub has not tried the merge into the newest ${pull.base} yet`, next, {
      isLagging: true,
    });
  }
  if (merged === "other-rules") {
    const reason = "a pull request ahead of it in the merge queue changes Signalbox's configuration";
    return fail("merge-differs", reason, "Ask again once that one has merged.");
  }
  if (merged === "other-commits") {
    const reason = `${pull.base} has taken or dropped commits that this branch has, so GitHub shows another change than would land`;
    return fail("merge-differs", reason, UPDATE);
  }
  const refusal = bumpProblem(change, merged) ?? problemOf(facts, merged);
  const problem = refusal ?? unshownProblem(facts, merged);
  // Our own update is a merge commit, after which any edit of the manifest by the base looks like a difference.
  if (problem && !refusal && !isLinear(pull) && !pull.isInMergeQueue && "method" in refreshPlan(facts))
    return wait(
      "behind",
      `${pull.base} has changed since the branch was updated: ${problem}`,
      "Signalbox has it updated again.",
    );
  return problem
    ? fail("merge-differs", `merging would do something else than the pull request shows: ${problem}`, UPDATE)
    : pass(`merged into the newest ${pull.base}, it still passes as harmless or as the same bump`);
}

function problemOf(facts: GateFacts, merged: Change): string | undefined {
  const pull = { ...facts.pull, changedFiles: merged.files.length, changedLines: merged.lines ?? Infinity };
  const asMerged = { ...facts, pull, change: { ...merged, updates: facts.change.updates } };
  return [changeClassRail(asMerged), sizeRail(asMerged)].find(({ status }) => status !== "pass")?.reason;
}

/** Reviews, checks, code owners, labels and CI's path filters all went by what is shown. */
function unshownProblem({ config, change, pull }: GateFacts, merged: Change): string | undefined {
  function isShown({ path, previousPath, status, edit }: GateFile): boolean {
    const shown = change.files.find((file) => file.path === path);
    if (shown?.status !== status || shown.previousPath !== previousPath) return false;
    if (!edit || !shown.edit) return formatOf(path)?.kind === "lockfile";
    // A merge commit can make GitHub show the change from another text than the one that git merges from.
    return isLinear(pull) ? isPartOf(edit, shown.edit) : edit.exact === shown.edit.exact;
  }
  const mayExcuse = pathMatcher(config.checks.flatMap(({ unless = [] }) => unless));
  const isDropped = ({ path }: GateFile) => mayExcuse(path) && !merged.files.some((file) => file.path === path);
  const other = merged.files.find((file) => !isShown(file)) ?? change.files.find(isDropped);
  return other && `what it does to ${other.path} is not the edit that is shown`;
}

/** Policy and evidence judge the bumps that are shown, so the merge may make no other. */
function bumpProblem({ dependencies: shown }: Change, { dependencies: merged }: Change): string | undefined {
  if (!shown || !merged) return undefined;
  const [problem] = merged.problems;
  if (problem) return `${problem.message} (${problem.path})`;
  const isShown = ({ name, from }: Bump) => shown.bumps.some((bump) => bump.name === name && bump.from === from);
  const removed = merged.bumps.filter((bump) => bump.to === null && !isShown(bump));
  const extra = [...bumpsBeyond(merged, shown), ...removed];
  return extra.length > 0 ? `it also moves ${someOf(extra.map(({ name }) => name))}` : undefined;
}
