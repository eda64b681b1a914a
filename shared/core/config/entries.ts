import { isValidGlob } from "../../util/globs.ts";

/** Lists of paths and names, as people write them. */

/** A line break or a comma, but not the comma in `{a,b}`. */
const BETWEEN_ENTRIES = /\n|[,;](?![^{]*\})/;

const QUOTED_ENTRY = /(?<=^|[\s,;[])(["'`]).+?\1(?=$|[\s,;\]])/g;

/** One item may hold a whole list: a `|` block, or entries with commas between them. */
export function splitEntries(items: readonly string[]): string[] {
  return items
    .flatMap((item) => withoutComments(item).split(BETWEEN_ENTRIES))
    .map((entry) => unquoted(withoutDash(entry)))
    .filter(Boolean);
}

function withoutComments(item: string): string {
  return item.replace(/(^|\s)#(?=\s|$).*/g, "");
}

function withoutDash(line: string): string {
  return line.trim().replace(/^- +/, "");
}

function unquoted(entry: string): string {
  return entry.replace(/^(["'`])(.*)\1$/, "$2");
}

/** Each entry, and what it is without its layout: a bullet, a comment, spaces inside `{a, b}`, or folders side by side. */
export function spellings(items: readonly string[]): string[] {
  // A line, or what is in quotes, may be one path with a comma in it.
  const lines = items.flatMap((item) => (item.includes("\n") ? item.split("\n").map(withoutDash) : []));
  const quoted = items.flatMap((item) => [...withoutComments(item).matchAll(QUOTED_ENTRY)].map(([entry]) => entry));
  const whole = [...lines, ...quoted].filter((text) => /^[^#]*[,;]/.test(text));
  return [...splitEntries(items), ...whole].flatMap((entry) => [
    entry,
    ...entry
      .replace(/^(-|([*+]|\d+[.)])\s+)|\s+#.*/g, "")
      .replace(/\{[^{}]*\}/g, (group) => group.replace(/\s*([{,}])\s*/g, "$1"))
      .split(/(?<=\/\**)\s+/)
      .map(unquoted)
      .filter(Boolean),
  ]);
}

/** The items, and what they hold if they are lists. An item may also be one path with a comma in it. */
export function withEntries(items: readonly string[]): string[] {
  return [...new Set([...items, ...spellings(items).flatMap(alternatives).filter(isPlainGlob)])];
}

export function isPlainGlob(entry: string): boolean {
  return isValidGlob(entry) && !entry.startsWith("!");
}

/** Where a path starts and ends is read for each alternative, as in `{/docs/legal/,hr}`. */
export function alternatives(entry: string): string[] {
  return expand(entry, /\{([^{}/]*\/[^{}]*)\}/);
}

/** A name's version, or a label's family, can be inside the braces or after them. */
export function withChoices(entry: string): string[] {
  return [entry, ...expand(entry, /\{([^{}]*)\}/)];
}

function expand(entry: string, braces: RegExp): string[] {
  const [group, inside] = braces.exec(entry) ?? [];
  return group && inside ? inside.split(",").map((part) => entry.replace(group, () => part.trim())) : [entry];
}
