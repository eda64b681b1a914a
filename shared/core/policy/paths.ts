import { someOf } from "../../util/text.ts";
import type { Policy } from "../config/effective.ts";
import { guardedPaths } from "../config/guards/paths.ts";
import type { Refusal } from "../dependencies/types.ts";
import { sourceOf } from "./terms.ts";

export function protectedPathHold(paths: readonly string[], { layers }: Pick<Policy, "layers">): Refusal | undefined {
  for (const { name, config } of layers) {
    const guarded = paths.filter(guardedPaths(config.gate?.protectedPaths ?? []));
    const [path] = guarded;
    if (path === undefined) continue;
    const source = sourceOf("gate.protectedPaths", name);
    const [message, lift] = [`${source.rule} covers ${someOf(guarded)}`, `remove it from ${source.rule}`];
    return { code: "protected-path", path, message, ...source, isFinal: true, lift };
  }
  return undefined;
}
