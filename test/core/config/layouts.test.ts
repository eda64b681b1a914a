import fc from "fast-check";
import { expect, it } from "vitest";
import { loadConfig } from "../../../shared/core/config/effective.ts";
import { guardedLabels } from "../../../shared/core/config/guards/labels.ts";
import { guardedNames } from "../../../shared/core/config/guards/names.ts";
import { guardedPaths } from "../../../shared/core/config/guards/paths.ts";
import { unclearGuards } from "../../../shared/core/config/warnings.ts";

/** Lays a list out in many ways. A guard must cover every entry, or say that it cannot tell. */

const RUNS = { seed: 20_263, numRuns: 2000 };

const lines = fc.record({
  above: fc.constantFrom([], [], [""], ["#"], ["# Why"], ["#", "# Why, and who", "#"], ["#why"], ["####"]),
  before: fc.constantFrom("", "", "- ", "* ", "-"),
  quote: fc.constantFrom("", "", "", '"', "'", "`"),
  after: fc.constantFrom("", "", ",", ";", " ", " #", " # why", " #why", ", # why"),
});
const layouts = fc.record({
  style: fc.constantFrom("|", "|-", ">", ">-", "", "- |", "- >"),
  lines: fc.tuple(lines, lines, lines),
  lineEnd: fc.constantFrom("\n", "\r\n"),
});

function write([section, key], entries, { style, lines, lineEnd }) {
  const list = lines.flatMap(({ above, before, quote, after }, index) => [
    ...above,
    `${before}${quote}${entries[index]}${quote}${after}`,
  ]);
  const opening = style.startsWith("-") ? [`  ${key}:`, `  ${style}`] : [`  ${key}: ${style}`];
  return [`${section}:`, ...opening, ...list.map((line) => `      ${line}`), ""].join(lineEnd);
}

it.each([
  ["gate.protectedPaths", guardedPaths, ["docs/legal/", "NOTICE", "*.rst"], ["docs/legal/a.md", "NOTICE", "a.rst"]],
  ["gate.protectedPaths", guardedPaths, ["a.md", "docs/Our Terms/", "b.md"], ["a.md", "docs/Our Terms/a.md", "b.md"]],
  ["steward.hold", guardedNames, ["alpha", "@types/*", "org.example:x"], ["alpha", "@types/node", "org.example:x"]],
  ["gate.blockingLabels", guardedLabels, ["wip", "on hold", "needs/*"], ["wip", "on hold", "needs/legal"]],
])("%s covers each entry however it is laid out, or holds every merge", (name, guard, entries, covered) => {
  const [section, key] = name.split(".");
  let understood = 0;
  fc.assert(
    fc.property(layouts, (layout) => {
      const text = write([section, key], entries, layout);
      const { config, problems, policy } = loadConfig({}, { path: "own.yml", text });
      if (problems.length > 0 || policy.layers.some((layer) => unclearGuards(layer.config).length > 0)) return;
      understood++;
      expect([...covered, "unlisted"].filter(guard(config[section][key])), text).toEqual(covered);
    }),
    RUNS,
  );
  expect(understood).toBeGreaterThan(RUNS.numRuns / 20);
});
