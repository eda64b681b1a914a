import { isValidGlob } from "../../util/globs.ts";
import { alternatives, splitEntries } from "./entries.ts";

/** Finds the entry of a guard whose meaning cannot be told. */

/** Words, the signs of globs, versions and common names, and escaped brackets. */
const PLAIN_ENTRY = /^(?:[\p{L}\p{M}\p{N}\p{Extended_Pictographic} _./*?{},[\]()@+#~&'"=%$:!<>^-]|\\[[\]])+$/u;

/** Quotes that are left beside a space say where entries end, and were not understood. */
const QUOTED_WORDS = /^(?=.*"|(.*[\s[/])?')(?=.*\s)/;

/** Plain signs, put together as in some other syntax. */
const OTHER_SYNTAX = {
  any: [
    /[@+*?!]\(|\([^)]*[*+?]|\)[*+?]|[\]}]\+/, // a group or a repeat
    /\{(\d+\}|[^,}]*\.\.)/, // a count or a range
    /%[0-9a-f]{2}/i, // a URL's escape
  ],
  path: [
    /^\/?[!^]|\$\/?$/, // an exception, or a regular expression's anchor
    /^[-~]|^\.$|(^|\/)\.\.(\/|$)|\/\/|:\S/, // an option, a URL, or a place that may be outside the repository
    /[<>]|\$[A-Z_]{2,}(\/|$)|\{[^,}]*\}|\/\.{3}\/./, // a placeholder
    /\{[^}]*[/{"']/, // braces that `alternatives` could not take apart
    /\*{3}|\/#/, // a slip in a wildcard, or a comment
    /(^\*|\s.*)\s@/, // a line of CODEOWNERS, for every file or with a space in its path
  ],
  name: [/^[/^!]|\$$|[\\#]/],
  label: [/^[/^!]|\$$|[|\\]|[.)\]][*+?]/, /^\['|\{[^,}]*\}/, QUOTED_WORDS],
};

function hasAny(entry: string, patterns: readonly RegExp[]): boolean {
  return patterns.some((pattern) => pattern.test(entry));
}

/** Within one line, a comment may hide entries after it. */
function commented(items: readonly string[]): string | undefined {
  return items.find((item) => /\s#\s/.test(item) && !item.trim().includes("\n"))?.trim();
}

/** An editor keeps a block's indentation, so the next key can end up as one of its lines. */
export function swallowedKey(items: readonly string[] = [], section: { shape: object }): string | undefined {
  return items
    .flatMap((item) => item.split("\n").slice(1))
    .map((line) => line.trim())
    .find((line) => Object.hasOwn(section.shape, /^(\w+):(\s|$)/.exec(line)?.[1] ?? ""));
}

export function unclearEntry(items: readonly string[], kind: "path" | "name"): string | undefined {
  return (
    commented(items) ??
    splitEntries(items).find(
      (entry) =>
        !PLAIN_ENTRY.test(entry) ||
        hasAny(entry, OTHER_SYNTAX.any) ||
        (kind === "path" && QUOTED_WORDS.test(entry)) ||
        !isValidGlob(entry) ||
        entry.split("(").length !== entry.split(")").length ||
        (kind === "path" ? alternatives(entry) : [entry]).some((one) => hasAny(one, OTHER_SYNTAX[kind])),
    )
  );
}

export function unclearLabel(items: readonly string[]): string | undefined {
  return (
    commented(items) ??
    splitEntries(items).find(
      (entry) => !PLAIN_ENTRY.test(entry.replace(/\p{Emoji_Component}/gu, "0")) || hasAny(entry, OTHER_SYNTAX.label),
    )
  );
}

/** An empty list would switch its check off, where an absent one covers every path. */
export function unclearWhen({ when }: { when?: readonly string[] }): string | undefined {
  return when && splitEntries(when).length === 0 ? "[]" : unclearEntry(when ?? [], "path");
}
