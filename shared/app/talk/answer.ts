import type { JobOf } from "../../core/jobs/jobs.ts";
import { ModelFailure } from "../../core/model/types.ts";
import { baseKeyOf } from "../../core/pull/history.ts";
import { questionPrompt } from "../../core/review/prompts/question.ts";
import { codeTools } from "../../core/review/tools.ts";
import { blocks, codeBlock, line, prose } from "../../util/markdown.ts";
import { shorten } from "../../util/text.ts";
import { openPull } from "../pull/open-pull.ts";
import type { Services } from "../runtime/services.ts";
import { type ErrandServices, readForErrand, runErrand } from "./errand.ts";

/** Answers a question that `command` has already found its asker entitled to. */
export async function answerQuestion(services: ErrandServices, job: JobOf<"ask">): Promise<string> {
  const { key, threadId, question: text } = job;
  const context = await openPull(services, job.pull);
  const { ref, pull, records, problems } = context;
  // Without the configuration, the paths that it hides from the model are unknown.
  if (problems[0]) return sayUnanswered(services, job, `the configuration is invalid: ${problems[0]}`);
  if (pull.isFork && (job.head ?? pull.head) !== pull.head)
    return sayUnanswered(services, job, "the fork has pushed since");
  if (pull.isFork && job.baseKey && job.baseKey !== baseKeyOf(pull))
    return sayUnanswered(services, job, "the base has changed since");
  const thread = pull.threads.find(({ id }) => id === threadId);
  const conversation =
    thread?.comments ?? pull.comments.filter(({ author, marker }) => !author.isBot || marker?.kind === "reply");

  const answer = await runErrand(services, { ...job, head: pull.head }, async (model) => {
    const [{ bundle, codebase }, known] = await Promise.all([readForErrand(context), records.findings.list()]);
    return model.ask(questionPrompt({ ...bundle, known }, { text, thread, conversation }, codeTools(codebase)));
  });
  if (answer instanceof ModelFailure) return sayUnanswered(services, job, answer.message);
  const { response, snippet } = answer;
  const body = blocks(prose(shorten(response, 4000)), snippet.trim() && codeBlock(shorten(snippet, 4000)));
  await services.queues.send({ kind: "say", pull: ref, key, threadId, body });
  return `answered ${key}`;
}

export async function sayUnanswered(
  { queues }: Services,
  { pull, key, threadId }: JobOf<"ask">,
  reason: string,
): Promise<string> {
  await queues.send({ kind: "say", pull, key, threadId, body: `No answer: ${line(reason)}. You can ask again.` });
  return `not answered: ${reason}`;
}
