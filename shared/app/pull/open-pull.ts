import type { RepositoryClient } from "../../adapters/github/client.ts";
import { readPull } from "../../adapters/github/pull.ts";
import type { PullState, ReviewRecord } from "../../adapters/store/records.ts";
import type { PullRecords } from "../../adapters/store/store.ts";
import type { LoadedConfig } from "../../core/config/effective.ts";
import type { PullRef } from "../../core/jobs/jobs.ts";
import { retargetedAt, timeOfLast } from "../../core/pull/history.ts";
import type { Pull } from "../../core/pull/types.ts";
import { DAY, isoTime } from "../../util/time.ts";
import type { GitHubServices } from "../runtime/github.ts";
import { withPullLease } from "../runtime/lease.ts";
import type { Services } from "../runtime/services.ts";
import { tellOthersAt } from "./hints.ts";
import { loadLayers } from "./shared-policy.ts";
import { changeSeen } from "./state.ts";

/** A pull request as it stood on GitHub when it was read, beside what we have stored of it. It is never changed. */
export interface BareContext {
  readonly services: GitHubServices;
  readonly ref: PullRef;
  readonly client: RepositoryClient;
  readonly records: PullRecords;
  readonly pull: Readonly<Pull>;
  readonly state: PullState;
  readonly readAt: number;
}

export interface PullContext extends BareContext, Readonly<LoadedConfig> {}

/** Every operation starts here: events are only hints, so the state is read afresh. */
export async function openPull(
  services: GitHubServices,
  asked: PullRef,
  want: { checks?: boolean } = {},
): Promise<PullContext> {
  return withConfig(await openWithoutConfig(services, asked, want));
}

export async function withConfig(bare: BareContext): Promise<PullContext> {
  return { ...bare, ...(await loadLayers(bare.services, bare.pull.configFile)) };
}

export async function openWithoutConfig(
  services: GitHubServices,
  asked: PullRef,
  want: { checks?: boolean },
): Promise<BareContext> {
  const readAt = services.now();
  const pull = await readPull(await services.github.repository(asked), asked.number, want);
  // The repository may have been renamed or transferred since the job was queued.
  const [owner = asked.owner, repo = asked.repo] = pull.repository.split("/");
  const ref = { ...asked, owner, repo };
  const records = services.store.pull(ref);
  const state = await noteHead(services, ref, pull, readAt);
  const client = await services.github.repository(ref);
  return { services, ref, client, records, pull, state, readAt };
}

/**
 * The review of this head, unless it is from before the head or the base last changed. A force-push can bring an old
 * head back, and with it findings that were since marked fixed.
 */
export async function standingReview(
  records: PullRecords,
  { seen }: PullState,
  { head, base }: Pick<Pull, "head" | "base">,
): Promise<ReviewRecord | undefined> {
  const review = await records.reviews.at(head).get();
  return review?.base === base && Date.parse(review.updatedAt) >= Math.floor(seen?.since ?? 0) ? review : undefined;
}

/** A run that gave way to another has no cause for not running, and no result. */
export function hasEnded(review: ReviewRecord | undefined): review is ReviewRecord {
  return (
    review !== undefined && review.status !== "running" && (review.status !== "not-run" || review.notRun !== undefined)
  );
}

export async function addToTimeline(services: Services, ref: PullRef, stage: string, message: string): Promise<void> {
  const at = isoTime(services.now());
  const entry = { at, stage, message, correlationId: services.correlationId };
  await services.store.pull(ref).timeline.at(`${at}#${stage}`).put(entry);
}

/** Lets a check event, which may name only a commit, find this pull request. */
export function traceCommit({ store }: Services, { repoId, number }: PullRef, sha: string): Promise<void> {
  return store.commit(repoId, sha).pulls.at(`${number}`).put({ number });
}

async function noteHead(services: Services, ref: PullRef, pull: Pull, readAt: number): Promise<PullState> {
  const { head, base } = pull;
  const { store } = services;
  const { number: _number, ...repository } = ref;
  await store.repositoryNamed(`${ref.owner}/${ref.repo}`).update((known) => {
    const isCurrent = known?.repoId === ref.repoId && known.installationId === ref.installationId;
    return isCurrent ? undefined : repository;
  });
  const records = store.pull(ref);
  const state = await records.state.get();
  // A head that was forced away may have come back before we looked.
  const changedAt = Math.max(retargetedAt(pull), timeOfLast(pull, "force-pushed"));
  const isSame = ({ seen }: PullState) => seen?.head === head && seen.base === base && seen.readAt >= changedAt;
  const known = state && isSame(state) ? state : undefined;
  // A trace expires with the history, and a head can stay for longer.
  const mayHaveExpired = readAt - (known?.seen?.since ?? 0) > (services.settings.historyDays / 2) * DAY;
  if (!known || mayHaveExpired) await traceCommit(services, ref, head);
  const isOpen = pull.state === "open";
  if (known?.seenOpen?.isOpen === isOpen) return known;
  const changed = await changeSeen(records, ({ seen, seenOpen }) => {
    const isNews = !seen || (seen.readAt <= readAt && !isSame({ seen }));
    return {
      seen: isNews ? { head, base, since: services.now(), readAt, hasMoved: seen && true } : seen,
      seenOpen: readAt < (seenOpen?.readAt ?? 0) ? seenOpen : { isOpen, readAt },
    };
  });
  if (state?.seen && state.seen.head !== head) await tellOthersAt(services, ref, state.seen.head);
  return changed;
}

/** Reads the pull request under its lease, so that what `work` sees is not changed by another of our jobs. */
export function withOpenedPull<Result>(
  services: GitHubServices,
  ref: PullRef,
  work: (context: PullContext) => Promise<Result>,
): Promise<Result> {
  return withPullLease(services, ref, async () => work(await openPull(services, ref)));
}
