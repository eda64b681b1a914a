import { createCheckRun } from "../events/checks.ts";
import { mergeIntoBranch } from "../events/merging.ts";
import { commitJson } from "../json/commits.ts";
import { latestRunsBySuite, outcomeOf, suiteState } from "../state/check-results.ts";
import { findCommit } from "../state/commits.ts";
import { found, GitHubError } from "../state/errors.ts";
import { created, type RestRoute, repositoryRoute } from "./route.ts";

export const landingRoutes: RestRoute[] = [
  repositoryRoute<{ base: string; head: string; commit_message?: string }>(
    "POST /merges",
    { needs: ["contents:write"], role: "write" },
    async ({ repository, caller, actor, body }) => {
      const { sha } = found(findCommit(repository, body.head), "Head does not exist");
      const message = body.commit_message ?? `Merge ${body.head} into ${body.base}`;
      const merge = await mergeIntoBranch(repository, { branch: body.base, sha, message }, caller, actor);
      return merge
        ? created(commitJson(repository, repository.history.get(merge)))
        : new Response(null, { status: 204 });
    },
  ),

  repositoryRoute(
    "POST /actions/runs/{run_id}/rerun-failed-jobs",
    { needs: ["actions:write"], role: "write" },
    ({ repository, params }) => {
      const suite = found(repository.checkSuites.find(({ workflow }) => workflow?.runId === Number(params.run_id)));
      if (suiteState(repository, suite).status !== "completed")
        throw new GitHubError(403, "This workflow is already running");
      const failed = latestRunsBySuite(repository, suite.sha).filter(
        (run) => run.suite === suite && outcomeOf(run) === "failing",
      );
      if (failed.length === 0) throw new GitHubError(403, "This workflow run cannot be retried");
      suite.state = undefined;
      for (const run of failed) run.isWithdrawn = true;
      for (const { name, detailsUrl } of failed) createCheckRun(repository, suite.sha, suite, { name, detailsUrl });
      return created({});
    },
  ),
];
