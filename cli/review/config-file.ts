import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import type { OuterLayers } from "../../shared/adapters/git/dependency-change.ts";
import { listWorkingPaths, repositoryRoot } from "../../shared/adapters/git/working-tree.ts";
import { type Config, effectiveConfig } from "../../shared/core/config/effective.ts";
import { idleGuards } from "../../shared/core/config/idle-guards.ts";
import type { Layer, LayerName } from "../../shared/core/config/layers.ts";
import { describeProblem, parseConfig } from "../../shared/core/config/parse.ts";
import { CONFIG_PATHS, POLICY_PATH } from "../../shared/core/config/paths.ts";
import type { RepositoryConfig } from "../../shared/core/config/repository-config.ts";
import { warningsAbout } from "../../shared/core/config/warnings.ts";
import { messageOf } from "../../shared/util/errors.ts";
import { plural } from "../../shared/util/text.ts";
import { type Environment, localSettings } from "../settings.ts";

async function findConfigFile(): Promise<string | undefined> {
  const root = await repositoryRoot(".").catch(() => ".");
  return CONFIG_PATHS.map((path) => relative(".", join(root, path))).find(existsSync);
}

/** The files of the repository that holds this one, if any does. */
function pathsBeside(path: string): Promise<string[] | undefined> {
  return repositoryRoot(dirname(path)).then(listWorkingPaths, () => undefined);
}

async function readValid(path: string, layer: LayerName): Promise<RepositoryConfig> {
  const text = await readFile(path, "utf8").catch((error) => {
    throw new Error(`cannot read ${path}: ${messageOf(error)}`);
  });
  const { config, problems } = parseConfig(text, layer);
  if (problems.length === 0) return config;
  const lines = problems.map((problem) => describeProblem(path, problem));
  throw new Error(`${plural(problems.length, "problem")}:\n${lines.join("\n")}`);
}

/** `--policy` stands for both layers that may loosen. Without it, the deployment's defaults apply, if they are given. */
export async function outerLayers(path: string | undefined, env: Environment): Promise<OuterLayers> {
  const { defaults, releases } = localSettings(env);
  const { sameRegistry } = releases;
  if (path === undefined) return { defaults, sameRegistry };
  return { defaults: {}, sameRegistry, shared: { config: await readValid(path, "policy"), problems: [] } };
}

export async function checkConfigFile(
  named: string | undefined,
  layer: "policy" | "repository",
  env: Environment,
): Promise<{ path?: string; config: Config; warnings: string[] }> {
  const { defaults } = localSettings(env);
  const path = named ?? (layer === "policy" ? POLICY_PATH : await findConfigFile());
  const own = path === undefined ? {} : await readValid(path, layer);
  const layers: Layer[] = [
    { name: "deployment", config: defaults },
    { name: layer, config: own },
  ];
  const config = layer === "policy" ? effectiveConfig(defaults, {}, own) : effectiveConfig(defaults, own);
  const paths = layer === "repository" && path !== undefined ? await pathsBeside(path) : undefined;
  return { path, config, warnings: [...warningsAbout(layers, Date.now()), ...idleGuards(own, { paths })] };
}
