import { digest } from "../../../util/digest.ts";
import { groupBy } from "../data.ts";
import type { Move } from "./judgement.ts";

/** One digest for each move. The base may since have moved a package too, so the version that leaves does not count. */
export function footprintOf(moves: readonly Move[]): string[] {
  const digests = moves.map(({ bump: { path, name, to }, written }) => digest(path, name, to, to === null || written));
  // A file can have one move in several places.
  return [...groupBy(digests, (one) => one).values()]
    .flatMap((alike) => alike.map((one, index) => `${one} ${index}`))
    .sort();
}
