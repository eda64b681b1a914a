import { invalidRequest } from "./errors.ts";

type Schema = Record<string, unknown>;

const KEYWORDS = new Set(
  `$schema $ref $defs definitions type enum const anyOf allOf properties required additionalProperties
   items minItems format pattern title description default`.split(/\s+/),
);
const FORMATS = ["date-time", "time", "date", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid"];

function problemOf(schema: Schema): string | undefined {
  const unsupported = Object.keys(schema).find((keyword) => !KEYWORDS.has(keyword));
  if (unsupported) return `'${unsupported}' is not supported`;
  if (Number(schema.minItems) > 1) return "'minItems' above 1 is not supported";
  if (schema.format !== undefined && !FORMATS.includes(String(schema.format))) {
    return `format '${schema.format}' is not supported`;
  }
  if ([schema.type].flat().includes("object") && schema.additionalProperties !== false) {
    return "objects must set 'additionalProperties' to false";
  }
  return undefined;
}

function childrenOf(schema: Schema): Schema[] {
  const groups = ["properties", "$defs", "definitions", "anyOf", "allOf"].map((keyword) => schema[keyword] ?? {});
  return [...groups.flatMap((group) => Object.values(group)), ...(schema.items ? [schema.items] : [])] as Schema[];
}

/** Structured output and strict tools take only part of JSON Schema. */
export function checkSchemaSubset(root: Schema, path: string): void {
  function resolve(reference: string): Schema {
    const [document, ...keys] = reference.split("/");
    const target = keys.reduce<Schema | undefined>((node, key) => node?.[key] as Schema | undefined, root);
    if (document !== "#" || !target) throw invalidRequest(`${path}: cannot resolve $ref ${reference}`);
    return target;
  }

  function visit(schema: Schema, ancestors: readonly Schema[]): void {
    const problem = ancestors.includes(schema) ? "recursive schemas are not supported" : problemOf(schema);
    if (problem) throw invalidRequest(`${path}: ${problem}`);
    const referenced = typeof schema.$ref === "string" ? [resolve(schema.$ref)] : [];
    for (const child of [...childrenOf(schema), ...referenced]) visit(child, [...ancestors, schema]);
  }

  visit(root, []);
}
