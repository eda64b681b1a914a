import type { z } from "zod";
import { findingIdOf } from "../../core/commands/addressed.ts";
import { describeIssues, followUpSchema, selfReviewSchema } from "../../core/commands/inputs.ts";
import { parseFields } from "../../core/commands/parse.ts";
import type { Autonomy } from "../../core/config/settings.ts";
import { standingOf } from "../../core/gate/pull-standing.ts";
import { ASK_AGAIN } from "../../core/gate/results.ts";
import { baseKeyOf, retargetedAt } from "../../core/pull/history.ts";
import { FOLLOW_UP_FORM, HELP, SELF_REVIEW_FORM } from "../../core/render/help.ts";
import { renderLearned, renderLessons } from "../../core/render/lessons.ts";
import { renderNextSteps } from "../../core/render/proposal.ts";
import { Refused } from "../../util/errors.ts";
import { blocks, code, line } from "../../util/markdown.ts";
import { plural, shorten } from "../../util/text.ts";
import { AT_ONCE, askGate } from "../merge/run-gate.ts";
import { requireAuthorOrWriter, requireOpen, requireWriter, wasSeenBefore } from "../pull/guards.ts";
import { tellGate } from "../pull/hints.ts";
import { ensureFollowUp, recordSelfReview } from "../requester/self-review.ts";
import { confirmLesson, forgetLesson, listLessons } from "../review/lessons.ts";
import { headSeen, type Invocation, requireOwnButton } from "./invocation.ts";
import { askForReview, declineFinding, pausePull, resumePull } from "./steering.ts";

interface Action {
  accepts(args: readonly string[]): boolean;
  /** Resolves to the answer, in Markdown. Empty when a later job will answer. */
  run(invocation: Invocation): Promise<string>;
}

const MAX_QUESTION_LENGTH = 8000;

function nothing(args: readonly string[]): boolean {
  return args.length === 0;
}

function optionalSha(args: readonly string[]): boolean {
  return args.length === 0 || (args.length === 1 && /^`?[0-9a-f]{7,40}`?$/.test(args[0] ?? ""));
}

const ACTIONS = new Map<string, Action>([
  ["review", { accepts: (args) => optionalSha(args.slice(args[0] === "full" ? 1 : 0)), run: review }],
  ["gate", { accepts: nothing, run: (invocation) => consultGate(invocation, "propose") }],
  ["merge", { accepts: optionalSha, run: merge }],
  ["self-review", { accepts: optionalSha, run: selfReview }],
  ["follow-up", { accepts: () => true, run: followUp }],
  ["ask", { accepts: () => true, run: ask }],
  ["decline", { accepts: () => true, run: decline }],
  ["lessons", { accepts: nothing, run: lessons }],
  ["keep", { accepts: (args) => args.length === 1, run: keep }],
  ["forget", { accepts: (args) => args.length === 1, run: forget }],
  ["pause", { accepts: () => true, run: pause }],
  ["resume", { accepts: nothing, run: resume }],
]);

/** Runs a command and words its result. A refusal is a result too. */
export async function answerCommand(invocation: Invocation): Promise<string> {
  const { name, args } = invocation;
  const action = ACTIONS.get(name);
  if (!action?.accepts(args)) {
    const isTypo = name !== "help" && name !== "";
    return blocks(isTypo && `${code(shorten([name, ...args].join(" "), 80))} is not a command.`, HELP);
  }
  try {
    return await action.run(invocation);
  } catch (error) {
    if (error instanceof Refused) return line(error.message);
    throw error;
  }
}

async function review(invocation: Invocation): Promise<string> {
  const { context, person, args, at, head } = invocation;
  const isFull = args[0] === "full";
  const named = args.slice(isFull ? 1 : 0);
  requireOpen(context, head);
  // A stranger can push between a maintainer's look and this job.
  if (named.length > 0 || (context.pull.isFork && person.canWrite)) {
    await headSeen({ ...invocation, name: isFull ? "review full" : "review", args: named });
  }
  if (head && context.pull.isFork) await requireOwnButton(invocation);
  if (context.pull.isFork && retargetedAt(context.pull) >= at)
    throw new Refused(
      "base-changed",
      `The base branch has changed since, and is now ${context.pull.base}. ${ASK_AGAIN}`,
    );
  const asked = await askForReview(context, person, {
    verdict: head === undefined,
    fullSince: isFull ? at : undefined,
  });
  const started = `${isFull ? "A full review" : "A review"} of ${code(asked.head.slice(0, 7))} is on its way; the summary will show the result.`;
  return asked.noVerdict ? `${started} It is advisory, since ${line(asked.noVerdict)}.` : started;
}

async function merge(invocation: Invocation): Promise<string> {
  const { context, person } = invocation;
  if (!context.services.settings.mergeCommand) return "This deployment has switched `merge` off.";
  requireWriter(person);
  if (invocation.baseKey && invocation.baseKey !== baseKeyOf(context.pull)) {
    await tellGate(context.services, context.ref);
    const reason = `The base branch is now ${context.pull.base}, and was changed or force-pushed after that button was shown.`;
    throw new Refused("base-changed", `${reason} ${ASK_AGAIN}`);
  }
  if (invocation.head) await requireOwnButton(invocation);
  return consultGate(invocation, "auto", await headSeen(invocation));
}

async function consultGate({ context, person, at }: Invocation, autonomy: Autonomy, head?: string): Promise<string> {
  const { services, ref, records, pull } = context;
  requireAuthorOrWriter(context, person);
  requireOpen(context, head);
  const { proposal } = await askGate(
    services,
    ref,
    {
      autonomy,
      askedBy: person.login,
      askedAt: at,
      head,
      base: pull.base,
      isCommand: true,
    },
    AT_ONCE,
  );
  const sha = code(proposal.head.slice(0, 7));
  const { kind, title } = standingOf(proposal);
  if (kind === "ended" || kind === "queued") return `${title}: ${sha}.`;
  const isWaiting = autonomy === "auto" && (await records.state.get())?.mandate?.askedAt === at;
  const start = isWaiting
    ? `${sha} will be merged once these clear, unless there is a push, a new base or a failure first, or a day passes:`
    : `${autonomy === "auto" ? "Not merged" : title} at ${sha}:`;
  return blocks(start, renderNextSteps(proposal, services.settings));
}

async function selfReview(invocation: Invocation): Promise<string> {
  const { context, person, text } = invocation;
  const input = selfReviewSchema.safeParse({
    head: await headSeen(invocation),
    ...parseFields(text, ["changed", "verified", "ready"]),
  });
  if (!input.success) return incomplete(input.error, SELF_REVIEW_FORM);
  const { head } = await recordSelfReview(context, person, input.data);
  return `Your self-review of ${code(head.slice(0, 7))} is recorded.`;
}

async function followUp({ context, person, args, text }: Invocation): Promise<string> {
  const fields = parseFields(text, ["problem", "why defer", "done when"]);
  const input = followUpSchema.safeParse({
    findingIds: args.map((id) => id.replaceAll("`", "")),
    problem: fields.problem,
    whyDefer: fields["why defer"],
    acceptanceCriteria: fields["done when"]
      .split("\n")
      .map((item) => item.replace(/^\s*([-*+]|\d+[.)])\s+(\[.\]\s*)?/, "").trim())
      .filter(Boolean),
  });
  if (!input.success) return incomplete(input.error, FOLLOW_UP_FORM);
  const { number, created } = await ensureFollowUp(context, person, input.data);
  return created ? `Opened #${number}.` : `This pull request already has its follow-up issue, #${number}.`;
}

function incomplete(error: z.ZodError, form: string): string {
  return blocks(`Nothing was recorded (${line(describeIssues(error))}). Write it like this:`, form);
}

function idIn([first = ""]: readonly string[]): string {
  return shorten(first.replace(/[`:.]/g, ""), 40);
}

async function ask({ context, person, rest, key, thread, at }: Invocation): Promise<string> {
  const { services, ref, pull, state } = context;
  requireAuthorOrWriter(context, person);
  if (pull.isFork) requireWriter(person);
  if (state.pausedBy) return "Signalbox is paused here. Ask again after `/signalbox resume`.";
  if (!rest) return "Write the question after the command: `/signalbox ask Who calls this?`";
  if (rest.length > MAX_QUESTION_LENGTH)
    return `A question can have up to ${plural(MAX_QUESTION_LENGTH, "character")}.`;
  if (pull.isFork && !wasSeenBefore(context, at))
    return "The head or the base may have changed since you wrote. Look, and ask again.";
  const seen = { head: pull.head, baseKey: baseKeyOf(pull) };
  await services.queues.send({ kind: "ask", pull: ref, ...seen, key, threadId: thread?.id, question: rest });
  return "";
}

async function decline({ context, person, args, rest, thread }: Invocation): Promise<string> {
  const implied = /^[0-9a-f]{8}$/.test(idIn(args)) ? undefined : findingIdOf(thread);
  const [id, reason] = implied ? [implied, rest] : [idIn(args), rest.replace(/^[^\s,]+[\s,]*/, "")];
  if (!id) return "Name the finding, or comment in its thread: `/signalbox decline ID REASON`";
  return `${code(id)} is closed. ${await declineFinding(context, person, id, reason)}`;
}

async function lessons({ context, person }: Invocation): Promise<string> {
  requireAuthorOrWriter(context, person);
  return renderLessons(await listLessons(context.services, context.ref.repoId));
}

async function keep({ context, person, args }: Invocation): Promise<string> {
  const { id, rule } = await confirmLesson(context.services, context.ref.repoId, person, idIn(args));
  return rule ? renderLearned(id, rule) : `${code(id)} covers one finding only, and is already kept.`;
}

async function forget({ context, person, args }: Invocation): Promise<string> {
  const { id } = await forgetLesson(context.services, context.ref.repoId, person, idIn(args));
  return `${code(id)} is forgotten. What it suppressed can be raised from each pull request's next review on.`;
}

async function pause({ context, person, at }: Invocation): Promise<string> {
  if (!(await pausePull(context, person, at))) return "That pause arrived late, and has been lifted since.";
  return "Paused. Signalbox reviews and merges nothing here until `/signalbox resume`.";
}

async function resume({ context, person, at }: Invocation): Promise<string> {
  await resumePull(context, person, at);
  return "Resumed.";
}
