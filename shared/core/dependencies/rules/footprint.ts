import { digest } from "../../../util/digest.ts";
import { groupBy } from "../data.ts";
import type { Footprint } from "../types.ts";
import type { Move } from "./judgement.ts";

export function footprintOf(moves: readonly Move[]): Footprint {
  const arrivals = moves.flatMap(({ bump: { path, name, to }, written }) =>
    to === null ? [] : digest(path, name, to, written),
  );
  // A file can ask for one thing in several places.
  const numbered = [...groupBy(arrivals, (one) => one).values()].flatMap((alike) =>
    alike.map((one, index) => `${one} ${index}`),
  );
  // The base may since have moved a package too, so the version that leaves does not count.
  const departures = moves.flatMap(({ bump: { path, name, from } }) => (from === null ? [] : digest(path, name)));
  return { arrivals: numbered.sort(), departures: [...new Set(departures)] };
}
