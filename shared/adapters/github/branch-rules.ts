import type { RestEndpointMethodTypes } from "@octokit/rest";
import { sameLogin } from "../../core/pull/logins.ts";
import type { BranchRules, MergeMethod, Unreadable } from "../../core/pull/types.ts";
import type { RepositoryClient } from "./client.ts";
import { githubMessage, statusOf, unless } from "./errors.ts";

type Protection = RestEndpointMethodTypes["repos"]["getBranchProtection"]["response"]["data"];
type Rule = RestEndpointMethodTypes["repos"]["getBranchRules"]["response"]["data"][number];

/** Rules about pushing, and the queue, which the merge itself handles. */
const IRRELEVANT_RULES = ["creation", "deletion", "non_fast_forward", "merge_queue", "copilot_code_review"];

const NO_RULES = /Branch not protected|protection has been disabled|Upgrade to GitHub/i;

export function noRules(): BranchRules {
  return {
    requiredChecks: [],
    mustBeUpToDate: false,
    approvals: 0,
    dismissesStaleApprovals: false,
    needsCodeOwners: false,
    needsNamedReviewers: false,
    needsLastPushApproval: false,
    needsResolvedThreads: false,
    needsSignatures: false,
    isLocked: false,
    mergeMethods: ["squash", "merge", "rebase"],
    otherRules: [],
  };
}

function readBoth(
  { octokit, at }: RepositoryClient,
  branch: string,
): Promise<[{ data: Protection } | Unreadable | undefined, Rule[] | Unreadable | undefined]> {
  return Promise.all([
    readOrExplain(octokit.repos.getBranchProtection({ ...at, branch }), "branch protection", "Administration: read"),
    readOrExplain(
      octokit.paginate(octokit.repos.getBranchRules, { ...at, branch, per_page: 100 }),
      "rulesets",
      "Metadata: read",
    ),
  ]);
}

/** Whether the branch is known to take a push from any writer, so that the App can do nothing there that they cannot. */
export async function isOpenToWriters(client: RepositoryClient, branch: string): Promise<boolean> {
  const [protection, rules = []] = await readBoth(client, branch);
  const isHarmless = ({ type }: Rule) =>
    /^(creation|deletion|non_fast_forward|required_signatures|copilot_code_review|\w+_pattern)$/.test(type);
  return !protection && !("unreadable" in rules) && rules.every(isHarmless);
}

export async function readBranchRules(client: RepositoryClient, branch: string): Promise<BranchRules | Unreadable> {
  const [protection, rulesets] = await readBoth(client, branch);
  if (protection && "unreadable" in protection) return protection;
  if (rulesets && "unreadable" in rulesets) return rulesets;
  const rules = noRules();
  if (protection) addProtection(rules, protection.data);
  for (const rule of rulesets ?? []) addRule(rules, rule);
  return { ...rules, pushRestriction: await pushRestrictionOf(client, protection?.data, rulesets ?? []) };
}

/** Asks GitHub only where a ruleset restricts updates, since its list of rules does not say who may bypass them. */
async function pushRestrictionOf(
  { octokit, at, self }: RepositoryClient,
  protection: Protection | undefined,
  rules: readonly Rule[],
): Promise<BranchRules["pushRestriction"]> {
  function listsUs(apps: readonly ({ slug?: string } | null)[] = []): boolean {
    return apps.some((app) => sameLogin(`${app?.slug}[bot]`, self));
  }
  if (protection?.restrictions && !listsUs(protection.restrictions.apps)) return "excluded";
  if (!rules.some(({ type }) => type === "update")) return undefined;

  const enforced = rules.filter(({ type }) => !IRRELEVANT_RULES.includes(type));
  const bypassed: Rule[] = [];
  for (const id of new Set(enforced.map(({ ruleset_id }) => ruleset_id))) {
    const ruleset =
      id === undefined ? undefined : await unless([403, 404], octokit.repos.getRepoRuleset({ ...at, ruleset_id: id }));
    const bypass = ruleset?.data.current_user_can_bypass;
    if (bypass === undefined) return "excluded";
    if (bypass !== "never") bypassed.push(...enforced.filter(({ ruleset_id }) => ruleset_id === id));
  }
  if (enforced.some((rule) => rule.type === "update" && !bypassed.includes(rule))) return "excluded";
  const skipsReviews = listsUs(protection?.required_pull_request_reviews?.bypass_pull_request_allowances?.apps);
  return skipsReviews || bypassed.some(({ type }) => type !== "update") ? "bypassed-with-others" : "bypassed";
}

/** Undefined only when GitHub says in so many words that there are no rules. */
async function readOrExplain<Result>(
  request: Promise<Result>,
  subject: string,
  permission: string,
): Promise<Result | Unreadable | undefined> {
  try {
    return await request;
  } catch (error) {
    const status = statusOf(error);
    if (status !== 403 && status !== 404) throw error;
    if (NO_RULES.test(githubMessage(error))) return undefined;
    return { unreadable: `${subject} cannot be read; the App needs ${permission}` };
  }
}

function addProtection(rules: BranchRules, protection: Protection): void {
  const { required_status_checks: checks, required_pull_request_reviews: reviews } = protection;
  for (const { context, app_id } of checks?.checks ?? []) {
    rules.requiredChecks.push({ name: context, appId: app_id && app_id > 0 ? app_id : undefined });
  }
  for (const name of checks?.contexts ?? []) {
    if (!rules.requiredChecks.some((check) => check.name === name)) rules.requiredChecks.push({ name });
  }
  rules.mustBeUpToDate = Boolean(checks?.strict);
  rules.approvals = reviews?.required_approving_review_count ?? 0;
  rules.dismissesStaleApprovals = Boolean(reviews?.dismiss_stale_reviews);
  rules.needsCodeOwners = Boolean(reviews?.require_code_owner_reviews);
  rules.needsLastPushApproval = Boolean(reviews?.require_last_push_approval);
  rules.needsResolvedThreads = Boolean(protection.required_conversation_resolution?.enabled);
  rules.needsSignatures = Boolean(protection.required_signatures?.enabled);
  rules.isLocked = Boolean(protection.lock_branch?.enabled);
  if (protection.required_linear_history?.enabled) allowOnly(rules, ["squash", "rebase"]);
}

function addRule(rules: BranchRules, rule: Rule): void {
  if (rule.type === "pull_request") {
    const { parameters } = rule;
    if (!parameters) return;
    const { required_reviewers: named = [] } = parameters as { required_reviewers?: { minimum_approvals: number }[] };
    rules.approvals = Math.max(rules.approvals, parameters.required_approving_review_count);
    rules.dismissesStaleApprovals ||= parameters.dismiss_stale_reviews_on_push;
    rules.needsCodeOwners ||= parameters.require_code_owner_review;
    rules.needsNamedReviewers ||= named.some((team) => team.minimum_approvals > 0);
    rules.needsLastPushApproval ||= parameters.require_last_push_approval;
    rules.needsResolvedThreads ||= parameters.required_review_thread_resolution;
    if (parameters.allowed_merge_methods) allowOnly(rules, parameters.allowed_merge_methods);
  } else if (rule.type === "required_status_checks") {
    for (const { context, integration_id } of rule.parameters?.required_status_checks ?? []) {
      rules.requiredChecks.push({ name: context, appId: integration_id ?? undefined });
    }
    rules.mustBeUpToDate ||= Boolean(rule.parameters?.strict_required_status_checks_policy);
  } else if (rule.type === "required_linear_history") {
    allowOnly(rules, ["squash", "rebase"]);
  } else if (rule.type === "merge_queue") {
    rules.hasMergeQueue = true;
    rules.queueMethod = rule.parameters?.merge_method.toLowerCase() as MergeMethod | undefined;
  } else if (rule.type === "required_signatures") {
    rules.needsSignatures = true;
  } else if (rule.type !== "update" && !IRRELEVANT_RULES.includes(rule.type)) {
    rules.otherRules.push(rule.type);
  }
}

function allowOnly(rules: BranchRules, methods: readonly MergeMethod[]): void {
  rules.mergeMethods = rules.mergeMethods.filter((method) => methods.includes(method));
}
