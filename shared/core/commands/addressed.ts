import type { Thread } from "../pull/types.ts";
import { ownWords } from "./own-words.ts";
import { type ParsedCommand, parseCommand } from "./parse.ts";

const MENTION = /(?<=^|[\s(])@signalbox(?![\w/-])/im;

/**
 * What a comment asks of Signalbox. A mention is only ever a question, so no sentence can merge by accident. In a
 * finding's thread it needs a question mark, since anything else there is a reply for the audit, such as a decline.
 */
export function commandIn(body: string, thread?: Thread): ParsedCommand | undefined {
  const command = parseCommand(body);
  if (command || !MENTION.test(body)) return command;
  const said = ownWords(body).replace(/`[^`]*`/g, "code");
  const mention = MENTION.exec(said);
  const isQuestion = said.includes("?") || (mention?.index === 0 && !findingIdOf(thread));
  return mention && isQuestion ? { name: "ask", args: [], text: "", rest: body.trim() } : undefined;
}

export function findingIdOf(thread: Thread | undefined): string | undefined {
  const marker = thread?.comments[0]?.marker;
  return marker?.kind === "finding" ? marker.key : undefined;
}

/**
 * The key of our answer's marker. Comments in threads are numbered apart from the others.
 * A pause can be edited into a comment that has had its answer, so it gives the time of that edit.
 */
export function answerKey(commentId: number, isInThread = false, editedAt?: number): string {
  return `${isInThread ? "t" : "c"}${commentId}${editedAt ? `.${editedAt}` : ""}`;
}
