import { accessOf } from "../../adapters/github/access.ts";
import { readLabelings } from "../../adapters/github/labelings.ts";
import { timeOfLast } from "../../core/pull/history.ts";
import { hasLabel } from "../../core/pull/labels.ts";
import { wasSeenBefore } from "../pull/guards.ts";
import type { PullContext } from "../pull/open-pull.ts";
import { dependsOnLabel, type GateQuestion } from "./question.ts";

/** Why the label that opted a pull request in gives this sweep no right to merge. Labelling needs no write access. */
export async function labelProblem(context: PullContext, question: GateQuestion): Promise<string | undefined> {
  const { client, pull, config } = context;
  const { label } = config.requester;
  if (question.autonomy !== "auto" || !dependsOnLabel(context, question) || !hasLabel(pull, label)) return undefined;
  const added = (await readLabelings(client, pull.number)).findLast(({ name }) => hasLabel({ labels: [name] }, label));
  // GitHub may not list the newest addition yet.
  const removed = pull.events.findLast((event) => event.label && hasLabel({ labels: [event.label] }, label));
  if (!added || added.at < (removed?.at ?? 0)) return `it is not known who added the label ${label}`;
  const { actor, at } = added;
  const canWrite = async (login: string) => (await accessOf(client, login)) === "write";
  if (!actor.isBot && !(await canWrite(actor.login)))
    return `${actor.login} added the label ${label}, and may not write`;

  const isOwnWork = !pull.isFork && (pull.author.isBot || (await canWrite(pull.author.login)));
  const wasSeen =
    !actor.isBot &&
    wasSeenBefore(context, at) &&
    at > timeOfLast(pull, "reopened", "made a draft", "taken out of the merge queue");
  return isOwnWork || wasSeen ? undefined : `no writer added the label ${label} after this outside change was seen`;
}
