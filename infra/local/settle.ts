import type { FunctionName } from "../topology.ts";
import type { Activity } from "./activity.ts";
import type { Clock } from "./clock.ts";
import type { Pollers } from "./pollers.ts";

export interface SettleLimits {
  maxInvocations?: number;
  maxSkips?: number;
}

export interface SettleParts {
  clock: Clock;
  activity: Activity;
  pollers: Pollers;
  invocations: Readonly<Record<FunctionName, number>>;
  /** Resolves when nothing outside, such as GitHub, has anything left to send. */
  outsideIdle(): Promise<void>;
  nextDueRow(): Promise<number | undefined>;
  reconcile(): Promise<unknown>;
}

/** Runs the pipeline until nothing is left. With `skipWaits`, that includes work that is not due yet. */
export async function runUntilQuiet(parts: SettleParts, skipWaits: boolean, limits: SettleLimits = {}): Promise<void> {
  const { clock, activity, pollers, invocations } = parts;
  const { maxInvocations = 5000, maxSkips = 300 } = limits;
  const before = { ...invocations };
  let skips = 0;

  function checkLimits(): void {
    const counts = Object.entries(invocations).map(([name, count]) => ({
      name,
      count: count - before[name as FunctionName],
    }));
    if (skips <= maxSkips && counts.reduce((sum, { count }) => sum + count, 0) <= maxInvocations) return;
    const busy = counts.filter(({ count }) => count > 0).map(({ name, count }) => `${name} ${count}`);
    throw new Error(`The pipeline does not settle: ${skips} waits skipped; invocations: ${busy.join(", ")}`);
  }

  for (;;) {
    checkLimits();
    const { started } = activity;
    pollers.pollReady();
    const [ready] = pollers.readyQueues();
    if (activity.busy) {
      await activity.current();
      continue;
    }
    if (ready) {
      await pollers.deliver(ready);
      continue;
    }

    await parts.outsideIdle();
    const dueRow = skipWaits ? await parts.nextDueRow() : undefined;
    if (activity.started !== started) continue;
    const next = Math.min(dueRow ?? Infinity, pollers.nextDueTime() ?? Infinity);
    if (!skipWaits || next === Infinity) return;

    // Nothing is running, and nothing can start before the clock has moved.
    skips++;
    clock.advance(Math.max(0, next - clock.now()));
    if (next === dueRow) await parts.reconcile();
  }
}
