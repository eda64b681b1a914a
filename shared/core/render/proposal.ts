import { blocks, bullets, code, line, table } from "../../util/markdown.ts";
import { plural, shorten } from "../../util/text.ts";
import type { DependencyVerdict } from "../dependencies/types.ts";
import { headlineBumps } from "../gate/bumps.ts";
import { GATE_CHECK } from "../gate/check-names.ts";
import { markedRails, ordinaryRefusal, type Reason, standingOf } from "../gate/pull-standing.ts";
import { hasMerged, isReady, obstacles } from "../gate/results.ts";
import type { GateFacts, Proposal, Rail } from "../gate/types.ts";
import type { CheckRun } from "../pull/types.ts";
import { renderLink } from "./links.ts";

export interface Offer {
  mergeCommand: boolean;
  detailsUrl?: string;
}

const MARKS = { pass: "✅ pass", wait: "⏳ wait", fail: "❌ fail", skip: "➖ skip", alert: "✋ hold", info: "ℹ️ note" };

/** Only the head and the reasons go in, so the comment is untouched while they stay the same. */
export function renderProposal(proposal: Proposal, offer: Offer): string {
  const { head, outcome, dependencies, askedBy } = proposal;
  const isLanded = hasMerged(proposal) || outcome === "queued";
  return blocks(
    `### Signalbox: ${standingOf(proposal).title}`,
    `Head ${code(head.slice(0, 7))}${dependencies?.level ? ` · ${dependencies.level} update` : ""}${isLanded ? ` · asked for by ${code(askedBy)}` : ""}`,
    dependencies && renderBumps(dependencies),
    renderNextSteps(proposal, offer),
  );
}

/** Whether a request to merge would be carried out, now or after a wait. */
function canAsk({ state, outcome, rails }: Proposal, { mergeCommand }: Offer): boolean {
  const isOpen = state === "open" && outcome !== "queued";
  return mergeCommand && isOpen && obstacles(rails).every(({ status }) => status === "wait");
}

export function renderNextSteps(proposal: Proposal, offer: Offer): string {
  const { kind, holds } = standingOf(proposal);
  const isUnasked = proposal.autonomy === "propose";
  const ask = `Someone with write access can comment \`/signalbox merge ${proposal.head.slice(0, 7)}\``;
  const refusal = kind !== "manual" && holds.length > 0 && ordinaryRefusal(proposal);
  return blocks(
    renderHolds(refusal && !holds.includes(refusal) ? [...holds, refusal] : holds),
    isUnasked && canAsk(proposal, offer) && `${ask} to have it merged${kind === "ready" ? "" : " once that clears"}.`,
    isUnasked && kind === "ready" && !offer.mergeCommand && "Merge it by hand, or leave it to an `auto` sweep.",
  );
}

/** The audit trail: a review that a person can read and disagree with. */
export function renderApproval({ pull, verdict }: GateFacts, rails: readonly Rail[], askedBy: string): string {
  const size = `${plural(pull.changedFiles, "file")}, ${plural(pull.changedLines, "line")}`;
  return blocks(
    "### Signalbox: Approved by the gate",
    bullets([
      `Change: a verified dependency bump, level ${verdict?.level ?? "lockfile only"}`,
      `Head: ${code(pull.head)}`,
      `Size: ${size}`,
      `Asked for by ${code(askedBy)}, with autonomy \`auto\``,
    ]),
    verdict && renderBumps(verdict),
    renderRails(rails.map((rail) => ({ rail, mark: rail.status }))),
    "No model took part. Every rail is checked again before the merge.",
  );
}

export function renderGateCheck(proposal: Proposal, offer: Offer): CheckRun {
  const { rails, dependencies } = proposal;
  const { kind, title, holds } = standingOf(proposal);
  const [first] = ["findings", "held", "waiting"].includes(kind) ? holds : [];
  const merge = { label: "Merge", description: "Merge once every rail agrees", identifier: "merge" };
  return {
    name: GATE_CHECK,
    // Never red: most changes are simply not the gate's to merge.
    conclusion: isReady(rails) ? "success" : "neutral",
    title: first ? shorten(`${title}: ${first.reason.replace(/\s+/g, " ")}`, 120) : title,
    summary: blocks(
      renderNextSteps(proposal, offer),
      dependencies && renderBumps(dependencies),
      renderRails(markedRails(proposal)),
    ),
    detailsUrl: offer.detailsUrl,
    buttons: canAsk(proposal, offer) ? [merge] : [],
  };
}

/** GitHub shows a commit's check on every pull request that has it, so this one must not pass for another's. */
export function asSharedCheck(run: CheckRun, { number }: Proposal): CheckRun {
  const note = `Several open pull requests have this commit. This result is for #${number} only; \`/signalbox gate\` gives another's.`;
  const title = `For #${number}: ${run.title}`;
  return { ...run, conclusion: "neutral", title, summary: blocks(note, run.summary), buttons: [] };
}

function renderHolds(held: readonly Reason[]): string {
  return bullets(held.map((rail) => `**${rail.id}**: ${renderReason(rail)}. ${rail.next ?? ""}`.trim()));
}

function renderReason({ reason, links = [] }: Reason): string {
  const logs = links.map(({ name, url }) => renderLink({ name: name.replaceAll("|", "/"), url }));
  return line(shorten(reason, 1000)) + (logs.length > 0 ? ` (see ${logs.join(", ")})` : "");
}

function renderRails(marked: ReturnType<typeof markedRails>): string {
  const rows = marked.map(({ rail, mark }) => [rail.id, MARKS[mark], renderReason(rail)]);
  return table(["Rail", "Status", "Reason"], rows);
}

function renderBumps(verdict: DependencyVerdict): string {
  const shown = headlineBumps(verdict);
  const others = verdict.bumps.length - shown.length;
  const items = shown.map(
    ({ name, from, to }) => `${code(name)}: ${from ? code(from) : "added"} → ${to ? code(to) : "removed"}`,
  );
  return bullets(
    [...items, ...(others > 0 ? [`${plural(others, "indirect dependency", "indirect dependencies")} moved too`] : [])],
    30,
  );
}
