import type { Job, JobOf, PullRef, RepositoryRef } from "../../core/jobs/jobs.ts";
import { SECOND_OPINION_LABEL, VERDICT_LABEL } from "../../core/pull/labels.ts";

/** The few fields that matter. Any may be missing: payloads differ by event, age and server. */
export interface Payload {
  action?: string;
  installation?: { id?: number };
  repository?: { id?: number; name?: string; owner?: { login?: string } };
  sender?: { login?: string; type?: string };
  pull_request?: {
    number?: number;
    head?: { sha?: string };
    base?: { ref?: string };
    user?: { login?: string; type?: string };
  };
  issue?: { number?: number; pull_request?: object };
  comment?: {
    id?: number;
    body?: string;
    created_at?: string;
    in_reply_to_id?: number;
    user?: { login?: string; type?: string };
  };
  changes?: { base?: object; title?: object; body?: object };
  label?: { name?: string };
  check_run?: { head_sha?: string; external_id?: string; conclusion?: string | null; app?: { id?: number } };
  check_suite?: { head_sha?: string; conclusion?: string | null; app?: { id?: number } };
  requested_action?: { identifier?: string };
  merge_group?: { head_sha?: string; base_sha?: string; head_ref?: string };
  sha?: string;
  state?: string;
}

export interface Receiver {
  appId?: number;
  slug?: string;
  now: number;
}

const NEW_CODE = ["opened", "reopened", "synchronize", "ready_for_review"];
const HOLDS_NOTHING = ["success", "skipped", "neutral"];
const NEW_FACTS = [
  "closed",
  "converted_to_draft",
  "review_requested",
  "review_request_removed",
  "dequeued",
  "labeled",
  "unlabeled",
];

/** Turns an event into jobs: none for most. Jobs are hints, and carry no more than where to look. */
export function reduceEvent(event: string, payload: Payload, receiver: Receiver): Job[] {
  const repository = repositoryOf(payload);
  if (!repository) return [];
  const { action } = payload;
  const isOurs = payload.sender?.login === `${receiver.slug}[bot]`;

  if (event === "check_run" || event === "check_suite" || event === "status") {
    return checkJobs(event, payload, repository, receiver);
  }
  if (event === "merge_group") return action === "checks_requested" ? groupJobs(payload, repository, receiver) : [];

  const number = payload.pull_request?.number ?? (payload.issue?.pull_request && payload.issue.number);
  // Our branch update is new code like any other, our queue entry merges later, and our merge retargets those stacked on it.
  const isNews = !isOurs || ["dismissed", "synchronize", "closed"].includes(action ?? "") || payload.changes?.base;
  if (!number || !isNews) return [];
  const pull = { ...repository, number };
  const evaluate: JobOf<"evaluate"> = {
    kind: "evaluate",
    pull,
    receivedAt: receiver.now,
    head: payload.pull_request?.head?.sha,
    ...((action === "closed" || action === "reopened") && { isOpen: action === "reopened" }),
  };

  switch (event) {
    case "pull_request":
      return pullJobs(payload, pull, evaluate);
    case "pull_request_review":
      return action === "edited" && !payload.changes?.body ? [] : [{ ...evaluate, mayHold: true }];
    case "pull_request_review_thread":
      return action === "resolved" ? [{ kind: "review", pull }, evaluate] : [{ ...evaluate, mayHold: true }];
    case "pull_request_review_comment": {
      const isReply = action === "created" && payload.comment?.in_reply_to_id && payload.sender?.type !== "Bot";
      const commands = action === "created" ? commentJobs(payload, pull, true) : [];
      return isReply ? [{ kind: "review", pull }, ...commands] : commands;
    }
    case "issue_comment":
      return action === "created" ? commentJobs(payload, pull) : [];
    default:
      return [];
  }
}

function repositoryOf({ installation, repository }: Payload): RepositoryRef | undefined {
  const owner = repository?.owner?.login;
  if (!installation?.id || !repository?.id || !repository.name || !owner) return undefined;
  return { installationId: installation.id, repoId: repository.id, owner, repo: repository.name };
}

function pullJobs(
  { action = "", changes, label, sender, pull_request }: Payload,
  pull: PullRef,
  evaluate: JobOf<"evaluate">,
): Job[] {
  const { head, base, user } = pull_request ?? {};
  if (NEW_CODE.includes(action) || (action === "edited" && changes?.base)) {
    const review: Job = { kind: "review", pull, head: head?.sha, ...(action === "edited" && { base: base?.ref }) };
    // Every review run ends at the gate, but it can queue behind questions, or fail. An approval must not wait for that,
    // nor must checks that another pull request wrote while this one was closed.
    const isForeign = user?.type === "Bot" && sender?.login !== user.login;
    if (isForeign || action === "edited" || action === "reopened") return [review, evaluate];
    return action === "synchronize" ? [review, { ...evaluate, isForApproval: true }] : [review];
  }
  const name = action === "labeled" ? label?.name?.toLowerCase() : undefined;
  if (name === VERDICT_LABEL || name === SECOND_OPINION_LABEL) {
    return [
      {
        kind: "review",
        pull,
        head: head?.sha,
        base: base?.ref,
        askedBy: sender?.login,
        verdict: name === VERDICT_LABEL,
      },
    ];
  }
  return NEW_FACTS.includes(action) || changes?.title ? [{ ...evaluate, mayHold: true }] : [];
}

/** The queue builds its commit anew whenever the base or an entry ahead changes. Only the branch names the pull request. */
function groupJobs({ merge_group }: Payload, repository: RepositoryRef, { now }: Receiver): Job[] {
  const { head_sha: sha, base_sha: baseSha, head_ref = "" } = merge_group ?? {};
  if (!sha || !baseSha) return [];
  const number = Number(/\/pr-(\d{1,9})-[0-9a-f]+$/.exec(head_ref)?.[1]);
  const report: Job = { kind: "merge-group", repository, sha, baseSha };
  return number ? [report, { kind: "evaluate", pull: { ...repository, number }, receivedAt: now }] : [report];
}

function commentJobs({ comment }: Payload, pull: PullRef, isInThread?: true): Job[] {
  const { id: commentId, body = "", user, created_at = "" } = comment ?? {};
  const createdAt = Date.parse(created_at);
  if (!commentId || !user?.login || user.type === "Bot" || !createdAt || !/(\/\s*|@)signalbox/i.test(body)) return [];
  return [{ kind: "comment", pull, commentId, isInThread, author: user.login, body, createdAt }];
}

function checkJobs(event: string, payload: Payload, repository: RepositoryRef, { appId, now }: Receiver): Job[] {
  const { action, check_run: run, sender } = payload;
  const check = run ?? payload.check_suite;
  const sha = event === "status" ? payload.sha : check?.head_sha;
  if (!sha) return [];
  if (appId === undefined || check?.app?.id !== appId) {
    const changesState = event === "status" || action === "completed" || action === "created";
    const mayHold = !HOLDS_NOTHING.includes(check?.conclusion ?? payload.state ?? "") || undefined;
    return changesState ? [{ kind: "evaluate-commit", repository, sha, receivedAt: now, mayHold }] : [];
  }
  if (event === "check_suite" && action === "rerequested" && sender?.login) {
    return [{ kind: "rerun-commit", repository, sha, sender: sender.login, clickedAt: now }];
  }
  const [numeral, baseKey] = run?.external_id?.split(":") ?? [];
  const number = Number(numeral);
  const clicked = action === "rerequested" ? "rerun" : payload.requested_action?.identifier;
  if (!clicked || !sender?.login || !Number.isSafeInteger(number) || number < 1) return [];
  return [
    {
      kind: "button",
      pull: { ...repository, number },
      head: sha,
      action: clicked,
      sender: sender.login,
      clickedAt: now,
      baseKey,
    },
  ];
}
