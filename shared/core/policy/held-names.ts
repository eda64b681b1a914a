import { splitEntries } from "../config/entries.ts";
import { guardedNames } from "../config/guards.ts";
import type { Bump } from "../dependencies/types.ts";

/** Whether a list of packages to hold covers a bump, which may not go by its package's name. */

type Named = Pick<Bump, "ecosystem" | "name">;

/** A Maven or MSBuild property stands in its name, so the package is unknown. */
export function isUnnamed({ ecosystem, name }: Named): boolean {
  if (ecosystem === "maven") return !name.includes(":") || name.includes("${");
  return ecosystem === "nuget" && /.PackageVersion$|\$\(/.test(name);
}

export function heldNames(items: readonly string[]): (bump: Named) => boolean {
  const isListed = guardedNames(items);
  // Such as `org.example:widget` or `Example4.Widget`, unlike `react` or `@types/node`.
  const hasDottedName = splitEntries(items).some((entry) =>
    /^(pkg:(maven|nuget)\/|[^/@=<>~^]*[a-z]\d*[.:][a-z*][^/]*$)/i.test(entry),
  );
  function isInProperty(name: string): boolean {
    const rest = name.replace(/[._-]?(package)?version[._-]?/gi, "");
    return [rest, ...rest.split("."), ...rest.split(/[\W_]+/)].some(isListed);
  }
  return (bump) => isListed(bump.name) || (isUnnamed(bump) && (hasDottedName || isInProperty(bump.name)));
}
