import type { Store } from "../../adapters/store/store.ts";
import type { PullRef } from "../../core/jobs/jobs.ts";
import { Wait } from "../../util/errors.ts";
import type { Services } from "./services.ts";

const BUSY_SECONDS = 3;
const PAUSED_SECONDS = 120;

/** Each job has its own store object, so this tells a nested operation that its caller holds the lease already. */
const heldByJob = new WeakMap<Store, Set<string>>();

/** The operator's pause holds writes to GitHub, and model calls. */
export async function waitIfPaused({ store }: Services): Promise<void> {
  if (await store.pause.get()) throw new Wait("an operator has paused all writes", PAUSED_SECONDS);
}

/** Every write to GitHub happens in here. FIFO orders one queue; the lease orders all of them. */
export function withPullLease<Result>(services: Services, pull: PullRef, work: () => Promise<Result>): Promise<Result> {
  return withLease(services, `${pull.repoId}#${pull.number}`, work);
}

/** Merges into one branch go one at a time. */
export function withBranchLease<Result>(
  services: Services,
  repoId: number,
  branch: string,
  work: () => Promise<Result>,
): Promise<Result> {
  return withLease(services, `${repoId}:${branch}`, work);
}

/** Check runs belong to a commit, which several pull requests can have. */
export function withCommitLease<Result>(
  services: Services,
  repoId: number,
  sha: string,
  work: () => Promise<Result>,
): Promise<Result> {
  return withLease(services, `${repoId}@${sha}`, work);
}

export async function withLease<Result>(
  services: Services,
  name: string,
  work: () => Promise<Result>,
): Promise<Result> {
  const { store } = services;
  const held = heldByJob.get(store) ?? new Set();
  heldByJob.set(store, held);
  if (held.has(name)) return work();
  await waitIfPaused(services);

  // It lasts until the function is stopped, so its holder can never write after it has expired.
  const mine = { holder: services.newId(), until: services.deadline };
  const lease = store.lease(name);
  const current = await lease.update((other) => (other && other.until > services.now() ? undefined : mine));
  if (current?.holder !== mine.holder) throw new Wait("another job is writing here", BUSY_SECONDS);
  held.add(name);
  try {
    return await work();
  } finally {
    held.delete(name);
    await lease.remove(mine);
  }
}
