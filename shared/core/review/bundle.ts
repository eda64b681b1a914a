import { posix } from "node:path";
import { pathMatcher } from "../../util/globs.ts";
import { plural, startOf } from "../../util/text.ts";
import type { Config } from "../config/effective.ts";
import type { ChangedFile, StoredFile } from "../pull/types.ts";
import { roleOf, skipRules } from "./file-kinds.ts";
import { MAX_FILE_BYTES, MAX_FILES, MAX_PATCH_BYTES, MAX_TOTAL_BYTES } from "./limits.ts";
import { changedLines, computePatch } from "./patch.ts";
import { patchKeyOf } from "./patch-key.ts";
import type { Bundle, ChangeSource, Gap, Guidance, ManifestEntry, ReviewFile, SkipReason } from "./types.ts";

const GUIDANCE_NAMES = ["REVIEW.md", "AGENTS.md", "CLAUDE.md"];
const ATTRIBUTES_NAME = ".gitattributes";
const MAX_GUIDANCE_LENGTH = 24_000;
const MAX_DIRECTORIES = 100;
const ROLE_ORDER = ["workflow", "source", "config", "test", "docs"];

/** Reads a change into the form that the model stages work on. Comments and earlier findings start empty. */
export async function buildBundle(source: ChangeSource, config: Config): Promise<Bundle> {
  const trusted = await readTrustedFiles(source);
  const skipReasonOf = skipRules(trusted.filter(({ path }) => posix.basename(path) === ATTRIBUTES_NAME));
  const isIgnored = pathMatcher(config.review.ignore);

  const changes = source.files.map(({ patch, ...listed }) => {
    // A file that leaves an ignored path is shown as new, since its diff would show what it held there.
    const isNew = listed.status === "added" || isIgnored(listed.previousPath ?? listed.path);
    const file = { ...listed, patch: isNew && listed.previousPath ? undefined : patch };
    const skipped = isIgnored(file.path) ? "ignored" : skipReasonOf(file.path);
    return { file, isNew, entry: { ...listed, role: roleOf(file.path), skipped } as ManifestEntry };
  });
  // When not everything fits, the riskiest kinds of file are the ones reviewed.
  const wanted = changes
    .filter(({ entry }) => !entry.skipped)
    .sort((one, other) => ROLE_ORDER.indexOf(one.entry.role) - ROLE_ORDER.indexOf(other.entry.role));
  for (const { entry } of wanted.splice(MAX_FILES)) entry.skipped = "over-limit";

  const after = await readSide(
    source,
    "after",
    wanted.map(({ file }) => file.status !== "removed" && file.path),
  );
  const before = await readSide(
    source,
    "before",
    wanted.map(({ file, isNew }) => file.patch === undefined && !isNew && (file.previousPath ?? file.path)),
  );
  const files: ReviewFile[] = [];
  let totalBytes = 0;
  for (const [index, { file, entry }] of wanted.entries()) {
    const loaded = toReviewFile(entry, file, before[index], after[index]);
    if (typeof loaded !== "string") totalBytes += loaded.patch.length + (loaded.content?.length ?? 0);
    if (typeof loaded === "string") entry.skipped = loaded;
    else if (totalBytes > MAX_TOTAL_BYTES) entry.skipped = "over-limit";
    else files.push(loaded);
  }

  return {
    title: source.title,
    description: source.description,
    manifest: changes.map(({ entry }) => entry),
    unlistedFiles: Math.max(0, source.totalFiles - source.files.length),
    files: files.sort((one, other) => (one.path < other.path ? -1 : 1)),
    guidance: guidanceFrom(trusted, config),
    config: { review: config.review, checks: config.checks },
    comments: [],
    known: [],
  };
}

/** The limits that this change ran into. */
export function limitGaps({ manifest, unlistedFiles }: Bundle): Gap[] {
  function skippedAs(reason: SkipReason): string[] {
    return manifest.filter(({ skipped }) => skipped === reason).map(({ path }) => path);
  }
  const gaps: Gap[] = [
    {
      paths: skippedAs("too-large"),
      reason: `a file is over ${MAX_FILE_BYTES / 1000} KB, or its diff over ${MAX_PATCH_BYTES / 1000} KB`,
      kind: "limit",
    },
    {
      paths: skippedAs("over-limit"),
      reason: `one review covers at most ${MAX_FILES} files and ${MAX_TOTAL_BYTES / 1e6} MB`,
      kind: "limit",
    },
  ];
  const unlisted: Gap = {
    paths: [],
    reason: `GitHub does not list ${plural(unlistedFiles, "further file")}`,
    kind: "limit",
  };
  return [...gaps.filter(({ paths }) => paths.length > 0), ...(unlistedFiles > 0 ? [unlisted] : [])];
}

async function readSide(
  source: ChangeSource,
  side: "before" | "after",
  paths: readonly (string | false)[],
): Promise<(StoredFile | undefined)[]> {
  const found = await source.read(
    side,
    paths.filter((path) => path !== false),
  );
  let next = 0;
  return paths.map((path) => (path === false ? undefined : found[next++]));
}

function toReviewFile(
  entry: ManifestEntry,
  file: ChangedFile,
  before: StoredFile | undefined,
  after: StoredFile | undefined,
): ReviewFile | SkipReason {
  const sides = [before, after].filter((side) => side !== undefined);
  if (sides.some(({ mode }) => mode === "160000")) return "submodule";
  if (sides.some(({ isBinary }) => isBinary)) return "binary";
  if (sides.some(({ text }) => text === undefined)) return "too-large";
  const patch = file.patch ?? computePatch(before?.text ?? "", after?.text ?? "");
  if (patch.length > MAX_PATCH_BYTES) return "too-large";
  if (file.patch === undefined) {
    const changed = changedLines(patch);
    entry.additions = changed.filter(({ kind }) => kind === "+").length;
    entry.deletions = changed.length - entry.additions;
  }
  return {
    ...entry,
    patch,
    isPatchComputed: file.patch === undefined,
    patchKey: patchKeyOf(file, patch, after?.text),
    content: patch === "" ? undefined : after?.text,
  };
}

/** Guidance and attributes in every folder above a changed file, outermost first, from the base branch. */
async function readTrustedFiles(source: ChangeSource): Promise<{ path: string; text: string }[]> {
  const directories = new Set([""]);
  for (const { path } of source.files) {
    for (let folder = posix.dirname(path); folder !== "."; folder = posix.dirname(folder))
      directories.add(`${folder}/`);
  }
  const paths = [...directories]
    .sort((one, other) => one.split("/").length - other.split("/").length)
    .slice(0, MAX_DIRECTORIES)
    .flatMap((directory) => [ATTRIBUTES_NAME, ...GUIDANCE_NAMES].map((name) => directory + name));
  const found = await source.read("trusted", paths);
  return paths.flatMap((path, index) => {
    const { text, mode } = found[index] ?? {};
    // CLAUDE.md is often a link to AGENTS.md.
    return text && mode !== "120000" ? [{ path, text }] : [];
  });
}

function guidanceFrom(trusted: readonly { path: string; text: string }[], config: Config): Guidance[] {
  const fromFiles = trusted
    .filter(({ path }) => GUIDANCE_NAMES.includes(posix.basename(path)))
    .map(({ path, text }) => ({
      source: path,
      text: text.length > MAX_GUIDANCE_LENGTH ? `${startOf(text, MAX_GUIDANCE_LENGTH)}\n[the rest is not shown]` : text,
      paths: path.includes("/") ? [`/${posix.dirname(path).replace(/[*?[\]{}]/g, "[$&]")}`] : undefined,
    }));
  return [
    ...fromFiles,
    ...config.review.instructions.map((instruction) => ({ source: "configuration", ...instruction })),
  ];
}
