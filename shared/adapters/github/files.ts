import type { ConfigFile } from "../../core/config/paths.ts";
import { CONFIG_PATHS } from "../../core/config/paths.ts";
import type { ChangedFile, StoredFile } from "../../core/pull/types.ts";
import type { RepositoryClient } from "./client.ts";
import { queryRepository, withSmallerPages } from "./graphql.ts";

interface RawFile {
  filename: string;
  previous_filename?: string;
  status: string;
  additions: number;
  deletions: number;
  patch?: string;
  sha: string | null;
}

/** GitHub lists no more files than this for a comparison. */
export const COMPARE_FILE_LIMIT = 300;

/** Pinned to both commits, so a push in between cannot mix two versions. */
export async function compare(
  { octokit, at }: RepositoryClient,
  base: string,
  head: string,
): Promise<{ mergeBase: string; isBehind: boolean; commitCount: number; files: ChangedFile[] }> {
  const { data } = await octokit.repos.compareCommitsWithBasehead({
    ...at,
    basehead: `${base}...${head}`,
    per_page: 1,
  });
  return {
    mergeBase: data.merge_base_commit.sha,
    isBehind: data.behind_by > 0,
    commitCount: data.ahead_by,
    files: (data.files ?? []).map(toChangedFile),
  };
}

/** Up to 3,000 files, of whatever the head is when each page is read. */
export async function listPullFiles({ octokit, at }: RepositoryClient, number: number): Promise<ChangedFile[]> {
  const files = await octokit.paginate(octokit.pulls.listFiles, { ...at, pull_number: number, per_page: 100 });
  return files.map(toChangedFile);
}

function toChangedFile({
  filename,
  previous_filename,
  status,
  additions,
  deletions,
  patch,
  sha,
}: RawFile): ChangedFile {
  const kind = status === "added" || status === "removed" || status === "renamed" ? status : "modified";
  return {
    path: filename,
    ...(status === "renamed" && { previousPath: previous_filename }),
    status: status === "copied" ? "added" : kind,
    additions,
    deletions,
    patch,
    oid: sha ?? undefined,
  };
}

/** Every file of a commit; undefined when GitHub cuts the list short. */
export async function listPaths({ octokit, at }: RepositoryClient, commit: string): Promise<string[] | undefined> {
  const { data } = await octokit.git.getTree({ ...at, tree_sha: commit, recursive: "true" });
  return data.truncated ? undefined : data.tree.filter(({ type }) => type === "blob").map(({ path }) => path);
}

export interface FileAt {
  sha: string;
  path: string;
  withoutText?: boolean;
  mayBeFolder?: boolean;
}

interface RawEntry {
  mode: number;
  oid: string;
  type: string;
  object: { text?: string | null; byteSize?: number; isBinary?: boolean | null; isTruncated?: boolean } | null;
}

/** Reads many files in one request. Answers in order; undefined where there is no file. */
export function readFiles(
  client: RepositoryClient,
  files: readonly FileAt[],
  maxBytes: number,
): Promise<(StoredFile | undefined)[]> {
  return withSmallerPages([100, 10, 1], (size) => readInBatches(client, files, maxBytes, size));
}

async function readInBatches(
  client: RepositoryClient,
  files: readonly FileAt[],
  maxBytes: number,
  size: number,
): Promise<(StoredFile | undefined)[]> {
  const found: (StoredFile | undefined)[] = [];
  for (let start = 0; start < files.length; start += size) {
    const batch = files.slice(start, start + size);
    const answer = await queryRepository<Record<string, { file: RawEntry | null } | null>>(client, {
      fields: batch
        .map(
          (
            { withoutText },
            index,
          ) => `f${index}: object(oid: $sha${index}) { ... on Commit { file(path: $path${index}) {
            mode oid type object { ... on Blob { ${maxBytes > 0 && !withoutText ? "text" : ""} byteSize isBinary isTruncated } }
          } } }`,
        )
        .join("\n"),
      variables: Object.fromEntries(
        batch.flatMap(({ sha, path }, index) => [
          [`sha${index}`, ["GitObjectID!", sha]],
          [`path${index}`, ["String!", path]],
        ]),
      ),
      tolerate: ({ type, path }) => type === "NOT_FOUND" && path?.at(-1) === "file",
    });
    for (const [index, { sha, withoutText, mayBeFolder }] of batch.entries()) {
      const commit = answer[`f${index}`];
      if (!commit) throw new Error(`GitHub does not have commit ${sha}`);
      const entry = commit.file;
      found.push(
        entry && (mayBeFolder || entry.type !== "tree")
          ? await toStoredFile(client, entry, withoutText ? 0 : maxBytes)
          : undefined,
      );
    }
  }
  return found;
}

async function toStoredFile({ octokit, at }: RepositoryClient, entry: RawEntry, maxBytes: number): Promise<StoredFile> {
  const { text, byteSize: size = 0, isBinary, isTruncated } = entry.object ?? {};
  const file = { mode: entry.mode.toString(8), oid: entry.oid, size, isBinary: Boolean(isBinary) };
  if (entry.type !== "blob" || isBinary || size > maxBytes || maxBytes === 0) return file;
  if (typeof text === "string" && !isTruncated) return { ...file, text };
  const { data } = await octokit.git.getBlob({ ...at, file_sha: entry.oid });
  return { ...file, text: Buffer.from(data.content, "base64").toString() };
}

/** For work that has no pull request to read it with. `HEAD` is the default branch. */
export async function readConfigFile(
  client: RepositoryClient,
  revision: string,
  paths: readonly string[] = CONFIG_PATHS,
): Promise<ConfigFile | undefined> {
  const found = await queryRepository<Record<string, { text?: string | null } | null>>(client, {
    fields: paths.map((_, index) => `f${index}: object(expression: $file${index}) { ... on Blob { text } }`).join(" "),
    variables: Object.fromEntries(paths.map((path, index) => [`file${index}`, ["String!", `${revision}:${path}`]])),
  });
  return paths.flatMap((path, index) =>
    found[`f${index}`] ? [{ path, text: found[`f${index}`]?.text ?? "\0" }] : [],
  )[0];
}
