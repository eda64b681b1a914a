import { z } from "zod";
import { invalidRequest } from "./errors.ts";
import { describeModel, MAX_OUTPUT_TOKENS } from "./models.ts";
import { checkSchemaSubset } from "./schema-subset.ts";

export type Provider = "anthropic" | "bedrock";

const cacheControl = z.strictObject({ type: z.literal("ephemeral"), ttl: z.enum(["5m", "1h"]).optional() }).nullish();
const jsonObject = z.record(z.string(), z.unknown());

const textBlock = z.strictObject({
  type: z.literal("text"),
  text: z.string().regex(/\S/, "text content blocks must contain non-whitespace text"),
  citations: z.null().optional(),
  cache_control: cacheControl,
});

const block = z.discriminatedUnion("type", [
  textBlock,
  z.strictObject({ type: z.literal("thinking"), thinking: z.string(), signature: z.string() }),
  z.strictObject({
    type: z.literal("tool_use"),
    id: z.string(),
    name: z.string(),
    input: jsonObject,
    caller: z.strictObject({ type: z.literal("direct") }).optional(),
    cache_control: cacheControl,
  }),
  z.strictObject({
    type: z.literal("tool_result"),
    tool_use_id: z.string(),
    content: z.union([z.string(), z.array(textBlock)]).optional(),
    is_error: z.boolean().optional(),
    cache_control: cacheControl,
  }),
]);

/** A string is shorthand for one text block. */
function blocksOf<Item extends z.ZodType>(item: Item) {
  return z.preprocess((value) => (typeof value === "string" ? [{ type: "text", text: value }] : value), z.array(item));
}

const tool = z.strictObject({
  name: z.string().regex(/^[\w-]{1,128}$/),
  type: z.literal("custom").nullish(),
  description: z.string().optional(),
  input_schema: z.looseObject({ type: z.literal("object") }),
  strict: z.boolean().optional(),
  cache_control: cacheControl,
});

const requestSchema = z.strictObject({
  model: z.string(),
  max_tokens: z.int().min(1).max(MAX_OUTPUT_TOKENS),
  messages: z.array(z.strictObject({ role: z.enum(["user", "assistant"]), content: blocksOf(block) })).min(1),
  system: blocksOf(textBlock).optional(),
  tools: z.array(tool).optional(),
  tool_choice: z
    .strictObject({
      type: z.enum(["auto", "none"], "this model does not support forced tool use"),
      disable_parallel_tool_use: z.boolean().optional(),
    })
    .optional(),
  thinking: z
    .strictObject({
      type: z.literal("adaptive", "thinking is always adaptive on this model"),
      display: z.string().nullish(),
    })
    .optional(),
  output_config: z
    .strictObject({
      effort: z.enum(["low", "medium", "high", "xhigh", "max"]).nullish(),
      format: z.strictObject({ type: z.literal("json_schema"), schema: jsonObject }).nullish(),
    })
    .optional(),
  temperature: z.literal(1, "this model accepts only the default").optional(),
  cache_control: cacheControl,
  metadata: z.strictObject({ user_id: z.string().max(256).nullish() }).optional(),
  stop_sequences: z.array(z.string()).optional(),
  stream: z.boolean().optional(),
});

export type CheckedRequest = z.output<typeof requestSchema>;
export type Turn = CheckedRequest["messages"][number];
export type Block = Turn["content"][number];

/** Parses a body as the API does: half a surrogate pair, as left by cutting a string, is not valid JSON to it. */
export function parseBody(text: string): Record<string, unknown> {
  try {
    return jsonObject.parse(
      JSON.parse(text, (_key, value) => {
        if (typeof value === "string" && /\p{Surrogate}/u.test(value)) throw new Error("unpaired surrogate in string");
        return value;
      }),
    );
  } catch (error) {
    throw invalidRequest(`The request body is not valid JSON: ${(error as Error).message}`);
  }
}

export function checkRequest(body: unknown, provider: Provider): CheckedRequest {
  const parsed = requestSchema.safeParse(body);
  if (!parsed.success) {
    throw invalidRequest(parsed.error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("; "));
  }
  const request = parsed.data;
  describeModel(request.model);

  const tools = request.tools ?? [];
  if (new Set(tools.map(({ name }) => name)).size < tools.length) throw invalidRequest("tools: names must be unique");
  const enforced = [
    { path: "output_config.format", schema: request.output_config?.format?.schema },
    ...tools.map((tool, index) => ({ path: `tools.${index}.strict`, schema: tool.strict && tool.input_schema })),
  ];
  for (const { path, schema } of enforced) {
    if (!schema) continue;
    if (provider === "bedrock") throw invalidRequest(`${path}: Extra inputs are not permitted`);
    checkSchemaSubset(schema, path);
  }
  return request;
}
