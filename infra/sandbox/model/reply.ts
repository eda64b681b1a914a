import { Ajv, type ValidateFunction } from "ajv";
import { countTokens } from "./models.ts";
import type { Block, CheckedRequest } from "./request.ts";

export type Answer = { json: unknown } | { toolCalls: { name: string; input: unknown }[] } | { text: string };

/** Faults that arrive as an ordinary 200. */
export type ReplyFault = "refusal" | "max-tokens" | "invalid-json" | "schema-failure";

export interface Reply {
  content: Block[];
  stop_reason: string;
  stop_details: object | null;
}

/** Without structured output, a JSON answer is a call of this tool. */
const ANSWER_TOOL = "answer";

const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false });
/** By schema text, since each request brings its own copy. */
const validators = new Map<string, ValidateFunction>();

function answersByTool(request: CheckedRequest): boolean {
  return !request.output_config?.format && (request.tools ?? []).some(({ name }) => name === ANSWER_TOOL);
}

function asDelivered(answer: Answer, request: CheckedRequest): Answer {
  if (!("json" in answer) || !answersByTool(request)) return answer;
  return { toolCalls: [{ name: ANSWER_TOOL, input: answer.json }] };
}

function mismatch(schema: object | undefined, value: unknown): string | undefined {
  if (!schema) return undefined;
  const text = JSON.stringify(schema);
  const validate = validators.get(text) ?? ajv.compile(schema);
  validators.set(text, validate);
  return validate(value) ? undefined : ajv.errorsText(validate.errors);
}

/** Why a real model could not have given this answer to this request, if it could not. */
export function whyImpossible(answer: Answer, request: CheckedRequest): string | undefined {
  const delivered = asDelivered(answer, request);
  const format = request.output_config?.format;
  if ("text" in delivered) return format ? "the request asks for JSON" : undefined;
  if ("json" in delivered) return mismatch(format?.schema, delivered.json);
  if (request.tool_choice?.type === "none") return "the request forbids tool calls";
  return delivered.toolCalls
    .map(({ name, input }) => {
      const tool = request.tools?.find((offered) => offered.name === name);
      return tool ? mismatch(tool.input_schema, input) : `the request offers no tool named ${name}`;
    })
    .find(Boolean);
}

function textReply(text: string, stopReason: string): Reply {
  return { content: [{ type: "text", text }], stop_reason: stopReason, stop_details: null };
}

export function buildReply(answer: Answer, request: CheckedRequest, newId: () => string, fault?: ReplyFault): Reply {
  if (fault === "refusal") {
    const details = { type: "refusal", category: "cyber", explanation: null };
    return { content: [], stop_reason: "refusal", stop_details: details };
  }
  const text = "text" in answer ? answer.text : JSON.stringify("json" in answer ? answer.json : answer.toolCalls);
  const cut = text.slice(0, Math.ceil(text.length / 2));
  if (fault === "invalid-json") return textReply(cut, "end_turn");
  if (fault === "max-tokens" || countTokens(text) > request.max_tokens) return textReply(cut, "max_tokens");

  const delivered = asDelivered(answer, request);
  const reply = textReply(text, "end_turn");
  if ("toolCalls" in delivered) {
    reply.stop_reason = "tool_use";
    reply.content = delivered.toolCalls.map(({ name, input }) => ({
      type: "tool_use",
      id: `toolu_${newId()}`,
      name,
      input: input as Record<string, unknown>,
      caller: { type: "direct" },
    }));
  }
  return fault === "schema-failure" ? { ...reply, stop_reason: "schema_enforcement_failed" } : reply;
}
