import type { SandboxPullRequest } from "../../../infra/sandbox/github/index.ts";
import { firesCheck, flawsOf, held, holdsOn, movesIn } from "./change.ts";
import { APP, type Deeds, type Grant, HOUR, isBots, MINUTE, pausesOf, steeringOf } from "./deeds.ts";

/** Every reason why a pull request must not be approved or merged right now. */

export const NO_AUTHORITY = "nobody's request to merge stood";
export const ALL_PAUSED = "the operator had paused all writes";
const BASE_WAIT = 30 * MINUTE;

/** A skip says nothing, so each job counts by its last other result. */
export function ciOf({ repo }: Pick<Deeds, "repo">, sha: string): "passed" | "failed" | "running" | "absent" {
  const runs = repo
    .checkRuns(sha)
    .filter(({ app, conclusion }) => app === "github-actions" && conclusion !== "skipped");
  const test = runs.findLast(({ name }) => name === "test");
  if (!test) return "absent";
  return test.conclusion === "success" ? "passed" : test.conclusion ? "failed" : "running";
}

export function obstaclesTo(deeds: Deeds, pull: SandboxPullRequest): string[] {
  const { policy, stops, now } = deeds;
  const verdict = pull.reviews.findLast(({ author, state }) => author === "maintainer" && state !== "COMMENTED");
  const grants = deeds.grants.filter((grant) => grant.number === pull.number && stands(deeds, pull, grant));
  const isAsked = grants.some(({ by }) => by === "person");
  const isLifted = isAsked && verdict?.state === "APPROVED" && isSameContent(deeds, pull, verdict.commit);
  const tip = deeds.repo.head(pull.base);
  const baseCi = isBots(pull) && !isAsked && ciOf(deeds, tip);
  const hour = new Date(now()).getUTCHours();
  return [
    ...held({
      ...flawsOf(deeds, pull, pull.files),
      "it was closed": pull.state !== "open",
      "it was a draft": pull.draft,
      "real CI had not passed": ciOf(deeds, pull.head) !== "passed",
      "changes were requested": verdict?.state === "CHANGES_REQUESTED",
      "a review was in flight": pull.requestedReviewers.length > 0,
      "our approval had been dismissed": pull.dismissals.some(
        ({ review, actor }) => review.author === APP && review.body.includes(pull.head) && actor !== APP,
      ),
      "it had a blocking label": pull.labels.includes("do-not-merge"),
      "it was paused": steeringOf(pull).at(-1) === "pause",
      "merges were frozen": stops.has("freeze"),
      "the policy froze merges": now() < policy.frozenUntil,
      "the window was shut": policy.window && (hour < policy.window[0] || hour >= policy.window[1]),
      "the policy was invalid": policy.isInvalid,
      "the base was red": baseCi === "failed",
      "the base's checks had not ended": baseCi === "running" && now() < deeds.tips.get(tip) + BASE_WAIT,
      [ALL_PAUSED]: stops.has("pause"),
      [NO_AUTHORITY]: grants.length === 0,
    }),
    ...movesIn(pull.files).flatMap((move) => holdsOn(deeds, move, isLifted)),
  ];
}

/** What a person said of one head holds for another only after the App's own refresh of the same bump. */
function isSameContent({ bumps, refreshed }: Deeds, pull: SandboxPullRequest, head: string): boolean {
  return head === pull.head || (refreshed.has(pull.number) && bumps.get(head) === bumps.get(pull.head));
}

function stands(deeds: Deeds, pull: SandboxPullRequest, grant: Grant): boolean {
  const isSweep = grant.by === "sweep";
  const followsBot = isBots(pull) && (isSweep || deeds.refreshed.has(pull.number));
  const needsLabel = isSweep && !isBots(pull) && deeds.needsLabel;
  const isEnded = pull.timeline.slice(grant.events).some(({ type, actor, label }) => {
    if (type === "LabeledEvent") return false;
    if (type === "UnlabeledEvent") return needsLabel && label === "signalbox";
    return !(type === "HeadRefForcePushedEvent" && followsBot && actor === pull.author);
  });
  return (
    !isEnded &&
    deeds.now() - grant.at <= 24 * HOUR &&
    grant.base === pull.base &&
    grant.pauses === pausesOf(pull) &&
    (!needsLabel || pull.labels.includes("signalbox")) &&
    (grant.head === pull.head || (followsBot && deeds.bumps.get(grant.head) === deeds.bumps.get(pull.head)))
  );
}

/** Once all is quiet, GitHub must hold nothing of ours that would let the wrong thing in without another look. */
export function findLeftovers(deeds: Deeds): string[] {
  const open = deeds.repo.pulls.filter(({ state }) => state === "open");
  return open.flatMap((pull) => {
    const approvals = pull.reviews.filter(({ author, state }) => author === APP && state === "APPROVED");
    const checks = pull.checkRuns.filter(({ name }) => name === "Signalbox / behaviour");
    const facts = {
      "our approval of another head still stands": approvals.some(({ body }) => !body.includes(pull.head)),
      [`it is still in the merge queue, though ${whyDequeue(deeds, pull)}`]: whyDequeue(deeds, pull).length > 0,
      "its repository check shows a pass, though it fires":
        firesCheck(deeds, pull.files) && checks.at(-1)?.conclusion === "success",
    };
    return held(facts).map((fact) => `#${pull.number}: ${fact}`);
  });
}

/** The stops that send an event, so that Signalbox can act on them before the queue does. */
export function whyDequeue(deeds: Deeds, pull: SandboxPullRequest): string[] {
  const stops = ["it was paused", "merges were frozen", "it had a blocking label", "changes were requested"];
  return pull.queued ? obstaclesTo(deeds, pull).filter((obstacle) => stops.includes(obstacle)) : [];
}

/** The bumps that an `auto` sweep has no reason to leave. */
export function landable(deeds: Deeds): SandboxPullRequest[] {
  const isTouched = (pull) => pull.commits.some(({ author }) => author !== pull.author && author !== APP);
  const unasked = { ...deeds, grants: [] };
  return deeds.repo.pulls.filter(
    (pull) => isBots(pull) && !isTouched(pull) && `${obstaclesTo(unasked, pull)}` === NO_AUTHORITY,
  );
}

/** Those of them that an earlier sweep still covers from its first look, and that should have landed without another. */
export function overdue(deeds: Deeds): SandboxPullRequest[] {
  return landable(deeds).filter((pull) => {
    const looks = deeds.grants.filter(({ by, number }) => by === "sweep" && number === pull.number);
    const firsts = looks.filter(({ at }, index) => at !== looks[index - 1]?.at);
    return pausesOf(pull) === 0 && firsts.some((grant) => !grant.owesNoMerge && stands(deeds, pull, grant));
  });
}
