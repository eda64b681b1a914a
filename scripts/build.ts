import { execFile } from "node:child_process";
import { chmod, cp, rm } from "node:fs/promises";
import { join } from "node:path";
import { parseArgs, promisify } from "node:util";
import { buildBundles, PROJECT_ROOT } from "./bundles.ts";

/** The command and the construct as JavaScript with declarations, file for file, beside the data that they read. */
async function buildLibrary(directory: string): Promise<void> {
  await rm(directory, { recursive: true, force: true });
  for (const folder of ["cli", "infra", "lambdas", "shared"]) {
    const filter = (path: string) => !/\.tsx?$/.test(path);
    await cp(join(PROJECT_ROOT, folder), join(directory, folder), { recursive: true, filter });
  }
  const compiler = join(PROJECT_ROOT, "node_modules/typescript/bin/tsc");
  const args = [compiler, "--project", "tsconfig.build.json", "--outDir", directory];
  await promisify(execFile)(process.execPath, args, { cwd: PROJECT_ROOT });
  await chmod(join(directory, "cli/main.js"), 0o755);
}

const { values } = parseArgs({ options: { "bundles-only": { type: "boolean" } } });
await Promise.all([
  buildBundles(join(PROJECT_ROOT, "dist/bundles")),
  values["bundles-only"] ? undefined : buildLibrary(join(PROJECT_ROOT, "dist/lib")),
]);
