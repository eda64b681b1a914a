import type { TrackedFinding } from "./types.ts";

export function openBlockers(findings: readonly TrackedFinding[]): TrackedFinding[] {
  return findings.filter(({ status, severity }) => status === "open" && severity === "blocker");
}
