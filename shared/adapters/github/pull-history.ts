import { EVENTS_READ } from "../../core/pull/history.ts";
import type { Pull, PullEvent } from "../../core/pull/types.ts";
import { type RawActor, toActor } from "./actors.ts";
import { statusState } from "./checks-query.ts";
import type { Connection } from "./graphql.ts";
import { nodesOf } from "./graphql.ts";

/** What has happened to a pull request's branch and standing: part of its query, and the reading of that part. */

const EVENTS: Record<string, [itemType: string, kind: PullEvent["kind"]]> = {
  ClosedEvent: ["CLOSED_EVENT", "closed"],
  ReopenedEvent: ["REOPENED_EVENT", "reopened"],
  ConvertToDraftEvent: ["CONVERT_TO_DRAFT_EVENT", "made a draft"],
  ReadyForReviewEvent: ["READY_FOR_REVIEW_EVENT", "marked ready"],
  BaseRefChangedEvent: ["BASE_REF_CHANGED_EVENT", "retargeted"],
  AutomaticBaseChangeSucceededEvent: ["AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT", "retargeted"],
  // Commits that the base drops become part of the change.
  BaseRefForcePushedEvent: ["BASE_REF_FORCE_PUSHED_EVENT", "retargeted"],
  BaseRefDeletedEvent: ["BASE_REF_DELETED_EVENT", "retargeted"],
  HeadRefForcePushedEvent: ["HEAD_REF_FORCE_PUSHED_EVENT", "force-pushed"],
  RemovedFromMergeQueueEvent: ["REMOVED_FROM_MERGE_QUEUE_EVENT", "taken out of the merge queue"],
  UnlabeledEvent: ["UNLABELED_EVENT", "unlabeled"],
};

export const PARENTS = "parents(first: 3) { nodes { oid } }";

function newestEvents(count: number, only?: PullEvent["kind"]): string {
  const types = Object.entries(EVENTS).filter(([, [, kind]]) => !only || kind === only);
  const fields = types.map(
    ([type, [, kind]]) =>
      `... on ${type} { id createdAt actor { __typename login } ${kind === "unlabeled" ? "label { name }" : ""} }`,
  );
  return `timelineItems(last: ${count}, itemTypes: [${types.map(([, [itemType]]) => itemType)}]) {
    nodes { __typename ${fields.join(" ")} }
  }`;
}

export const HISTORY_FIELDS = `
  mergeCommit { oid }
  potentialMergeCommit { oid ${PARENTS} }
  mergeQueueEntry { baseCommit { oid } headCommit { oid } }
  events: ${newestEvents(EVENTS_READ)}
  retargets: ${newestEvents(1, "retargeted")}`;

export interface RawParents {
  parents: Pick<Connection<{ oid: string }>, "nodes">;
}

interface RawEvent {
  __typename: string;
  id: string;
  createdAt: string;
  actor: RawActor;
  label?: { name: string };
}

export interface RawHistory {
  mergeCommit: { oid: string } | null;
  potentialMergeCommit: ({ oid: string } & RawParents) | null;
  /** Read with the checks. */
  tested?: { statusCheckRollup: { state: string } | null } | null;
  mergeQueueEntry: Record<"baseCommit" | "headCommit", { oid: string } | null> | null;
  events: Pick<Connection<RawEvent>, "nodes">;
  retargets: Pick<Connection<RawEvent>, "nodes">;
}

export function parentsOf({ parents }: RawParents): string[] {
  return nodesOf(parents).map(({ oid }) => oid);
}

export function toHistory(
  raw: RawHistory,
): Pick<Pull, "mergeCommit" | "testMerge" | "queuedMerge" | "events" | "retarget"> {
  const trial = raw.potentialMergeCommit;
  const tested = raw.tested?.statusCheckRollup;
  const { baseCommit, headCommit } = raw.mergeQueueEntry ?? {};
  return {
    mergeCommit: raw.mergeCommit?.oid,
    testMerge: trial
      ? { sha: trial.oid, parents: parentsOf(trial), ci: tested ? statusState(tested.state) : undefined }
      : undefined,
    queuedMerge: baseCommit && headCommit ? { sha: headCommit.oid, baseSha: baseCommit.oid } : undefined,
    events: toEvents(raw.events),
    retarget: toEvents(raw.retargets)[0],
  };
}

function toEvents(events: RawHistory["events"]): PullEvent[] {
  return nodesOf(events).flatMap(({ __typename, id, createdAt, actor, label }) => {
    const kind = EVENTS[__typename]?.[1];
    return kind ? [{ id, kind, at: Date.parse(createdAt), actor: toActor(actor).login, label: label?.name }] : [];
  });
}
