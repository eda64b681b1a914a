import { isoTime, utcMinute } from "../../../util/time.ts";
import { ALWAYS_BLOCKS } from "../../config/effective.ts";
import { guardedLabels } from "../../config/guards/labels.ts";
import { describeSource } from "../../config/layers.ts";
import { closedLayerAt, describeWindows, freezeAt, freezesOf, nextOpening } from "../../policy/calendar.ts";
import { BUILT_IN, governingTerms } from "../../policy/terms.ts";
import { scopeOf } from "../alerts.ts";
import { fail, pass, refuse, wait } from "../results.ts";
import type { GateFacts, RailResult } from "../types.ts";

/** Whether the team wants anything merged here, and now. What it wants of each bump is judged by `change-class`. */
export function policyRail(facts: GateFacts): RailResult {
  const { policy, isPolicyRepository } = facts;
  if (isPolicyRepository) return refuse("policy-repository", "this repository holds the policy that Signalbox obeys");
  if (policy.problems[0]) {
    const next = "Nothing merges until that is corrected. `signalbox doctor` and `signalbox config check` show more.";
    return fail("policy-invalid", policy.problems[0], next);
  }
  return labelHold(facts) ?? timeHold(facts) ?? pass("no label, freeze or merge window holds it");
}

function labelHold({ policy, pull }: GateFacts): RailResult | undefined {
  const lists = [
    { source: BUILT_IN.rule, labels: [ALWAYS_BLOCKS] },
    ...policy.layers.map(({ name, config }) => ({
      source: describeSource("gate.blockingLabels", name),
      labels: config.gate?.blockingLabels ?? [],
    })),
  ];
  for (const { source, labels } of lists) {
    const label = pull.labels.find(guardedLabels(labels));
    if (label === undefined) continue;
    const reason = `the label ${label} blocks merging, by ${source}`;
    return fail("blocking-label", reason, "Remove the label when it may merge.", { needsPerson: false });
  }
  return undefined;
}

function timeHold(facts: GateFacts): RailResult | undefined {
  const { policy, now } = facts;
  const freezes = [...facts.freezes, ...freezesOf(policy.layers)];
  const windowed = mayMergeAnyTime(facts) ? [] : policy.layers;
  const [freeze, closed] = [freezeAt(freezes, now), closedLayerAt(windowed, now)];
  if (!freeze && !closed) return undefined;

  const opening = nextOpening(windowed, freezes, now);
  const details = opening === undefined ? { needsPerson: !freeze } : { lookAgainAt: isoTime(opening) };
  const again = opening && `Signalbox looks again at ${utcMinute(opening)}.`;
  if (freeze) {
    const until = freeze.to === undefined ? "" : ` until ${utcMinute(freeze.to)}`;
    const reason = `merges are frozen${until} by ${freeze.source}${freeze.reason ? `: ${freeze.reason}` : ""}`;
    return wait("frozen", reason, again || "The operator ends it with `signalbox thaw`.", details);
  }
  return (
    closed &&
    wait(
      "outside-window",
      `${describeSource("gate.windows", closed.name)} allows merges only ${describeWindows(closed)}`,
      again || "The layers' windows never overlap. Change one of them.",
      details,
    )
  );
}

function mayMergeAnyTime(facts: GateFacts): boolean {
  const bumps = facts.change.dependencies?.bumps ?? [];
  const termsOf = governingTerms(bumps, facts.policy.layers, scopeOf(facts));
  return facts.operation === "steward" && bumps.length > 0 && bumps.every((bump) => termsOf(bump).anyTime);
}
