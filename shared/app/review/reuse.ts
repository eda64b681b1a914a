import type { GuidedBy, Opinion, StoredGroupResult, StoredVerification } from "../../adapters/store/records.ts";
import type { Verification } from "../../core/review/prompts/verify.ts";
import type { Bundle } from "../../core/review/types.ts";
import { digest } from "../../util/digest.ts";

/** Which of the model's earlier answers a run may use in place of asking again. */

export interface Reuse {
  guidedBy: GuidedBy;
  /** A full review uses nothing from before it was asked for. */
  since?: number;
}

export function guidedBy(base: string, { guidance, config }: Bundle): GuidedBy {
  return { base, key: digest(guidance, config.review.passes, config.review.ignore) };
}

/** Whoever can push a branch chooses its guidance, so what was answered under that must not follow a retarget. */
function isUsable({ guidedBy: then, at = 0 }: { guidedBy?: GuidedBy; at?: number }, reuse: Reuse): boolean {
  const { guidedBy: now, since = 0 } = reuse;
  return at >= since && (!then || then.base === now.base || then.key === now.key);
}

export function hadOtherGuidance(stored: readonly StoredGroupResult[], { guidedBy }: Reuse): boolean {
  return stored.some((result) => !isUsable(result, { guidedBy }));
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
