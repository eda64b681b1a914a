import fc from "fast-check";
import { expect, it } from "vitest";
import { fileListing } from "../../../shared/core/review/listing.ts";
import { locate } from "../../../shared/core/review/locate.ts";
import { computePatch, linesOf, parsePatch } from "../../../shared/core/review/patch.ts";
import { patchKeyOf } from "../../../shared/core/review/patch-key.ts";

const RUNS = { seed: 3, numRuns: 500 };
const row = fc.oneof(
  fc.constantFrom("", "+x", "-x", "@@ -1 +1 @@", "\\ No newline", "</file>"),
  fc.nat(30).map((number) => `line ${number};`),
);
const text = fc
  .tuple(fc.array(row, { maxLength: 40, size: "max" }), fc.constantFrom("\n", "\r\n"))
  .map(([rows, ending]) => rows.map((content) => content + ending).join(""));
const edit = fc
  .tuple(text, text, text, text)
  .map(([start, before, after, end]) => [start + before + end, start + after + end]);

function fileOf(before, after) {
  return { path: "a.js", status: "modified", patch: computePatch(before, after), content: after };
}

it("numbers every line of a patch as its file does", () => {
  fc.assert(
    fc.property(edit, ([before, after]) => {
      for (const { kind, text, oldLine, newLine } of parsePatch(computePatch(before, after)).flat()) {
        if (kind !== "+") expect(linesOf(before)[oldLine - 1]).toBe(text);
        if (kind !== "-") expect(linesOf(after)[newLine - 1]).toBe(text);
      }
    }),
    RUNS,
  );
});

it("lists a file so that both of its versions can be read back", () => {
  fc.assert(
    fc.property(edit, ([before, after]) => {
      fc.pre(before !== after);
      const rows = [...fileListing(fileOf(before, after)).matchAll(/^\d+(.)\|(.*)$/gm)];
      const without = (mark) => rows.filter((match) => match[1] !== mark).map((match) => match[2]);
      expect([without("+"), without("-")]).toEqual([linesOf(before), linesOf(after)]);
    }),
    RUNS,
  );
});

it("gives only anchors that lie in one hunk, with the start before the end", () => {
  fc.assert(
    fc.property(
      edit,
      fc.nat(),
      fc.integer({ min: 1, max: 9 }),
      fc.boolean(),
      ([before, after], offset, length, fromBefore) => {
        const lines = linesOf(fromBefore ? before : after);
        const start = offset % (lines.length || 1);
        const file = fileOf(before, after);
        const { side, line, startLine } =
          locate(file, lines.slice(start, start + length).join("\n"), start + 1)?.anchor ?? {};
        fc.pre(side !== undefined);
        const numbers = parsePatch(file.patch).map((hunk) =>
          hunk
            .filter(({ kind }) => kind !== (side === "LEFT" ? "+" : "-"))
            .map(({ oldLine, newLine }) => (side === "LEFT" ? oldLine : newLine)),
        );
        expect(numbers.some((hunk) => hunk.includes(line) && hunk.includes(startLine ?? line))).toBe(true);
        expect(startLine ?? 0).toBeLessThan(line);
      },
    ),
    RUNS,
  );
});

it("keys a patch by its changes and where they stand, not by line numbers", () => {
  const key = (before, after) => patchKeyOf({ path: "a.js", status: "modified" }, computePatch(before, after), after);
  expect(key("top\na\nb\n", "top\na\nc\n")).toBe(key("a\nb\n", "a\nc\n"));
  expect(key("a\nwipe\nb\n", "a\nguard\nwipe\nb\n")).not.toBe(key("a\nwipe\nb\n", "a\nwipe\nguard\nb\n"));
  expect(key("a\nb\n", "a\nd\n")).not.toBe(key("a\nb\n", "a\nc\n"));
});

it("shows a rewrite too thorough to diff as a whole replacement", () => {
  const lines = (prefix) => Array.from({ length: 2100 }, (_, index) => `${prefix}${index}\n`).join("");
  expect(computePatch(lines("a"), lines("b"))).toMatch(/^@@ -1,2100 \+1,2100 @@\n-a0\n[\s\S]*\+b2099$/);
});

it("marks what it leaves out of a large file", () => {
  const before = Array.from({ length: 3000 }, (_, index) => `const value${index} = ${index};\n`).join("");
  const listing = fileListing(fileOf(before, before.replace("= 1500;", "= -1;")));
  expect(listing).toMatch(
    /\[1460 lines not shown\]\n1461 \|[\s\S]*1501\+\|const value1500 = -1;[\s\S]*\[1459 lines not shown\]/,
  );
});

it.each([
  ["", "x\n"],
  ["x\n", ""],
  ["x\n", "y\n"],
])("tells apart the places where %j becomes %j, though their neighbours are the same", (old, edited) => {
  const page = (one, other) => `a\nbegin\n${one}end\nb\nbegin\n${other}end\n`;
  const key = (before, after) => patchKeyOf({ path: "a.js", status: "modified" }, computePatch(before, after), after);
  expect(key(page(old, old), page(edited, old))).not.toBe(key(page(old, old), page(old, edited)));
  expect(key(page(old, edited), page(edited, edited))).not.toBe(key(page(edited, old), page(edited, edited)));
});
