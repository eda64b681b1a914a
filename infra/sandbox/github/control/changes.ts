import { createCheckRun, createStatus, setSuiteState, suiteFor, updateCheckRun } from "../events/checks.ts";
import type { Files } from "../git/edit-tree.ts";
import { webUrl } from "../json/links.ts";
import { commitFiles } from "../state/commits.ts";
import type { Account, CheckRunFields, CheckSuite, CommitStatus, Repository, SuiteState } from "../state/types.ts";
import { ensureAccount } from "../state/world.ts";

export const MAINTAINER = "maintainer";
export const CONTRIBUTOR = "contributor";

export interface CommitOptions {
  files: Files;
  message?: string;
  author?: string;
  committer?: string;
  /** Bots sign unless told otherwise; people do not. */
  signed?: boolean;
  /** Who pushes: the author, unless given. */
  by?: string;
}

export interface CheckOptions {
  log?: string;
  name?: string;
  status?: "queued" | "in_progress" | "waiting" | "requested" | "pending" | "completed";
  conclusion?: string;
  app?: string;
  workflow?: string;
  event?: string;
  /** Any word: runs that differ in it are in different suites. */
  suite?: string;
  /** Adds another attempt instead of updating the run of that name. */
  rerun?: boolean;
  /** Adds a second job of that name, beside the first. */
  twin?: boolean;
  /** Posted by some workflow through the API, and not a job of the run that it is filed under. */
  posted?: boolean;
}

/** A check suite as a whole: for Actions, a workflow run. A `rerun` withdraws all its jobs. */
export type SuiteOptions = Omit<CheckOptions, "name" | "twin" | "posted">;

export interface StatusOptions extends Pick<CommitStatus, "context" | "state" | "description"> {
  by?: string;
}

export interface CheckRunView extends CheckRunFields {
  id: number;
  app: string;
}

export function accountOf({ world }: Repository, login = MAINTAINER): Account {
  return ensureAccount(world, login);
}

export function commitAs(
  repository: Repository,
  parent: string | undefined,
  options: CommitOptions,
  defaultAuthor = MAINTAINER,
): Promise<string> {
  const { files, signed, author = options.by ?? defaultAuthor, committer } = options;
  const message = options.message ?? `Update ${Object.keys(files)[0] ?? "nothing"}`;
  return commitFiles(repository, parent, {
    ...{ files, message, signed },
    author: accountOf(repository, author),
    committer: committer ? accountOf(repository, committer) : undefined,
  });
}

function findSuite(repository: Repository, sha: string, options: SuiteOptions): CheckSuite {
  const { app = "github-actions", workflow = app === "github-actions" ? "CI" : undefined, event, suite } = options;
  return suiteFor(repository, sha, { app, workflow, event, suite });
}

function stateOf({ status = "completed", conclusion = "success" }: SuiteOptions): SuiteState {
  return { status, conclusion: status === "completed" ? conclusion : null };
}

/** From then on the suite's state no longer follows its runs. */
export function setSuite(repository: Repository, sha: string, options: SuiteOptions): void {
  const suite = findSuite(repository, sha, options);
  for (const run of options.rerun ? repository.checkRuns : []) run.isWithdrawn ||= run.suite === suite;
  setSuiteState(repository, suite, stateOf(options));
}

export function setCheck(repository: Repository, sha: string, options: CheckOptions): number {
  const { name = "test", rerun, twin, posted } = options;
  const suite = findSuite(repository, sha, options);
  const page = posted ? "/runs" : `/actions/runs/${suite.workflow?.runId}/job`;
  const detailsUrl = suite.workflow && webUrl(repository, `${page}/${repository.world.lastId + 1}`);
  const fields = { name, log: options.log, ...stateOf(options) };
  const run = repository.checkRuns.findLast((other) => other.suite === suite && other.name === name);
  // Only a new run announces that it is unfinished, as on GitHub.
  if (!run || run.isWithdrawn || rerun || twin || posted || (run.conclusion && !fields.conclusion)) {
    if (run && suite.workflow && !twin && !posted) run.isWithdrawn = true;
    return createCheckRun(repository, sha, suite, { ...fields, detailsUrl }).id;
  }
  updateCheckRun(repository, run, fields);
  return run.id;
}

export function setStatus(repository: Repository, sha: string, { by = "ci[bot]", ...fields }: StatusOptions): void {
  createStatus(repository, { sha, ...fields, creator: accountOf(repository, by) });
}

export function viewCheckRuns({ checkRuns }: Repository, sha: string): CheckRunView[] {
  return checkRuns
    .filter((run) => run.sha === sha)
    .map(
      ({
        id,
        suite,
        name,
        status,
        conclusion,
        title,
        summary,
        text,
        annotations,
        actions,
        externalId,
        detailsUrl,
      }) => ({
        ...{ id, app: suite.app.slug, name, status, conclusion, title, summary, text },
        ...{ annotations, actions, externalId, detailsUrl },
      }),
    );
}
