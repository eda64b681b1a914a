import { matchesName } from "../../../util/globs.ts";
import { withChoices } from "../entries.ts";
import { asRegularExpressions, prefixesOf, readings } from "./readings.ts";

export const ECOSYSTEM_PREFIX =
  /^(pkg:\w+\/|node_modules\/|(npm|jsr|pnpm|yarn|bun|pip|pypi|poetry|uv|cargo|gem|rubygems|bundler|go|gomod|maven|gradle|nuget|composer|docker|(github-)?actions|pre-commit|toolchain):(\/\/)?)/i;

const USUAL_HOST = /^(([\w.-]+\/)*library\/|docker\.io\/|(https:\/\/|git@)?github\.com[/:])/i;

const SSH_HOST = /^git@([^:/]+):/;

/** Dependabot names an image without its registry. */
const ANY_HOST = /^(\w+:\/\/)?[^/]*[.:][^/]*\/(library\/|(?=.+\/.))/;

export function foldSeparators(name: string): string {
  return name.replace(/[-_.]+/g, "-");
}

/** People call a Go module, an image or an action by any stretch of its path. An npm scope is part of the name, though YAML tempts them to drop its `@`. */
function stretchesOf(name: string): string[] {
  return name.startsWith("@") ? [...prefixesOf(name), name.slice(1)] : suffixesOf(name).flatMap(prefixesOf);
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
