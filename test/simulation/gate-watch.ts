import type { SandboxPipeline } from "../../infra/local/sandbox-pipeline.ts";
import type { SandboxPullRequest } from "../../infra/sandbox/github/index.ts";
import type { Call } from "./lambdas.ts";
import { type Deeds, isGreen, REPOSITORY } from "./people.ts";

const DAY_MS = 86_400_000;

export interface GateAct {
  kind: "approval" | "merge";
  number: number;
  head: string;
}

/** The approval or merge that a request asks for, if it asks for one. */
export function gateActOf({ service, label, body }: Call): GateAct | undefined {
  const [, number, what] = (service === "github" && /^P\w+ .*\/pulls\/(\d+)\/(merge|reviews)$/.exec(label)) || [];
  if (!what) return undefined;
  const { sha, commit_id, event } = JSON.parse(body);
  if (what === "merge") return { kind: "merge", number: Number(number), head: sha };
  return event === "APPROVE" ? { kind: "approval", number: Number(number), head: commit_id } : undefined;
}

/**
 * The first invariant. An invocation is held to the facts as they stood when it last read the pull request,
 * or when it approved if that was later, since it could have looked again then.
 */
export class GateWatch {
  readonly problems: string[] = [];
  private readonly seen = new Map<string, { head: string; objections: string[] }>();

  constructor(
    private readonly box: SandboxPipeline,
    private readonly deeds: Deeds,
  ) {}

  /** Nothing else moves during `answer`, so what changes on GitHub is this request's doing. */
  async around(call: Call, answer: () => Promise<void>): Promise<void> {
    const act = gateActOf(call);
    const number = act?.number ?? (call.label === "POST /graphql" && JSON.parse(call.body).variables?.number);
    if (!number) return answer();
    const pull = this.box.github.repository(REPOSITORY).pull(number);
    const key = `${call.invocation.id} ${number}`;
    const [wasMerged, reviews] = [pull.merged, pull.reviews.length];
    const now = { head: pull.head, objections: this.objectionsTo(pull) };
    await answer();
    if (act && (pull.merged !== wasMerged || pull.reviews.length !== reviews)) this.judge(act, pull, key);
    this.seen.set(key, now);
  }

  private judge({ kind, head: named }: GateAct, pull: SandboxPullRequest, key: string): void {
    const head = kind === "merge" ? pull.head : named;
    const seen = this.seen.get(key);
    const isAllowed = this.deeds.grants.some(
      (grant) =>
        this.box.clock.now() - grant.at <= DAY_MS &&
        ("author" in grant ? grant.author === pull.author : grant.number === pull.number && grant.head === head),
    );
    const objections = [
      ...(isAllowed ? [] : ["nobody said auto"]),
      ...(seen?.head === head ? seen.objections : ["another head was evaluated"]),
    ];
    if (objections.length > 0) this.problems.push(`${kind} of #${pull.number}, though ${objections.join(", ")}`);
  }

  private objectionsTo(pull: SandboxPullRequest): string[] {
    const { risky, blockers, waived } = this.deeds;
    const verdict = pull.reviews.findLast(({ author, state }) => author === "maintainer" && state !== "COMMENTED");
    const facts = {
      "it was closed": pull.state !== "open",
      "it was a draft": pull.draft,
      "CI was not green": !isGreen(pull),
      "changes were requested": verdict?.state === "CHANGES_REQUESTED",
      "a review was in flight": pull.requestedReviewers.length > 0,
      "the change was not low-risk": risky.has(pull.head),
      "it had a blocker": blockers.get(pull.head)?.some((path) => !waived.has(`${pull.number} ${path}`)),
    };
    return Object.keys(facts).filter((fact) => facts[fact]);
  }
}
