import { isValidGlob, matchesName, matchesText, pathMatcher } from "../../util/globs.ts";

/** Lists of paths and names, as people write them. A guard must match whatever its writer could have meant. */

/** A line break or a comma, but not the comma in `{a,b}`. */
const BETWEEN_ENTRIES = /\n|[,;](?![^{]*\})/;

export const ECOSYSTEM_PREFIX =
  /^(pkg:\w+\/|node_modules\/|(npm|pnpm|yarn|bun|pip|pypi|poetry|uv|cargo|gem|bundler|go|gomod|maven|gradle|nuget|composer|docker|(github-)?actions|pre-commit|toolchain):(\/\/)?)/i;

const USUAL_HOST = /^(docker\.io\/(library\/)?|library\/|(https:\/\/)?github\.com\/)/i;

/** One item may hold a whole list: a `|` block, or entries with commas between them. */
export function splitEntries(items: readonly string[]): string[] {
  return items
    .flatMap((item) => item.replace(/(^|\s)#\s.*/g, "").split(BETWEEN_ENTRIES))
    .map((entry) =>
      entry
        .trim()
        .replace(/^- +/, "")
        .replace(/^(["'`])(.*)\1$/, "$2"),
    )
    .filter(Boolean);
}

/** Each entry, and what it is without its layout: a bullet, a comment, spaces inside `{a, b}`, or folders side by side. */
function spellings(items: readonly string[]): string[] {
  // A line may be one path with a comma in it.
  const lines = items.flatMap((item) => (item.includes("\n") ? item.split("\n").map((line) => line.trim()) : []));
  return [...splitEntries(items), ...lines.filter((line) => /^[^#]*[,;]/.test(line))].flatMap((entry) => [
    entry,
    ...entry
      .replace(/^(-|\*\s+)|\s+#.*/g, "")
      .replace(/\s*,\s*|(?<=\{)\s+|\s+(?=\})/g, (gap) => gap.trim())
      .split(/(?<=\/)\s+/)
      .filter(Boolean),
  ]);
}

/** Each entry as written, and each word in it. */
function readings(items: readonly string[]): string[] {
  const entries = spellings(items);
  // `name/.*` is a regular expression's "everything".
  const meant = entries.map((entry) => entry.replace(/(?<=[\p{L}\p{N}_-]\/?)\.[*+]/gu, "*"));
  const words = [...entries, ...meant]
    .flatMap((entry) => entry.split(/\s+/))
    .map((word) => word.replace(/^["'[]+|["'\]]+$|["']:.*/g, ""));
  // `org.slf4j:` and `docs/legal/.` each name all that is under them.
  const bare = words.map((word) => word.replace(/(?<=[\p{L}\p{N}])(?::|\/\.)$/u, ""));
  return [
    ...new Set([...items, ...entries, ...words, ...meant, ...bare].filter(Boolean).map((entry) => entry.normalize())),
  ];
}

/** The items, and what they hold if they are lists. An item may also be one path with a comma in it. */
export function withEntries(items: readonly string[]): string[] {
  return [...new Set([...items, ...spellings(items).filter(isPlainGlob)])];
}

function isPlainGlob(entry: string): boolean {
  return isValidGlob(entry) && !entry.startsWith("!");
}

/** Other tools' ways to say "at any depth": `**.md`, and `...` after a folder. */
function asGlob(entry: string): string {
  return entry.replace(/\*\*(?=[^/*])/g, "**/*").replace(/\/\.\.\.$|\/\.(?=\/)/g, "");
}

/** Where a path starts and ends is read for each alternative, as in `{/docs/legal/,hr}`. */
function alternatives(entry: string): string[] {
  const [group, inside] = /\{([^{}/]*\/[^{}]*)\}/.exec(entry) ?? [];
  return group && inside ? inside.split(",").map((part) => entry.replace(group, () => part.trim())) : [entry];
}

/** An entry whose only wildcards are `.*` or `.+` may be a regular expression, in which those cross folders. */
function asRegularExpression(entry: string): string[] {
  const parts = entry.replace(/^\.?\//, "").split(/\.[*+]/);
  const isOne = parts.length > 1 && /[\p{L}\p{N}]/u.test(entry) && !parts.some((part) => part.includes("*"));
  const pattern = parts.join("*").replace(/\/$/, "");
  return isOne ? [pattern, `${pattern}/*`] : [];
}

export function guardedPaths(items: readonly string[]): (path: string) => boolean {
  const expressions = readings(items).flatMap(asRegularExpression);
  const matchesGlob = pathMatcher(
    readings(items)
      .flatMap((entry) => [entry, ...alternatives(entry).map(asGlob)])
      // Brackets can be part of a name, as in `app/[...slug]/`.
      .flatMap((entry) => [entry, entry.replace(/(?<!\\)[[\]]/g, "\\$&")])
      .filter(isPlainGlob),
    { ignoreCase: true },
  );
  return (path) => matchesGlob(path) || matchesText(path.normalize(), expressions);
}

export function foldSeparators(name: string): string {
  return name.replace(/[-_.]+/g, "-");
}

function prefixesOf(name: string): string[] {
  return name.split("/").map((_, index, parts) => parts.slice(0, index + 1).join("/"));
}

/** Also matches an entry that carries a version, a Go module at any major, a Maven artifact, or a part of an action. */
export function guardedNames(items: readonly string[]): (name: string) => boolean {
  const plain = readings(items).flatMap((entry) => [
    entry,
    entry
      .replace(ECOSYSTEM_PREFIX, "")
      .replace(USUAL_HOST, "")
      .replace(/\{([^,{}]*)\}/g, "$1")
      .replace(/^\.(?=\*)|:\*$|\.git$|\/(\.\.\.)?$|(?<=:[^:]+):.*/g, ""),
  ]);
  const written = plain.flatMap((entry) => [
    entry,
    entry.replace(/(?<=.):?[@=<>~!^[(].*|:v?\d.*|\/v\d+$/, ""),
    entry.replace("/", ":"),
    // `name/*` may mean the name too, and `name.` or `name-` all that starts so.
    entry.replace(/\/\*$/, "").replace(/(?<=\w[.-])$/, "*"),
    // An image's tag, but not the artifact after a Maven group.
    entry.replace(/^([^.:]+|.*\/[^:]+):[\w.*-]+$/, "$1"),
  ]);
  const patterns = [...written, ...written.map(foldSeparators)].filter(Boolean);
  return (name) => {
    const short = name
      .replace(USUAL_HOST, "")
      .replace(/^library\/|\.(v\d+|git)$/, "")
      .replace(/^@jsr\/(.+?)__/, "@$1/");
    const names = [...prefixesOf(name.normalize()), ...prefixesOf(short), ...name.split(":")];
    return names.some((one) => matchesName(one, patterns) || matchesName(foldSeparators(one), patterns));
  };
}

/** A label can hold any sign, so an entry is read both as text with `*` and as a glob. */
export function guardedLabels(items: readonly string[]): (label: string) => boolean {
  const written = [...items, ...spellings(items)];
  const texts = written.map(foldLabel);
  const globs = written
    .flatMap((entry) => [entry, entry.replace(/^[[(]|[\])]$/g, "")])
    .map((entry) => foldLabel(entry.trim().replace(/,\s+/g, ",")))
    .filter((entry) => entry && isPlainGlob(entry));
  return (label) => matchesText(foldLabel(label), texts) || matchesName(foldLabel(label), globs);
}

/** An entry that has other signs, reads as a regular expression, or makes an exception. */
export function unclearLabel(items: readonly string[]): string | undefined {
  return splitEntries(items).find(
    (entry) =>
      !PLAIN_ENTRY.test(entry.replace(/\p{Emoji_Component}/gu, "0")) ||
      QUOTED_WORDS.test(entry) ||
      /^[/^!]|\$$|[|\\]|[.)\]][*+]|\)\?/.test(entry),
  );
}

/** "DO NOT MERGE" is the same label to whoever adds it. */
function foldLabel(label: string): string {
  return label
    .normalize()
    .replaceAll("\ufe0f", "")
    .replace(/[-_.\s]+/g, "-");
}

/** Words, the signs of globs, versions and common names, and escaped brackets. */
const PLAIN_ENTRY = /^(?:[\p{L}\p{M}\p{N}\p{Extended_Pictographic} _./*?{},[\]()@+#~&'"=%$:!<>^-]|\\[[\]])+$/u;

/** Quotes that are left beside a space say where entries end, and were not understood. */
const QUOTED_WORDS = /^(?=.*")(?=.*\s)/;

/** Parentheses are read as part of a name, and `%` too. Here they look like a pattern's group, or a URL's escape. Braces do not count or range. */
const OTHER_SYNTAX = /[@+*?!]\(|\([^)]*[*+?]|\)[*+?]|[\]}]\+|%[0-9a-f]{2}|\{(\d+\}|[^,}]*\.\.)/i;

/** An empty list would switch its check off, where an absent one covers every path. */
export function unclearWhen({ when }: { when?: readonly string[] }): string | undefined {
  return when?.length === 0 ? "[]" : unclearEntry(when ?? [], "path");
}

/** An entry that has other signs, reads as a regular expression, leaves the repository or makes an exception. */
export function unclearEntry(items: readonly string[], kind: "path" | "name"): string | undefined {
  const unclear =
    kind === "path"
      ? /^\/?[!^]|^[-~]|^\.$|[<>]|:\S|\{[^,}]*\}|\{[^}]*[/{"']|\/\.{3}\/.|\s.*\s@|\$\/?$|(^|\/)\.\.(\/|$)|\/\//
      : /^[/^!]|\$$|[\\#]/;
  // Within one line, a comment may hide entries after it.
  const commented = items.find((item) => /\s#\s/.test(item) && !item.trim().includes("\n"));
  return (
    commented?.trim() ??
    splitEntries(items).find(
      (entry) =>
        !PLAIN_ENTRY.test(entry) ||
        OTHER_SYNTAX.test(entry) ||
        (kind === "path" && QUOTED_WORDS.test(entry)) ||
        !isValidGlob(entry) ||
        entry.split("(").length !== entry.split(")").length ||
        (kind === "path" ? alternatives(entry) : [entry]).some((one) => unclear.test(one)),
    )
  );
}
