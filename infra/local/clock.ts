export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  advance(milliseconds: number): void;
}

/** Real time, plus whatever has been skipped. */
export function skippingClock(): Clock {
  let skipped = 0;
  return {
    now: () => Date.now() + skipped,
    advance(milliseconds) {
      skipped += milliseconds;
    },
  };
}
