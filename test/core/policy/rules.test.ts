import { describe, expect, it } from "vitest";
import { loadConfig } from "../../../shared/core/config/effective.ts";
import { parseConfig } from "../../../shared/core/config/parse.ts";
import { judgeDependencies, liftHolds, minimumAges } from "../../../shared/core/policy/judge.ts";
import { protectedPathHold } from "../../../shared/core/policy/paths.ts";
import { DAY } from "../../../shared/util/time.ts";

function policyOf({ deployment = "", shared = "", own = "" }) {
  const [defaults, config] = [deployment, shared].map((text) => {
    const parsed = parseConfig(text, "policy");
    expect(parsed.problems).toEqual([]);
    return parsed.config;
  });
  const loaded = loadConfig(defaults, { path: "own.yml", text: own }, { config, problems: [] });
  expect(loaded.problems).toEqual([]);
  return loaded.policy;
}

function bump(fields = {}) {
  const plain = { ecosystem: "npm", name: "alpha", from: "1", to: "2", kind: "patch", type: "production" };
  return { ...plain, path: "lock", prerelease: false, decides: true, via: [], ...fields };
}

const rules = (...items) => `steward:\n  rules:\n${items.map((item) => `    - ${item}\n`).join("")}`;
const MAJORS = "{ allow: [patch, minor, major] }";
const ACTIONS = "{ match: { ecosystem: actions }, allow: [patch, minor, digest] }";

function held(layers, fields, scope = {}) {
  const change = { versionOnly: true, level: "patch", bumps: [bump(fields)], problems: [] };
  return judgeDependencies(change, policyOf(layers), scope).reasons.map(({ code, rule }) => `${code} by ${rule}`);
}

describe("which updates may merge", () => {
  it.each([
    ["no policy", {}, { kind: "minor" }, []],
    ["no policy, a major", {}, { kind: "major" }, ["major by the built-in default"]],
    ["no policy, an action", {}, { ecosystem: "actions" }, ["never-merged by the built-in default"]],
    ["the deployment loosens", { deployment: rules(MAJORS) }, { kind: "major" }, []],
    [
      "the policy repository has the later word",
      { deployment: rules(MAJORS), shared: rules("{ allow: patch }") },
      { kind: "major" },
      ["major by rule 1 in the policy repository"],
    ],
    ["the repository cannot loosen", { own: rules(MAJORS) }, { kind: "major" }, ["major by the built-in default"]],
    [
      "the repository tightens",
      { shared: rules(MAJORS), own: rules("{ minimumAge: 1d }", "{ allow: [] }") },
      {},
      ["patch by rule 2 in this repository's signalbox.yml"],
    ],
    [
      "a written maxLevel caps every rule",
      { deployment: "steward: { maxLevel: minor }", shared: rules(MAJORS) },
      { kind: "major" },
      ["major by steward.maxLevel in the deployment's defaults"],
    ],
    [
      "a major pre-release needs both",
      { shared: rules(MAJORS) },
      { kind: "major", prerelease: true },
      ["prerelease by rule 1 in the policy repository"],
    ],
    [
      "a rule that names no ecosystem does not open images",
      { shared: rules(MAJORS) },
      { ecosystem: "docker" },
      ["never-merged by the built-in default"],
    ],
    ["a rule that names actions opens them", { shared: rules(ACTIONS) }, { ecosystem: "actions", kind: "digest" }, []],
    [
      "a later rule for everything does not widen actions",
      { shared: rules(ACTIONS, MAJORS) },
      { ecosystem: "actions", kind: "major" },
      ["major by rule 1 in the policy repository"],
    ],
    [
      "any matching rule tightens actions",
      { shared: rules(ACTIONS, "{ match: { package: acme/tools }, allow: [] }") },
      { ecosystem: "actions", name: "acme/tools/lint" },
      ["patch by rule 2 in the policy repository"],
    ],
    [
      "npm covers pnpm",
      { shared: rules("{ match: { ecosystem: npm, type: development }, allow: major }") },
      { ecosystem: "pnpm", kind: "major", type: "development" },
      [],
    ],
    [
      "a Python name matches however it is spelled",
      { shared: rules("{ match: { package: Typing_Extensions }, allow: [] }") },
      { ecosystem: "uv", name: "typing-extensions" },
      ["patch by rule 1 in the policy repository"],
    ],
    [
      "an npm name that only looks alike is another package",
      { shared: rules("{ match: { package: lodash.get }, allow: major }") },
      { name: "lodash-get", kind: "major" },
      ["major by the built-in default"],
    ],
    ["a forced move is not judged by kind", {}, { kind: "major", decides: false }, []],
  ])("%s", (_name, layers, fields, expected) => {
    expect(held(layers, fields)).toEqual(expected);
  });

  it("matches repo and fixes only where they are known", () => {
    const layers = { shared: rules('{ match: { repo: "acme/web-*", fixes: high }, allow: major }') };
    const scopes = [
      {},
      { repo: "acme/web-a" },
      { repo: "acme/web-a", fixes: () => "medium" },
      { repo: "acme/api", fixes: () => "high" },
      { repo: "Acme/Web-a", fixes: () => "critical" },
    ];
    expect(scopes.map((scope) => held(layers, { kind: "major" }, scope).length)).toEqual([1, 1, 1, 1, 0]);
  });
});

it("gives a forced version the age of the strictest dependent, and lets a repository only lengthen it", () => {
  const policy = policyOf({
    shared: `${rules("{ match: { package: alpha }, minimumAge: 0d }", "{ match: { package: beta }, minimumAge: 1w }")}  minimumAge: 3d\n`,
    own: rules("{ match: { package: beta }, minimumAge: 1h }", "{ match: { package: gamma }, minimumAge: 5 days }"),
  });
  const forced = (...via) => bump({ name: "inner", decides: false, via });
  const bumps = [
    ...["alpha", "beta", "gamma", "delta"].map((name) => bump({ name })),
    forced("alpha"),
    forced("alpha", "beta"),
    forced(),
  ];
  expect(bumps.map(minimumAges(bumps, policy)).map(({ milliseconds, source }) => [milliseconds / DAY, source])).toEqual(
    [
      [0, "rule 1 in the policy repository"],
      [7, "rule 2 in the policy repository"],
      [5, "rule 2 in this repository's signalbox.yml"],
      [3, "steward.minimumAge in the policy repository"],
      [0, "rule 1 in the policy repository"],
      [7, "rule 2 in the policy repository"],
      [3, "steward.minimumAge in the policy repository"],
    ],
  );
});

it("keeps a hold final on a package that another forced", () => {
  const policy = policyOf({ shared: `${rules("{ match: { package: inner }, final: true }")}  hold: [inner]\n` });
  const bumps = [bump(), bump({ name: "inner", decides: false, via: ["alpha"] })];
  const verdict = judgeDependencies({ versionOnly: true, level: "patch", bumps, problems: [] }, policy);
  expect(liftHolds(verdict, "maintainer").eligible).toBe(false);
});

describe("a guard matches what its writer meant", () => {
  it.each([
    ["[typing_extensions]", "typing-extensions"],
    ["react, vue", "vue"],
    ["react vue", "vue"],
    ["|\n    - react\n    - 'vue' # soon", "vue"],
    [">\n    react\n    vue", "vue"],
    ['"{react,vue}"', "vue"],
    ["react@18", "react"],
    ['"@types/node@20"', "@types/node"],
    ["django>=4", "Django"],
    ["example.com/x/y", "example.com/x/y/v2"],
    ["guava", "com.google.guava:guava"],
  ])("hold: %s holds %s", (written, name) => {
    const own = `steward:\n  hold: ${written}\n`;
    expect(held({ own }, { name, decides: false })).toEqual([
      "held by steward.hold in this repository's signalbox.yml",
    ]);
    expect(held({ own }, { name: "other" })).toEqual([]);
  });

  it.each([
    ["docs/legal/, docs/hr/", "docs/hr/a.md"],
    ["docs/legal/ docs/hr/", "docs/hr/a.md"],
    ["|\n    docs/legal/\n    docs/hr/", "docs/hr/a.md"],
    ["docs/a, b.md", "docs/a, b.md"],
    ["docs/caf\u0065\u0301/", "docs/caf\u00e9/a.md"],
    ["docs/caf\u00e9/", "docs/cafe\u0301/a.md"],
  ])("protectedPaths: %s covers %s", (written, path) => {
    const policy = policyOf({ own: `gate:\n  protectedPaths: ${written}\n` });
    expect([path, "docs/other.md"].map((one) => protectedPathHold([one], policy)?.code)).toEqual([
      "protected-path",
      undefined,
    ]);
  });

  it.each([
    "steward: { hold: /^react/ }",
    "gate: { protectedPaths: ^docs/.* }",
    "gate: { protectedPaths: 'docs, !docs/a' }",
  ])("keeps %s valid, and holds merges", (own) => {
    expect(policyOf({ own }).problems).toEqual([expect.stringContaining("is not a plain name or glob")]);
  });
});

it.each([
  ["alpha.*", "alpha"],
  ["@acme", "@acme/ui"],
  ["org.slf4j", "org.slf4j:slf4j-api"],
  ["alpha:1.0.1", "alpha"],
])("lets a rule for %s hold %s, and allow it nothing", (pattern, name) => {
  const allowing = (kinds) => ({ deployment: rules(`{ match: { package: "${pattern}" }, allow: [${kinds}] }`) });
  expect(held(allowing(""), { name })).toEqual([expect.stringContaining("patch by rule 1")]);
  expect(held(allowing(""), { name: "other" })).toEqual([]);
  expect(held(allowing("major"), { name, kind: "major" })).toEqual(["major by the built-in default"]);
});

it.each([
  ["org.example:widget", "maven", "lib.version", true],
  ["org.example:*", "maven", "\u0024{lib.group}:widget", true],
  ["guava", "maven", "guava.version", true],
  ["Example.Widget", "nuget", "WidgetPackageVersion", true],
  ["react*", "maven", "lib.version", false],
  ["org.example:widget", "maven", "org.other:gadget", false],
])("lets a hold or a rule for %s cover the %s bump %s: %s", (entry, ecosystem, name, isHeld) => {
  for (const own of [`steward: { hold: ["${entry}"] }`, rules(`{ match: { package: "${entry}" }, allow: [] }`)])
    expect(held({ own }, { ecosystem, name })).toHaveLength(isHeld ? 1 : 0);
});

it.each([
  ["Ours?", []],
  ["Theirs?", [expect.stringContaining("rename one of them")]],
])("holds merges where a repository's check %s is hidden by one of its name", (question, problems) => {
  const text = `checks: [{ name: docs, question: "${question}" }]`;
  const { policy } = loadConfig({ checks: [{ name: "docs", question: "Ours?" }] }, { path: "own.yml", text });
  expect(policy.problems).toEqual(problems);
});
