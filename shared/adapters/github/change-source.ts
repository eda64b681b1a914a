import { once } from "node:events";
import { Parser, type ReadEntry } from "tar";
import { lastEventIdOf } from "../../core/pull/history.ts";
import type { Pull } from "../../core/pull/types.ts";
import { MAX_FILE_BYTES } from "../../core/review/limits.ts";
import type { TreeReader } from "../../core/review/snapshot.ts";
import type { ChangeSource } from "../../core/review/types.ts";
import { Wait } from "../../util/errors.ts";
import type { RepositoryClient } from "./client.ts";
import { COMPARE_FILE_LIMIT, compare, listPullFiles, readFiles } from "./files.ts";
import { readPull } from "./pull.ts";

const MAX_TARBALL_BYTES = 300_000_000;

/** A pull request as the review engine reads it, pinned to the head in `pull`. */
export async function pullSource(client: RepositoryClient, pull: Pull): Promise<ChangeSource & { mergeBase: string }> {
  const compared = await compare(client, pull.baseSha, pull.head);
  const isCut = compared.files.length >= COMPARE_FILE_LIMIT;
  const files = isCut ? await allFilesOf(client, pull) : compared.files;
  const commits = { before: compared.mergeBase, after: pull.head, trusted: pull.baseSha };
  return {
    title: pull.title,
    description: pull.body,
    mergeBase: compared.mergeBase,
    files,
    totalFiles: isCut ? pull.changedFiles : files.length,
    read: (side, paths) =>
      readFiles(
        client,
        paths.map((path) => ({ sha: commits[side], path })),
        MAX_FILE_BYTES,
      ),
  };
}

/** The longer list names no commit, so it counts only if nothing has moved by the time that it is read. */
async function allFilesOf(client: RepositoryClient, pull: Pull): Promise<ChangeSource["files"]> {
  const files = await listPullFiles(client, pull.number);
  const now = await readPull(client, pull.number, {});
  if (now.head !== pull.head || now.base !== pull.base || lastEventIdOf(now) !== lastEventIdOf(pull))
    throw new Wait("the pull request changed while its files were being read", 5);
  return files;
}

/** Streams a commit's tarball. Nothing touches the disk, and links are never followed. */
export function tarballReader({ octokit, at }: RepositoryClient, sha: string): TreeReader {
  return async function* (wants) {
    const ready: { path: string; bytes: Buffer }[] = [];
    const parser = new Parser({
      strict: true,
      onReadEntry(entry: ReadEntry) {
        const path = entry.path.slice(entry.path.indexOf("/") + 1);
        const chunks: Buffer[] = [];
        if (entry.type !== "File" || !wants(path, entry.size)) return void entry.resume();
        entry.on("end", () => ready.push({ path, bytes: Buffer.concat(chunks) }));
        entry.on("data", (chunk) => chunks.push(chunk));
      },
    });
    const ended = once(parser, "end");
    // A failure is reported by the await below, not as an unhandled rejection in the meantime.
    ended.catch(() => {});

    const request = { parseSuccessResponseBody: false };
    const { data } = await octokit.repos.downloadTarballArchive({ ...at, ref: sha, request });
    let downloaded = 0;
    for await (const chunk of data as AsyncIterable<Uint8Array>) {
      downloaded += chunk.length;
      if (downloaded > MAX_TARBALL_BYTES) throw new Error("the repository's tarball is over 300 MB");
      parser.write(Buffer.from(chunk));
      yield* ready.splice(0);
    }
    parser.end();
    await ended;
    yield* ready;
  };
}
