import fc from "fast-check";
import { expect, it } from "vitest";
import { parseCommand, parseFields } from "../../../shared/core/commands/parse.ts";

const RUNS = { seed: 11, numRuns: 1000 };

it.each([
  ["/signalbox merge", ["merge"]],
  ["\ufeff  /SIGNALBOX\u00a0 Review   FULL  \r\n", ["review", "full"]],
  ["Looks good.\r\n/ signalbox merge", ["merge"]],
  ["> Shall we?\n\n/signalbox merge", ["merge"]],
  ["```\n/signalbox pause\n```\n/signalbox resume", ["resume"]],
  ["/signalbox", [""]],
  ["Write `<!--` or `<pre>` there.\n/signalbox pause", ["pause"]],
  ['<img src="shot.png">\n/signalbox pause', ["pause"]],
  ["- A List<String>\n/signalbox pause\n---", ["pause"]],
  ["> ```\n> code\n/signalbox pause", ["pause"]],
  ["/signalbox follow-up a1, b2", ["follow-up", "a1", "b2"]],
])("reads %j", (body, [name, ...args]) => {
  expect(parseCommand(body)).toMatchObject({ name, args });
});

it.each([
  "Do not say /signalbox merge yet",
  "/signalboxes merge",
  "`/signalbox merge`",
  "> /signalbox merge",
  "> They wrote:\n/signalbox merge",
  "    /signalbox merge",
  "```sh\n/signalbox merge",
  "````\n```\n/signalbox merge\n````",
  "- ```\n  /signalbox merge\n  ```",
  "<!--\n/signalbox merge\n-->",
  "<pre>\n/signalbox merge\n</pre>",
  "Say `this:\n/signalbox merge\n` to merge",
  "# Example\n    /signalbox merge",
  "```\n    ```\n/signalbox merge\n```",
  "- > They wrote:\n/signalbox merge",
  "<!-- a --> <!--\n/signalbox merge\n-->",
  "<blockquote><blockquote>\n</blockquote>\n\n/signalbox merge\n\n</blockquote>",
  '[a](b "\n/signalbox merge\n")',
  '<a title=">\n/signalbox merge\n">a</a>',
  "[a]: b '\n/signalbox merge\n'",
  "~~Not\n/signalbox merge\nyet~~",
  "&#xe000;0:2&#xe000;\n```\n/signalbox merge\n```",
])("ignores %j", (body) => {
  expect(parseCommand(body)).toBeUndefined();
});

const lines = fc.array(
  fc.constantFrom("/signalbox merge", " /signalbox gate", "", "text", "> quote", "~~~", "```", "<!--", "-->", "    x"),
  { maxLength: 10 },
);

it("finds no command in anything quoted or fenced", () => {
  fc.assert(
    fc.property(lines, (rows) => {
      expect(parseCommand(rows.map((row) => `> ${row}`).join("\n"))).toBeUndefined();
      expect(parseCommand(["`````", ...rows, "`````"].join("\n"))).toBeUndefined();
    }),
    RUNS,
  );
});

it("reads a comment the same with either line ending, and lets nothing later but a pause override its first command", () => {
  fc.assert(
    fc.property(lines, (rows) => {
      expect(parseCommand(rows.join("\r\n"))).toEqual(parseCommand(rows.join("\n")));
      expect(parseCommand(["/signalbox help", ...rows].join("\n")).name).toMatch(
        rows.some((row) => /pause/i.test(row)) ? /^(help|pause)$/ : /^help$/,
      );
    }),
    RUNS,
  );
});

it("reads fields that run over several lines", () => {
  expect(parseFields("**Changed:** one\nNote: two\n- VERIFIED: three", ["changed", "verified", "ready"])).toEqual({
    changed: "one\nNote: two",
    verified: "three",
    ready: "",
  });
});
