import { posix } from "node:path";
import { code, prose } from "../../util/markdown.ts";
import { mapInParallel } from "../../util/parallel.ts";
import { shorten, startOf } from "../../util/text.ts";
import { type Model, ModelFailure, tryAsk } from "../model/types.ts";
import { gapFrom } from "../review/find.ts";
import { MODEL_CONCURRENCY } from "../review/limits.ts";
import { fileListing } from "../review/listing.ts";
import { findQuote, normalizeCode } from "../review/locate.ts";
import type { Finding, Gap, ReviewFile } from "../review/types.ts";
import { type AuditAnswer, auditPrompt, isShownWhole } from "./prompt.ts";
import type { AuditCase, ThreadDecision } from "./types.ts";

export interface AuditResult {
  decisions: ThreadDecision[];
  gaps: Gap[];
}

const MAX_OTHER_CHANGES_BYTES = 20_000;
const MAX_EVIDENCE_LENGTH = 1000;
const FILE_IS_GONE: AuditAnswer = { code: "fixed", evidence: "", replies: "none", declineReplyId: "", answer: "" };

/**
 * `pushed` are the files that changed since the last review, and `unpushed` the rest of the change.
 * A case that cannot be judged stays as it is.
 */
export async function auditThreads(
  model: Model,
  cases: readonly AuditCase[],
  { pushed, unpushed }: Record<"pushed" | "unpushed", readonly ReviewFile[]>,
  head: string,
): Promise<AuditResult> {
  const result: AuditResult = { decisions: [], gaps: [] };
  await mapInParallel(cases, MODEL_CONCURRENCY, async (auditCase) => {
    const { finding, replies, resolvedBy } = auditCase;
    // A person may be pointing at a fix anywhere in the change, most likely in a file that they name.
    const said = replies
      .filter(({ isNew }) => isNew)
      .map(({ text }) => text)
      .join("\n");
    const named = unpushed.filter(({ path }) => said.includes(posix.basename(path)));
    const shown = new Set([...named, ...pushed, ...(said || resolvedBy ? unpushed : [])]);
    const others = [...shown].filter(({ path }) => path !== finding.path);
    const answer = await askAudit(model, auditCase, others);
    if (answer instanceof ModelFailure) {
      result.gaps.push({
        ...gapFrom(answer, [finding.path]),
        reason: `a thread could not be audited: ${answer.message}`,
      });
    } else {
      result.decisions.push(decideThread(auditCase, answer, others, head));
    }
  });
  return result;
}

export async function askAudit(
  model: Model,
  auditCase: AuditCase,
  others: readonly ReviewFile[],
): Promise<AuditAnswer | ModelFailure> {
  const { finding, content, replies } = auditCase;
  const isGone = content === undefined && !finding.isAboutRemoval && !replies.some(({ isNew }) => isNew);
  return isGone ? FILE_IS_GONE : tryAsk(model, auditPrompt(auditCase, listWithinBudget(others)));
}

/** The model reads the code and the replies. Who may close a finding, and on what evidence, is decided here. */
export function decideThread(
  auditCase: AuditCase,
  answer: AuditAnswer,
  others: readonly ReviewFile[],
  head: string,
): ThreadDecision {
  const { finding, replies, resolvedBy, state } = auditCase;
  const fresh = replies.filter(({ isNew }) => isNew);
  const said = fresh.length > 0 && answer.replies !== "none" ? prose(shorten(answer.answer, 2000)) : "";
  const base = {
    findingId: finding.id,
    status: finding.status,
    state: finding.status === "open" ? state : finding.judgedOn,
    lastReplyId: Math.max(0, ...fresh.map(({ id }) => id)),
  };
  const answering: ThreadDecision = said ? { ...base, action: "reply", reply: said } : { ...base, action: "skip" };
  if (finding.status !== "open") return answering;

  const fix = answer.code === "fixed" ? shownFix(auditCase, answer.evidence, others, head) : undefined;
  if (fix) {
    // Someone who resolved the thread has said all there is to say.
    const reply = [!resolvedBy && `Fixed as of ${code(head.slice(0, 7))}.`, said].filter(Boolean).join(" ");
    return { ...base, action: "resolve", status: "fixed", state: { ...state, ...fix }, reply: reply || undefined };
  }
  const replier = answer.replies === "decline" ? fresh.find(({ id }) => `${id}` === answer.declineReplyId) : undefined;
  const allowed = [replier, resolvedBy].filter((person) => person?.mayDecline);
  const decliner = allowed.find((person) => person?.canWrite) ?? allowed[0];
  if (decliner) {
    const reason = decliner === replier ? replier.text : "";
    const keptReason = decliner.canWrite ? reason : undefined;
    const reply = decliner === replier ? "Declined." : said || undefined;
    return { ...base, action: "resolve", status: "declined", declinedBy: decliner.login, keptReason, reply };
  }
  if (resolvedBy || replier) {
    const who =
      finding.severity === "blocker"
        ? "someone with write access can decline a blocker"
        : "the author or someone with write access can decline a finding";
    return { ...base, action: "insist", overruled: resolvedBy?.login, reply: `This stays open: only ${who}.` };
  }
  return said && answer.replies === "dispute" ? { ...answering, action: "insist" } : answering;
}

/** A fix needs a push, and then a line that is really there or the faulty code gone from a file that was read in full. */
function shownFix(
  auditCase: AuditCase,
  evidence: string,
  others: readonly ReviewFile[],
  head: string,
): Pick<Finding["judgedOn"], "fixedIn"> | undefined {
  const { finding, content, state } = auditCase;
  if (content === null || finding.raisedAt === head) return undefined;
  const isQuotePresent = findQuote(content, finding.quote).length > 0;
  const isUndone = finding.isAboutRemoval
    ? isQuotePresent || state.patchKey === ""
    : isShownWhole(auditCase) && !isQuotePresent;
  if (isUndone) return {};
  // The faulty code is no evidence of its own fix.
  if (normalizeCode(finding.quote).includes(normalizeCode(evidence))) return undefined;
  const shown = [{ path: finding.path, content }, ...others].find(
    (file) => findQuote(file.content, evidence).length > 0,
  );
  return shown && { fixedIn: { path: shown.path, quote: startOf(evidence, MAX_EVIDENCE_LENGTH) } };
}

function listWithinBudget(files: readonly ReviewFile[]): string {
  let listed = "";
  for (const file of files) {
    const listing = fileListing(file, 3);
    if (listed.length + listing.length <= MAX_OTHER_CHANGES_BYTES) listed += `${listing}\n`;
  }
  return listed;
}
