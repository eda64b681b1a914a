import { accessOf } from "../../adapters/github/access.ts";
import { isOpenToWriters, readBranchRules } from "../../adapters/github/branch-rules.ts";
import { compare } from "../../adapters/github/files.ts";
import { updateBranch } from "../../adapters/github/merging.ts";
import { readRepository } from "../../adapters/github/repository.ts";
import { isApprovalDismissed } from "../../core/gate/approvals.ts";
import { standingVerdicts } from "../../core/pull/discussion.ts";
import type { PullContext } from "../pull/open-pull.ts";
import { changeRequesterState } from "../pull/state.ts";

export const STABILIZE_STATUSES = ["up-to-date", "updated", "conflict", "blocked", "draft", "gone"] as const;

export interface Stabilized {
  status: (typeof STABILIZE_STATUSES)[number];
  reason: string;
}

/** Brings the branch up to date with its base. The caller holds the lease. */
export async function stabilize(context: PullContext, { isSweep }: { isSweep: boolean }): Promise<Stabilized> {
  const { client, records, pull, state } = context;
  const conflict: Stabilized = { status: "conflict", reason: `the branch conflicts with ${pull.base}` };
  const updated: Stabilized = { status: "updated", reason: `${pull.base} was merged into the branch` };
  if (pull.state !== "open") return { status: "gone", reason: `the pull request is ${pull.state}` };
  if (pull.isDraft) return { status: "draft", reason: "the pull request is a draft" };
  if (pull.mergeable === "CONFLICTING") return conflict;
  if (state.updatedHead === `${pull.head} ${pull.baseSha}`) return updated;

  const settled: Stabilized =
    pull.mergeState === "BLOCKED"
      ? { status: "blocked", reason: "the branch's rules are not met yet, which is usual before a review" }
      : { status: "up-to-date", reason: "the branch needs no update" };
  if (!(await compare(client, pull.baseSha, pull.head)).isBehind) return settled;
  if (isSweep && !(await isUpdateRequired(context))) return settled;
  if (pull.author.isBot)
    return { status: "blocked", reason: "the branch is behind, and Signalbox never pushes to a bot's branch" };
  const loss = isSweep && (await whatAnUpdateWouldLose(context));
  if (loss) return { status: "blocked", reason: `the branch is behind, but updating it would lose ${loss}` };
  const bar = await whyNotPush(context, isSweep);
  if (bar) return { status: "blocked", reason: `the branch is behind, but ${bar}` };

  const { refused } = await updateBranch(client, pull);
  if (refused)
    return /conflict/i.test(refused)
      ? conflict
      : { status: "blocked", reason: `GitHub refused the update: ${refused}` };
  await changeRequesterState(records, () => ({ updatedHead: `${pull.head} ${pull.baseSha}` }));
  return updated;
}

/** An update merges the base into the head with no gate, and a reader can open a pull request from any branch into any other. */
async function whyNotPush({ client, pull, state }: PullContext, isSweep: boolean): Promise<string | undefined> {
  if (state.pausedBy) return "Signalbox is paused here";
  if (pull.isFork) return "Signalbox never pushes to another repository";
  if (isSweep && (await accessOf(client, pull.author.login)) !== "write") return "the author may not push to it";
  const { defaultBranch } = await readRepository(client);
  const isOpen = pull.headBranch !== defaultBranch && (await isOpenToWriters(client, pull.headBranch));
  return isOpen ? undefined : "Signalbox pushes to no branch that is the default, or may be protected";
}

async function isUpdateRequired({ client, pull }: PullContext): Promise<boolean> {
  if (pull.mergeState === "BEHIND") return true;
  const rules = await readBranchRules(client, pull.base);
  return !("unreadable" in rules) && rules.mustBeUpToDate && rules.requiredChecks.length > 0;
}

async function whatAnUpdateWouldLose({ records, pull }: PullContext): Promise<string | undefined> {
  if (await records.selfReviews.at(pull.head).get()) return "the self-review";
  if (isApprovalDismissed(pull)) return "a person's dismissal of our approval";
  return standingVerdicts(pull).some(({ state }) => state === "APPROVED") ? "an approval" : undefined;
}
