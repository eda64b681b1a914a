import { describe, expect, it } from "vitest";
import { agreeableFacts, alert, check, ownApproval, refusalsOf, review, SELF, withChanges } from "./facts.ts";

const BLOCKED = { "rules.approvals": 1, "pull.mergeState": "BLOCKED", "pull.reviewDecision": "REVIEW_REQUIRED" };
const OWNERS_ASKED = { "pull.reviewRequests": [{ reviewer: "acme/owners", asCodeOwner: true }] };
const status = (fields) => check({ kind: "status", appId: undefined, producer: "status", ...fields });

describe("the steward", () => {
  it.each([
    ["nothing is wrong", {}, {}],
    ["4,000 lines", { "pull.changedLines": 4000 }, {}],
    ["4,001 lines", { "pull.changedLines": 4001 }, { size: "fail" }],
    ["11 files", { "pull.changedFiles": 11 }, { size: "fail" }],
    [
      "a commit signed by someone else",
      { "pull.commits.0.signedBy": { login: "contributor" } },
      { "change-class": "fail", "open-findings": "wait" },
    ],
    [
      "a commit that a person made on GitHub",
      { "pull.commits.0.committer": "contributor" },
      { "change-class": "fail", "open-findings": "wait" },
    ],
    ["more commits than were listed", { "pull.commitCount": 251 }, { "change-class": "fail", "open-findings": "wait" }],
    ["a cut file list", { "change.isComplete": false }, { "change-class": "fail", "open-findings": "wait" }],

    ["only our own check", { "pull.checks": [check({ appId: 1 })] }, { checks: "wait" }],
    [
      "only the bot's own status",
      { "pull.checks": [status({ name: "lint", source: "renovate" })] },
      { checks: "wait" },
    ],
    [
      "the bot's status pending beside CI",
      { "pull.checks": [check(), status({ name: "renovate/stability-days", state: "pending" })] },
      { checks: "wait" },
    ],
    ["a rerun listed before its failure", { "pull.checks": [check({ attempt: 9 }), check({ state: "failed" })] }, {}],
    [
      "a same-named job failing elsewhere",
      { "pull.checks": [check({ attempt: 9 }), check({ producer: "Other", state: "failed" })] },
      { checks: "fail" },
    ],
    ["a same-named status failing", { "pull.checks": [check(), status({ state: "failed" })] }, { checks: "fail" }],
    ["a required check missing", { "rules.requiredChecks": [{ name: "build" }] }, { checks: "wait" }],
    [
      "a person's status for a check pinned to an App",
      {
        "rules.requiredChecks": [{ name: "build", appId: 2 }],
        "pull.checks": [check(), status({ name: "build", isFromApp: false })],
      },
      { checks: "wait" },
    ],
    ["our own gate being required", { "rules.requiredChecks": [{ name: "Signalbox gate" }] }, {}],

    ["unknown mergeability", { "pull.mergeable": "UNKNOWN" }, { mergeable: "wait" }],
    ["hooks", { "pull.mergeState": "HAS_HOOKS" }, {}],
    ["unstable", { "pull.mergeState": "UNSTABLE" }, { mergeable: "wait" }],
    ["blocked for our approval", BLOCKED, {}],
    [
      "blocked, on the second pass",
      { ...BLOCKED, mayCountOwnApproval: false },
      { mergeable: "fail", protection: "fail" },
    ],
    ["blocked for no reason that we could clear", { "pull.mergeState": "BLOCKED" }, { mergeable: "wait" }],
    ["two approvals required", { ...BLOCKED, "rules.approvals": 2 }, { mergeable: "fail", protection: "fail" }],
    [
      "two required and a person's given",
      { ...BLOCKED, "rules.approvals": 2, "pull.reviews": [review("maintainer", "APPROVED")] },
      {},
    ],
    [
      "two required and only ours given",
      { ...BLOCKED, "rules.approvals": 2, "pull.reviews": [ownApproval()] },
      { mergeable: "fail", protection: "fail" },
    ],
    ["a nonsensical count", { "rules.approvals": -1 }, { protection: "fail" }],
    ["last-push approval", { ...BLOCKED, "rules.approvals": 0, "rules.needsLastPushApproval": true }, {}],
    [
      "an owner required and asked",
      { ...BLOCKED, ...OWNERS_ASKED, "rules.needsCodeOwners": true, "settings.ignoreCodeOwnerRequestsOnBumps": true },
      { protection: "fail", "human-review": "wait" },
    ],
    ["an owner asked automatically", OWNERS_ASKED, { "human-review": "wait" }],
    [
      "an owner asked automatically, where that is ignored",
      { ...OWNERS_ASKED, "settings.ignoreCodeOwnerRequestsOnBumps": true },
      {},
    ],
    [
      "resolution required, and every thread resolved",
      { "rules.needsResolvedThreads": true, "pull.threads": [{ isResolved: true, comments: [] }] },
      {},
    ],
    [
      "resolution required, and a thread open",
      { "rules.needsResolvedThreads": true, "pull.threads": [{ isResolved: false, comments: [] }] },
      { protection: "fail" },
    ],
    ["no merge method in common", { "rules.mergeMethods": ["rebase"] }, { protection: "fail" }],
    ["unreadable rules", { rules: { unreadable: "no" } }, { checks: "fail", protection: "fail" }],

    ["an old, unrelated alert", { alerts: [alert({ name: "other" })], earlierAlerts: [7] }, {}],
    ["a new, unrelated alert", { alerts: [alert({ name: "other" })] }, { "security-alerts": "fail" }],
    ["the alert that it fixes", { alerts: [alert()] }, {}],
    [
      "an alert that it does not fix",
      { alerts: [alert({ range: "< 1.0.2" })], earlierAlerts: [7] },
      { "security-alerts": "fail" },
    ],
    [
      "an alert on another copy of the package",
      { alerts: [alert({ range: "< 0.5.0" })], earlierAlerts: [7] },
      { "security-alerts": "fail" },
    ],
    [
      "an alert on the package in another project",
      { alerts: [alert({ manifest: "web/package-lock.json" })], earlierAlerts: [7] },
      { "security-alerts": "fail" },
    ],
    [
      "an alert whose range cannot be read",
      { alerts: [alert({ range: "whenever" })], earlierAlerts: [7] },
      { "security-alerts": "fail" },
    ],

    [
      "an agent asked, in another case",
      { "pull.reviewRequests": [{ reviewer: "peer-agent", asCodeOwner: false }] },
      {},
    ],
    [
      "an objection to an old head, then a comment",
      {
        "pull.reviews": [
          review("maintainer", "CHANGES_REQUESTED", { commit: "old" }),
          review("maintainer", "COMMENTED"),
        ],
      },
      { "human-review": "fail" },
    ],
    [
      "an objection, then an approval",
      { "pull.reviews": [review("maintainer", "CHANGES_REQUESTED"), review("Maintainer", "APPROVED")] },
      {},
    ],
    ["our approval dismissed", { "pull.reviews": [ownApproval("DISMISSED")] }, { "human-review": "fail" }],
    [
      "the App as author",
      { ...BLOCKED, "pull.author.login": SELF, "pull.commits.0.author": SELF, "settings.botAuthors": [SELF] },
      { mergeable: "fail", protection: "fail", "not-author": "fail" },
    ],
  ])("with %s", (_name, changes, expected) => {
    expect(refusalsOf(withChanges(agreeableFacts(), changes))).toEqual(expected);
  });
});

describe("expedite", () => {
  const approvedBy = (...args) => ({ "rules.approvals": 1, "pull.reviews": [review(...args)] });
  it.each([
    ["nothing is wrong", {}, {}],
    ["201 lines", { "pull.changedLines": 201 }, { size: "fail" }],
    ["no files", { "change.files": [] }, { "change-class": "fail" }],
    [
      "a change that was read as a bump",
      { "change.dependencies": { bumps: [], problems: [] } },
      { "change-class": "fail" },
    ],
    ["a mode that was not read", { "change.files.0.modes": undefined }, { "change-class": "fail" }],
    ["a submodule", { "change.files.0.modes": ["160000"] }, { "change-class": "fail" }],
    ["a required approval missing", BLOCKED, { mergeable: "fail", protection: "fail" }],
    ["an approval of this head", approvedBy("maintainer", "APPROVED"), {}],
    ["an approval of an old head", approvedBy("maintainer", "APPROVED", { commit: "old" }), { protection: "fail" }],
    [
      "an approval without write access",
      approvedBy("outsider", "APPROVED", { authorCanPush: false }),
      { protection: "fail" },
    ],
    ["an agent's approval", approvedBy("peer-agent", "APPROVED"), { protection: "fail" }],
    [
      "our model's approval",
      approvedBy(SELF, "APPROVED", { marker: { kind: "verdict", key: "a.clean" } }),
      { protection: "fail" },
    ],
    [
      "the last push approved by its pusher",
      {
        ...approvedBy("maintainer", "APPROVED"),
        "rules.needsLastPushApproval": true,
        "pull.commits.0.committer": "maintainer",
      },
      { protection: "fail" },
    ],
    ["no review yet", { review: undefined }, { "open-findings": "wait" }],
    ["no review and no model", { review: undefined, hasModel: false }, {}],
    ["a running review", { "review.status": "running" }, { "open-findings": "wait" }],
    ["a partial review", { "review.status": "partial" }, { "open-findings": "fail" }],
    ["only warnings", { "review.status": "findings" }, {}],
    [
      "a blocker, even with no model",
      { openBlockers: [{ id: "1", title: "Off by one", path: "a.js" }], hasModel: false },
      { "open-findings": "fail" },
    ],
    [
      "an undecided repository check",
      { "review.checks": [{ name: "docs", status: "undecided" }] },
      { "open-findings": "fail" },
    ],
  ])("with %s", (_name, changes, expected) => {
    expect(refusalsOf(withChanges(agreeableFacts("expedite"), changes))).toEqual(expected);
  });
});
