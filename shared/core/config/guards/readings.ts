import { expressionMatcher } from "../../../util/globs.ts";
import { spellings } from "../entries.ts";

/** A guard matches whatever its writer could have meant. */

/** Each entry as written, and each word in it. */
export function readings(items: readonly string[]): string[] {
  const entries = spellings(items);
  // `name/.*` is a regular expression's "everything".
  const meant = entries.map((entry) => entry.replace(/(?<=[\p{L}\p{N}_\]})+-][/:]?)\.[*+]/gu, "*"));
  const words = [...entries, ...meant]
    .flatMap((entry) => entry.split(/\s+/))
    .map((word) => word.replace(/^["'[]+|["'\]]+$|["']:.*/g, ""))
    // A bullet, or a version such as `*` or `!= 2`, would match everything.
    .filter((word) => !/^(!|\*$)/.test(word));
  // `org.slf4j:` and `docs/legal/.` each name all that is under them.
  const bare = words.map((word) => word.replace(/(?<=[\p{L}\p{N}])(?::|\/\.)$/u, ""));
  return [
    ...new Set([...items, ...entries, ...words, ...meant, ...bare].filter(Boolean).map((entry) => entry.normalize())),
  ];
}

/** In a workflow's filter, `x?` is an optional sign. */
export function withOptional(entry: string): string[] {
  return [entry, entry.replace(/([\p{L}\p{N} _-])\?/gu, "{$1,}")];
}

/** An entry with `.*`, `.+` or `.?`, and no `*` of a glob's but at its end, may be a regular expression. */
export function asRegularExpressions(entries: readonly string[]): (text: string) => boolean {
  const expressions = entries
    .map((entry) => entry.replace(/^\.?\/|\/\**$/g, ""))
    .filter((entry) => /\.[*+?]|\]\?/.test(entry) && /[\p{L}\p{N}]/u.test(entry) && !/(?<![.\]])\*/.test(entry));
  return expressionMatcher(expressions);
}

/** Simple matching without case tells `İ` from `i`, and `SS` from `ß`. */
export function foldCase(text: string): string {
  const folded = text.normalize().toLowerCase().toUpperCase().toLowerCase();
  return folded.replaceAll("i\u0307", "i").replaceAll("ς", "σ").replaceAll("\ufe0f", "").normalize();
}

export function prefixesOf(name: string): string[] {
  return name.split("/").map((_, index, parts) => parts.slice(0, index + 1).join("/"));
}
