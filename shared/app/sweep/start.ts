import type { Sweep } from "../../adapters/store/records.ts";
import { fullName, type JobOf, type RepositoryRef } from "../../core/jobs/jobs.ts";
import { HOUR } from "../../util/time.ts";
import type { Services } from "../runtime/services.ts";
import { covers } from "./discover.ts";
import { addTasks, type TaskJob } from "./tasks.ts";

/** Longer than a rate limit can make a job wait. */
const SWEEP_DEADLINE = 2 * HOUR;

type SweepRequest = Omit<Sweep, "id" | "startedAt" | "finishedAt">;

async function openSweep(services: Services, request: SweepRequest): Promise<string> {
  const sweepId = services.newId();
  await setSweepDeadline(services, sweepId);
  await services.store.sweep(sweepId).sweep.put({ ...request, id: sweepId, startedAt: services.now() });
  return sweepId;
}

/** A security fix, alone, on the authority of its repository's `auto` schedule. */
export async function sweepOneFix(services: Services, { pull, look }: JobOf<"sweep-fix">): Promise<string> {
  const repos = [fullName(pull)];
  if (!covers(services.settings, "pr-steward", fullName(pull)))
    return "the deployment does not include it in pr-steward";
  const sweepId = await openSweep(services, {
    flow: "pr-steward",
    autonomy: "auto",
    askedBy: "schedule",
    repos,
    discoverOnly: false,
  });
  await addTasks(services, [{ kind: "sweep-pull", sweepId, pull, look }]);
  return `started sweep ${sweepId}`;
}

/** `checked` has the repositories to which the caller proved access, since a name can pass to another meanwhile. */
export async function startSweep(
  services: Services,
  request: SweepRequest,
  checked?: ReadonlyMap<string, RepositoryRef>,
): Promise<string> {
  const sweepId = await openSweep(services, request);
  const names = request.repos && [...new Map(request.repos.map((name) => [name.toLowerCase(), name])).values()];
  const jobs: TaskJob[] = (names ?? [])
    .filter((name) => !name.includes("*"))
    .map((name) => ({ kind: "sweep-repository", sweepId, name, repository: checked?.get(name) }));
  if (!names || jobs.length < names.length) jobs.push({ kind: "sweep-installations", sweepId, page: 1 });
  await addTasks(services, jobs);
  return sweepId;
}

/** A sweep whose job died still ends, and says so. */
export function setSweepDeadline({ queues, now }: Services, sweepId: string): Promise<void> {
  return queues.setAlarm(`sweep#${sweepId}`, { kind: "sweep-report", sweepId, overdue: true }, now() + SWEEP_DEADLINE);
}
