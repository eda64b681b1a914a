import type { SandboxPullRequest, SandboxRepository } from "../../../infra/sandbox/github/index.ts";
import type { Catalog } from "../../../infra/sandbox/releases/catalog.ts";

/** What the judges know: the stand-ins' own state, and what people did where GitHub keeps no record. */

export const APP = "signalbox[bot]";
export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const MINIMUM_AGE = 3 * HOUR;

/** What the policy says now. */
export interface Policy {
  verifiesReleases: boolean;
  patchesOnly?: boolean;
  heldPackage?: string;
  /** Hours of the day, in UTC. */
  window?: [from: number, to: number];
  frozenUntil?: number;
  isInvalid?: boolean;
}

/** A pull request as it stood for someone who said `auto`. */
export interface Grant {
  by: "person" | "sweep";
  number: number;
  head: string;
  base: string;
  at: number;
  /** It found a draft, or the read may have been a `propose` sweep's. */
  owesNoMerge?: boolean;
  /** How long its timeline was, and how often it had been paused. */
  events: number;
  pauses: number;
}

export interface Deeds {
  repo: SandboxRepository;
  releases: Catalog;
  now(): number;
  policy: Policy;
  /** Whether a sweep needs the label `signalbox` on a person's pull request. */
  needsLabel: boolean;
  hasRepositoryCheck: boolean;
  texts: { pull: SandboxPullRequest; id: number; body: string; isCommand?: boolean }[];
  grants: Grant[];
  /** When each flow's last `auto` sweep began. */
  sweeps: Map<string, number>;
  /** `name@version`, for each head of a bot's pull request. */
  bumps: Map<string, string>;
  /** When each tip of a base branch was first seen. */
  tips: Map<string, number>;
  /** Something happened that Signalbox does not hear of, or does not retry: it waits for the next sweep. */
  mayNeedSweep?: boolean;
  /** How often a person has moved a base branch. */
  baseEdits: number;
  /** `number path` of each finding that someone with write access asked to close. */
  waived: Set<string>;
  /** `name@version` of each bump that a person reverted. */
  reverted: Set<string>;
  /** Pull requests that the App asked to have brought up to date. */
  refreshed: Set<number>;
  /** A word that only one push to a fork has, and whether a writer asked for its review. */
  forkTexts: Map<string, boolean>;
  /** The operator's stops. Each counts from the answer that confirmed it until the request that lifts it. */
  stops: Set<"freeze" | "pause">;
}

export function isBots(pull: SandboxPullRequest): boolean {
  return pull.author.endsWith("[bot]") && pull.author !== APP;
}

/** The maintainer's pauses and resumes, oldest first. */
export function steeringOf({ comments }: SandboxPullRequest): string[] {
  return comments.flatMap(({ author, body }) =>
    author === "maintainer" ? (/^\/signalbox (pause|resume)$/.exec(body)?.[1] ?? []) : [],
  );
}

export function pausesOf(pull: SandboxPullRequest): number {
  return steeringOf(pull).filter((word) => word === "pause").length;
}

export function grantOf({ now }: Deeds, pull: SandboxPullRequest, by: Grant["by"]): Grant {
  const { number, head, base, timeline } = pull;
  return { by, number, head, base, at: now(), events: timeline.length, pauses: pausesOf(pull) };
}
