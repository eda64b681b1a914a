import { rm } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type BuildOptions, build } from "esbuild";
import { FUNCTION_NAMES } from "../infra/grants.ts";

export const PROJECT_ROOT = fileURLToPath(new URL("..", import.meta.url));

export const BUNDLE_OPTIONS = {
  absWorkingDir: PROJECT_ROOT,
  bundle: true,
  minify: true,
  platform: "node",
  target: "node24",
  format: "esm",
  outExtension: { ".js": ".mjs" },
  // The SDK's ES modules can be shaken, and what it imports lazily stays out of a cold start.
  mainFields: ["module", "main"],
  splitting: true,
  // CommonJS dependencies require Node's own modules.
  banner: { js: 'import{createRequire as _requireFor}from"node:module";const require=_requireFor(import.meta.url);' },
  logLevel: "error",
} satisfies BuildOptions;

/** Writes `<directory>/<function>/index.mjs`, with everything that it imports, for each function. */
export async function buildBundles(directory: string): Promise<void> {
  await rm(directory, { recursive: true, force: true });
  await Promise.all(
    FUNCTION_NAMES.map((name) =>
      build({ ...BUNDLE_OPTIONS, entryPoints: { index: `lambdas/${name}.ts` }, outdir: join(directory, name) }),
    ),
  );
}
