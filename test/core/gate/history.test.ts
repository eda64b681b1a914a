import { expect, it } from "vitest";
import { isLinear } from "../../../shared/core/pull/history.ts";

const FIRST = { sha: "first", parents: ["base"] };
const SECOND = { sha: "second", parents: ["first"] };

it.each([
  ["two plain commits", { commits: [FIRST, SECOND], commitCount: 2 }, true],
  ["a merge commit", { commits: [FIRST, { ...SECOND, parents: ["first", "other"] }], commitCount: 2 }, false],
  ["more commits than were read", { commits: [SECOND], commitCount: 2 }, false],
  ["a list of commits that lags behind the head", { commits: [FIRST], commitCount: 1 }, false],
])("takes a branch with %s as linear only if that is known", (_name, listed, isKnown) => {
  expect(isLinear({ head: "second", ...listed })).toBe(isKnown);
});
