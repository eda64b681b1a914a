import { expressionMatcher, matchesName, matchesText, pathMatcher } from "../../util/globs.ts";
import { alternatives, isPlainGlob, spellings, withChoices } from "./entries.ts";

/** A guard matches whatever its writer could have meant. */

export const ECOSYSTEM_PREFIX =
  /^(pkg:\w+\/|node_modules\/|(npm|jsr|pnpm|yarn|bun|pip|pypi|poetry|uv|cargo|gem|rubygems|bundler|go|gomod|maven|gradle|nuget|composer|docker|(github-)?actions|pre-commit|toolchain):(\/\/)?)/i;

const USUAL_HOST = /^(([\w.-]+\/)*library\/|docker\.io\/|(https:\/\/|git@)?github\.com[/:])/i;

/** Dependabot names an image without its registry. */
const ANY_HOST = /^(\w+:\/\/)?[^/]*[.:][^/]*\/(library\/|(?=.+\/.))/;

/** Each entry as written, and each word in it. */
function readings(items: readonly string[]): string[] {
  const entries = spellings(items);
  // `name/.*` is a regular expression's "everything".
  const meant = entries.map((entry) => entry.replace(/(?<=[\p{L}\p{N}_\]}-][/:]?)\.[*+]/gu, "*"));
  const words = [...entries, ...meant]
    .flatMap((entry) => entry.split(/\s+/))
    .map((word) => word.replace(/^["'[]+|["'\]]+$|["']:.*/g, ""));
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
  return text.normalize().toUpperCase().toLowerCase().replaceAll("i\u0307", "i").replaceAll("ς", "σ").normalize();
}

export function guardedPaths(items: readonly string[]): (path: string) => boolean {
  const entries = readings(items).map(foldCase);
  const matchesExpression = asRegularExpressions(entries);
  const matchesGlob = pathMatcher(
    entries
      .flatMap((entry) => [entry, ...alternatives(entry).map(asGlob)])
      // `.sql` can be an extension.
      .flatMap((entry) => [entry, entry.replace(/^(?=\.[\w.{,}]+$)/, "*")])
      // In a workflow's filter, `x?` is an optional letter.
      .flatMap((entry) => [entry, entry.replace(/([\p{L}\p{N}])\?/gu, "{$1,}")])
      // Brackets can be part of a name, as in `app/[...slug]/`.
      .flatMap((entry) => [entry, entry.replace(/(?<!\\)[[\]]/g, "\\$&")])
      .filter(isPlainGlob),
    { ignoreCase: true },
  );
  return (path) => matchesGlob(foldCase(path)) || prefixesOf(foldCase(path)).some(matchesExpression);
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
    ]);
  const unversioned = plain.map((entry) => entry.replace(/(?<=.):?[@=<>~!^[(].*|:v?\d.*|[/.]v\d+$/, ""));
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
  const matchesExpression = asRegularExpressions(plain);
  return (name) => {
    const short = name
      .replace(USUAL_HOST, "")
      .replace(/\.(v\d+|git)$/, "")
      .replace(/^@jsr\/(.+?)__/, "@$1/");
    const names = [...new Set([...[name.normalize(), short].flatMap(stretchesOf), ...name.split(":")])];
    // An entry can be a path that is imported from the package.
    const isImported = (entry: string) => entry.toLowerCase().startsWith(`${name.toLowerCase()}/`);
    return (
      plain.some(isImported) ||
      names.some(matchesExpression) ||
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
    .map((entry) => foldLabel(entry.trim().replace(/,\s+/g, ",")))
    .filter((entry) => entry && isPlainGlob(entry));
  return (label) => matchesText(foldLabel(label), texts) || matchesName(foldLabel(label), globs);
}

/** "DO NOT MERGE" is the same label to whoever adds it. */
function foldLabel(label: string): string {
  return foldCase(label)
    .replaceAll("\ufe0f", "")
    .replace(/[-_.:/\s]+/g, "-");
}
