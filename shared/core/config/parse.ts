import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, type Node, parseDocument, visit } from "yaml";
import type { z } from "zod";
import { whyTooComplex } from "../../util/yaml.ts";
import type { LayerName } from "./layers.ts";
import { type RepositoryConfig, repositoryConfigSchema } from "./repository-config.ts";

export interface ConfigProblem {
  line: number;
  message: string;
}

export interface ParsedConfig {
  /** Empty when there are problems: half a configuration could send excluded files to the model. */
  config: RepositoryConfig;
  problems: ConfigProblem[];
}

interface Mistake {
  path: PropertyKey[];
  message: string;
}

const MAX_CONFIG_LENGTH = 100_000;
const GUARD_KEYS = ["protectedPaths", "blockingLabels", "hold", "when", "ignore"];
const AUTONOMY_REFUSAL =
  "autonomy cannot be set in a file. It is an argument of one command, API call or schedule, so that no commit can grant merge rights";
const LOOSENING_REFUSAL =
  "loosens the gate, which a repository's own file may not. Move it to the deployment's defaults, or to the policy repository, whose file `signalbox config check --policy` checks";

export function parseConfig(text: string, layer: LayerName = "repository"): ParsedConfig {
  if (text.length > MAX_CONFIG_LENGTH) return refuse(1, "the file is larger than 100 KB");
  if (text.includes("\0")) return refuse(1, "the file is not UTF-8 text; save it as UTF-8");
  const lineCounter = new LineCounter();
  const lines = text.split(/\r\n?|\n/);
  const excess = whyTooComplex(lines.join("\n"));
  if (excess) return refuse(1, excess);
  const document = parseDocument(lines.join("\n"), { lineCounter, prettyErrors: false, merge: true });
  const [syntaxError] = document.errors;
  if (syntaxError)
    return refusePasted(lines) ?? refuse(lineCounter.linePos(syntaxError.pos[0]).line, syntaxError.message);

  keepLinesApart(document, lines.join("\n"));
  keepNegations(document, lines.join("\n"));
  let data: unknown;
  try {
    data = withoutEmptyValues(document.toJS()) ?? {};
  } catch (error) {
    const line = lines.findIndex((content) => /(^|[:[,-])\s*\*/.test(content)) + 1;
    return refuse(line || 1, `${(error as Error).message}. A pattern that starts with * needs quotes`);
  }
  const result = repositoryConfigSchema.safeParse(data);
  const mistakes = result.error?.issues.flatMap(explain) ?? (layer === "repository" ? loosenings(result.data) : []);
  if (result.success && mistakes.length === 0) return { config: result.data, problems: [] };
  const problems = mistakes.map(({ path, message }) => ({
    line: lineCounter.linePos(offsetOf(document, path)).line,
    message,
  }));
  return refusePasted(lines) ?? { config: {}, problems: problems.sort((one, other) => one.line - other.line) };
}

export function describeProblem(path: string, { line, message }: ConfigProblem): string {
  return `${path}, line ${line}: ${message}`;
}

function refuse(line: number, message: string): ParsedConfig {
  return { config: {}, problems: [{ line, message }] };
}

/** What copying from a web page leaves behind. The parser's own errors for these point elsewhere. */
function refusePasted(lines: readonly string[]): ParsedConfig | undefined {
  if (lines[0]?.startsWith("```")) return refuse(1, "remove the Markdown fence around the file");
  const index = lines.findIndex((line) => /^[ -]*(\w+:)?\u00a0/.test(line));
  return index < 0 ? undefined : refuse(index + 1, "replace the no-break space with an ordinary one");
}

/** An empty section reads as an absent one. A misspelt key is still reported, even with nothing under it. */
function withoutEmptyValues(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((item) => item !== null).map(withoutEmptyValues);
  if (typeof value !== "object" || value === null) return value ?? undefined;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withoutEmptyValues(item)]));
}

function loosenings({ gate, steward }: RepositoryConfig = {}): Mistake[] {
  const paths = [
    ...(gate?.ignoreChecks ? [["gate", "ignoreChecks"]] : []),
    ...(steward?.rules ?? []).flatMap(({ anyTime }, index) =>
      anyTime ? [["steward", "rules", index, "anyTime"]] : [],
    ),
  ];
  return paths.map((path) => ({ path, message: `${path.join(".")} ${LOOSENING_REFUSAL}` }));
}

/** YAML joins plain lines with a space, and a path or a label can hold one, so the result would be one entry that guards nothing. */
function keepLinesApart(document: Document, text: string): void {
  visit(document, {
    Pair(_, { key, value }) {
      if (!isScalar(key) || !GUARD_KEYS.includes(String(key.value))) return;
      for (const item of (isSeq(value) ? value.items : [value]).filter(isScalar)) {
        const source = text.slice(item.range?.[0], item.range?.[1]);
        const written = item.type?.startsWith("QUOTE") ? source.slice(1, -1) : source.replace(/^>.*\n/, "");
        if (item.type === "BLOCK_LITERAL" || !written.includes("\n")) continue;
        // An entry with spaces may also have been wrapped in its middle.
        const wrapped = (isSeq(value) || /,|\w \w/.test(written)) && !written.includes("#") ? `${item.value}\n` : "";
        item.value = wrapped + written.replace(/^ +/gm, "");
      }
    },
  });
}

/** YAML takes a leading `!` for a tag, and drops it, which would turn a setting into its opposite. */
function keepNegations(document: Document, text: string): void {
  // The parser expands `!!word`, and warns unless that is one of YAML's own, such as `!!str`.
  const unknown = new Set(document.warnings.map(({ message }) => message.split(" ").at(-1)));
  const writtenTag = ({ tag }: Node) => (tag && unknown.has(tag) ? tag.replace("tag:yaml.org,2002:", "!!") : tag);
  visit(document, {
    Collection(_, collection) {
      // The parser keeps no bare tag here.
      const [start = 0] = collection.range ?? [];
      if (collection.flow && text.endsWith(" ! ", start)) collection.tag = "!";
    },
    Scalar(place, scalar, ancestors) {
      const tag = [scalar, ...ancestors.filter(isNode)].map(writtenTag).find((one) => one?.startsWith("!"));
      if (tag && place !== "key") scalar.value = `${tag} ${scalar.value ?? ""}`;
    },
  });
}

function explain(issue: z.core.$ZodIssue): Mistake[] {
  if (issue.code !== "unrecognized_keys") {
    return [{ path: issue.path, message: `${issue.path.join(".") || "the file"}: ${issue.message}` }];
  }
  return issue.keys.map((key) => {
    const path = [...issue.path, key];
    return { path, message: key.toLowerCase() === "autonomy" ? AUTONOMY_REFUSAL : unknownKey(path.join("."), key) };
  });
}

function unknownKey(fullPath: string, key: string): string {
  const wanted = key.toLowerCase().replace(/[-_]/g, "");
  const known = Object.entries(repositoryConfigSchema.shape).flatMap(([section, optional]) => {
    const schema = optional.unwrap();
    return [section, ...("shape" in schema ? Object.keys(schema.shape).map((name) => `${section}.${name}`) : [])];
  });
  const likely = known.filter((path) => path.toLowerCase().split(".").at(-1) === wanted);
  return `unknown key ${fullPath}${likely.length > 0 ? `; did you mean ${likely.join(" or ")}?` : ""}`;
}

/** Where the deepest existing part of the path starts. */
function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const start = pair?.key ?? node;
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
  }
  return offset;
}

/** The checks that an invalid file still names. A required check must conclude whatever else is wrong. */
export function namedChecks(text: string): string[] {
  const start = text.slice(0, MAX_CONFIG_LENGTH);
  const checks = whyTooComplex(start) ? undefined : parseDocument(start).get("checks");
  const names = isSeq(checks) ? checks.items.map((check) => isMap(check) && check.get("name")) : [];
  return names.filter((name): name is string => typeof name === "string" && /^[\w-]{1,40}$/.test(name)).slice(0, 10);
}

/** Whether an invalid file may have meant to enforce the review. A mistake must not switch that off. */
export function mayEnforce(text: string): boolean {
  const start = text.slice(0, MAX_CONFIG_LENGTH);
  return start.includes("\0") || /^[^#\n]*\benforc\w*(\W+true|[^\w:]*:\W*(?!false|no|off)\w)/im.test(start);
}
