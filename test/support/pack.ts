import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

/** Packing builds `dist`, so one build serves every test of the command, the bundles and the tarball. */
export default async function pack({ provide }) {
  const directory = await mkdtemp(join(tmpdir(), "signalbox-pack-"));
  const args = ["pack", "--silent", "--offline", "--pack-destination", directory];
  const { stdout } = await promisify(execFile)("npm", args);
  provide("built", { tarball: join(directory, stdout.trim()), command: "dist/lib/cli/main.js" });
  return () => rm(directory, { recursive: true });
}
