import type { Config } from "../config/effective.ts";
import { isListed } from "./logins.ts";
import type { PullOutline } from "./types.ts";

export function hasLabel({ labels }: Pick<PullOutline, "labels">, label: string): boolean {
  return labels.some((name) => name.toLowerCase() === label.toLowerCase());
}

/** Whether pr-requester may take the pull request up. */
export function isOptedIn(pull: PullOutline, { requester }: Config): boolean {
  return isListed(pull.author.login, requester.authors) || hasLabel(pull, requester.label);
}

export function isReviewSkipped(pull: PullOutline, { review: { skip } }: Config): boolean {
  return isListed(pull.author.login, skip.authors) || skip.labels.some((label) => hasLabel(pull, label));
}

export const VERDICT_LABEL = "ai-review";

export const SECOND_OPINION_LABEL = "second-opinion";
