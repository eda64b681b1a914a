import type { Clock } from "../../infra/local/clock.ts";

export type Counts = Record<string, number>;

export function addCounts(total: Counts, more: Counts): void {
  for (const [name, count] of Object.entries(more)) total[name] = (total[name] ?? 0) + count;
}

/** Everything that happened in one history, in order. Two runs of a seed tell the same story. */
export class Story {
  readonly lines: string[] = [];
  readonly faults: Counts = {};

  constructor(private readonly clock: Clock) {}

  tell(text: string): void {
    this.lines.push(`${new Date(this.clock.now()).toISOString().slice(11, 23)} ${text}`);
  }

  fault(name: string): void {
    addCounts(this.faults, { [name]: 1 });
    this.tell(`FAULT ${name}`);
  }
}
