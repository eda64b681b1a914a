import { createHash } from "node:crypto";
import { invalidRequest } from "./errors.ts";
import type { Block, Turn } from "./request.ts";

/** Moving a cache breakpoint, or leaving out a field that only replies carry, is not an edit. */
export function canonical(value: unknown): string {
  return JSON.stringify(value, (key, item) =>
    ["cache_control", "citations", "caller"].includes(key) ? undefined : item,
  );
}

function checkToolPairs(turns: readonly Turn[]): void {
  let asked: string[] = [];
  for (const [index, { content }] of turns.entries()) {
    if (content.length === 0) throw invalidRequest(`messages.${index}: content must not be empty`);
    const answered = content.flatMap((block) => (block.type === "tool_result" ? [block.tool_use_id] : []));
    const resultsLead = content.slice(0, answered.length).every((block) => block.type === "tool_result");
    if (!resultsLead || answered.sort().join() !== asked.sort().join()) {
      throw invalidRequest(`messages.${index}: must start with one tool_result for each tool_use of the turn before`);
    }
    asked = content.flatMap((block) => (block.type === "tool_use" ? [block.id] : []));
  }
}

function signatureOf(before: readonly Turn[], thinking: string, rest: readonly Block[]): string {
  return createHash("sha256")
    .update(canonical([before, thinking, rest]))
    .digest("base64");
}

const THOUGHT = "Scripted: no model was called.";

/** Signs each reply over the conversation that led to it, so that any later edit shows. */
export class History {
  private readonly issued = new Set<string>();

  sign(before: readonly Turn[], rest: readonly Block[]): Block {
    const signature = signatureOf(before, THOUGHT, rest);
    this.issued.add(signature);
    return { type: "thinking", thinking: THOUGHT, signature };
  }

  check(turns: readonly Turn[]): void {
    if (turns.at(-1)?.role === "assistant") {
      throw invalidRequest("This model does not support assistant prefill; the conversation must end with a user turn");
    }
    checkToolPairs(turns);
    for (const [index, { role, content }] of turns.entries()) {
      if (role !== "assistant") continue;
      const before = turns.slice(0, index);
      const [first, ...rest] = content;
      if (first?.type !== "thinking") {
        if (!this.issued.has(signatureOf(before, THOUGHT, content))) continue;
        throw invalidRequest(`messages.${index}: the thinking block of this turn was removed`);
      }
      if (first.signature !== signatureOf(before, first.thinking, rest)) {
        throw invalidRequest(`messages.${index}: invalid signature; this turn or an earlier one was modified`);
      }
    }
  }
}
