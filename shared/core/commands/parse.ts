import { createHash } from "node:crypto";
import MarkdownIt from "markdown-it";

export interface ParsedCommand {
  /** In lower case. Empty for a bare `/signalbox`. */
  name: string;
  args: string[];
  /** The lines after the command. */
  text: string;
  /** All that follows the name, as it was written. */
  rest: string;
}

const COMMAND = /^\/[^\S\n]*signalbox(?:\s+(.*))?$/is;
/** A private-use character, which Markdown passes through as text. */
const TAG = "\ue000";
/** An HTML comment, an element's tag, or a tagged line number. Each always matches once begun, so the scan is linear. */
const PIECE = /<!--.*?(?:-->|$)|<(\/?)([a-z][\w-]*)(?:[^>"']+|"[^"]*"?|'[^']*'?)*|\ue000(\w+):(\d+)\ue000/gis;
/** Elements whose content is quoted, struck out or hidden, and so not the commenter's own instruction. */
const NOT_SAID = new Set("blockquote q pre code kbd samp tt s del strike script style template textarea".split(" "));

const markdown = new MarkdownIt({ html: true });

/** The first command that stands on a line of its own, outside quotes and code. A pause comes before any other. */
export function parseCommand(body: string): ParsedCommand | undefined {
  const lines = body.replace(/^\ufeff/, "").split(/\r\n?|\n/);
  const { said, perhapsSaid } = commandLines(lines);
  const wordsAt = (index: number) => COMMAND.exec(lines[index]?.trim() ?? "")?.[1] ?? "";
  // A slip in any other command stops it, but must not stop a pause.
  const pause = perhapsSaid.find((index) => /^\W*pause\b/i.test(wordsAt(index)));
  const index = pause ?? said[0];
  if (index === undefined) return undefined;
  const words = wordsAt(index);
  const [name = "", ...args] = words
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  const text = lines.slice(index + 1).join("\n");
  return {
    name: pause === undefined ? name : "pause",
    args,
    text,
    rest: `${words.replace(/^[\s,]*[^\s,]+[\s,]*/, "")}\n${text}`.trim(),
  };
}

/**
 * Tags each line that looks like a command with its number, and sees where the tags end up once rendered.
 * `perhapsSaid` adds those after an element that is never closed, which may only have been mentioned.
 */
function commandLines(lines: readonly string[]): { said: number[]; perhapsSaid: number[] } {
  const candidates = new Set(lines.flatMap((line, index) => (COMMAND.test(line.trim()) ? [index] : [])));
  if (candidates.size === 0) return { said: [], perhapsSaid: [] };
  // No comment can guess this, so none can forge a tag, even with character references.
  const secret = createHash("sha256").update(lines.join("\n")).digest("hex").slice(0, 16);
  const tagged = lines.map((line, index) =>
    candidates.has(index) ? line.replace("/", `${TAG}${secret}:${index}${TAG}/`) : line,
  );
  const open: { name: string; isClosed?: true }[] = [];
  const found: { index: number; inside?: (typeof open)[number] }[] = [];
  for (const [, slash, element = "", tag, index] of markdown.render(tagged.join("\n")).matchAll(PIECE)) {
    const [name, inside] = [element.toLowerCase(), open.at(-1)];
    if (tag === secret) found.push({ index: Number(index), inside });
    if (!slash && NOT_SAID.has(name)) open.push({ name });
    else if (slash && inside?.name === name) {
      inside.isClosed = true;
      open.pop();
    }
  }
  return {
    said: found.filter(({ inside }) => !inside).map(({ index }) => index),
    perhapsSaid: found.filter(({ inside }) => !inside?.isClosed).map(({ index }) => index),
  };
}

/** Reads `Label: text` fields, each running to the next label. Bold marks and letter case do not matter. */
export function parseFields<Label extends string>(text: string, labels: readonly Label[]): Record<Label, string> {
  const fields = Object.fromEntries(labels.map((label) => [label, ""])) as Record<Label, string>;
  let current: Label | undefined;
  for (const line of text.split("\n")) {
    const [, name = "", rest = ""] = /^[\s*_#-]*([a-z][a-z ]{0,20})[*_]*:[*_]*(.*)$/is.exec(line) ?? [];
    const label = labels.find((known) => known === name.trim().toLowerCase());
    current = label ?? current;
    if (current) fields[current] += `${label ? rest : line}\n`;
  }
  for (const label of labels) fields[label] = fields[label].trim();
  return fields;
}
