import { cp, mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type GitOptions, git } from "./git.ts";

/** The top of the working tree, or the directory itself for a bare repository. */
export async function repositoryRoot(directory: string): Promise<string> {
  const isInside = await git(directory, ["rev-parse", "--is-inside-work-tree"]);
  return isInside === "true" ? git(directory, ["rev-parse", "--show-toplevel"]) : directory;
}

/** Tracked or not, but not what git ignores. */
export async function listWorkingPaths(root: string): Promise<string[]> {
  const listed = await git(root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  return listed.split("\0").filter(Boolean);
}

function gitPath(root: string, name: string): Promise<string> {
  return git(root, ["rev-parse", "--path-format=absolute", "--git-path", name]);
}

/**
 * Records the working tree, untracked files included, as a git tree. The index and the new objects live in a
 * temporary folder, so the repository is left as it was; `options` lets git see them.
 */
export async function withWorkingTree<Result>(
  root: string,
  use: (tree: string, options: GitOptions) => Promise<Result>,
): Promise<Result> {
  const scratch = await mkdtemp(join(tmpdir(), "signalbox-tree-"));
  try {
    const env = {
      GIT_INDEX_FILE: join(scratch, "index"),
      GIT_OBJECT_DIRECTORY: join(scratch, "objects"),
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(await gitPath(root, "objects")),
    };
    await mkdir(env.GIT_OBJECT_DIRECTORY);
    // Git compares the index's own time with its entries' to notice an edit made in the same second.
    await cp(await gitPath(root, "index"), env.GIT_INDEX_FILE, { preserveTimestamps: true }).catch((error) => {
      if (error.code !== "ENOENT") throw error;
    });
    const untracked = await git(root, ["ls-files", "-z", "--others", "--exclude-standard"], { env });
    const nestedRepositories = untracked.split("\0").filter((path) => path.endsWith("/"));
    const input = [".", ...nestedRepositories.map((path) => `:(exclude,literal)${path}`)].join("\0");
    const settings = ["core.splitIndex=false", "core.safecrlf=false", "core.hooksPath=/dev/null"].flatMap((setting) => [
      "-c",
      setting,
    ]);
    await git(root, [...settings, "add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul"], { env, input });
    return await use(await git(root, [...settings, "write-tree"], { env }), { env });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
