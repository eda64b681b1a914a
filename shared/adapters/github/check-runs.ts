import type { CheckRun } from "../../core/pull/types.ts";
import { digest } from "../../util/digest.ts";
import type { Collection } from "../store/collection.ts";
import type { WrittenCheckRun } from "../store/records.ts";
import type { RepositoryClient } from "./client.ts";
import { unless } from "./errors.ts";

/** Writes only when the content differs from the last write. */
export async function ensureCheckRun(
  { octokit, at }: RepositoryClient,
  written: Collection<WrittenCheckRun>,
  head: string,
  run: CheckRun,
): Promise<void> {
  const record = written.at(`${head}#${run.name}`);
  const known = await record.get();
  if (known?.digest === digest(run)) return;
  // A click reports the run as it is now, not as the page showed it. So a run keeps the id that its button was for.
  const last = (known?.buttonsFor ?? run.externalId) === run.externalId ? known : undefined;
  const buttonsFor = run.buttons?.length ? run.externalId : last?.buttonsFor;
  const fields = {
    ...at,
    name: run.name,
    status: "completed" as const,
    conclusion: run.conclusion,
    output: { title: run.title, summary: run.summary },
    details_url: run.detailsUrl,
    external_id: run.externalId,
    actions: run.buttons ?? [],
  };
  // If the job dies after the write, the next one must not take the old content for current.
  if (last) await record.put({ id: last.id, digest: "", buttonsFor });
  const { data } =
    (last && (await unless([404], octokit.checks.update({ ...fields, check_run_id: last.id })))) ??
    (await octokit.checks.create({ ...fields, head_sha: head }));
  await record.put({ id: Number(data.id), digest: digest(run), buttonsFor });
}

export async function readCheckTitle(
  { octokit, at }: RepositoryClient,
  sha: string,
  name: string,
): Promise<string | undefined> {
  const { data } = await octokit.checks.listForRef({ ...at, ref: sha });
  return data.check_runs.find((run) => run.name === name)?.output.title ?? undefined;
}

export async function readCheckNames({ octokit, at }: RepositoryClient, sha: string, appId: number): Promise<string[]> {
  const runs = await octokit.paginate(octokit.checks.listForRef, { ...at, ref: sha, app_id: appId, per_page: 100 });
  return runs.map(({ name }) => name);
}

export async function hasCheckRun(written: Collection<WrittenCheckRun>, head: string, name: string): Promise<boolean> {
  return (await written.at(`${head}#${name}`).get()) !== undefined;
}
