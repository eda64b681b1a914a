import { pullSource } from "../../adapters/github/change-source.ts";
import type { CompleteInput, EnrichInput } from "../../core/commands/inputs.ts";
import { once } from "../../core/dependencies/data.ts";
import { isSameBase } from "../../core/pull/history.ts";
import { sameLogin } from "../../core/pull/logins.ts";
import { isClean } from "../../core/pull/watch.ts";
import { buildBundle } from "../../core/review/bundle.ts";
import { toCandidates } from "../../core/review/find.ts";
import { isSameSpot, relocate, stateOf, toFinding } from "../../core/review/identity.ts";
import { outranks } from "../../core/review/severity.ts";
import { type ReviewTask, reviewTask } from "../../core/review/task.ts";
import type { Bundle, Finding } from "../../core/review/types.ts";
import type { TrackedFinding } from "../../core/threads/types.ts";
import { digest } from "../../util/digest.ts";
import { Refused } from "../../util/errors.ts";
import { someOf } from "../../util/text.ts";
import { isAuthor, type Person, requireOpen, requireUnpaused, requireWriter } from "../pull/guards.ts";
import { tellGate } from "../pull/hints.ts";
import type { PullContext } from "../pull/open-pull.ts";
import { closeFinding, raiseFindings, settleThreads } from "./findings.ts";
import {
  claimPanelRole,
  ensureEnrichment,
  ensureVerdict,
  mayGiveVerdict,
  raisesOnlyBlockers,
  type Verdict,
  verdictAtHead,
  watchOf,
  withdrawIfSettled,
} from "./verdicts.ts";

/** How an outside agent joins the review of a head. The caller holds the lease. */

export interface Claim {
  head: string;
  role: "lead" | "enricher";
  task: ReviewTask;
}

export async function claimReview(context: PullContext, person: Person): Promise<Claim> {
  const { pull, records } = context;
  requireReviewer(context, person);
  if (!verdictAtHead(context)) requireRound(context);
  const role = await claimPanelRole(context, person.login);
  const bundle = await readBundle(context);
  const known = (await records.findings.list()).map((finding) => relocate(finding, bundle));
  return { head: pull.head, role, task: reviewTask({ ...bundle, known }, { blockersOnly: raisesOnlyBlockers(pull) }) };
}

export async function completeReview(
  context: PullContext,
  person: Person,
  input: CompleteInput,
): Promise<{ head: string; verdict: Verdict; raised: string[] }> {
  const { services, pull, records } = context;
  requireReviewer(context, person, input.head);
  const { lead } = (await records.panels.at(pull.head).get()) ?? {};
  if (!sameLogin(lead?.reviewer, person.login)) {
    throw new Refused(
      "not-lead",
      lead ? "Another reviewer leads on this head; enrich its review instead." : "Claim this head first.",
    );
  }
  const given = verdictAtHead(context);
  if (given) {
    await finish(context);
    return { head: pull.head, verdict: isClean(given) ? "clean" : "changes-requested", raised: [] };
  }
  requireRound(context);
  if (!isSameBase(lead, pull))
    throw new Refused("not-lead", "The base branch has changed since your claim, and the change with it. Claim again.");

  const fixed = await findingsNamed(context, input.fixed);
  const bundle = once(() => readBundle(context));
  const findings = await newFindings(context, person, input.findings, bundle);
  for (const finding of fixed.filter(({ status }) => status === "open")) {
    await markFixed(context, person, finding, await bundle());
  }
  const raised = await raiseFindings(context, findings, digest(person.login, pull.head));
  const signature = {
    reviewer: person.login,
    models: input.model ? [input.model] : [],
    namesModels: services.settings.captureMetadata,
  };
  // A writer could otherwise approve twice, or approve their own push.
  const verdict = await ensureVerdict(raised, signature, {
    note: input.summary,
    mayApprove: person.isOperator === true,
  });
  await finish(raised);
  return { head: pull.head, verdict, raised: findings.map(({ id }) => id) };
}

export async function enrichReview(
  context: PullContext,
  person: Person,
  input: EnrichInput,
): Promise<{ head: string; raised: string[] }> {
  const { services, pull, records } = context;
  requireReviewer(context, person, input.head);
  const panel = await records.panels.at(pull.head).get();
  if (!panel?.enrichers.some((name) => sameLogin(name, person.login))) {
    throw new Refused("not-enricher", "Claim this head first. The first claim leads and completes; later ones enrich.");
  }
  if (!verdictAtHead(context)) throw new Refused("lead-pending", "The lead has not given its verdict yet.");
  const assessed = input.assessments.map(({ findingId }) => findingId);
  await findingsNamed(context, assessed);
  const skipped = (await records.findings.list())
    .filter(({ id, status, raisedBy }) => status === "open" && raisedBy !== person.login && !assessed.includes(id))
    .map(({ id }) => id);
  if (skipped.length > 0)
    throw new Refused("unassessed", `Confirm or refute every open finding. Missing: ${someOf(skipped, 20)}.`);

  const findings = await newFindings(context, person, input.findings, () => readBundle(context));
  const raised = await raiseFindings(context, findings, digest(person.login, pull.head));
  const signature = {
    reviewer: person.login,
    models: input.model ? [input.model] : [],
    namesModels: services.settings.captureMetadata,
  };
  await ensureEnrichment(raised, signature, input.assessments);
  await finish(raised);
  return { head: pull.head, raised: findings.map(({ id }) => id) };
}

/** Notes the code that the lead saw, so that the fault counts as back if a later review finds it in any other. */
function markFixed(context: PullContext, person: Person, finding: TrackedFinding, bundle: Bundle): Promise<void> {
  const { path } = relocate(finding, bundle);
  const file = bundle.files.find((one) => one.path === path);
  const judgedOn = stateOf(file?.patchKey, file?.content);
  return closeFinding(context, { ...finding, judgedOn }, { status: "fixed", by: person.login });
}

async function readBundle({ client, pull, config }: PullContext): Promise<Bundle> {
  return buildBundle(await pullSource(client, pull), config);
}

function requireReviewer(context: PullContext, person: Person, head?: string): void {
  requireWriter(person);
  if (isAuthor(context, person))
    throw new Refused("forbidden", "The author cannot sit on the pull request's own panel.");
  requireOpen(context, head);
  requireUnpaused(context);
  const [problem] = context.problems;
  if (problem)
    throw new Refused("config-invalid", `Nothing is reviewed until the configuration is corrected: ${problem}`);
}

function requireRound(context: PullContext): void {
  if (mayGiveVerdict(context, true)) return;
  const { verb, reason } = watchOf(context);
  throw new Refused("no-round", `No verdict is due: ${verb === "approved" ? "the verdict rounds are spent" : reason}.`);
}

async function findingsNamed({ records }: PullContext, ids: readonly string[]): Promise<TrackedFinding[]> {
  const findings = (await records.findings.list()).filter(({ id }) => ids.includes(id));
  const unknown = ids.filter((wanted) => !findings.some(({ id }) => id === wanted));
  if (unknown.length > 0) throw new Refused("unknown-finding", `This pull request has no finding ${someOf(unknown)}.`);
  return findings;
}

/** Outside findings meet the same bar as the model's: the quoted code must be there, and nothing is said twice. */
async function newFindings(
  context: PullContext,
  person: Person,
  reported: CompleteInput["findings"],
  openBundle: () => Promise<Bundle>,
): Promise<Finding[]> {
  if (reported.length === 0) return [];
  const { pull, records } = context;
  const bundle = await openBundle();
  const known = (await records.findings.list()).map((finding) => relocate(finding, bundle));
  const findings: (Finding & { raisedBy: string })[] = [];
  for (const report of reported) {
    const [candidate] = toCandidates([{ ...report, sameAs: "", evidence: [] }], bundle.files, bundle);
    const file = bundle.files.find(({ path }) => path === report.path);
    const finding =
      candidate && file && toFinding(candidate, file, new Set([...known, ...findings].map(({ id }) => id)));
    if (!file) throw new Refused("bad-finding", `${report.path} is not among the reviewable files of this change.`);
    if (!finding) throw new Refused("bad-finding", `The code quoted by "${report.title}" is not in ${report.path}.`);
    const earlier = known.find((other) => isSameSpot(other, finding, file) && !outranks(finding, other));
    const isRepeat = earlier && earlier.status !== "fixed" && earlier.isDelivered;
    if (isRepeat || (raisesOnlyBlockers(pull) && finding.severity !== "blocker")) continue;
    findings.push({ ...finding, id: earlier?.id ?? finding.id, raisedBy: person.login });
  }
  return findings;
}

/** The pipeline refreshes the summary, at no model call if nothing is new. An approval must not wait for a running review. */
async function finish(context: PullContext): Promise<void> {
  await settleThreads(context);
  await withdrawIfSettled(context);
  await context.services.queues.send({ kind: "review", pull: context.ref });
  await tellGate(context.services, context.ref);
}
