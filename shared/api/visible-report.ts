import { readSweepReport, type SweepReport } from "../flows/sweep/report.ts";
import type { Store } from "../store/store.ts";
import type { Caller } from "./caller.ts";

/** A sweep's report, narrowed to the repositories that the caller can read. Undefined if that leaves nothing. */
export async function reportFor(store: Store, caller: Caller, id: string): Promise<SweepReport | undefined> {
  if (caller.isOperator) return readSweepReport(store, id);
  const report = await readSweepReport(
    store,
    id,
    async (repo) => repo !== "*" && (await caller.accessTo(repo)) !== "none",
  );
  const isEmpty = !report?.repos?.length && !report?.counts.candidates && !report?.attention.length;
  return isEmpty ? undefined : report;
}
