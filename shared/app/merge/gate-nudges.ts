import type { Mandate } from "../../adapters/store/records.ts";
import { unansweredPauses } from "../../core/commands/unanswered.ts";
import { rulesKeyOf } from "../../core/config/effective.ts";
import { fixedAlerts } from "../../core/gate/alerts.ts";
import { isHeldFor, obstacles } from "../../core/gate/results.ts";
import { lastEventIdOf } from "../../core/pull/history.ts";
import { sameLogin } from "../../core/pull/logins.ts";
import { matchesName } from "../../util/globs.ts";
import { HOUR, MINUTE } from "../../util/time.ts";
import { hintAt } from "../pull/hints.ts";
import { type PullContext, standingReview } from "../pull/open-pull.ts";
import { changeGateState } from "../pull/state.ts";
import type { Decision } from "./decide.ts";
import type { Attempt } from "./merge.ts";
import { AUTO_LASTS } from "./question.ts";

/** Starts what the gate is waiting for, where no event will. */

const MAX_ATTEMPTS = 9;
/** A freeze that begins, or an edit to the policy, sends no event about a queued pull request. */
export const QUEUED_CHECKED_EVERY = 5 * MINUTE;

export function backoffSeconds(attempt: number): number {
  return 2 ** (attempt + 1);
}

/** GitHub is catching up, and that alone holds the change or hides what does. */
export function isCatchingUp({ rails, landed }: Attempt): boolean {
  const held = obstacles(rails);
  const isOnlyLag = held.length > 0 && held.every(({ isLagging }) => isLagging);
  return !landed && (isOnlyLag || isHeldFor(rails, "mergeability-unknown"));
}

/** No event announces that GitHub has caught up, that a time has come, or that a mandate has run out. */
export async function lookAgain(
  { services, ref }: PullContext,
  { proposal, result }: Decision,
  mandate: Mandate | undefined,
  attempt: number,
): Promise<void> {
  const { queues, now } = services;
  const { rails, isApproved } = result;
  if (isCatchingUp(result) && attempt < MAX_ATTEMPTS) {
    await queues.later({ ...hintAt(ref, now()), attempt: attempt + 1 }, backoffSeconds(attempt));
  }
  const dueAt = Math.min(
    ...(rails.some(({ isFinal }) => isFinal)
      ? []
      : rails.map(({ lookAgainAt }) => Date.parse(lookAgainAt ?? "") || Infinity)),
    mandate && isCatchingUp(result) && attempt >= MAX_ATTEMPTS ? now() + HOUR : Infinity,
    // The read that followed CI's last event may have trailed it.
    mandate && isHeldFor(rails, "checks-running") ? now() + HOUR : Infinity,
    mandate && isApproved ? mandate.askedAt + AUTO_LASTS + MINUTE : Infinity,
    proposal.outcome === "queued" ? now() + QUEUED_CHECKED_EVERY : Infinity,
  );
  if (dueAt < Infinity) await queues.setAlarm(`gate#${ref.repoId}#${ref.number}`, hintAt(ref, dueAt), dueAt);
}

/** The pause's own event may have been lost. */
export async function answerPauses(
  { services, ref, pull }: PullContext,
  { rails, reread = pull }: Attempt,
): Promise<void> {
  const pauses = isHeldFor(rails, "command-pending") ? unansweredPauses(reread) : [];
  for (const { id, author, body, isInThread, shownAt } of pauses) {
    await services.queues.send({
      kind: "comment",
      pull: ref,
      commentId: id,
      isInThread,
      author: author.login,
      body,
      createdAt: shownAt,
    });
  }
}

/**
 * A pull request older than the installation, or than a repository check, has no review on its way.
 * Even a bump that needs none must have its checks concluded.
 */
export async function askForMissingReview(
  context: PullContext,
  { facts, rails }: Attempt,
  seconds: number,
): Promise<void> {
  const { services, ref, records, pull, state, config } = context;
  if (facts.review || state.run?.head === pull.head) return;
  const { hasOutdatedReview } = facts;
  const hasNewRules =
    hasOutdatedReview && (await standingReview(records, state, pull))?.rulesKey !== rulesKeyOf(context);
  const isWanted = isHeldFor(rails, "review-pending") || config.checks.length > 0 || config.review.enforce;
  // A paused review would only send the gate back here. Resuming starts one.
  if (!hasNewRules && (!isWanted || (hasOutdatedReview && state.pausedBy))) return;
  await services.queues.later(
    { kind: "review", pull: ref, unlessPlanned: !hasOutdatedReview },
    hasOutdatedReview ? 0 : seconds,
  );
}

/** Gives it, once, the sweep that an `auto` schedule would give it later. What stops a request must not start the next. */
export async function hurrySecurityFix(
  { services, ref, records, pull, state, config, readAt }: PullContext,
  { facts, rails }: Attempt,
): Promise<void> {
  const isFix = facts.operation === "steward" && !rails.some(({ isFinal }) => isFinal) && fixedAlerts(facts).length > 0;
  if (!config.steward.securityFixesAtOnce || !isFix || pull.state !== "open") return;
  const isSteered =
    state.pausedAt ||
    state.wasAskedToMerge ||
    pull.reviews.some((review) => review.isOurs && review.state === "DISMISSED") ||
    pull.events.some(({ actor }) => !sameLogin(actor, pull.author.login));
  if (state.urgentHead || state.sweepSaw || isSteered) return;
  const { autoRepos = [] } = await services.secrets.read("settings");
  if (!matchesName(pull.repository, autoRepos)) return;
  const look = { askedAt: readAt, head: pull.head, base: pull.base, lastEventId: lastEventIdOf(pull) };
  await services.queues.send({ kind: "sweep-fix", pull: ref, look });
  await changeGateState(records, () => ({ urgentHead: pull.head }));
}
