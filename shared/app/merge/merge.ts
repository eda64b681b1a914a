import { type MergeResult, mergeAtHead } from "../../adapters/github/merging.ts";
import { postReview } from "../../adapters/github/reviews.ts";
import { hasStewardApproved } from "../../core/gate/approvals.ts";
import { evaluateGate } from "../../core/gate/gate.ts";
import { recordOf } from "../../core/gate/landing/merge-record.ts";
import { mergeMethodFor } from "../../core/gate/merge-methods.ts";
import { ASK_AGAIN, BY_HAND, fail, refusals, wait } from "../../core/gate/results.ts";
import type { GateFacts, Rail, RailId, RailResult } from "../../core/gate/types.ts";
import { lastEventIdOf } from "../../core/pull/history.ts";
import { withMarker } from "../../core/pull/marker.ts";
import type { Pull } from "../../core/pull/types.ts";
import { renderApproval } from "../../core/render/proposal.ts";
import { openPull, type PullContext } from "../pull/open-pull.ts";
import { withBranchLease } from "../runtime/lease.ts";
import { gatherFacts } from "./gate-facts.ts";
import { isTipOutdated, noteOwnMerge } from "./landing/merged.ts";
import { noteUnfinished } from "./later-looks.ts";
import type { GateQuestion } from "./question.ts";

/** How far an evaluation got. */
export interface Attempt {
  facts: GateFacts;
  rails: Rail[];
  isApproved: boolean;
  landed?: "merged" | "queued";
  /** The pull request as the second pass found it. */
  reread?: Pull;
}

const PAUSED = fail("paused", "it was paused just before the merge", "Resume it, and ask again.", {
  needsPerson: false,
});

/** The only path to an approval or a merge. `first` must be a pass in which no rail refused. */
export function approveAndMerge(
  context: PullContext,
  question: GateQuestion,
  first: Attempt,
  beforeMerge: (attempt: Attempt) => Promise<unknown>,
): Promise<Attempt> {
  const { services, ref, client, pull } = context;
  return withBranchLease(services, ref.repoId, pull.base, async () => {
    if (await wasPausedSince(context)) return overruled(first, "autonomy", PAUSED);
    await noteUnfinished(context);
    const isApproved = question.operation === "steward";
    if (isApproved && !hasStewardApproved(pull)) {
      const body = withMarker("approval", pull.head, renderApproval(first.facts, first.rails, question.askedBy));
      await postReview(client, pull.number, { head: pull.head, event: "APPROVE", body });
    }

    // The whole gate again, not a chosen few rails, so that a rail added later is rechecked too.
    const since = { ...question, lastEventId: lastEventIdOf(pull) };
    const facts = await gatherFacts(await openPull(services, ref, { checks: true }), since, first.facts);
    const rails = evaluateGate(facts);
    const shown = { ...first.facts, releases: facts.releases };
    const second: Attempt = { facts: shown, rails, isApproved, reread: facts.pull };
    const method = mergeMethodFor(facts);
    if (refusals(rails).length > 0 || !method) return second;
    if (await isTipOutdated(context, facts.pull)) return withResult(second, { result: "base-moved", reason: "" });
    if (await wasPausedSince(context)) return overruled(second, "autonomy", PAUSED);

    await context.records.merge.put(recordOf(facts));
    await beforeMerge(second);
    const merge = await mergeAtHead(client, facts.pull, method);
    // Under the lease, so that the next merge already knows which checks to wait for.
    if (merge.result === "merged" && merge.commit) await noteOwnMerge(context, facts, merge.commit);
    return withResult(second, merge);
  });
}

/** A pause through the API takes no lease, so it can land while a look is reading. */
async function wasPausedSince({ records, state }: PullContext): Promise<boolean> {
  const { pausedBy, pausedAt } = (await records.state.get()) ?? {};
  return pausedBy !== undefined || pausedAt !== state.pausedAt;
}

function overruled(attempt: Attempt, id: RailId, result: RailResult): Attempt {
  return { ...attempt, rails: attempt.rails.map((rail) => (rail.id === id ? { id, ...result } : rail)) };
}

function withResult(attempt: Attempt, merge: MergeResult): Attempt {
  switch (merge.result) {
    case "head-moved":
      return overruled(
        attempt,
        "head-unchanged",
        fail("head-moved", "the head moved just before the merge", ASK_AGAIN),
      );
    case "base-moved":
      return overruled(
        attempt,
        "mergeable",
        wait("base-moved", "the base branch moved during the merge", "Signalbox tries again in a moment.", {
          isLagging: true,
        }),
      );
    case "needs-workflows":
      return overruled(
        attempt,
        "mergeable",
        fail(
          "no-permission",
          "GitHub refused the merge: it changes a workflow, so the App needs Workflows: write",
          "Add that optional permission in the App's settings and accept it for the installation, or merge by hand.",
        ),
      );
    case "refused":
      return overruled(
        attempt,
        "mergeable",
        fail("merge-refused", `GitHub refused the merge: ${merge.reason}`, BY_HAND),
      );
    default:
      return { ...attempt, landed: merge.result };
  }
}
