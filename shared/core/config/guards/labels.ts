import { literalParentheses, matchesName, matchesText } from "../../../util/globs.ts";
import { isPlainGlob, spellings, withChoices } from "../entries.ts";
import { foldCase, withOptional } from "./readings.ts";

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
