import { expect, it } from "vitest";
import { runHistory } from "./history.ts";

it.each([5, 6, 10])("holds every invariant through the faults of seed %i", async (seed) => {
  const { violations, faults, story } = await runHistory(seed);
  expect(violations).toEqual([]);
  expect(faults).not.toEqual({});
  expect(story).toContainEqual(expect.stringMatching(/publish\.\d+ github POST/));
});

it("replays a seed request for request, with the table over HTTP or in process", async () => {
  expect((await runHistory(2, { overHttp: true })).story).toEqual((await runHistory(2)).story);
});
