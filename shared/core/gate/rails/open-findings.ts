import { plural, shorten, someOf } from "../../../util/text.ts";
import { isVersionOnlyBump } from "../bumps.ts";
import { fail, pass, skip, wait } from "../results.ts";
import type { GateFacts, RailResult } from "../types.ts";

const AFTER_REVIEW = "Signalbox looks again when the review ends.";
const RETRY = "Comment `/signalbox review` to try again.";

export function openFindingsRail(facts: GateFacts): RailResult {
  const { review, hasFiredCheck, openBlockers, hasModel, pull, change, settings } = facts;
  if (openBlockers.length > 0)
    return fail(
      "open-blockers",
      `${plural(openBlockers.length, "open blocker")}: ${someOf(openBlockers.map(describeBlocker))}`,
      `Push a fix, or have someone with write access comment \`/signalbox decline ${openBlockers[0]?.id} REASON\`.`,
    );
  const fired = review?.checks.filter(({ status }) => status === "fired").map(({ name }) => name) ?? [];
  if (fired.length > 0)
    return fail(
      "check-fired",
      `a repository check fired: ${someOf(fired)}`,
      "Push a change that answers it. Its check run says what it found.",
    );

  if (review?.status === "running") return wait("review-pending", "the review is running", AFTER_REVIEW);
  if (!hasFiredCheck && isVersionOnlyBump(pull, change, settings.botAuthors))
    return skip("a version-only bump gets no model review");
  if (!hasModel || review?.notRun === "no-model") return skip("no model is configured, so no review ran");
  if (!review) return wait("review-pending", "this head has not been reviewed yet", AFTER_REVIEW);
  if (review.status === "not-run")
    return wait(
      "review-not-run",
      `the review has not run: ${review.reason}`,
      "Comment `/signalbox review` to start it.",
    );
  if (review.status === "failed") return fail("review-failed", `the review failed: ${review.reason}`, RETRY);
  if (review.status === "partial") return fail("review-partial", `the review was partial: ${review.reason}`, RETRY);

  const undecided = review.checks.find(({ status }) => status === "undecided");
  if (undecided)
    return fail(
      "check-undecided",
      `the repository check ${undecided.name} could not decide: ${undecided.reason}`,
      RETRY,
    );
  return pass("reviewed in full, with no open blocker");
}

function describeBlocker({ id, title, path }: GateFacts["openBlockers"][number]): string {
  return `"${shorten(title, 120)}" in ${path} (${id})`;
}
