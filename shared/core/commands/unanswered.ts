import { findMarked } from "../pull/discussion.ts";
import type { Pull, Written } from "../pull/types.ts";
import { answerKey } from "./addressed.ts";
import { parseCommand } from "./parse.ts";

/** Our answer is the record that a command has run. A pause must stop a merge before its own job has had a turn. */
export function unansweredPauses(pull: Pick<Pull, "comments" | "threads">): (Written & { isInThread: boolean })[] {
  return [pull, ...pull.threads].flatMap(({ comments }) =>
    comments
      .map((comment) => ({ ...comment, isInThread: comments !== pull.comments }))
      .filter(
        ({ id, author, body, isInThread, editedAt }) =>
          !author.isBot &&
          /pause/i.test(body) &&
          !findMarked(comments, "reply", answerKey(id, isInThread, editedAt)) &&
          parseCommand(body)?.name === "pause",
      ),
  );
}
