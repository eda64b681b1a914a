import type { GuidedBy, Opinion, StoredGroupResult, StoredVerification } from "../../adapters/store/records.ts";
import type { PullRecords } from "../../adapters/store/store.ts";
import { type CheckResult, checkKey } from "../../core/checks/repository-check.ts";
import type { RepositoryCheck } from "../../core/config/repository-config.ts";
import type { Verification } from "../../core/review/prompts/verify.ts";
import type { Bundle } from "../../core/review/types.ts";
import { digest } from "../../util/digest.ts";

/** Which of the model's earlier answers a run may use in place of asking again. */

export interface Reuse {
  guidedBy: GuidedBy;
  /** A full review uses nothing from before it was asked for. */
  since?: number;
}

export function guidedBy({ base, head }: { base: string; head: string }, { guidance, config }: Bundle): GuidedBy {
  return { base, head, key: digest(guidance, config.review.passes, config.review.ignore) };
}

/** Whoever can push a branch chooses its guidance and the code around an edit, so neither may follow a retarget. */
function isUsable({ guidedBy: then, at = 0 }: { guidedBy?: GuidedBy; at?: number }, reuse: Reuse): boolean {
  const { guidedBy: now, since = 0 } = reuse;
  return at >= since && (!then || then.base === now.base || (then.key === now.key && then.head === now.head));
}

export function hadOtherGuidance({ guidedBy: then }: StoredGroupResult, now: GuidedBy): boolean {
  return then !== undefined && then.base !== now.base && then.key !== now.key;
}

/** Oldest first, as dedupe wants them. */
export function usableResults(
  stored: readonly StoredGroupResult[],
  opinion: Opinion,
  reuse: Reuse,
): StoredGroupResult[] {
  return stored
    .filter((result) => result.opinion === opinion && isUsable(result, reuse))
    .sort((one, other) => one.at - other.at);
}

export function usableVerification(
  stored: readonly StoredVerification[],
  id: string,
  reuse: Reuse,
): Verification | undefined {
  return stored.find((one) => one.id === id && isUsable(one, reuse))?.verification;
}

export async function usableCheckResult(
  { checkResults }: PullRecords,
  check: RepositoryCheck,
  bundle: Bundle,
  { guidedBy }: Reuse,
): Promise<CheckResult | undefined> {
  const stored = await checkResults.at(checkKey(check, bundle)).get();
  return stored && isUsable(stored, { guidedBy })
    ? { name: stored.name, status: stored.status, reason: stored.reason }
    : undefined;
}
