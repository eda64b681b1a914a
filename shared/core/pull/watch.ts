import { someOf } from "../../util/text.ts";
import { isKnownAgent } from "./agents.ts";
import { standingVerdicts } from "./discussion.ts";
import { baseKeyOf } from "./history.ts";
import type { Pull, Review } from "./types.ts";

export const VERBS = ["abandoned", "none", "hold-for-human", "approved", "wait", "re-review"] as const;

export interface Watch {
  verb: (typeof VERBS)[number];
  reason: string;
  /** Our standing verdict is on a commit that is no longer the head. */
  headMoved: boolean;
  rounds: number;
  /** The hold is for a person's review, in flight or refusing. */
  isHumanReviewHold: boolean;
}

export interface WatchRules {
  maxRounds: number;
  knownAgentLogins: readonly string[];
}

/** Oldest first. GitHub is the record of rounds, so the cap holds however a verdict was asked for. */
export function ourVerdicts({ reviews }: Pick<Pull, "reviews">): Review[] {
  return reviews.filter(({ marker }) => marker?.kind === "verdict");
}

export function isClean(verdict: Review): boolean {
  return verdict.marker?.key.endsWith(".clean") === true;
}

export function verdictKey(pull: Pull, verdict: string): string {
  return `${pull.head}.${baseKeyOf(pull)}.${verdict}`;
}

/** A retarget can land between the last read and the post. The oldest verdicts name no base. */
export function isForOtherBase({ marker }: Review, pull: Pull): boolean {
  const parts = marker?.kind === "verdict" ? marker.key.split(".") : [];
  return parts.length > 2 && parts[1] !== baseKeyOf(pull);
}

/** What the reviewer should do next. The first match wins. */
export function watchPull(pull: Pull, { maxRounds, knownAgentLogins }: WatchRules): Watch {
  const verdicts = ourVerdicts(pull);
  const last = verdicts.at(-1);
  const headMoved = last !== undefined && last.commit !== pull.head;
  function answer(verb: Watch["verb"], reason: string, isHumanReviewHold = false): Watch {
    return { verb, reason, headMoved, rounds: verdicts.length, isHumanReviewHold };
  }

  if (pull.state !== "open") return answer("abandoned", `the pull request is ${pull.state}`);
  if (!last) return answer("none", "we have given no verdict");
  if (last.state === "DISMISSED" && !last.dismissedByUs && !last.dismissedAsStale)
    return answer("hold-for-human", "our verdict was dismissed");
  if (isClean(last) && isForOtherBase(last, pull))
    return answer("approved", "our clean verdict is for an earlier base");
  if (isClean(last))
    return answer("approved", headMoved ? "our clean verdict is for an earlier head" : "our clean verdict stands");
  if (!headMoved && !isForOtherBase(last, pull)) return answer("wait", "nothing has been pushed since our verdict");
  if (verdicts.length >= maxRounds) return answer("hold-for-human", `all ${maxRounds} verdict rounds are spent`);

  const hold = humanReviewHold(pull, knownAgentLogins);
  return hold
    ? answer("hold-for-human", hold, true)
    : answer("re-review", `the ${headMoved ? "head" : "base"} moved since we requested changes`);
}

/** A person was asked and has not answered, or has asked for changes. */
export function humanReviewHold(pull: Pull, knownAgentLogins: readonly string[]): string | undefined {
  const asked = pull.reviewRequests
    .map(({ reviewer }) => reviewer)
    .filter((login) => !isKnownAgent(login, knownAgentLogins));
  if (asked.length > 0) return `a review is in flight: waiting for ${someOf(asked)}`;
  const objectors = standingVerdicts(pull)
    .filter(
      ({ state, isOurs, author }) =>
        state === "CHANGES_REQUESTED" && !isOurs && !isKnownAgent(author.login, knownAgentLogins),
    )
    .map(({ author }) => author.login);
  return objectors.length > 0 ? `changes were requested by ${someOf(objectors)}` : undefined;
}
