import { checkRunJson, checkSuiteJson, statusJson } from "../json/checks.ts";
import { commitJson } from "../json/commits.ts";
import { suiteState } from "../state/check-results.ts";
import { GitHubError, validationFailed } from "../state/errors.ts";
import { appIdOf } from "../state/rules.ts";
import type { CheckRun, CheckRunFields, CheckSuite, CommitStatus, Repository, SuiteState } from "../state/types.ts";
import { ensureAccount, fullName, newEntity, timestamp } from "../state/world.ts";
import { emit } from "./emit.ts";

export interface SuiteName {
  app: string;
  workflow?: string;
  event?: string;
  suite?: string;
}

function requireCommit(repository: Repository, sha: string): void {
  if (!repository.history.find(sha)) throw new GitHubError(422, `No commit found for SHA: ${sha}`);
}

export function suiteFor(repository: Repository, sha: string, name: SuiteName): CheckSuite {
  const { world, checkSuites } = repository;
  const { app, workflow, event = "pull_request", suite } = name;
  requireCommit(repository, sha);
  const key = JSON.stringify([sha, app, workflow, event, suite]);
  const known = checkSuites.find((other) => other.key === key);
  if (known) return known;
  const entity = newEntity(world, "CS");
  const id = checkSuites.find((other) => other.workflow?.name === workflow)?.workflow?.id ?? entity.id;
  const created = {
    ...{ ...entity, key, sha, createdAt: timestamp(world) },
    app: { id: appIdOf(world, app), slug: app },
    workflow: workflow ? { id, name: workflow, event, runId: entity.id + 500_000_000 } : undefined,
  };
  checkSuites.push(created);
  return created;
}

function announceIfCompleted(repository: Repository, suite: CheckSuite): void {
  if (suiteState(repository, suite).status !== "completed") return;
  const sender = ensureAccount(repository.world, `${suite.app.slug}[bot]`);
  emit(repository, "check_suite.completed", sender, { check_suite: checkSuiteJson(repository, suite) });
}

export function setSuiteState(repository: Repository, suite: CheckSuite, state: SuiteState): void {
  suite.state = state;
  announceIfCompleted(repository, suite);
}

function applyFields(repository: Repository, run: CheckRun, fields: Partial<CheckRunFields>): void {
  const { annotations = [], conclusion, ...rest } = fields;
  const status = conclusion ? "completed" : (fields.status ?? run.status);
  if (status === "completed" && !conclusion && !run.conclusion) {
    throw validationFailed("CheckRun", "conclusion", "A completed check run needs a conclusion", "missing_field");
  }
  Object.assign(run, Object.fromEntries(Object.entries(rest).filter(([, value]) => value !== undefined)));
  run.status = status;
  run.conclusion = status === "completed" ? (conclusion ?? run.conclusion) : null;
  run.completedAt = status === "completed" ? timestamp(repository.world) : null;
  run.annotations.push(...annotations);
}

function announce(repository: Repository, run: CheckRun, action: "created" | "completed"): void {
  const sender = ensureAccount(repository.world, `${run.suite.app.slug}[bot]`);
  emit(repository, `check_run.${action}`, sender, { check_run: checkRunJson(repository, run) });
  if (action === "completed") announceIfCompleted(repository, run.suite);
}

export function createCheckRun(
  repository: Repository,
  sha: string,
  suite: CheckSuite,
  fields: Partial<CheckRunFields> & { name: string },
): CheckRun {
  const run: CheckRun = {
    ...newEntity(repository.world, "CR"),
    sha,
    suite,
    name: fields.name,
    status: "queued",
    conclusion: null,
    annotations: [],
    actions: [],
    startedAt: timestamp(repository.world),
    completedAt: null,
  };
  applyFields(repository, run, fields);
  repository.checkRuns.push(run);
  announce(repository, run, "created");
  if (run.conclusion) announce(repository, run, "completed");
  return run;
}

export function updateCheckRun(repository: Repository, run: CheckRun, fields: Partial<CheckRunFields>): void {
  // A job is dated anew when it gets a runner.
  if (run.status === "queued" && fields.status === "in_progress") run.startedAt = timestamp(repository.world);
  applyFields(repository, run, fields);
  if (fields.conclusion) announce(repository, run, "completed");
}

export function createStatus(
  repository: Repository,
  fields: Omit<CommitStatus, "id" | "nodeId" | "createdAt">,
): CommitStatus {
  const { world, history } = repository;
  requireCommit(repository, fields.sha);
  const status = { ...newEntity(world, "SC"), ...fields, createdAt: timestamp(world) };
  repository.statuses.push(status);
  emit(repository, "status", status.creator, {
    ...statusJson(repository, status),
    sha: status.sha,
    name: fullName(repository),
    commit: commitJson(repository, history.get(status.sha)),
    branches: [...repository.branches]
      .filter(([, sha]) => sha === status.sha)
      .map(([name, sha]) => ({ name, commit: { sha } })),
  });
  return status;
}
