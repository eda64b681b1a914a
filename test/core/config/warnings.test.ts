import { expect, it } from "vitest";
import { parseConfig } from "../../../shared/core/config/parse.ts";
import { warningsAbout } from "../../../shared/core/config/warnings.ts";

const NOW = Date.parse("2027-03-01");

it.each([
  ["gate: { maxFiles: 50 }", "gate.maxFiles: 50 has no effect; it can only lower the limit of 10"],
  ["steward: { rules: [{ allow: [major] }] }", "rule 1: allowing major has no effect unless"],
  ["steward: { rules: [{ match: { ecosystem: docker }, allow: patch }] }", "allowing docker has no effect unless"],
  ["steward: { maxLevel: patch, rules: [{ allow: minor }] }", "since steward.maxLevel is patch"],
  [
    "steward: { rules: [{ match: { package: a }, allow: [] }, { allow: patch }] }",
    "a later rule sets it for every bump",
  ],
  ["steward: { minimumAge: 3d }", "counts from when Signalbox first saw"],
  ["steward: { hold: /^react/ }", "Nothing merges until it is rewritten"],
  ["review: { ignore: '*.json *.pem' }", "read as one glob only"],
  ["review: { ignore: ^secrets/ }", "read as one glob only"],
  ["review: { ignore: [secrets/, '*.pem', .env.*, 'my notes/*.md'] }", undefined],
  ["review: { ignore: 'docs/, !docs/legal/' }", "Nothing merges until it is rewritten"],
  ["checks: [{ name: a, question: Is it so, unless: 'docs/, NEWS' }]", "read as one entry"],
  ["checks: [{ name: a, question: Is it so, unless: '{docs,api}/' }]", undefined],
  ["gate: { freezes: [{ from: 2026-01-01, to: 2026-01-02 }] }", "has no effect any more"],
  ["steward: { maxFiles: 5, verifyReleases: true, minimumAge: 3d, rules: [{ allow: patch }] }", undefined],
])("warns about %s", (text, words) => {
  const layers = [{ name: "repository", config: parseConfig(text).config }];
  expect(warningsAbout(layers, NOW)).toEqual(words ? [expect.stringContaining(words)] : []);
});

it.each([
  ["gate:\n  ignoreChecks: [lint]", 2, "gate.ignoreChecks loosens the gate"],
  ["steward:\n  rules:\n    - allow: patch\n      anyTime: true", 4, "anyTime loosens the gate"],
  ["steward:\n  minimumAge: 3", 2, "such as 3d"],
  ["steward:\n  minimumAge: 3 months", 2, "such as 3d"],
  ["steward:\n  rules:\n    - match: { package: a }\n    - allow: []", 3, "the rule sets nothing"],
  ["steward:\n  rules:\n    - match:\n        package:\n      allow: major", 3, "a key has no value"],
  ["steward:\n  rules:\n    - minimumAge: 1d\n      allow:", 3, "a key has no value"],
  ["steward:\n  rules:\n    - { match: { package: 'a, b' }, allow: [] }", 3, "For several, write a list"],
  ["steward:\n  rules:\n    - { match: { package: react@18 }, allow: [] }", 3, "with no version"],
  ["steward:\n  rules:\n    - { match: { package: 'npm:react' }, allow: [] }", 3, "no ecosystem before it"],
  ["steward:\n  rules:\n    - { match: { package: '@types/' }, allow: [] }", 3, "end it with *"],
  ["steward:\n  rules:\n    - { match: { repo: web }, allow: [] }", 3, "expected owner/name"],
  ["gate:\n  windows: [{ days: Weekdays }]", 2, "such as Mon-Fri"],
  ["gate:\n  windows: [{ hours: 9-16 }]", 2, "such as 09:00-16:00"],
  ['gate:\n  windows: [{ hours: "9:00-5:00" }]', 2, "24-hour clock"],
  ["gate:\n  windows: [{ days: Mon, timezone: BST }]", 2, "such as Europe/Berlin"],
  ["gate:\n  windows: [{ days: Mon, timezone: Berlin }]", 2, "such as Europe/Berlin"],
  ["gate:\n  freezes: [{ from: 2027-12-20, to: 2027-01-03 }]", 2, "it ends before it starts"],
  ["gate:\n  freezes: [{ from: 2027-02-30, to: 2027-03-03 }]", 2, "expected a date"],
])("refuses %j", (text, line, words) => {
  expect(parseConfig(text).problems).toEqual([{ line, message: expect.stringContaining(words) }]);
});
