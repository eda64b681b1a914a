import { splitEntries } from "./entries.ts";
import { guardedLabels } from "./guards/labels.ts";
import { guardedPaths } from "./guards/paths.ts";
import type { RepositoryConfig } from "./repository-config.ts";

/** A misspelt guard is as valid as a right one. Only the repository's own files and labels can tell them apart. */

/** A list that is absent could not be read, and says nothing. */
export interface Contents {
  paths?: readonly string[];
  labels?: readonly string[];
}

/** For a repository's own file: the layers above it speak of other repositories too. */
export function idleGuards({ gate, checks = [] }: RepositoryConfig, { paths, labels }: Contents): string[] {
  const files = { what: "file", names: paths, covers: coversFile };
  const guards = [
    { key: "gate.protectedPaths", items: gate?.protectedPaths, ...files },
    ...checks.map(({ name, when }) => ({ key: `\`when\` of the check ${name}`, items: when, ...files })),
    { key: "gate.blockingLabels", items: gate?.blockingLabels, what: "label", names: labels, covers: coversLabel },
  ];
  return guards.flatMap(({ key, items = [], what, names, covers }) =>
    splitEntries(items)
      .filter((entry) => names && !covers(entry, names))
      .map((entry) => `${key} has ${JSON.stringify(entry)}, which matches no ${what} in the repository`),
  );
}

/** Each word is a guard too, and one that matches must not hide that the path as a whole does not. */
function coversFile(entry: string, paths: readonly string[]): boolean {
  const covers = (glob: string) => paths.some(guardedPaths([glob]));
  return covers(entry.replaceAll(" ", "[[:space:]]")) || entry.split(/\s+/).every(covers);
}

function coversLabel(entry: string, labels: readonly string[]): boolean {
  return labels.some(guardedLabels([entry]));
}
