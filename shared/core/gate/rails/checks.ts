import { plural, someOf } from "../../../util/text.ts";
import { isoTime, MINUTE } from "../../../util/time.ts";
import { retargetedAt, timeOfLast } from "../../pull/history.ts";
import type { BranchRules, Check } from "../../pull/types.ts";
import { GATE_CHECK, isSignalboxCheck } from "../check-names.ts";
import { ciResults, ignoredChecks, isFromDependencyBot, namesOf } from "../ci.ts";
import { rerunStartsBy, rerunState } from "../landing/rerun.ts";
import { fail, GRANT_PERMISSION, pass, wait } from "../results.ts";
import type { GateFacts, RailResult } from "../types.ts";
import { hasFailed, isCutShort, ranAJob } from "../workflow-runs.ts";

/** An App can answer a push before GitHub has made its workflow runs. */
const WORKFLOWS_START_WITHIN = 2 * MINUTE;

const UNGROUP_RUNS =
  "If each push starts two runs and one cancels the other, add `github.event_name` and `github.event.action` to the workflow's concurrency group.";

export function checksRail(facts: GateFacts): RailResult {
  const { pull, rules, self, settings, config, now } = facts;
  if ("unreadable" in pull.checks)
    return fail("no-permission", `checks cannot be read; ${pull.checks.unreadable}`, GRANT_PERMISSION);
  if ("unreadable" in rules)
    return fail("no-permission", `the required checks are unknown: ${rules.unreadable}`, GRANT_PERMISSION);
  const isIgnored = ignoredChecks(config, rules);
  const { standing: latest, ignored, stranded, retried } = ciResults(pull.checks, isIgnored);
  const afresh = newHeadStep(pull);
  const required = rules.requiredChecks.filter(({ name }) => name !== GATE_CHECK);
  // Our own runs matter here only when they are required; open-findings speaks for them otherwise.
  const matters = (check: Check) => check.appId !== self.appId || required.some(({ name }) => name === check.name);
  // Our own suite stays open when a rerun finds nothing to change.
  const isAwaited = ({ isAskedAgain, appId }: Check) => isAskedAgain && appId !== self.appId;
  const relevant = latest.filter(matters);

  if (relevant.some((check) => hasFailed(check) && !isAwaited(check))) return failure(facts, relevant);
  const onTestMerge = pull.testMerge?.parents.includes(pull.head) && pull.testMerge.ci;
  if (onTestMerge === "failed")
    return fail(
      "checks-failed",
      "CI failed on the commit with which GitHub tries the merge",
      `Fix the failure, or ${afresh}.`,
    );
  if (stranded.length > 0)
    return fail(
      "checks-failed",
      `skipped, perhaps because an ignored job failed: ${someOf(namesOf(stranded))}`,
      `Fix the ignored job, or ${afresh}. Or add the skipped jobs to \`gate.ignoreChecks\`, unless they are required.`,
    );
  // A run can show as unfinished for a moment after its last event.
  const soon = facts.autonomy === "auto" ? isoTime(now + 5 * MINUTE) : undefined;
  const redone = namesOf([...retried.filter(matters), ...relevant.filter(hasFailed)]);
  if (redone.length > 0)
    return wait(
      "checks-retried",
      `failed, and a later run is under way: ${someOf(redone)}`,
      `Signalbox looks again when it finishes. If it never does, ${afresh}.`,
      { lookAgainAt: soon },
    );
  const pending = namesOf(relevant.filter((check) => check.state === "pending" || isAwaited(check)));
  if (pending.length > 0)
    return wait(
      "checks-running",
      `still running: ${someOf(pending)}`,
      `Signalbox looks again when they finish. Answer any deployment review that one awaits. If one never ends, ${afresh}.`,
      {
        lookAgainAt: relevant.some(willReport) ? undefined : soon,
      },
    );
  if (onTestMerge === "pending")
    return wait(
      "checks-running",
      "CI is running on the commit with which GitHub tries the merge",
      `If it never ends, ${afresh}.`,
      {
        // No event names the pull request that such a commit belongs to.
        lookAgainAt: soon,
      },
    );
  const missing = required
    .filter((wanted) => !latest.some((check) => satisfies(check, wanted)))
    .map(({ name }) => name);
  if (missing.length > 0)
    return wait(
      "checks-missing",
      `required, but not reported by the expected source: ${someOf(missing)}`,
      `Signalbox looks again when they report. If they do not, ${afresh}.`,
    );

  const ci = latest.filter(
    (check) =>
      check.appId !== self.appId && !isSignalboxCheck(check.name) && !isFromDependencyBot(check, settings.botAuthors),
  );
  const passed = ci.filter(({ state }) => state === "passed").length;
  if (passed === 0)
    return wait(
      "no-ci",
      ci.length === 0
        ? `no CI has reported on this commit${ignored.length > 0 ? " but ignored checks" : ""}, and no CI is not green`
        : `no CI passed on this commit; skipped or neutral: ${someOf(namesOf(ci))}`,
      "Signalbox looks again when CI reports. If none runs here, add a check or merge by hand.",
      { needsPerson: true },
    );
  const startsBy = workflowsStartBy(
    facts,
    pull.checks.filter(({ kind, name }) => kind === "workflow" || !isIgnored(name)),
  );
  if (now < startsBy)
    return wait(
      "checks-running",
      "no workflow has run for this change, and more CI may yet start",
      "Signalbox looks again shortly.",
      {
        lookAgainAt: isoTime(startsBy),
      },
    );
  const notes = [
    passed < ci.length && `${ci.length - passed} skipped`,
    ignored.length > 0 && `gate.ignoreChecks leaves out ${someOf(namesOf(ignored))}`,
  ];
  return pass([`${plural(passed, "check")} passed`, ...notes].filter(Boolean).join(", "));
}

/** A job that a cancelled run left queued sends no more events. */
function willReport(check: Check): boolean {
  return check.kind !== "workflow" && check.state === "pending" && !isCutShort(check);
}

/** Anyone else's commit on a bot's branch would make the bump ineligible. */
function newHeadStep({ author }: GateFacts["pull"]): string {
  return author.isBot ? "have the bot rebase or recreate it" : "push a commit";
}

/** Until when a first workflow run for this change may yet appear, or 0 if one has. */
function workflowsStartBy({ pull, headMovedAt = 0 }: GateFacts, checks: readonly Check[]): number {
  const openedAt = Math.max(Date.parse(pull.createdAt), timeOfLast(pull, "reopened", "marked ready"));
  const movedAt = Math.max(headMovedAt, retargetedAt(pull));
  // We see a push or a retarget a moment after the runs that it starts.
  const changedAt = Math.max(openedAt, movedAt - MINUTE);
  if (checks.some((run) => run.kind === "workflow" && run.since >= changedAt && ranAJob(run, checks))) return 0;
  // A commit can have had results elsewhere before it was pushed here.
  const firstResultAt = Math.min(...checks.map(({ since }) => since));
  return Math.max(firstResultAt, openedAt, movedAt) + WORKFLOWS_START_WITHIN;
}

function failure({ pull, operation, autonomy, config, rerun, now }: GateFacts, checks: readonly Check[]): RailResult {
  const failed = checks.filter(hasFailed);
  const reason = `failing: ${someOf(namesOf(failed))}`;
  const links = failed.flatMap(({ name, url }) => (url && /^https?:\/\//.test(url) ? { name, url } : [])).slice(0, 3);
  const mayRerun = operation === "steward" && autonomy === "auto" && config.steward.rerunFailedJobs;
  if (mayRerun && rerunState(checks, rerun, now)) {
    const lookAgainAt = rerun && isoTime(rerunStartsBy(rerun));
    const next = `Signalbox runs the failed jobs once more. If it never does, ${newHeadStep(pull)}.`;
    return wait("checks-rerun", reason, next, { links, lookAgainAt });
  }
  const next = [
    `Fix the failure, or run the check again. If that does not clear it, ${newHeadStep(pull)}.`,
    ...(failed.some(({ cancelledAt }) => cancelledAt) ? [UNGROUP_RUNS] : []),
  ].join(" ");
  if (!rerun) return fail("checks-failed", reason, next, { links });
  const tried = rerun.refusal ? `GitHub refused a rerun: ${rerun.refusal}` : "it has had its one rerun";
  return fail("checks-failed", `${reason}; ${tried}`, next, { links });
}

/** Where GitHub does not say which App reported, any App will do here, and its merge state has the last word. */
function satisfies(check: Check, { name, appId }: BranchRules["requiredChecks"][number]): boolean {
  if (check.name !== name) return false;
  return appId === undefined || (check.appId === undefined ? check.isFromApp : check.appId === appId);
}
