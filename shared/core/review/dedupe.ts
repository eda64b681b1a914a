import { ModelFailure } from "../model/types.ts";
import { gapFrom } from "./find.ts";
import { isSameSpot, toFinding } from "./identity.ts";
import type { Suppressed } from "./lessons.ts";
import { declinedBefore, rulesFor } from "./lessons.ts";
import { findQuote } from "./locate.ts";
import type { Verification } from "./prompts/verify.ts";
import { isAtLeast, milder, outranks, worstFirst } from "./severity.ts";
import type { Bundle, Finding, Gap, GroupResult, KnownFinding, ReviewFile } from "./types.ts";
import type { Contender, Verifier } from "./verify.ts";
import { verifyAll } from "./verify.ts";

export interface Deduped {
  /** New findings, and fixed ones that came back under their old ids. Worst first. */
  findings: Finding[];
  suppressed: Suppressed[];
  gaps: Gap[];
}

/** The newest result that covers each file's patch. `results` go from oldest to newest. */
export function resultsByFile(bundle: Bundle, results: readonly GroupResult[]): Map<ReviewFile, GroupResult> {
  const byKey = new Map(results.flatMap((result) => result.patchKeys.map((key) => [key, result] as const)));
  return new Map(
    bundle.files.flatMap((file) => {
      const result = byKey.get(file.patchKey);
      return result ? [[file, result] as const] : [];
    }),
  );
}

/** Drops repeats, has a second call try to refute the rest, and anchors what survives. */
export async function dedupeFindings(
  verifier: Verifier,
  bundle: Bundle,
  results: readonly GroupResult[],
): Promise<Deduped> {
  const { lessons = [] } = verifier;
  const suppressed: Suppressed[] = [];
  function suppress({ path, line, title, severity }: Finding, lessonId: string): void {
    suppressed.push({ path, line, title, severity, lessonId });
  }

  const contenders = withoutRepeats(bundle, results).filter(({ finding }) => {
    const lesson = finding.severity !== "blocker" && declinedBefore(lessons, finding);
    if (lesson) suppress(finding, lesson.id);
    return !lesson;
  });
  const verifications = await verifyAll(verifier, bundle, contenders);

  const kept: Finding[] = [];
  const gaps: Gap[] = [];
  for (const contender of contenders) {
    const { finding } = contender;
    const verification = verifications.get(contender);
    if (verification instanceof ModelFailure) {
      gaps.push({
        ...gapFrom(verification, [finding.path]),
        reason: `a finding could not be verified: ${verification.message}`,
      });
      continue;
    }
    const survivor = verification && applyVerification(contender, verification, bundle, kept);
    if (!survivor || kept.some(({ id }) => id === survivor.id)) continue;
    const lesson =
      declinedBefore(lessons, finding) ?? rulesFor(lessons, finding).find(({ id }) => id === verification.coveredBy);
    if (!lesson) kept.push(survivor);
    else suppress(survivor, lesson.id);
    // A lesson spares a blocker its comment, but never keeps it from the gate.
    if (lesson && survivor.severity === "blocker") kept.push({ ...survivor, anchor: undefined });
  }
  return { findings: kept.sort(worstFirst), suppressed, gaps };
}

export function withoutRepeats(bundle: Bundle, results: readonly GroupResult[]): Contender[] {
  const takenIds = new Set(bundle.known.map(({ id }) => id));
  const reported = [...resultsByFile(bundle, results)]
    .flatMap(([file, result]) =>
      result.candidates.filter(({ path }) => path === file.path).map((candidate) => ({ candidate, file, result })),
    )
    .filter(({ candidate }) => isAtLeast(candidate.severity, bundle.config.review.minSeverity))
    .sort((one, other) => worstFirst(one.candidate, other.candidate));

  const contenders: Contender[] = [];
  for (const { candidate, file, result } of reported) {
    const finding = toFinding(candidate, file, takenIds);
    if (!finding) continue;
    const earlier = earlierAs(finding, candidate.sameAs, file, bundle);
    const isRepeat = earlier !== undefined && !hasComeBack(earlier, finding, bundle);
    if (isRepeat ? !outranks(finding, earlier) : contenders.some((other) => other.finding.id === earlier?.id)) continue;
    if (contenders.some((other) => other.finding.title === finding.title && isSameSpot(other.finding, finding, file)))
      continue;
    takenIds.add(finding.id);
    contenders.push({
      finding: earlier && !isRepeat ? { ...finding, id: earlier.id } : finding,
      repeatsMilder: isRepeat,
      evidence: candidate.evidence,
      file,
      result,
    });
  }
  return contenders;
}

/** Other words about the same code may be another bug, so the verifier decides, unless someone declined it. */
function earlierAs(
  finding: Finding,
  sameAs: string | undefined,
  file: ReviewFile,
  { known }: Bundle,
): KnownFinding | undefined {
  const twins = known.filter((other) => isSameSpot(other, finding, file));
  const matches = [
    ...twins.filter(({ title }) => title === finding.title),
    ...known.filter(({ id }) => id === sameAs),
    ...twins.filter(({ status, severity }) => status === "declined" && isAtLeast(severity, finding.severity)),
  ];
  return matches.find((other) => !outranks(finding, other)) ?? matches[0];
}

/** Only a change can undo a fix. Without this, a stored result would reopen what an audit just closed. */
function hasComeBack({ status, judgedOn }: KnownFinding, finding: Finding, { files }: Bundle): boolean {
  if (status !== "fixed") return false;
  const { patchKey, fixedIn } = judgedOn;
  const isPatchNew = patchKey !== finding.judgedOn.patchKey;
  if (!fixedIn) return isPatchNew;
  // The line that fixed it may be the base's, and so go while the patch stays.
  const isFixGone = findQuote(files.find(({ path }) => path === fixedIn.path)?.content, fixedIn.quote).length === 0;
  return isFixGone || (isPatchNew && fixedIn.path === finding.path);
}

function applyVerification(
  { finding, repeatsMilder }: Contender,
  verification: Verification,
  bundle: Bundle,
  kept: readonly Finding[],
): Finding | undefined {
  const { verdict, duplicateOf, suggestionIsRight } = verification;
  // A possible blocker is worth a look even unconfirmed, but it may not block.
  if (verdict === "refuted" || (verdict === "unsure" && finding.severity !== "blocker")) return undefined;
  const severity = milder(
    milder(finding.severity, verification.severity),
    verdict === "unsure" ? "warning" : "blocker",
  );
  if (!isAtLeast(severity, bundle.config.review.minSeverity)) return undefined;

  const earlier = bundle.known.find(({ id }) => id === duplicateOf);
  const returned = earlier && hasComeBack(earlier, finding, bundle) ? earlier : undefined;
  const original = kept.find(({ id }) => id === duplicateOf) ?? (returned ? undefined : earlier);
  if (original && !outranks({ severity }, original)) return undefined;
  const isSaidByPerson = bundle.comments.some(({ id }) => id === duplicateOf);
  if ((isSaidByPerson || repeatsMilder) && severity !== "blocker") return undefined;
  return {
    ...finding,
    // Someone's remark spares a blocker its comment, but must not keep it from the gate.
    anchor: isSaidByPerson ? undefined : finding.anchor,
    id: returned && !original ? returned.id : finding.id,
    severity,
    suggestion: suggestionIsRight ? finding.suggestion : undefined,
  };
}
