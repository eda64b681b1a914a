import { listPaths } from "../../shared/adapters/github/files.ts";
import { listLabels } from "../../shared/adapters/github/issues.ts";
import { idleGuards } from "../../shared/core/config/idle-guards.ts";
import type { RepositoryConfig } from "../../shared/core/config/repository-config.ts";
import { unclearGuards } from "../../shared/core/config/warnings.ts";
import { type Diagnosis, fail, warn } from "./diagnosis.ts";
import type { Repository } from "./stalls.ts";

/** The guards in a repository's own file that hold everything, or nothing. */
export async function checkGuards(
  { name, client }: Repository,
  tip: string,
  own: RepositoryConfig,
): Promise<Diagnosis[]> {
  const unclear = unclearGuards(own);
  if (unclear.length > 0)
    return unclear.map((problem) => fail(name, problem, "Rewrite it. Until then nothing is merged."));
  const [paths, labels] = await Promise.all([
    (own.gate?.protectedPaths ?? own.checks) && listPaths(client, tip),
    own.gate?.blockingLabels && listLabels(client),
  ]);
  return idleGuards(own, { paths, labels }).map((problem) =>
    warn(name, problem, "Correct its spelling, unless it is for one that does not exist yet."),
  );
}
