export interface Place {
  path: string;
  first: number;
  last: number;
}

export interface Tally {
  reported: number;
  expected: number;
  matched: number;
}

/** Pairs each finding with at most one expectation that it overlaps, in the way that pairs the most. */
export function tally(reported: readonly Place[], expected: readonly Place[]): Tally {
  const takenBy = new Map<Place, Place>();
  function assign(finding: Place, tried: Set<Place>): boolean {
    return expected.some((wanted) => {
      const overlaps = wanted.path === finding.path && wanted.first <= finding.last && finding.first <= wanted.last;
      if (!overlaps || tried.has(wanted)) return false;
      tried.add(wanted);
      const rival = takenBy.get(wanted);
      if (rival && !assign(rival, tried)) return false;
      takenBy.set(wanted, finding);
      return true;
    });
  }
  const matched = reported.filter((finding) => assign(finding, new Set())).length;
  return { reported: reported.length, expected: expected.length, matched };
}

/** Over all findings, not averaged by case. A ratio of nothing is null. */
export function score(tallies: readonly Tally[]): Tally & Record<"precision" | "recall" | "f1", number | null> {
  function total(name: keyof Tally): number {
    return tallies.reduce((sum, one) => sum + one[name], 0);
  }
  function ratio(part: number, whole: number): number | null {
    return whole === 0 ? null : part / whole;
  }
  const [reported, expected, matched] = [total("reported"), total("expected"), total("matched")];
  return {
    reported,
    expected,
    matched,
    precision: ratio(matched, reported),
    recall: ratio(matched, expected),
    f1: ratio(2 * matched, reported + expected),
  };
}
