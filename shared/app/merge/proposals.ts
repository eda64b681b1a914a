import { ensureCheckRun } from "../../adapters/github/check-runs.ts";
import { ensureComment } from "../../adapters/github/comments.ts";
import type { StoredProposal } from "../../adapters/store/records.ts";
import type { Autonomy } from "../../core/config/settings.ts";
import type { DependencyVerdict } from "../../core/dependencies/types.ts";
import { approvingWriters } from "../../core/gate/approvals.ts";
import { equalHeads } from "../../core/gate/landing/refresh.ts";
import { standingOf } from "../../core/gate/pull-standing.ts";
import { hasMerged } from "../../core/gate/results.ts";
import type { Outcome, Proposal } from "../../core/gate/types.ts";
import { findMarked } from "../../core/pull/discussion.ts";
import { baseKeyOf } from "../../core/pull/history.ts";
import { watchPull } from "../../core/pull/watch.ts";
import { withEvidence } from "../../core/releases/summary.ts";
import { pullPageUrl } from "../../core/render/links.ts";
import { asSharedCheck, renderGateCheck, renderProposal } from "../../core/render/proposal.ts";
import { digest } from "../../util/digest.ts";
import { isoTime } from "../../util/time.ts";
import { othersAt } from "../pull/hints.ts";
import { addToTimeline, type PullContext } from "../pull/open-pull.ts";
import { gateRunsOf, isHeadShared } from "../pull/shared-checks.ts";
import { withCommitLease } from "../runtime/lease.ts";
import type { Attempt } from "./merge.ts";
import { recordResolution } from "./resolution.ts";

const MAX_STORED_BUMPS = 300;
const ACTED: readonly Outcome[] = ["approved", "queued", "merged", "approved-and-merged"];

export interface Asking {
  autonomy: Autonomy;
  askedBy: string;
  isTakenUp: boolean;
}

export function toProposal({ services, pull }: PullContext, attempt: Attempt, asking: Asking): Proposal {
  const { facts, rails, landed } = attempt;
  const { knownAgentLogins, maxReviewRounds: maxRounds } = services.settings;
  const watch = watchPull(pull, { maxRounds, knownAgentLogins });
  return {
    repo: pull.repository,
    number: pull.number,
    head: pull.head,
    base: pull.base,
    title: pull.title,
    url: pull.url,
    author: pull.author.login,
    state: landed === "merged" ? "merged" : pull.state,
    action: facts.operation === "steward" ? "approve-and-merge" : "merge",
    outcome: outcomeOf(attempt),
    autonomy: asking.autonomy,
    askedBy: asking.askedBy,
    isTakenUp: asking.isTakenUp,
    rails,
    dependencies: facts.verdict && withEvidence(trimmed(facts.verdict), facts.releases),
    verdictHold: watch.verb === "hold-for-human" ? watch.reason : undefined,
    openedAt: pull.createdAt,
    isUnattended: (facts.standing && approvingWriters(facts, equalHeads(facts)).length === 0) || undefined,
    updatedAt: isoTime(services.now()),
  };
}

function outcomeOf({ facts: { pull, operation }, rails, isApproved, landed }: Attempt): Outcome {
  if (landed === "merged") return isApproved ? "approved-and-merged" : "merged";
  if (landed === "queued") return "queued";
  if (isApproved) return "approved";
  const isWrongKind = operation === "steward" && rails.some(({ isFinal }) => isFinal);
  return pull.state !== "open" || pull.isDraft || isWrongKind ? "not-eligible" : "proposed";
}

function trimmed(verdict: DependencyVerdict): DependencyVerdict {
  const directFirst = verdict.bumps.toSorted((one, other) => Number(other.direct) - Number(one.direct));
  return {
    ...verdict,
    bumps: directFirst.slice(0, MAX_STORED_BUMPS).map(({ claims: _claims, ...bump }) => bump),
    reasons: verdict.reasons.slice(0, 50),
  };
}

/** What was done at a head, and on whose word, is not undone by a later look. Its rails are still kept fresh. */
export function keepWhatWasDone(earlier: Proposal | undefined, later: Proposal, isQueued: boolean): Proposal {
  if (!earlier || !(isQueued || ACTED.includes(earlier.outcome))) return later;
  if (later.autonomy === "auto") return isQueued && !hasMerged(later) ? { ...later, outcome: "queued" } : later;
  const { autonomy, askedBy, action, isUnattended } = earlier;
  const hasLeftQueue = earlier.outcome === "queued" && !isQueued;
  if (hasLeftQueue && action === "merge") return later;
  const outcome = isQueued ? "queued" : hasLeftQueue ? "approved" : earlier.outcome;
  return { ...later, outcome, autonomy, askedBy, action, isUnattended };
}

/** The last word on a pull request that is no longer open. */
export function afterClosing({ services, pull }: PullContext, { proposal, isMergeSent }: StoredProposal): Proposal {
  const isOurMerge = pull.state === "merged" && (isMergeSent || proposal.outcome === "queued");
  const merged = proposal.action === "approve-and-merge" ? "approved-and-merged" : "merged";
  const otherwise = ACTED.includes(proposal.outcome) ? proposal.outcome : "not-eligible";
  return {
    ...proposal,
    state: pull.state,
    outcome: isOurMerge ? merged : otherwise,
    updatedAt: isoTime(services.now()),
  };
}

/** Stores a proposal unless only its time differs, and answers the one that stands. */
export async function storeProposal(context: PullContext, next: Omit<StoredProposal, "repoId">): Promise<Proposal> {
  const { services, ref, records } = context;
  const { proposal } = next;
  const earlier = await records.proposals.at(proposal.head).get();
  const [before, after] = [earlier?.proposal, proposal].map((one) => digest({ ...one, updatedAt: "", askedBy: "" }));
  const isSame = earlier !== undefined && before === after;
  const stored = { ...next, proposal: isSame ? earlier.proposal : proposal, repoId: ref.repoId };
  if (digest(stored) !== digest(earlier)) await records.proposals.at(proposal.head).put(stored);
  const outline = { ...stored, proposal: { ...stored.proposal, dependencies: undefined } };
  await Promise.all([
    records.currentProposal.update((current) => (digest(current) === digest(stored) ? undefined : stored)),
    proposal.state === "open"
      ? records.openProposal.update((current) => (digest(current) === digest(outline) ? undefined : outline))
      : records.openProposal.remove(),
  ]);
  if (proposal.state === "merged") await recordResolution(context);
  if (!isSame) {
    await addToTimeline(services, ref, "gate", describeProposal(proposal));
  }
  return stored.proposal;
}

export function describeProposal(proposal: Proposal): string {
  const { kind, title, holds } = standingOf(proposal);
  const rails = kind === "held" || kind === "waiting" ? ` (${holds.map(({ id }) => id).join(", ")})` : "";
  return `${title} at ${proposal.head.slice(0, 7)}${rails}`;
}

/** The check run always shows the result. A comment appears only where a flow or a command took the pull request up. */
export async function showProposal(context: PullContext, proposal: Proposal): Promise<void> {
  const { services, ref, client, pull } = context;
  const offer = { mergeCommand: services.settings.mergeCommand, detailsUrl: pullPageUrl(services.url, proposal) };
  const run = { ...renderGateCheck(proposal, offer), externalId: `${pull.number}:${baseKeyOf(pull)}` };
  await withCommitLease(services, ref.repoId, pull.head, async () => {
    const others = await othersAt(services, ref, pull.head);
    const shown = (await isHeadShared(context, others)) ? asSharedCheck(run, proposal) : run;
    await ensureCheckRun(client, gateRunsOf(services, ref, pull.head, others), pull.head, shown);
  });
  // The approval already carries the whole verdict, so a merged bump needs no comment of its own.
  const isWanted = proposal.isTakenUp && proposal.state === "open" ? true : proposal.outcome === "merged";
  if (isWanted || findMarked(pull.comments, "proposal")) {
    await ensureComment(client, pull, { kind: "proposal", body: renderProposal(proposal, offer) });
  }
}
