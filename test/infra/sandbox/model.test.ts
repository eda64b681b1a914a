import { AnthropicBedrock } from "@anthropic-ai/bedrock-sdk";
import Anthropic from "@anthropic-ai/sdk";
import { afterEach, beforeEach, describe, expect, it } from "vitest";
import { startModelSandbox } from "../../../infra/sandbox/model/server.ts";

const schema = {
  type: "object",
  properties: { ok: { type: "boolean" } },
  required: ["ok"],
  additionalProperties: false,
};
const question = { role: "user", content: "Is it fine?" };
const plain = { model: "claude-sonnet-5-6", max_tokens: 1000, messages: [question] };
const withSchema = (changes = {}) => ({
  output_config: { format: { type: "json_schema", schema: { ...schema, ...changes } } },
});
const withProperty = (ok) => withSchema({ properties: { ok } });
const tools = [{ name: "answer", input_schema: schema }];
const cached = (text, ttl?) => ({ type: "text", text, cache_control: { type: "ephemeral", ttl } });

let model;
let client;
let now;

beforeEach(async () => {
  now = 0;
  const script = { scriptedAnswer: () => ({ json: { ok: true } }), purposeOf: () => "check" };
  model = await startModelSandbox({ script, now: () => now });
  client = new Anthropic({ baseURL: model.url, apiKey: model.apiKey, maxRetries: 0 });
});
afterEach(() => model.stop());

const create = (changes = {}) => client.messages.create({ ...plain, ...changes });
const stream = (changes = {}) => client.messages.stream({ ...plain, ...changes }).finalMessage();

describe.each([
  ["whole", create],
  ["streamed", stream],
])("a %s reply", (_name, ask) => {
  it("has signed thinking, then the JSON, and is recorded", async () => {
    expect(await ask(withSchema())).toMatchObject({
      model: "scripted",
      stop_reason: "end_turn",
      content: [{ type: "thinking", signature: expect.stringMatching(/.{20}/) }, { text: '{"ok":true}' }],
      usage: model.calls[0].usage,
    });
    expect(model.calls).toMatchObject([{ purpose: "check", request: plain }]);
    expect(model.calls[0].inputBytes).toBe(JSON.stringify(model.calls[0].request).length);
    expect(model.violations).toEqual([]);
  });

  it("must be sent back unchanged", async () => {
    const { content } = await ask({ tools });
    const [thinking, call] = content;
    const result = { role: "user", content: [{ type: "tool_result", tool_use_id: call.id, content: "thanks" }] };
    const resume = (first, turn, last = result) =>
      ask({ tools, messages: [first, { role: "assistant", content: turn }, last] });

    expect((await resume({ role: "user", content: [cached(question.content)] }, content)).stop_reason).toBe("tool_use");
    await expect(resume(question, [call])).rejects.toThrow("removed");
    await expect(resume(question, [{ ...thinking, thinking: "edited" }, call])).rejects.toThrow("signature");
    await expect(resume({ role: "user", content: "Trimmed" }, content)).rejects.toThrow("signature");
    await expect(resume(question, content, question)).rejects.toThrow("tool_result");
  });

  it.each([
    ["refusal", { stop_reason: "refusal", stop_details: { category: "cyber" } }],
    ["max-tokens", { stop_reason: "max_tokens" }],
    ["schema-failure", { stop_reason: "schema_enforcement_failed" }],
    ["invalid-json", { stop_reason: "end_turn", content: [{}, { text: '{"ok":' }] }],
  ])("can be made a %s", async (fault, expected) => {
    model.intercept(() => ({ fault }));
    expect(await ask(withSchema())).toMatchObject(expected);
  });

  it.each([
    ["rate-limit", 429],
    ["overloaded", 529],
    ["cut-stream", undefined],
  ])("can fail with %s", async (fault, status) => {
    model.intercept(async () => ({ fault, latencyMs: 1 }));
    await expect(ask()).rejects.toMatchObject({ status });
    expect(model.violations).toEqual([]);
  });
});

it.each([
  ["temperature", { temperature: 0 }],
  ["top_p", { top_p: 0.5 }],
  ["forced tool", { tools, tool_choice: { type: "any" } }],
  ["adaptive", { thinking: { type: "disabled" } }],
  ["prefill", { messages: [question, { role: "assistant", content: "{" }] }],
  ["non-whitespace", { messages: [{ role: "user", content: " " }] }],
  ["surrogate", { system: "😀".slice(0, 1) }],
  ["max_tokens", { max_tokens: 0 }],
  ["At most 4", { system: ["a", "b", "c", "d"].map((text) => cached(text)), cache_control: { type: "ephemeral" } }],
  ["too long", { system: "x".repeat(4_000_001) }],
  ["additionalProperties", withProperty({ type: "object" })],
  ["maxLength", withProperty({ anyOf: [{ type: "string", maxLength: 5 }] })],
  ["minimum", withProperty({ type: "array", items: { type: "integer", minimum: 0 } })],
  ["minItems", withProperty({ type: "array", minItems: 2 })],
  ["nullable", withProperty({ type: "string", nullable: true })],
  ["format 'regex'", withProperty({ type: "string", format: "regex" })],
  ["recursive", withProperty({ $ref: "#" })],
  ["maxItems", { tools: [{ name: "a", strict: true, input_schema: { ...schema, maxItems: 1 } }] }],
])("refuses a request, naming %s", async (cause, changes) => {
  await expect(create(changes)).rejects.toMatchObject({ status: 400, message: expect.stringContaining(cause) });
  expect(model.violations).toHaveLength(1);
});

it("reports a scripted answer that does not fit the schema", async () => {
  await create(withProperty({ type: "string" }));
  expect(model.violations).toEqual([expect.stringContaining("must be string")]);
});

it("bills a long prefix as a write, then as reads until it expires", async () => {
  const bill = async (text) => {
    const { usage } = await create({ system: [cached(text)] });
    return [usage.cache_creation_input_tokens, usage.cache_read_input_tokens];
  };
  const long = "x".repeat(4000);
  const [tokens] = await bill(long);
  expect(tokens).toBeGreaterThan(1000);
  expect(await bill(long)).toEqual([0, tokens]);
  expect(await bill("short")).toEqual([0, 0]);
  now += 300_000;
  expect(await bill(long)).toEqual([tokens, 0]);
});

it("describes known models to a known key", async () => {
  expect(await client.models.retrieve("claude-haiku-5-5")).toMatchObject({ line: "haiku", lifecycle: "active" });
  await expect(client.models.retrieve("claude-unknown")).rejects.toMatchObject({ status: 404 });
  await expect(client.withOptions({ apiKey: "wrong" }).messages.create(plain)).rejects.toMatchObject({ status: 401 });
});

it("answers Bedrock through a plain tool, and refuses enforced schemas there", async () => {
  const bedrock = new AnthropicBedrock({ baseURL: model.url, awsAccessKey: "local", awsSecretKey: "local" });
  const ask = (changes) => bedrock.messages.create({ ...plain, model: `global.anthropic.${plain.model}`, ...changes });
  expect((await ask({ tools })).content[1]).toMatchObject({ type: "tool_use", name: "answer", input: { ok: true } });
  await expect(ask(withSchema())).rejects.toThrow("output_config.format");
  await expect(ask({ tools: [{ ...tools[0], strict: true }] })).rejects.toThrow("strict");
  await expect(ask({ model: plain.model })).rejects.toThrow("identifier");
});
