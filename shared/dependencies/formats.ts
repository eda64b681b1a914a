import { packageJson } from "./ecosystems/javascript.ts";
import { npmLock } from "./ecosystems/npm.ts";
import type { Format } from "./model.ts";

const FORMATS: readonly Format[] = [packageJson, npmLock];

/** A manifest below these directories is someone else's code. */
const VENDORED = /(^|\/)node_modules\//;

export function formatOf(path: string): Format | undefined {
  return VENDORED.test(path) ? undefined : FORMATS.find(({ pattern }) => pattern.test(path));
}

export function isDependencyFile(path: string): boolean {
  return formatOf(path) !== undefined;
}
