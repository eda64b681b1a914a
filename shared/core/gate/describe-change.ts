import { formatOf } from "../dependencies/formats.ts";
import { inspectDependencyChange } from "../dependencies/inspect.ts";
import type { ChangedPath, DependencyChange, FileRequest, InspectOptions, Refusal } from "../dependencies/types.ts";
import type { ChangedFile, StoredFile } from "../pull/types.ts";
import { editOf } from "./file-edits.ts";
import { classify } from "./harmless-files.ts";
import { hasSettings, settingsProblem } from "./settings-edits.ts";
import type { Change, GateFile } from "./types.ts";

const REGULAR_FILE = "100644";
const SPECIAL_MODES: Record<string, [code: string, what: string]> = {
  "100755": ["executable", "executable"],
  "120000": ["symlink", "a symlink"],
  "160000": ["submodule", "a submodule"],
};
const MAX_DEPENDENCY_FILE_BYTES = 25_000_000;
const MAX_SETTINGS_FILE_BYTES = 200_000;

type Side = Pick<StoredFile, "mode" | "text"> & Partial<Pick<StoredFile, "oid">>;

/** Answers in order; undefined where there is no file. Text past `maxBytes` is left out. */
export type ReadSides = (requests: readonly FileRequest[], maxBytes: number) => Promise<(Side | undefined)[]>;

/** How far to look: a bump's manifests, the settings in lint files, or no file's text at all. */
export type Depth = "bump" | "settings" | "paths";

type ListedFile = ChangedPath & Pick<ChangedFile, "patch" | "oid">;

/** What a list of changed files does. The gate gives it GitHub's files, and the terminal git's. */
export async function describeChange(
  files: readonly ListedFile[],
  read: ReadSides,
  depth: Depth,
  options: InspectOptions,
): Promise<Change> {
  const known = new Map<string, Side | undefined>();

  async function load(requests: readonly FileRequest[], maxBytes: number): Promise<void> {
    const fresh = [...new Map(requests.map((request) => [keyOf(request), request]))].filter(([key]) => !known.has(key));
    const found = await read(
      fresh.map(([, request]) => request),
      maxBytes,
    );
    for (const [index, [key]] of fresh.entries()) known.set(key, found[index]);
  }

  async function readTexts(requests: readonly FileRequest[]): Promise<(string | undefined)[]> {
    await load(requests, MAX_DEPENDENCY_FILE_BYTES);
    // A file that exists but cannot be had as text must fail to parse, not pass for absent.
    return requests.map((request) => known.get(keyOf(request))).map((file) => file && (file.text ?? "\0"));
  }

  const inspected = depth === "bump" ? await inspectDependencyChange(files, readTexts, options) : undefined;
  const sides = files.flatMap(sidesOf);
  const mayPass = inspected ? inspected.versionOnly : sides.every(({ path }) => typeof classify(path) === "string");
  const needsText = depth === "settings" && sides.some(({ path }) => hasSettings(path));
  if (mayPass) await load(sides, needsText ? MAX_SETTINGS_FILE_BYTES : 0);

  const described = files.map((file): GateFile => {
    const { path, previousPath, status } = file;
    const found = sidesOf(file).map((side) => known.get(keyOf(side))?.mode);
    const modes = found.every((mode) => mode !== undefined) ? found : undefined;
    const before = known.get(keyOf({ side: "base", path: previousPath ?? path }));
    const isCompared = mayPass && depth !== "paths" && formatOf(path)?.kind !== "lockfile";
    return { path, previousPath, status, modes, edit: isCompared ? editOf(file, before?.oid) : undefined };
  });
  return {
    files: described,
    isComplete: true,
    dependencies: inspected && withModeProblems(inspected, described),
    unsafeSetting: inspected ? undefined : settingsProblem(files, (file) => known.get(keyOf(file))?.text),
  };
}

function keyOf({ side, path }: FileRequest): string {
  return `${side}:${path}`;
}

function sidesOf({ path, previousPath, status }: ChangedPath): FileRequest[] {
  return [
    ...(status === "added" ? [] : [{ side: "base" as const, path: previousPath ?? path }]),
    ...(status === "removed" ? [] : [{ side: "head" as const, path }]),
  ];
}

function withModeProblems(change: DependencyChange, files: readonly GateFile[]): DependencyChange {
  const refused = files.filter(({ modes }) => modes).flatMap((file) => modeProblemOf(file) ?? []);
  if (refused.length === 0) return change;
  const others = change.problems.filter(({ code }) => code !== "no-bump");
  return { ...change, versionOnly: false, problems: [...refused, ...others] };
}

/** Only a regular file that stays one is understood. */
export function modeProblemOf({ path, modes = [] }: GateFile): Refusal | undefined {
  const [before, after = before] = modes;
  if (before === REGULAR_FILE && after === REGULAR_FILE) return undefined;
  if (!before || !after) return { code: "unreadable", path, message: `the mode of ${path} could not be read` };
  const [code, what] = SPECIAL_MODES[after] ?? SPECIAL_MODES[before] ?? ["mode-change", "not a regular file"];
  return code === "executable" && before !== after
    ? { code: "mode-change", path, message: `the mode of ${path} changes from ${before} to ${after}` }
    : { code, path, message: `${path} is ${what}` };
}
