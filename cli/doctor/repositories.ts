import { readOpenAlerts } from "../../shared/adapters/github/alerts.ts";
import { readBranchRules } from "../../shared/adapters/github/branch-rules.ts";
import { readChecks } from "../../shared/adapters/github/checks.ts";
import type { RepositoryClient } from "../../shared/adapters/github/client.ts";
import { readConfigFile } from "../../shared/adapters/github/files.ts";
import { everyPage, listInstallations, listRepositories } from "../../shared/adapters/github/installations.ts";
import { listOpenPulls, readPull } from "../../shared/adapters/github/pull.ts";
import { newestPullNumber, readBranchTip } from "../../shared/adapters/github/repository.ts";
import { installUrl, missingPermissions } from "../../shared/adapters/github/requirements.ts";
import { readSharedPolicy } from "../../shared/app/pull/shared-policy.ts";
import type { GitHubServices } from "../../shared/app/runtime/github.ts";
import { loadConfig, type SharedPolicy } from "../../shared/core/config/effective.ts";
import { fullName } from "../../shared/core/jobs/jobs.ts";
import { isListed, sameLogin } from "../../shared/core/pull/logins.ts";
import type { BranchRules, Pull } from "../../shared/core/pull/types.ts";
import { mapInParallel } from "../../shared/util/parallel.ts";
import { listPermissions } from "./app.ts";
import { attempt, type Diagnosis, fail, ok, warn } from "./diagnosis.ts";
import { checkGuards } from "./guards.ts";
import { checkPolicy } from "./policy.ts";
import { checkUnverifiedAuto } from "./releases.ts";
import { type Repository, whatStalls, whatStallsReruns } from "./stalls.ts";

const ACCEPT = "Accept the App's permissions on the installation's settings page.";

export async function checkInstallations(services: GitHubServices): Promise<Diagnosis[]> {
  const { github, settings } = services;
  const installations = await everyPage((page) => listInstallations(github, page));
  if (installations.length === 0) {
    return [fail("Installations", "the App is installed nowhere", `Open ${installUrl(settings.github, github.slug)}`)];
  }
  const found = await checkPolicy(services);
  for (const { id, owner = `installation ${id}`, permissions, isPersonal, isSuspended, settingsUrl } of installations) {
    const missing = missingPermissions(permissions, { isPersonal });
    if (settings.allowedOwners.length > 0 && !isListed(owner, settings.allowedOwners)) {
      found.push(
        warn(owner, "has the App installed, and is ignored", "Add it to `settings.allowedOwners`, and deploy."),
      );
    } else if (isSuspended) {
      found.push(fail(owner, "has suspended the App", `Unsuspend it at ${settingsUrl}`));
    } else {
      if (missing.length > 0)
        found.push(fail(owner, `has not granted ${listPermissions(missing)}`, `Accept it at ${settingsUrl}`));
      found.push(...(await checkRepositories(services, id, permissions)));
    }
  }
  return found;
}

async function checkRepositories(
  services: GitHubServices,
  installationId: number,
  permissions: object,
): Promise<Diagnosis[]> {
  const { github } = services;
  const shared = await readSharedPolicy(services);
  const active = await everyPage((page) => listRepositories(github, installationId, page));
  const found = await mapInParallel(active, 8, ({ ref, defaultBranch: branch }) =>
    attempt(fullName(ref), "See that the App has its permissions there, and run doctor again.", async () =>
      checkRepository(
        { id: ref.repoId, name: fullName(ref), branch, client: await github.repository(ref) },
        services,
        shared,
        permissions,
      ),
    ),
  );
  return found.flat();
}

async function checkRepository(
  repository: Repository,
  services: GitHubServices,
  shared: SharedPolicy | undefined,
  permissions: object,
): Promise<Diagnosis[]> {
  const { id, name, branch, client } = repository;
  const { settings } = services;
  const tip = await readBranchTip(client, branch);
  if (!tip) return [ok(name, "is empty")];
  const [rules, alerts, file, checks] = await Promise.all([
    readBranchRules(client, branch),
    readOpenAlerts(client),
    readConfigFile(client, "HEAD"),
    readRecentChecks(client, tip),
  ]);
  const { problems, policy, config } = loadConfig(settings.defaults, file, shared);
  const found = problems.map((problem) =>
    fail(
      name,
      problem,
      "Correct the file; `signalbox config check` tries it. Until then nothing is reviewed or merged.",
    ),
  );
  found.push(...(await checkGuards(repository, tip, policy.layers.at(-1)?.config ?? {})));
  if (alerts !== "off" && "unreadable" in alerts) found.push(fail(name, alerts.unreadable, ACCEPT));
  if ("unreadable" in rules) found.push(fail(name, rules.unreadable, ACCEPT));
  else
    found.push(...(await whatStalls(repository, rules, tip, config, settings)), ...adviceOn(repository, rules, checks));
  if ("unreadable" in checks) found.push(fail(name, `checks cannot be read; ${checks.unreadable}`, ACCEPT));
  found.push(...whatStallsReruns(repository, config, permissions));
  if (!config.steward.verifyReleases) found.push(...(await checkUnverifiedAuto(services, name, id)));
  return found.length > 0 ? found : [ok(name, `configuration is valid, and no rule on ${branch} holds every bump`)];
}

/** Through the queries that the gate and the sweeps use, so that one which GitHub refuses here shows now. */
async function readRecentChecks(client: RepositoryClient, tip: string): Promise<Pull["checks"]> {
  const number = await newestPullNumber(client);
  const [onBranch, pull] = await Promise.all([
    readChecks(client, tip),
    number === undefined ? undefined : readPull(client, number, { checks: true }),
    listOpenPulls(client, undefined),
  ]);
  const onPull = pull?.checks ?? [];
  if ("unreadable" in onBranch) return onBranch;
  return "unreadable" in onPull ? onPull : [...onBranch, ...onPull];
}

function adviceOn({ name, branch, client }: Repository, rules: BranchRules, checks: Pull["checks"]): Diagnosis[] {
  const found: Diagnosis[] = [];
  const hasCi = "unreadable" in checks || checks.some(({ source }) => !sameLogin(`${source}[bot]`, client.self));
  if (!hasCi && rules.requiredChecks.length === 0) {
    const message = `bumps may all be held: no CI reported on ${branch} or its newest pull request, and no CI is not green`;
    found.push(warn(name, message, "Run at least one check on pull requests."));
  }
  if (rules.approvals > 0 && !rules.dismissesStaleApprovals) {
    const message = `on ${branch} an approval outlives a push, so the App's could count for code that it never judged`;
    found.push(warn(name, message, `Turn on "Dismiss stale pull request approvals when new commits are pushed".`));
  }
  return found;
}
