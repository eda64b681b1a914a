import { hasMerged } from "../../core/gate/results.ts";
import type { PullRef } from "../../core/jobs/jobs.ts";
import { isOptedIn } from "../../core/pull/labels.ts";
import { isListedBot } from "../../core/pull/logins.ts";
import type { GateRun } from "../merge/run-gate.ts";
import { type PullContext, withOpenedPull } from "../pull/open-pull.ts";
import type { GitHubServices } from "../runtime/github.ts";
import { type Requested, requestReview } from "./request-review.ts";
import { type Stabilized, stabilize } from "./stabilize.ts";

export interface RequesterRun {
  context: PullContext;
  stabilized?: Stabilized;
  gate?: GateRun;
  requested?: Requested;
}

/** Stabilize, ask the gate, and on any refusal ask for a review. */
export function runRequester(
  services: GitHubServices,
  ref: PullRef,
  lookAtGate: () => Promise<GateRun>,
): Promise<RequesterRun> {
  return withOpenedPull(services, ref, async (context) => {
    if (isListedBot(context.pull.author, services.settings.botAuthors))
      return { context, requested: await requestReview(context) };
    if (!isOptedIn(context.pull, context.config)) return { context };
    const stabilized = await stabilize(context, { isSweep: true });
    // While this job waited, the sweep's own authority may have merged it.
    const last = context.pull.state === "merged" ? await lookAtGate() : undefined;
    if (last && hasMerged(last.proposal)) return { context, gate: last };
    if (stabilized.status !== "up-to-date" && stabilized.status !== "blocked") return { context, stabilized };

    let gate = await lookAtGate();
    // GitHub may have found the conflict only now.
    if (gate.context.pull.mergeable === "CONFLICTING") {
      return { context: gate.context, stabilized: await stabilize(gate.context, { isSweep: true }) };
    }
    if (gate.proposal.outcome !== "proposed" || gate.context.state.pausedBy)
      return { context: gate.context, stabilized, gate };
    const requested = await requestReview(gate.context);
    // Our own request sends no event, yet it changes what the gate sees.
    if (requested.status === "requested") gate = await lookAtGate();
    return { context: gate.context, stabilized, gate, requested };
  });
}
