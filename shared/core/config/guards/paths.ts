import { pathMatcher } from "../../../util/globs.ts";
import { alternatives, isPlainGlob, withChoices } from "../entries.ts";
import { asRegularExpressions, foldCase, prefixesOf, readings, withOptional } from "./readings.ts";

/** Other tools' ways to say "at any depth": `**.md`, `.*` for the first folders, and `...` after a folder. */
function asGlob(entry: string): string {
  return entry
    .replace(/^\.[*+]\/(?=.*[\p{L}\p{N}])/u, "**/")
    .replace(/\*\*(?=[^/*])/g, "**/*")
    .replace(/\/\.\.\.$|\/\.(?=\/)/g, "");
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
