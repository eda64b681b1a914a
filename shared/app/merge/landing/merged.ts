import { withTip } from "../../../core/gate/landing/base.ts";
import type { Line } from "../../../core/gate/landing/line.ts";
import { hasMerged } from "../../../core/gate/results.ts";
import type { GateFacts, Proposal } from "../../../core/gate/types.ts";
import type { Pull } from "../../../core/pull/types.ts";
import { MINUTE } from "../../../util/time.ts";
import type { PullContext } from "../../pull/open-pull.ts";
import { changeLine, keepMoving, termsOf, withBaseOf } from "./line.ts";
import { noteLanded } from "./remember.ts";

/** What follows a merge. Either function may run alone, or both. */

const TIP_LAGS_FOR = 5 * MINUTE;

export async function noteOwnMerge(context: PullContext, facts: GateFacts, commit: string): Promise<void> {
  await noteLanded(context, facts.change.dependencies?.bumps, facts.pull.baseSha);
  await startWatching(context, commit, (known) => {
    const line = withBaseOf(facts, context.readAt, known);
    const now = context.services.now();
    return {
      ...line,
      leftTips: [...recentlyLeft(line, now), { sha: facts.pull.baseSha, at: now }],
      tip: withTip(line.tip, { sha: commit, health: "none", failed: [], readAt: now }),
    };
  });
}

/** Whether GitHub still shows the base as it was before a merge of ours, so that the wrong merge was judged. */
export async function isTipOutdated({ services, ref }: PullContext, { base, baseSha }: Pull): Promise<boolean> {
  const line = await services.store.lines(ref.repoId).at(base).get();
  return recentlyLeft(line, services.now()).some(({ sha }) => sha === baseSha);
}

function recentlyLeft(line: Line | undefined, now: number): NonNullable<Line["leftTips"]> {
  return line?.leftTips?.filter(({ at }) => now - at < TIP_LAGS_FOR) ?? [];
}

/** The merge was a person's or the merge queue's, or our job died just after it. */
export async function noteMerge(context: PullContext, proposal: Proposal): Promise<void> {
  const { pull, config } = context;
  await noteLanded(context, proposal.dependencies?.bumps, "");
  if (!hasMerged(proposal) || !pull.mergeCommit) return;
  const terms = termsOf({ config, rules: { unreadable: "not read" } });
  await startWatching(context, pull.mergeCommit, (line) => ({ ...line, terms: line.terms ?? terms }));
}

async function startWatching(
  { services, ref, records, pull }: PullContext,
  commit: string,
  prepare: (line: Line) => Line,
): Promise<void> {
  if ((await records.merge.get())?.commit === commit) return;
  const line = await changeLine(services, ref, pull.base, (known) => {
    const watched = [
      ...known.watched.filter((one) => one.commit !== commit),
      { number: ref.number, commit, at: services.now() },
    ];
    return { ...prepare(known), watched };
  });
  await keepMoving(services, line);
  await records.merge.update(
    (record) => record && { ...record, commit, afterwards: { base: "watching", failed: [], passedOnRerun: [] } },
  );
}
