import { DateTime } from "luxon";
import { DAY, HOUR, MINUTE } from "../../util/time.ts";

/** How a policy writes durations, days, hours and dates. Each reader answers undefined for what it cannot read. */

const UNITS: Record<string, number> = { minutes: MINUTE, hours: HOUR, days: DAY, weeks: 7 * DAY };
const WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const DASH = /\s*[-–]\s*/;

/** `3d`, `12h` or `3 days`, in milliseconds. */
export function readDuration(written: string): number | undefined {
  const [, count, word = ""] = /^(\d{1,4}) ?([a-z]+)$/.exec(written) ?? [];
  const unit = Object.entries(UNITS).find(([name]) => word && name.startsWith(word))?.[1];
  return unit && Number(count) * unit;
}

/** `Mon-Fri` or `Mon, Wed`, as numbers from 1 for Monday. */
export function readDays(written: string): number[] | undefined {
  const days: number[] = [];
  for (const part of written.toLowerCase().split(",")) {
    const ends = part.trim().split(DASH);
    const [first = -1, last = first] = ends.map((end) =>
      WEEKDAYS.findIndex((day) => end.length >= 3 && day.startsWith(end)),
    );
    if (first < 0 || last < 0 || ends.length > 2) return undefined;
    for (let step = 0; step <= (last - first + 7) % 7; step++) days.push(((first + step) % 7) + 1);
  }
  return days;
}

/** `09:00-16:00`, in minutes from midnight. An end before the start is on the next day. */
export function readHours(written: string): { from: number; to: number } | undefined {
  const [from = Number.NaN, to = Number.NaN, ...rest] = written.split(DASH).map((time) => {
    const [, hour, minute] = /^(\d\d?):([0-5]\d)$/.exec(time) ?? [];
    return Number(hour) * 60 + Number(minute);
  });
  // `9:00-5:00` is a working day by the twelve-hour clock, and would open the night.
  const isTwelveHour = to < from && from < 780 && /[^\d:][1-9]:\d\d$/.test(written);
  const isValid = !isTwelveHour && rest.length === 0 && from < 1440 && to <= 1440 && from !== to;
  return isValid ? { from, to: to > from ? to : to + 1440 } : undefined;
}

/** A date, or a date and a time. A date alone, as an end, includes that whole day. */
export function readMoment(written: string, side: "start" | "end", zone = "UTC"): number | undefined {
  const moment = DateTime.fromISO(written.replace(" ", "T"), { zone });
  if (!moment.isValid || !/^\d{4}-\d\d-\d\d/.test(written)) return undefined;
  return moment.plus({ days: side === "end" && written.length === 10 ? 1 : 0 }).toMillis();
}
