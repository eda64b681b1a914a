import { dismissReview, postReview } from "../../adapters/github/reviews.ts";
import { unansweredPauses } from "../../core/commands/unanswered.ts";
import { isApprovalDismissed } from "../../core/gate/approvals.ts";
import { findMarked } from "../../core/pull/discussion.ts";
import { isSameBase } from "../../core/pull/history.ts";
import { sameLogin } from "../../core/pull/logins.ts";
import { withMarker } from "../../core/pull/marker.ts";
import type { Pull } from "../../core/pull/types.ts";
import { isForOtherBase, ourVerdicts, verdictKey, type Watch, watchPull } from "../../core/pull/watch.ts";
import { renderEnrichment, renderVerdict, type Signature } from "../../core/render/verdict.ts";
import type { Assessment } from "../../core/review/types.ts";
import { openBlockers } from "../../core/threads/blockers.ts";
import { digest } from "../../util/digest.ts";
import { code } from "../../util/markdown.ts";
import { MINUTE } from "../../util/time.ts";
import { tellGateSoon } from "../pull/hints.ts";
import type { PullContext } from "../pull/open-pull.ts";
import { changeReviewProgress } from "../pull/state.ts";

/** Not a login that GitHub allows, so no outside reviewer can take its role. */
export const OWN_REVIEWER = "signalbox:model";
const CLAIM_LASTS = 30 * MINUTE;
const ROUNDS_BEFORE_BLOCKERS_ONLY = 2;

export type Verdict = "clean" | "changes-requested";

export function raisesOnlyBlockers(pull: Pull): boolean {
  return ourVerdicts(pull).length >= ROUNDS_BEFORE_BLOCKERS_ONLY;
}

/** A caller can only lower the cap. */
export function watchOf({ pull, services: { settings } }: PullContext, maxRounds = Infinity): Watch {
  return watchPull(pull, { ...settings, maxRounds: Math.min(settings.maxReviewRounds, maxRounds) });
}

/** A standing label starts a round only where watch says so. An explicit request also renews a stale clean verdict. */
export function mayGiveVerdict(context: PullContext, isAskedFor: boolean): boolean {
  if (context.state.pausedBy) return false;
  const { verb, rounds } = watchOf(context);
  const isStale = verb === "approved" && !verdictAtHead(context);
  const renews = isAskedFor && isStale && rounds < context.services.settings.maxReviewRounds;
  return verb === "none" || verb === "re-review" || renews;
}

export function verdictAtHead({ pull }: Pick<PullContext, "pull">): Pull["reviews"][number] | undefined {
  return ourVerdicts(pull).find((verdict) => verdict.commit === pull.head && !isForOtherBase(verdict, pull));
}

/** The first claim on a head leads. A lead that goes stale without a verdict gives way to the next claim. */
export async function claimPanelRole(context: PullContext, reviewer: string): Promise<"lead" | "enricher"> {
  const { records, pull, services } = context;
  const isDecided = verdictAtHead(context) !== undefined;
  const panel = await records.panels.at(pull.head).update(({ lead, enrichers } = { enrichers: [] }) => {
    const isMine = sameLogin(lead?.reviewer, reviewer);
    const isFree = !lead || services.now() - lead.claimedAt > CLAIM_LASTS || !isSameBase(lead, pull);
    const others = enrichers.filter((name) => !sameLogin(name, reviewer));
    if (isMine && (isDecided || !isFree)) return undefined;
    return isFree && !isDecided
      ? {
          lead: { reviewer, claimedAt: services.now(), base: pull.base, baseEvent: pull.retarget?.id },
          enrichers: others,
        }
      : { lead, enrichers: [...others, reviewer] };
  });
  return sameLogin(panel?.lead?.reviewer, reviewer) ? "lead" : "enricher";
}

/** One verdict per head and base. It follows from the open blockers; no reviewer states it. */
export async function ensureVerdict(
  context: PullContext,
  signature: Signature,
  { note = "", mayApprove = true } = {},
): Promise<Verdict> {
  const { services, client, records, pull } = context;
  const blockers = openBlockers(await records.findings.list());
  const verdict = blockers.length > 0 ? "changes-requested" : "clean";
  if (verdictAtHead(context)) return verdict;
  const isOwnPull = sameLogin(pull.author.login, client.self);
  const isStopped = unansweredPauses(pull).length > 0 || isApprovalDismissed(pull);
  const approves = mayApprove && services.settings.approveCleanVerdicts && !isStopped;
  const cleanEvent = approves ? "APPROVE" : "COMMENT";
  const event = isOwnPull ? "COMMENT" : blockers.length > 0 ? "REQUEST_CHANGES" : cleanEvent;
  const round = `${ourVerdicts(pull).length + 1} of ${services.settings.maxReviewRounds}`;
  const body = withMarker(
    "verdict",
    verdictKey(pull, verdict),
    renderVerdict({ pull, blockers, round, note, signature }),
  );
  await changeReviewProgress(records, () => ({ hasVerdict: true }));
  // A push can come just before it, and the look for that push may not see it yet.
  if (event === "APPROVE") await tellGateSoon(services, context.ref);
  await postReview(client, pull.number, { head: pull.head, event, body });
  return verdict;
}

/** A later comment does not clear a request for changes, so it is dismissed. Answers what a maintainer should know. */
export async function withdrawIfSettled({ client, records, pull }: PullContext): Promise<string[]> {
  const standing = ourVerdicts(pull).filter(({ state }) => state === "CHANGES_REQUESTED");
  if (standing.length === 0 || openBlockers(await records.findings.list()).length > 0) return [];
  for (const { id } of standing) {
    if (!(await dismissReview(client, pull.number, id, `No blocker is open at ${code(pull.head.slice(0, 7))}.`))) {
      return [
        "No blocker is open, but GitHub did not let Signalbox withdraw its request for changes. Someone who may must dismiss it.",
      ];
    }
  }
  return [];
}

/** Posted again only when a stance changes. An enricher advises: it closes no finding. */
export async function ensureEnrichment(
  context: PullContext,
  signature: Signature,
  assessments: readonly Assessment[],
): Promise<void> {
  const { client, records, pull } = context;
  const key = digest(signature.reviewer, assessments.map(({ findingId, stance }) => `${findingId} ${stance}`).sort());
  if (findMarked(pull.reviews, "enrichment", key)) return;
  const body = renderEnrichment({ pull, assessments, findings: await records.findings.list(), signature });
  await postReview(client, pull.number, {
    head: pull.head,
    event: "COMMENT",
    body: withMarker("enrichment", key, body),
  });
}
