import { webUrl } from "../json/links.ts";
import { combinedState, latestRuns, latestStatuses, listedRuns, runsAt, suiteState } from "../state/check-results.ts";
import { GitHubError } from "../state/errors.ts";
import type { CheckRun, CheckSuite, CommitStatus, Repository } from "../state/types.ts";
import { actorNode, connection, guarded, identified, listOf, type Node, type Paging, type Viewer } from "./node.ts";

export function suiteNode(viewer: Viewer, repository: Repository, suite: CheckSuite): Node {
  const { app, workflow, createdAt } = suite;
  const { status, conclusion } = suiteState(repository, suite);
  return {
    ...identified("CheckSuite", suite),
    createdAt,
    status: status.toUpperCase(),
    conclusion: conclusion?.toUpperCase(),
    app: viewer.world.settings.privateApps.includes(app.slug)
      ? new GitHubError(403, "Resource not accessible by integration")
      : { databaseId: app.id, slug: app.slug, name: app.slug },
    checkRuns({ filterBy, ...paging }: Paging & { filterBy?: { checkType?: string } }) {
      const runs = (filterBy?.checkType === "ALL" ? runsAt : listedRuns)(repository, suite.sha);
      const own = runs.filter((run) => run.suite === suite);
      return connection(own, paging, (run) => runNode(viewer, repository, run));
    },
    workflowRun:
      workflow &&
      guarded(viewer, "actions:read", () => ({
        databaseId: workflow.runId,
        url: webUrl(repository, `/actions/runs/${workflow.runId}`),
        event: workflow.event,
        workflow: { databaseId: workflow.id, name: workflow.name },
      })),
  };
}

function runNode(viewer: Viewer, repository: Repository, run: CheckRun): Node {
  const { name, title, summary, text, externalId, detailsUrl, startedAt, completedAt } = run;
  return {
    ...identified("CheckRun", run),
    ...{ name, title, summary, text, externalId, detailsUrl, startedAt, completedAt },
    status: run.status.toUpperCase(),
    conclusion: run.conclusion?.toUpperCase(),
    checkSuite: () => suiteNode(viewer, repository, run.suite),
  };
}

function statusNode(status: CommitStatus): Node {
  const { context, description, targetUrl, createdAt } = status;
  return {
    ...identified("StatusContext", status),
    ...{ context, description, targetUrl, createdAt },
    state: status.state.toUpperCase(),
    creator: actorNode(status.creator),
  };
}

/** Lists the jobs of superseded runs too, but not those that a rerun withdrew. */
export function rollupNode(viewer: Viewer, repository: Repository, sha: string): Node | null {
  const statuses = latestStatuses(repository, sha);
  const runs = listedRuns(repository, sha).filter(({ suite }) => suite.workflow?.event !== "workflow_dispatch");
  const contexts = [...runs, ...statuses];
  if (contexts.length === 0) return null;
  return {
    state: combinedState([...latestRuns(repository, sha), ...statuses]).toUpperCase(),
    contexts: listOf(contexts, (item) =>
      "suite" in item
        ? guarded(viewer, "checks:read", () => runNode(viewer, repository, item))
        : guarded(viewer, "statuses:read", () => statusNode(item)),
    ),
  };
}
