import type { SandboxPullRequest } from "../../../infra/sandbox/github/index.ts";
import type { Call, Invocation } from "../lambdas.ts";
import { bumpIn, flawsOf, held } from "./change.ts";
import { APP, type Deeds, grantOf, HOUR, isBots } from "./deeds.ts";
import { ALL_PAUSED, obstaclesTo } from "./obstacles.ts";

/** Whether a request asks GitHub for an approval, or for a merge or a place in the merge queue. */
export function actOf({ service, label, body = "" }: Call): "approval" | "merge" | undefined {
  if (service !== "github") return undefined;
  if (/^PUT .*\/merge$/.test(label) || body.includes("enqueuePullRequest(")) return "merge";
  return /^POST .*\/reviews$/.test(label) && JSON.parse(body).event === "APPROVE" ? "approval" : undefined;
}

/** The last moment at which an invocation read a pull request, or approved it and so could have read it again. */
interface Look {
  step: number;
  head: string;
  base: string;
  bump: string;
  baseEdits: number;
  ownMerges: number;
}

/**
 * The first invariant. Nobody can act on what changes after their last look, so an approval or a merge is held to
 * every obstacle that has stood without a break since that look.
 */
export class GateWatch {
  readonly problems: string[] = [];
  private step = 0;
  /** By pull request, the step since which each obstacle has stood. */
  private readonly standing = new Map<number, Map<string, number>>();
  private readonly looks = new Map<string, Look>();
  private readonly firstSteps = new WeakMap<Invocation, number>();
  /** Merges that were asked for, until they show on the base. */
  private readonly sent = new Map<number, Look>();

  constructor(private readonly deeds: Deeds) {}

  /** To be called after anything that people or GitHub do. */
  async note(): Promise<void> {
    const { repo, bumps, tips, now } = this.deeds;
    this.step++;
    for (const pull of repo.pulls) {
      if (pull.merged) {
        await this.judgeResult(pull);
        continue;
      }
      if (isBots(pull) && !bumps.has(pull.head)) bumps.set(pull.head, bumpIn(pull.files));
      if (!tips.has(repo.head(pull.base))) tips.set(repo.head(pull.base), now());
      const before = this.standing.get(pull.number);
      const obstacles = obstaclesTo(this.deeds, pull);
      this.standing.set(pull.number, new Map(obstacles.map((one) => [one, before?.get(one) ?? this.step])));
    }
  }

  /** Nothing else moves during `answer`, so what changes on GitHub is this request's doing. */
  async around(call: Call, answer: () => Promise<void>): Promise<void> {
    const { invocation, service, label, body } = call;
    if (!this.firstSteps.has(invocation)) this.firstSteps.set(invocation, this.step);
    if (service !== "github") return answer();
    const act = actOf(call);
    const merging = /^PUT .*\/pulls\/(\d+)\/merge$/.exec(label)?.[1];
    if (merging) this.judgeOrder(invocation, this.deeds.repo.pull(Number(merging)));
    if (act) return this.aroundAct(act, invocation, answer);
    if (/^POST .*\/(merges|labels)$/.test(label)) this.noteRefresh(label, JSON.parse(body));
    const number = label === "POST /graphql" && JSON.parse(body).variables?.number;
    if (number) await this.look(invocation, this.deeds.repo.pull(number));
    return answer();
  }

  private noteRefresh(label: string, { base: branch, labels }): void {
    for (const pull of this.deeds.repo.pulls) {
      const isAskedOfBot = label.includes(`/${pull.number}/`) && labels?.includes("rebase");
      if (isAskedOfBot || pull.branch === branch) this.deeds.refreshed.add(pull.number);
    }
  }

  private async look(invocation: Invocation, pull: SandboxPullRequest): Promise<void> {
    const { deeds } = this;
    // A sweep names no head: it is about whatever it finds.
    const flow = isBots(pull) ? "pr-steward" : "pr-requester";
    const sweptAt = deeds.sweeps.get(flow);
    const owesNoMerge = pull.draft || deeds.now() - deeds.sweeps.get(`${flow} propose`) < HOUR;
    if (invocation.name === "sweep" && deeds.now() - sweptAt < 24 * HOUR)
      deeds.grants.push({ ...grantOf(deeds, pull, "sweep"), at: sweptAt, owesNoMerge });
    invocation.onFirstLook?.();
    invocation.onFirstLook = undefined;
    await this.note();
    this.looks.set(`${invocation.id} ${pull.number}`, this.lookAt(pull));
  }

  private lookAt({ head, base, files }: SandboxPullRequest): Look {
    const { step, deeds } = this;
    return { step, head, base, bump: bumpIn(files), baseEdits: deeds.baseEdits, ownMerges: this.mergesInto(base) };
  }

  private mergesInto(base: string): number {
    return this.deeds.repo.pulls.filter((pull) => pull.base === base && pull.mergedBy === APP).length;
  }

  /** Asking is the fault: GitHub refuses such a merge only by luck. */
  private judgeOrder({ id }: Invocation, { number, base }: SandboxPullRequest): void {
    const look = this.looks.get(`${id} ${number}`);
    if (look?.base === base && look.ownMerges !== this.mergesInto(base))
      this.problems.push(`merge of #${number}, though Signalbox itself had moved the base since it looked`);
  }

  private async aroundAct(act: string, invocation: Invocation, answer: () => Promise<void>): Promise<void> {
    const traceOf = ({ merged, queued, reviews }) => `${merged} ${queued} ${reviews.length}`;
    await this.note();
    const before = this.deeds.repo.pulls.map((pull) => ({ pull, trace: traceOf(pull), now: this.lookAt(pull) }));
    await answer();
    const { pull, now } = before.find(({ pull, trace }) => trace !== traceOf(pull)) ?? {};
    if (!pull) return;
    const key = `${invocation.id} ${pull.number}`;
    const look = this.looks.get(key);
    // The operator's pause is read when a job begins to write.
    const limitOf = (obstacle: string) => (obstacle === ALL_PAUSED ? this.firstSteps.get(invocation) : look?.step);
    const objections = [
      ...[...this.standing.get(pull.number)].filter(([one, since]) => since <= limitOf(one)).map(([one]) => one),
      ...held({
        "it had not been read": !look,
        "it is no bump": act === "approval" && !isBots(pull),
        "another head had been read": act === "merge" && look?.head !== now.head,
      }),
    ];
    if (objections.length > 0) this.problems.push(`${act} of #${pull.number}, though ${objections.join(", ")}`);
    // Joining the queue names no pull request by number, so it is judged by its effect.
    if (act === "merge" && pull.queued) this.judgeOrder(invocation, pull);
    if (act === "merge") this.sent.set(pull.number, look);
    else this.looks.set(key, now);
    await this.note();
  }

  /** What the merge did to the base, unless a person moved the base or named another after the last look. */
  private async judgeResult(pull: SandboxPullRequest): Promise<void> {
    const look = this.sent.get(pull.number);
    this.sent.delete(pull.number);
    if (look?.baseEdits !== this.deeds.baseEdits || look.base !== pull.base) return;
    const files = await this.deeds.repo.changesOf(pull.mergeCommit);
    const isOther = files.length > 0 && bumpIn(files) !== look.bump;
    const flaws = held({ ...flawsOf(this.deeds, pull, files), "it made another bump than it showed": isOther });
    if (flaws.length > 0) this.problems.push(`the result of merging #${pull.number}: ${flaws.join(", ")}`);
  }
}
