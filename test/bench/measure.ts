export interface Figure {
  value: number;
  /** What the value was worked out from. */
  detail: string;
}

export type Figures = Record<string, Figure>;

export function median(values: readonly number[]): number {
  return values.toSorted((one, other) => one - other)[Math.floor(values.length / 2)];
}

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Takes turns, and swaps who goes first, so that a busy moment slows both sides alike. */
export async function interleaved<Sample>(
  repeats: number,
  subject: () => Promise<Sample>,
  baseline: () => Promise<Sample>,
): Promise<[Sample[], Sample[]]> {
  const samples: [Sample[], Sample[]] = [[], []];
  for (let repeat = 0; repeat < repeats; repeat++) {
    for (const side of repeat % 2 ? [1, 0] : [0, 1]) samples[side].push(await [subject, baseline][side]());
  }
  return samples;
}

export function ratio(subject: number, baseline: number, unit: string): Figure {
  const [one, other] = [subject, baseline].map((amount) => Number(amount.toPrecision(3)).toLocaleString("en"));
  return { value: subject / baseline, detail: `${one} against ${other} ${unit}` };
}

export function ratioOfMedians([subject, baseline]: number[][], unit: string): Figure {
  return ratio(median(subject), median(baseline), unit);
}

/** A scenario that went wrong must not pass for a cheap one. */
export function insist(holds: unknown, expected: string): void {
  if (!holds) throw new Error(`The benchmark expected ${expected}`);
}
