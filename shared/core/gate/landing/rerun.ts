import { MINUTE } from "../../../util/time.ts";
import type { Check } from "../../pull/types.ts";
import { namesOf } from "../ci.ts";
import { hasFailed, isCutShort } from "../workflow-runs.ts";

/** The one rerun that a commit's failed Actions jobs get. It is stored before GitHub is asked. */
export interface Rerun {
  sha: string;
  at: number;
  runIds: number[];
  names: string[];
  /** The attempts that failed. GitHub goes on showing them for a moment. */
  attempts: number[];
  isSent?: boolean;
  refusal?: string;
}

const STARTS_WITHIN = 10 * MINUTE;

/** `due`: ask for it now. `awaited`: the failure is not the last word yet. Undefined: it is. */
export function rerunState(
  checks: readonly Check[],
  rerun: Rerun | undefined,
  now: number,
): "due" | "awaited" | undefined {
  const failed = checks.filter(hasFailed);
  const canRerun = failed.some(({ state }) => state === "failed") && failed.every(({ runId }) => runId !== undefined);
  if (!canRerun || rerun?.refusal) return undefined;
  // GitHub reruns only a run that has ended.
  if (!rerun)
    return checks.some((check) => check.state === "pending" && check.runId && !isCutShort(check)) ? "awaited" : "due";
  if (now >= rerunStartsBy(rerun) || !failed.every(({ attempt }) => rerun.attempts.includes(attempt))) return undefined;
  return rerun.isSent ? "awaited" : "due";
}

export function rerunStartsBy({ at }: Rerun): number {
  return at + STARTS_WITHIN;
}

export function planRerun(sha: string, checks: readonly Check[], now: number): Rerun {
  const failed = checks.filter(hasFailed);
  return {
    sha,
    at: now,
    runIds: [...new Set(failed.flatMap(({ runId }) => runId ?? []))],
    names: namesOf(failed),
    attempts: failed.map(({ attempt }) => attempt),
  };
}
