import { matchesText } from "../../util/globs.ts";
import { splitEntries } from "../config/entries.ts";
import { guardedNames } from "../config/guards/names.ts";
import type { Bump } from "../dependencies/types.ts";

/** Whether a list of packages to hold covers a bump, which may not go by its package's name. */

type Named = Pick<Bump, "ecosystem" | "name">;

/** Such as `org.example:widget` or `Example4.{Widget,Gadget}`, unlike `react`, `node:22.1` or `@types/node`. */
const DOTTED_NAME = /^[^/@=<>~^]*([a-z]\d*|[*?}\]])[.:][a-z*?{[]/i;
/** A Go module, an image or another ecosystem's package. */
const OTHER_ADDRESS = /^([^/]*\.(com|org|io|in|dev|net|example)(:\d+)?|pkg:(?!maven|nuget)\w+|\w+:@[^/]*)\//i;

const MAX_WORDS = 20;

/** A Maven or MSBuild property stands in its name, so the package is unknown. */
export function isUnnamed({ ecosystem, name }: Named): boolean {
  if (ecosystem === "maven") return !name.includes(":") || name.includes("${");
  return ecosystem === "nuget" && /.PackageVersion$|\$\(/.test(name);
}

export function heldNames(items: readonly string[]): (bump: Named) => boolean {
  const isListed = guardedNames(items);
  const entries = splitEntries(items);
  const hasDottedName = entries.some((entry) => DOTTED_NAME.test(entry) && !OTHER_ADDRESS.test(entry));
  function isInProperty(name: string): boolean {
    const words = name
      .split(/[\W_]+|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/)
      .filter(Boolean)
      .slice(0, MAX_WORDS);
    const stretches = words.flatMap((_, from) =>
      words.slice(from).map((_, more) => words.slice(from, from + more + 1)),
    );
    return stretches.flatMap((some) => [some.join("-"), some.join("")]).some(isListed);
  }
  // Another file defines the rest of an artifact such as `widget_${scala}`.
  function mayBeArtifact(name: string): boolean {
    const artifact = name.split(":")[1]?.replace(/\$\{[^}]*\}/g, "*");
    return artifact !== undefined && entries.some((entry) => matchesText(entry, [artifact]));
  }
  return ({ name, ecosystem }) =>
    isListed(name) || (isUnnamed({ name, ecosystem }) && (hasDottedName || isInProperty(name) || mayBeArtifact(name)));
}
