import { accessOf } from "../../adapters/github/access.ts";
import { acknowledge } from "../../adapters/github/comments.ts";
import { answerKey, commandIn } from "../../core/commands/addressed.ts";
import type { ParsedCommand } from "../../core/commands/parse.ts";
import type { JobOf } from "../../core/jobs/jobs.ts";
import { findMarked } from "../../core/pull/discussion.ts";
import type { Thread, Written } from "../../core/pull/types.ts";
import { digest } from "../../util/digest.ts";
import { messageOf, NotFound, Wait } from "../../util/errors.ts";
import { MINUTE } from "../../util/time.ts";
import { addToTimeline, type PullContext, withOpenedPull } from "../pull/open-pull.ts";
import type { GitHubServices } from "../runtime/github.ts";
import type { Services } from "../runtime/services.ts";
import { ensureAnswer } from "../talk/say.ts";
import { answerCommand } from "./actions.ts";
import type { Invocation } from "./invocation.ts";

const BUTTONS = new Map<string, ParsedCommand>([
  ["review", { name: "review", args: ["full"], text: "", rest: "" }],
  ["rerun", { name: "review", args: [], text: "", rest: "" }],
  ["merge", { name: "merge", args: [], text: "", rest: "" }],
]);

/** Commands that allow something, and so must still stand when they are acted on. */
const GRANTS = ["merge", "resume", "review", "decline", "keep"];

export async function handleComment(services: GitHubServices, job: JobOf<"comment">): Promise<string> {
  const { commentId, isInThread, body } = job;
  if (!commandIn(body)) return "not a command";
  return withOpenedPull(services, job.pull, async (context) => {
    const thread = isInThread
      ? context.pull.threads.find(({ comments }) => comments.some(({ id }) => id === commentId))
      : undefined;
    if (isInThread && !thread) throw new NotFound("the comment is in no thread");
    const command = commandIn(body, thread);
    if (!command) return "a reply, which the audit reads";
    const comment = (thread ?? context.pull).comments.find(({ id }) => id === commentId);
    if (GRANTS.includes(command.name) && isTakenBack(services, job, comment, thread)) return "deleted or edited since";
    const isPause = command.name === "pause";
    if (!isPause && comment?.isEmail && mayBeQuoted(body)) return "quoted in an email";
    // Where a comment has several times, a stop takes the last and a grant the first.
    const at = Math.max(job.createdAt, (isPause && comment?.shownAt) || 0);
    const key = answerKey(commentId, isInThread, isPause ? comment?.editedAt : undefined);
    return answerOnce(context, job.author, { ...command, key, thread, at }, async () => {
      // A pause must not wait on a courtesy.
      if (!thread)
        await acknowledge(context.client, commentId).catch((error) => services.log("warn", messageOf(error)));
    });
  });
}

/** Mail programs quote in many ways, some with no mark, so only an email's first line is known to be its sender's. */
function mayBeQuoted(body: string): boolean {
  const [firstLine = ""] = body.trim().split(/[\r\n]/);
  return commandIn(firstLine)?.name !== commandIn(body)?.name;
}

/** A delivery can come days late, with the words as they were first written. */
function isTakenBack(services: Services, job: JobOf<"comment">, comment?: Written, thread?: Thread): boolean {
  if (!comment && services.now() - job.createdAt < MINUTE) throw new Wait("GitHub does not show the comment yet", 10);
  const [then, now] = [job.body, comment?.body ?? ""].map((body) => commandIn(body, thread));
  return then?.name !== now?.name || then?.args.slice(0, 2).join() !== now?.args.slice(0, 2).join();
}

export async function handleButton(services: GitHubServices, job: JobOf<"button">): Promise<string> {
  const command = BUTTONS.get(job.action);
  if (!command) return "not one of our buttons";
  // A click has no id of its own, but a redelivery keeps the delivery's.
  const key = `b${digest(services.correlationId)}`;
  const { at } = (await services.store.replayedClick(services.correlationId).get()) ?? { at: job.clickedAt };
  return withOpenedPull(services, job.pull, (context) =>
    answerOnce(context, job.sender, { ...command, key, at, head: job.head, baseKey: job.baseKey }),
  );
}

/** "Re-run all checks" names only a commit. It counts as a click on "Re-run" in each pull request with that head. */
export async function handleRerunAll({ store, queues }: Services, job: JobOf<"rerun-commit">): Promise<string> {
  const { repository, sha: head, sender, clickedAt } = job;
  const asked: string[] = [];
  for (const { number } of await store.commit(repository.repoId, head).pulls.list()) {
    const pull = { ...repository, number };
    if ((await store.pull(pull).state.get())?.seen?.head !== head) continue;
    await queues.later({ kind: "button", pull, head, action: "rerun", sender, clickedAt }, 0);
    asked.push(`#${number}`);
  }
  return asked.length > 0 ? `running ${asked.join(", ")} again` : "no pull request has this head";
}

/** Our answer, found by its marker, is the record that a command has run. */
async function answerOnce(
  context: PullContext,
  login: string,
  command: Omit<Invocation, "context" | "person">,
  onStart?: () => Promise<void>,
): Promise<string> {
  const { services, ref, client, pull } = context;
  const { key, thread } = command;
  if (findMarked((thread ?? pull).comments, "reply", key)) return "already answered";
  await onStart?.();
  const person = { login, canWrite: (await accessOf(client, login)) === "write" };
  const body = await answerCommand({ ...command, context, person });
  if (body) await ensureAnswer(context, thread, key, body);
  const message = `${login} ran ${command.name.slice(0, 40) || "help"}`;
  await addToTimeline(services, ref, "command", message);
  return message;
}
