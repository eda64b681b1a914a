import { ensureCheckRun } from "../../adapters/github/check-runs.ts";
import { readConfigFile } from "../../adapters/github/files.ts";
import { namedChecks } from "../../core/config/parse.ts";
import { GATE_CHECK, REVIEW_CHECK } from "../../core/gate/check-names.ts";
import type { JobOf } from "../../core/jobs/jobs.ts";
import type { CheckRun } from "../../core/pull/types.ts";
import { renderRepositoryCheck } from "../../core/render/summary.ts";
import { loadLayers } from "../pull/shared-policy.ts";
import type { GitHubServices } from "../runtime/github.ts";
import { withCommitLease } from "../runtime/lease.ts";

/** A required check must also report on a merge queue's commit. Each pull request in it was judged before it entered. */
export function concludeMergeGroup(
  services: GitHubServices,
  { repository, sha, baseSha }: JobOf<"merge-group">,
): Promise<string> {
  return withCommitLease(services, repository.repoId, sha, async () => {
    const { pulls, queueRuns } = services.store.commit(repository.repoId, sha);
    // GitHub counts the newest run of a name, so these would stand in for that pull request's real results.
    if ((await pulls.list()).length > 0) return "a pull request has had this commit";
    const client = await services.github.repository(repository);
    const file = await readConfigFile(client, baseSha);
    const { config, problems } = await loadLayers(services, file);
    // The repair of an invalid file needs its checks too.
    const unread = problems.length > 0 ? [file, await readConfigFile(client, sha)] : [];
    const names = [...config.checks.map(({ name }) => name), ...unread.flatMap((one) => namedChecks(one?.text ?? ""))];
    const reason = "Judged on each pull request before it entered the merge queue.";
    const runs: CheckRun[] = [
      ...[GATE_CHECK, REVIEW_CHECK].map((name) => ({
        name,
        conclusion: "neutral" as const,
        title: "Not judged",
        summary: reason,
      })),
      ...[...new Set(names)].map((name) => renderRepositoryCheck({ name, status: "skipped", reason }, {})),
    ];
    for (const run of runs) await ensureCheckRun(client, queueRuns, sha, run);
    return `concluded ${runs.length} checks on a merge group`;
  });
}
