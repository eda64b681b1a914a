import { unansweredPauses } from "../../commands/unanswered.ts";
import { BY_HAND, fail, pass, wait } from "../results.ts";
import type { GateFacts, RailResult } from "../types.ts";

export function autonomyRail({ autonomy, pausedBy, isOptedOut, labelProblem, pull }: GateFacts): RailResult {
  if (pausedBy) {
    const next = "Comment `/signalbox resume` to start it again.";
    return fail("paused", `${pausedBy} paused Signalbox on this pull request`, next, { needsPerson: false });
  }
  if (isOptedOut) {
    return fail("opted-out", "the label that let a sweep merge it was removed", BY_HAND, { needsPerson: false });
  }
  if (labelProblem)
    return fail(
      "opted-out",
      labelProblem,
      "A writer removes the label and adds it again, or comments `/signalbox merge`.",
    );
  const [pause] = autonomy === "auto" || pull.isInMergeQueue ? unansweredPauses(pull) : [];
  if (pause) {
    const reason = `${pause.author.login} commented \`/signalbox pause\`, and has no answer yet`;
    return wait("command-pending", reason, "Signalbox answers that first. If the conversation is locked, unlock it.", {
      isLagging: true,
    });
  }
  if (autonomy === "auto") return pass("this run was started with auto");
  const next = "Nothing merges until someone with write access, or an `auto` sweep, asks for it.";
  return fail("propose-only", `nobody has asked for the merge: autonomy is "propose"`, next, { needsPerson: false });
}
