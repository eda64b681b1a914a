import { expressionMatcher, literalParentheses, matchesName, matchesText, pathMatcher } from "../../util/globs.ts";
import { alternatives, isPlainGlob, spellings, withChoices } from "./entries.ts";

/** A guard matches whatever its writer could have meant. */

export const ECOSYSTEM_PREFIX =
  /^(pkg:\w+\/|node_modules\/|(npm|jsr|pnpm|yarn|bun|pip|pypi|poetry|uv|cargo|gem|rubygems|bundler|go|gomod|maven|gradle|nuget|composer|docker|(github-)?actions|pre-commit|toolchain):(\/\/)?)/i;

const USUAL_HOST = /^(([\w.-]+\/)*library\/|docker\.io\/|(https:\/\/|git@)?github\.com[/:])/i;

const SSH_HOST = /^git@([^:/]+):/;

/** Dependabot names an image without its registry. */
const ANY_HOST = /^(\w+:\/\/)?[^/]*[.:][^/]*\/(library\/|(?=.+\/.))/;

/** Each entry as written, and each word in it. */
function readings(items: readonly string[]): string[] {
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

/** Other tools' ways to say "at any depth": `**.md`, `.*` for the first folders, and `...` after a folder. */
function asGlob(entry: string): string {
  return entry
    .replace(/^\.[*+]\/(?=.*[\p{L}\p{N}])/u, "**/")
    .replace(/\*\*(?=[^/*])/g, "**/*")
    .replace(/\/\.\.\.$|\/\.(?=\/)/g, "");
}

/** An entry with `.*`, `.+` or `.?`, and no `*` of a glob's but at its end, may be a regular expression. */
function asRegularExpressions(entries: readonly string[]): (text: string) => boolean {
  const expressions = entries
    .map((entry) => entry.replace(/^\.?\/|\/\**$/g, ""))
    .filter((entry) => /\.[*+?]|\]\?/.test(entry) && /[\p{L}\p{N}]/u.test(entry) && !/(?<![.\]])\*/.test(entry));
  return expressionMatcher(expressions);
}

/** Simple matching without case tells `İ` from `i`, and `SS` from `ß`. */
function foldCase(text: string): string {
  const folded = text.normalize().toLowerCase().toUpperCase().toLowerCase();
  return folded.replaceAll("i\u0307", "i").replaceAll("ς", "σ").replaceAll("\ufe0f", "").normalize();
}

/** In a workflow's filter, `x?` is an optional sign. */
function withOptional(entry: string): string[] {
  return [entry, entry.replace(/([\p{L}\p{N} _-])\?/gu, "{$1,}")];
}

export function guardedPaths(items: readonly string[]): (path: string) => boolean {
  const entries = readings(items);
  const globs = entries
    .flatMap((entry) => [entry, ...alternatives(entry).map(asGlob)])
    // `.sql` can be an extension.
    .flatMap((entry) => [entry, entry.replace(/^(?=\.[\w.{,}]+$)/, "*")])
    .flatMap(withOptional)
    // Brackets can be part of a name, as in `app/[...slug]/`.
    .flatMap((entry) => [entry, entry.replace(/(?<!\\)[[\]]/g, "\\$&")]);
  // Folding alone would lose matches, since it changes what `?` and `[!A-Z]` stand for.
  const plain = [...new Set(globs)].filter(isPlainGlob);
  const [asWritten, inAnyCase] = [pathMatcher(plain), pathMatcher(plain, { ignoreCase: true })];
  const whenFolded = pathMatcher(plain.map(foldCase).filter(isPlainGlob));
  const matchesExpression = asRegularExpressions(entries.flatMap(withChoices).flatMap((one) => [one, foldCase(one)]));
  return (path) =>
    asWritten(path) ||
    inAnyCase(path) ||
    whenFolded(foldCase(path)) ||
    [path.normalize(), foldCase(path)].flatMap(prefixesOf).some(matchesExpression);
}

export function foldSeparators(name: string): string {
  return name.replace(/[-_.]+/g, "-");
}

/** People call a Go module, an image or an action by any stretch of its path. An npm scope is part of the name, though YAML tempts them to drop its `@`. */
function stretchesOf(name: string): string[] {
  return name.startsWith("@") ? [...prefixesOf(name), name.slice(1)] : suffixesOf(name).flatMap(prefixesOf);
}

function prefixesOf(name: string): string[] {
  return name.split("/").map((_, index, parts) => parts.slice(0, index + 1).join("/"));
}

function suffixesOf(url: string): string[] {
  return url.split("/").map((_, index, parts) => parts.slice(index).join("/"));
}

/** Also matches an entry that carries a version, a Go module at any major, a Maven artifact, or a part of an action. */
export function guardedNames(items: readonly string[]): (name: string) => boolean {
  const plain = readings(items)
    .flatMap(withChoices)
    .flatMap((entry) => [
      entry,
      entry
        .replace(ECOSYSTEM_PREFIX, "")
        .replace(USUAL_HOST, "")
        .replace(/\{([^,{}]*)\}/g, "$1")
        .replace(/^\.(?=\*)|:\*$|\.git$|\/(\.\.\.)?$|(?<=:[^:]+):.*/g, ""),
      entry.replace(ANY_HOST, ""),
      entry.replace(SSH_HOST, "").replace(/\.git$/, ""),
    ]);
  const unversioned = plain.map((entry) =>
    entry.replace(/(?<=.):?[@=<>~!^[(].*|:v?\d.*|[/.]v\d+(@.*)?$|[-.]v?\d+\.[\dx*].*|:latest$/, ""),
  );
  const written = [...new Set([...plain, ...unversioned])].flatMap((entry) => [
    entry,
    entry.replace("/", ":"),
    // Another word for an ecosystem, or a registry's page.
    entry.replace(/^[a-z_]+:(?=[a-z@])/i, ""),
    ...(/^https?:/.test(entry) && !USUAL_HOST.test(entry) ? suffixesOf(entry.replace(/\/$/, "")) : []),
    entry.replace(/:.*\.gradle\.plugin$/, ""),
    // `name/*` may mean the name too, and `name.` or `name-` all that starts so.
    entry.replace(/\/\*$/, "").replace(/(?<=\w[.-])$/, "*"),
    // An image's tag, but not the artifact after a Maven group.
    entry.replace(/^([^.:]+|.*\/[^:]+):[\w.*-]+$/, "$1"),
  ]);
  const patterns = [...new Set([...written, ...written.map(foldSeparators)])].filter(Boolean);
  const matchesExpression = asRegularExpressions(plain.flatMap((one) => [one, one.replace(/_(?![^[]*\])/g, "-")]));
  return (name) => {
    const short = name
      .replace(SSH_HOST, "$1/")
      .replace(USUAL_HOST, "")
      .replace(/\.(v\d+|git)$/, "")
      .replace(/^@jsr\/(.+?)__/, "@$1/");
    const names = [...new Set([...[name.normalize(), short].flatMap(stretchesOf), ...name.split(":")])];
    // An entry can be a path that is imported from the package.
    const isImported = (entry: string) =>
      foldSeparators(entry.toLowerCase()).startsWith(`${foldSeparators(name.toLowerCase())}/`);
    return (
      plain.some(isImported) ||
      [...names, ...names.map(foldSeparators)].some(matchesExpression) ||
      names.some((one) => matchesName(one, patterns) || matchesName(foldSeparators(one), patterns))
    );
  };
}

/** A label can hold any sign, so an entry is read both as text with `*` and as a glob. */
export function guardedLabels(items: readonly string[]): (label: string) => boolean {
  const written = [...items, ...spellings(items).flatMap(withChoices)];
  // `blocked:` and `do-not-merge/` each name a family of labels.
  const texts = written.map((entry) => foldLabel(entry.replace(/(?<=[/:])$/, "*")));
  const globs = written
    .flatMap((entry) => [entry, entry.replace(/^[[(]|[\])]$/g, "")])
    .flatMap((entry) => withOptional(entry.trim().replace(/,\s+/g, ",")))
    .flatMap((entry) => [entry, foldLabel(entry)])
    .filter((entry) => entry && isPlainGlob(entry))
    .flatMap((entry) => [entry, literalParentheses(entry)]);
  return (label) =>
    matchesText(foldLabel(label), texts) || [label, foldLabel(label)].some((one) => matchesName(one, globs));
}

/** "DO NOT MERGE" is the same label to whoever adds it. */
function foldLabel(label: string): string {
  return foldCase(label).replace(/[-_.:/\s]+/g, "-");
}
