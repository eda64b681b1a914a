import { baseKeyOf } from "../../core/pull/history.ts";
import { sameLogin } from "../../core/pull/logins.ts";
import { renderDecline } from "../../core/render/lessons.ts";
import { lessonIdOf } from "../../core/review/lessons.ts";
import { mayDecline } from "../../core/threads/cases.ts";
import { Refused } from "../../util/errors.ts";
import {
  isAuthor,
  type Person,
  requireAuthorOrWriter,
  requireOpen,
  requireUnpaused,
  requireWriter,
} from "../pull/guards.ts";
import { tellGate } from "../pull/hints.ts";
import type { PullContext } from "../pull/open-pull.ts";
import { changeGateState, changeSteering } from "../pull/state.ts";
import { closeFinding, settleThreads } from "../review/findings.ts";
import { keepDecline } from "../review/lessons.ts";
import { mayGiveVerdict, verdictAtHead, watchOf, withdrawIfSettled } from "../review/verdicts.ts";

/** The small operations by which a person steers one pull request. The caller holds the lease, but for a pause. */

export interface ReviewAsked {
  head: string;
  /** Why no verdict will follow, if none will. */
  noVerdict?: string;
}

/** `fullSince` makes it a full review: only results stored after that time are used. */
export async function askForReview(
  context: PullContext,
  person: Person,
  options: { verdict: boolean; fullSince?: number },
): Promise<ReviewAsked> {
  const { services, ref, records, pull } = context;
  if (pull.isFork) requireWriter(person);
  requireAuthorOrWriter(context, person);
  requireOpen(context);
  requireUnpaused(context);
  if (pull.isFork)
    await changeSteering(records, () => ({ trustedForkHead: pull.head, trustedForkBase: baseKeyOf(pull) }));
  await services.queues.send({ kind: "review", pull: ref, ...options });
  if (!options.verdict || mayGiveVerdict(context, true)) return { head: pull.head };
  const { verb, reason } = watchOf(context);
  const whyNot = verb === "approved" ? "the verdict rounds are spent" : reason;
  return { head: pull.head, noVerdict: verdictAtHead(context) ? "this head already has its verdict" : whyNot };
}

/** Stops reviews and merges here, and ends any earlier request to merge. False if a later resume has lifted it already. */
export async function pausePull(context: PullContext, person: Person, at = context.services.now()): Promise<boolean> {
  requireAuthorOrWriter(context, person);
  // A comment's time counts only whole seconds.
  const stands = at + 1000 > (context.state.resumedAt ?? 0);
  await changeSteering(context.records, ({ pausedBy, pausedAt = 0, resumedAt = 0 }) => ({
    pausedAt: Math.max(pausedAt, at, resumedAt),
    // An author must not be able to take over a maintainer's pause, and so lift it.
    ...(stands && { pausedBy: isAuthor(context, person) ? (pausedBy ?? person.login) : person.login }),
  }));
  if (stands) await changeGateState(context.records, () => ({ mandate: undefined }));
  await tellGate(context.services, context.ref);
  return stands;
}

export async function resumePull(context: PullContext, person: Person, at = context.services.now()): Promise<void> {
  const { services, ref, records } = context;
  requireAuthorOrWriter(context, person);
  // Judged as it is written, since a pause takes no lease.
  await changeSteering(records, ({ pausedBy, pausedAt, resumedAt = 0 }) => {
    // A GitHub account can be called "operator" too.
    if (pausedBy && (pausedBy === "operator" || !sameLogin(pausedBy, person.login))) requireWriter(person);
    if (pausedBy && at <= (pausedAt ?? 0))
      throw new Refused(
        "paused",
        "Signalbox was paused again after that, and stays paused. Resume it once more to go on.",
      );
    return {
      pausedBy: undefined,
      pausedAt: pausedBy ? at : pausedAt,
      resumedAt: person.canWrite ? Math.max(resumedAt, at) : resumedAt,
    };
  });
  await services.queues.send({ kind: "review", pull: ref });
}

/** For a finding with no thread to answer, and for when there is no model to read an answer. Says what it means. */
export async function declineFinding(context: PullContext, person: Person, id: string, reason = ""): Promise<string> {
  const finding = await context.records.findings.at(id).get();
  if (!finding) throw new Refused("unknown-finding", `This pull request has no finding ${id}.`);
  if (!mayDecline(finding, { isAuthor: isAuthor(context, person), canWrite: person.canWrite })) {
    throw new Refused(
      "forbidden",
      `Declining that needs write access${finding.severity === "blocker" ? "" : ", or being the author"}.`,
    );
  }
  const keptReason = person.canWrite ? reason : undefined;
  if (finding.status !== "declined")
    await closeFinding(context, finding, { status: "declined", by: person.login, keptReason });
  else if (person.canWrite) await keepDecline(context, finding, { by: person.login, reason });
  await settleThreads(context);
  await withdrawIfSettled(context);
  await context.services.queues.send({ kind: "review", pull: context.ref });
  return renderDecline(finding, person.canWrite ? lessonIdOf(context.ref.number, id) : undefined);
}
