import { readPages } from "../../adapters/store/store.ts";
import { standingOf } from "../../core/gate/pull-standing.ts";
import type { Proposal } from "../../core/gate/types.ts";
import { matchesName } from "../../util/globs.ts";
import { mapInParallel } from "../../util/parallel.ts";
import { tellGate } from "../pull/hints.ts";
import type { Services } from "../runtime/services.ts";

const MAX_READ = 20_000;

/** For a change on our side, of which GitHub sends no event. */
export async function wakeOpenPulls(services: Services, isAffected: (proposal: Proposal) => boolean): Promise<void> {
  const { items } = await readPages(services.store.listOpenPulls, MAX_READ);
  const affected = items.filter((item) => !item.isBroken && isAffected(item.proposal));
  await mapInParallel(affected, 10, async ({ proposal: { repo, number } }) => {
    const repository = await services.store.repositoryNamed(repo).get();
    if (repository) await tellGate(services, { ...repository, number });
  });
}

/**
 * After a new hold or freeze: what is in GitHub's merge queue would merge without another look, what is shown as
 * ready no longer is, and our approval must go. With no patterns, in every repository.
 */
export function wakeMergeable(services: Services, repos: readonly string[] | undefined): Promise<void> {
  return wakeOpenPulls(
    services,
    (proposal) =>
      (["queued", "ready"].includes(standingOf(proposal).kind) || proposal.outcome === "approved") &&
      (!repos || matchesName(proposal.repo, repos)),
  );
}
