import { noRules } from "../../../shared/adapters/github/branch-rules.ts";
import { loadConfig } from "../../../shared/core/config/effective.ts";
import { evaluateGate } from "../../../shared/core/gate/gate.ts";

export const HEAD = "a".repeat(40);
export const SELF = "signalbox[bot]";
const BOT = "dependabot[bot]";

export function check(fields = {}) {
  return {
    kind: "run",
    name: "test",
    source: "github-actions",
    appId: 15,
    isFromApp: true,
    producer: "CI",
    attempt: 1,
    since: 0,
    state: "passed",
    ...fields,
  };
}

export function review(login, state, fields = {}) {
  const author = { login, isBot: login.endsWith("[bot]") };
  return {
    id: 1,
    author,
    state,
    commit: HEAD,
    authorCanPush: true,
    isOurs: login === SELF,
    body: "",
    url: "",
    createdAt: 1,
    dismissedByUs: false,
    ...fields,
  };
}

export function ownApproval(state = "APPROVED") {
  return review(SELF, state, { marker: { kind: "approval", key: HEAD } });
}

export function alert(fields = {}) {
  return {
    number: 7,
    ecosystem: "npm",
    name: "alpha",
    manifest: "package-lock.json",
    range: "< 1.0.1",
    advisory: "GHSA-1",
    severity: "high",
    ...fields,
  };
}

/** Facts on which every rail agrees: a bot's patch bump for the steward, or a person's docs edit for expedite. */
export function agreeableFacts(operation = "steward") {
  const isBump = operation === "steward";
  const author = isBump ? BOT : "contributor";
  const paths = isBump ? ["package.json", "package-lock.json"] : ["docs/a.md"];
  const bumps = [
    {
      ecosystem: "npm",
      name: "alpha",
      from: "1.0.0",
      to: "1.0.1",
      direct: true,
      kind: "patch",
      decides: true,
      via: [],
    },
  ];
  return {
    operation,
    autonomy: "auto",
    mayCountOwnApproval: true,
    self: { login: SELF, appId: 1 },
    settings: {
      botAuthors: ["app/Dependabot"],
      knownAgentLogins: ["Peer-Agent"],
      ignoreCodeOwnerRequestsOnBumps: false,
    },
    hasModel: true,
    ...loadConfig({}, undefined),
    isPolicyRepository: false,
    freezes: [],
    refreshes: [],
    holds: [],
    now: Date.parse("2027-03-01T12:00Z"),
    configProblems: [],
    expected: { head: HEAD, base: "main" },
    pull: {
      author: { login: author, isBot: isBump },
      state: "open",
      head: HEAD,
      base: "main",
      headBranch: "change",
      changedFiles: paths.length,
      changedLines: 8,
      events: [],
      createdAt: "2020-01-01T00:00:00Z",
      commitCount: 1,
      commits: [{ sha: HEAD, parents: ["b".repeat(40)], author, committer: undefined, signedBy: { github: true } }],
      mergeable: "MERGEABLE",
      mergeState: "CLEAN",
      reviewDecision: null,
      mergeMethods: ["squash", "merge"],
      checks: [check()],
      labels: [],
      reviews: [],
      reviewRequests: [],
      threads: [],
      comments: [],
    },
    change: {
      files: paths.map((path) => ({ path, status: "modified", modes: ["100644", "100644"] })),
      isComplete: true,
      dependencies: isBump ? { versionOnly: true, level: "patch", bumps, problems: [] } : undefined,
    },
    verdict: isBump ? { eligible: true, versionOnly: true, level: "patch", bumps, reasons: [] } : undefined,
    merged: "as-shown",
    rules: noRules(),
    alerts: [],
    earlierAlerts: [],
    vulnerableVersions: undefined,
    review: isBump ? undefined : { status: "clean", checks: [] },
    openBlockers: [],
  };
}

/** Sets dotted paths, such as `pull.mergeState`. */
export function withChanges(facts, changes) {
  const changed = structuredClone(facts);
  for (const [path, value] of Object.entries(changes)) {
    const steps = path.split(".");
    const owner = steps.slice(0, -1).reduce((object, step) => object?.[step], changed);
    if (owner) owner[steps.at(-1)] = structuredClone(value);
  }
  return changed;
}

export function refusalsOf(facts) {
  const refused = evaluateGate(facts).filter(({ status }) => status === "fail" || status === "wait");
  return Object.fromEntries(refused.map(({ id, status }) => [id, status]));
}
