import { matchesName } from "../../util/globs.ts";
import { foldSeparators } from "../config/guards/names.ts";
import { type Rule, SEVERITIES, type Severity } from "../config/policy-schema.ts";
import type { Bump } from "../dependencies/types.ts";
import { heldNames } from "./held-names.ts";

/** What only GitHub knows about a change. Offline it is empty, and a rule that asks for any of it never matches. */
export interface Scope {
  repo?: string;
  /** The gravest alert that the bump closes. */
  fixes?(bump: Bump): Severity | undefined;
}

const FAMILIES: Record<string, string> = { pnpm: "npm", yarn: "npm", bun: "npm", poetry: "pip", uv: "pip" };
/** Their registries take `-`, `_` and `.` for the same letter. On npm those are different packages. */
const FOLDS_SEPARATORS = ["pip", "cargo"];

export function familyOf(ecosystem: string): string {
  return FAMILIES[ecosystem] ?? ecosystem;
}

export function isAtLeast(severity: Severity, least: Severity): boolean {
  return SEVERITIES.indexOf(severity) >= SEVERITIES.indexOf(least);
}

export function matchesRule({ match = {} }: Rule, bump: Bump, scope: Scope): boolean {
  const { ecosystem, package: packages, repo, type, fixes } = match;
  const fixed = fixes && scope.fixes?.(bump);
  return (
    (!ecosystem || ecosystem.some((name) => name === bump.ecosystem || name === familyOf(bump.ecosystem))) &&
    (!packages || matchesPackage(bump, packages)) &&
    (!repo || (scope.repo !== undefined && matchesName(scope.repo, repo))) &&
    (!type || type.includes(bump.type)) &&
    (!fixes || (fixed !== undefined && isAtLeast(fixed, fixes)))
  );
}

/** Whether the rule matches if its names are read as widely as `steward.hold` reads them. Such a match may only tighten. */
export function mayMeanBump({ match: { package: packages, ...rest } = {} }: Rule, bump: Bump, scope: Scope): boolean {
  return (
    matchesRule({ match: rest }, bump, scope) &&
    (!packages || matchesPackage(bump, packages) || heldNames(packages)(bump))
  );
}

function matchesPackage({ ecosystem, name }: Bump, patterns: readonly string[]): boolean {
  if (FOLDS_SEPARATORS.includes(familyOf(ecosystem))) {
    return matchesName(foldSeparators(name), patterns.map(foldSeparators));
  }
  const names = ecosystem === "actions" ? [name, name.split("/").slice(0, 2).join("/")] : [name];
  return names.some((one) => matchesName(one, patterns));
}
