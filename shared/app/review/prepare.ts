import { accessOf } from "../../adapters/github/access.ts";
import { tarballReader } from "../../adapters/github/change-source.ts";
import type { Opinion, StoredGroupResult } from "../../adapters/store/records.ts";
import { decideByPaths } from "../../core/checks/repository-check.ts";
import type { RunRef } from "../../core/jobs/jobs.ts";
import { hasLabel, SECOND_OPINION_LABEL } from "../../core/pull/labels.ts";
import { buildBundle } from "../../core/review/bundle.ts";
import { resultsByFile, withoutRepeats } from "../../core/review/dedupe.ts";
import { relocate } from "../../core/review/identity.ts";
import { declinedBefore } from "../../core/review/lessons.ts";
import { normalizeCode } from "../../core/review/locate.ts";
import type { Part } from "../../core/review/parts.ts";
import { partKey } from "../../core/review/parts.ts";
import { changedLines } from "../../core/review/patch.ts";
import { proposeGroups, settleGroups } from "../../core/review/plan.ts";
import { buildSnapshot } from "../../core/review/snapshot.ts";
import type { Bundle, ChangeSource, ReviewFile, Snapshot } from "../../core/review/types.ts";
import { verificationKey } from "../../core/review/verify.ts";
import { indexComments, selectAuditCases } from "../../core/threads/cases.ts";
import { messageOf, Wait } from "../../util/errors.ts";
import type { PullContext } from "../pull/open-pull.ts";
import { editedConfigProblems } from "./not-run.ts";
import {
  guidedBy,
  hadOtherGuidance,
  type Reuse,
  usableCheckResult,
  usableResults,
  usableVerification,
} from "./reuse.ts";
import { type RunInput, runData } from "./run-data.ts";
import { type ModelServices, meteredModel } from "./run-model.ts";
import { raisesOnlyBlockers } from "./verdicts.ts";

interface Preparation {
  source: ChangeSource;
  run: RunRef;
  fullSince?: number;
}

/** Stores all that the model stages need, and answers the parts that have work to do. */
export async function prepareRun(
  services: ModelServices,
  context: PullContext,
  { source, run, fullSince }: Preparation,
): Promise<Part[]> {
  const { pull, records, client } = context;
  const data = runData(services.blobs, run);
  const [bundle, tracked, stored] = await Promise.all([
    buildBundle(source, context.config),
    records.findings.list(),
    records.groupResults.list(),
  ]);
  const findings = tracked.map((finding) => relocate(finding, bundle));
  bundle.known = findings;
  bundle.comments = indexComments(pull);
  if (raisesOnlyBlockers(pull)) bundle.config.review = { ...bundle.config.review, minSeverity: "blocker" };

  const reuse = { guidedBy: guidedBy(pull, bundle), since: fullSince };
  const results = usableResults(stored, "first", reuse);
  const guidedAlike = stored.filter((result) => !hadOtherGuidance(result, reuse.guidedBy));
  if (guidedAlike.length < stored.length) bundle.hadOtherGuidance = true;
  function unreviewed(opinion: Opinion): ReviewFile[] {
    const covered = resultsByFile(bundle, usableResults(stored, opinion, reuse));
    return bundle.files.filter((file) => !covered.has(file));
  }
  const pushed = unreviewed("first");
  if (fullSince === undefined)
    await markReviewedLines(
      services,
      context,
      pushed,
      guidedAlike.filter(({ opinion }) => opinion === "first"),
    );
  const wantsSecondOpinion = hasLabel(pull, SECOND_OPINION_LABEL);

  const access = new Map<string, boolean>();
  async function canWrite(login: string): Promise<boolean> {
    access.set(login, access.get(login) ?? (await accessOf(client, login)) === "write");
    return access.get(login) === true;
  }
  const cases = await selectAuditCases(findings, { pull, bundle, source, canWrite });
  if (cases.length > 0) await data.put("audit-cases", cases);

  const proposed = await proposeGroups(meteredModel(services, run), bundle, pushed);
  const planned = [
    ...settleGroups(proposed, pushed).map((group) => ({ ...group, opinion: "first" as const })),
    ...settleGroups(proposed, wantsSecondOpinion ? unreviewed("second") : []).map((group) => ({
      ...group,
      opinion: "second" as const,
    })),
  ];
  if (planned.length > 0 || (await awaitsVerifying(context, bundle, results, reuse))) {
    const snapshot = await trySnapshot(context, bundle);
    if (snapshot) await data.put("snapshot", snapshot);
  }
  const groups: RunInput["groups"] = Object.fromEntries(
    planned.map((group, index) => [partKey({ kind: "group", index }), group]),
  );
  const notices = await editedConfigProblems(source);
  await data.put("input", { bundle, groups, pushed: pushed.map(({ path }) => path), wantsSecondOpinion, notices });

  return [
    ...planned.map((_group, index): Part => ({ kind: "group", index })),
    ...(cases.length > 0 ? [{ kind: "audit" } as const] : []),
    ...(await checksToAsk(context, bundle, reuse)),
  ];
}

async function checksToAsk({ records }: PullContext, bundle: Bundle, reuse: Reuse): Promise<Part[]> {
  const parts: Part[] = [];
  for (const check of bundle.config.checks) {
    if (decideByPaths(check, bundle.manifest, bundle.unlistedFiles === 0)) continue;
    const judged = reuse.since === undefined && (await usableCheckResult(records, check, bundle, reuse));
    if (!judged || judged.status === "undecided") parts.push({ kind: "check", name: check.name });
  }
  return parts;
}

/** Notes which added lines the last published review already saw. If its input has expired, none are noted. */
async function markReviewedLines(
  services: ModelServices,
  { ref, state }: PullContext,
  pushed: readonly ReviewFile[],
  results: readonly StoredGroupResult[],
): Promise<void> {
  if (!state.publishedRun || pushed.length === 0) return;
  const earlier = await runData(services.blobs, { pull: ref, runId: state.publishedRun.id }).get("input");
  for (const { path, patch } of earlier ? resultsByFile(earlier.bundle, results).keys() : []) {
    const file = pushed.find((one) => one.path === path);
    const added = changedLines(patch).filter(({ kind }) => kind === "+");
    if (file) file.reviewedLines = added.map(({ text }) => normalizeCode(text));
  }
}

/** As after an outage that came between finding and verifying. */
async function awaitsVerifying(
  { services, ref, records }: PullContext,
  bundle: Bundle,
  results: StoredGroupResult[],
  reuse: Reuse,
): Promise<boolean> {
  const contenders = withoutRepeats(bundle, results);
  if (contenders.length === 0) return false;
  const [verified, lessons] = await Promise.all([
    records.verifications.list(),
    services.store.lessons(ref.repoId).list(),
  ]);
  return contenders
    .filter(({ finding }) => finding.severity === "blocker" || !declinedBefore(lessons, finding))
    .some((contender) => !usableVerification(verified, `first#${verificationKey(contender)}`, reuse));
}

/** Without a snapshot the review goes on, and its tools see only the changed files. */
export async function trySnapshot(
  { services, client, pull }: PullContext,
  bundle: Bundle,
): Promise<Snapshot | undefined> {
  try {
    return await buildSnapshot(bundle, tarballReader(client, pull.head));
  } catch (error) {
    if (error instanceof Wait) throw error;
    services.log("warn", `no snapshot, so only the changed files can be read: ${messageOf(error)}`);
    return undefined;
  }
}
