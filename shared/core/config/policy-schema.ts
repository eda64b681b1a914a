import { IANAZone } from "luxon";
import { z } from "zod";
import { isValidGlob } from "../../util/globs.ts";
import { ECOSYSTEM_PREFIX } from "./guards/names.ts";
import { listOf, text } from "./schema-parts.ts";
import { readDays, readDuration, readHours, readMoment } from "./times.ts";

export const ALLOWABLE_KINDS = ["patch", "minor", "zero-minor", "major", "prerelease", "digest"] as const;
/** What `steward.maxLevel` leaves of a rule's kinds. */
export const KINDS_UP_TO: Record<"patch" | "minor", readonly string[]> = {
  patch: ["patch", "digest"],
  minor: ["patch", "minor", "digest"],
};
export const SEVERITIES = ["low", "medium", "high", "critical"] as const;
/** What these change runs with the repository's secrets, or under all its code. Only a rule that names one opens it. */
export const GUARDED_ECOSYSTEMS = ["actions", "docker", "pre-commit", "toolchain"] as const;
const PACKAGE_ECOSYSTEMS = [
  "npm",
  "pnpm",
  "yarn",
  "bun",
  "pip",
  "poetry",
  "uv",
  "go",
  "cargo",
  "bundler",
  "composer",
  "maven",
  "gradle",
  "nuget",
] as const;

export const ECOSYSTEMS = [...PACKAGE_ECOSYSTEMS, ...GUARDED_ECOSYSTEMS] as const;

const DURATION_HELP = "expected a number and a unit, such as 3d, 12h or 30m";
export const duration = z
  .string(DURATION_HELP)
  .trim()
  .refine((written) => readDuration(written) !== undefined, DURATION_HELP);

// Abbreviations mislead: BST would be Bangladesh.
const timezone = text.refine(
  (zone) => /^(UTC|GMT)$|\//i.test(zone) && IANAZone.isValidZone(zone),
  "expected a time zone, such as Europe/Berlin",
);
const moment = text.refine(
  (written) => readMoment(written, "start") !== undefined,
  "expected a date, such as 2027-12-20 or 2027-12-20T18:00",
);

/** A rule that matched nothing would fail silently, so whatever is not plainly a name or a glob is refused. */
const namePattern = text
  .max(300)
  .refine(
    (pattern) =>
      /^[\w@*?{[][\w@*?{}[\]./:+,-]*$/.test(pattern.replace(/\{[\w@*?./:+,-]*\}/g, "x").replace(/,|.@/, " ")),
    "expected one name, or a glob such as react*, with no version. For several, write a list",
  )
  .refine(
    (pattern) => !ECOSYSTEM_PREFIX.test(pattern) && !/[/:]$/.test(pattern),
    "expected the name alone, with no ecosystem before it. For all under a prefix, end it with *",
  )
  .refine(isValidGlob, "not a valid glob: check its brackets");

function oneOrMore<Item extends z.ZodType>(item: Item) {
  return listOf(item).refine((items) => items.length > 0, "an empty list matches nothing; remove it");
}

/** An empty key would read as an absent one, and so match more than was meant. */
function hasNoEmptyKey(value: object): boolean {
  return Object.values(value).every((item) => item !== undefined);
}
const EMPTY_KEY = "a key has no value. Give it one, or remove it; to allow nothing, write allow: []";

/** A URL or a regular expression would match no repository, so a rule that holds would hold nothing. */
const REPOSITORY_PATTERN = /^(?!.*(\.git$|\.\*|\{[^,}]*\}))(\*+|[\w*?{},[\]-]+\/[\w*?{},[\].-]+)$/;

export const ruleSchema = z
  .strictObject({
    match: z
      .strictObject({
        ecosystem: oneOrMore(z.enum(ECOSYSTEMS)),
        package: oneOrMore(namePattern).describe("Names or globs."),
        repo: oneOrMore(namePattern.regex(REPOSITORY_PATTERN, "expected owner/name, with * as a wildcard")),
        type: oneOrMore(z.enum(["production", "development"])),
        fixes: z.enum(SEVERITIES).describe("The bump closes an alert at least this severe."),
      })
      .partial()
      .refine(hasNoEmptyKey, EMPTY_KEY)
      .describe("Every key must match. Default: every bump."),
    allow: listOf(z.enum(ALLOWABLE_KINDS)).describe("The kinds of update that may merge."),
    minimumAge: duration.describe("How old the new version must be."),
    anyTime: z.boolean().describe("Merge outside gate.windows too. Not in a repository's own file."),
    final: z.boolean().describe("A person's approval does not lift what holds this bump."),
  })
  .partial()
  .refine(hasNoEmptyKey, EMPTY_KEY)
  .refine(
    (rule) => Object.keys(rule).some((key) => key !== "match"),
    "the rule sets nothing. Put allow, minimumAge, anyTime or final in the same item as its match",
  );

export const windowSchema = z
  .strictObject({
    days: oneOrMore(text.refine(readDays, "expected days, such as Mon-Fri")).describe("Default: every day."),
    hours: text
      .refine(readHours, "expected hours by the 24-hour clock, such as 09:00-16:00")
      .describe("Default: all day."),
    timezone: timezone.describe("Default: UTC."),
  })
  .partial()
  .refine(({ days, hours }) => days || hours, "a window needs days or hours");

export const freezeSchema = z
  .strictObject({
    from: moment,
    to: moment.describe("A date includes that whole day."),
    reason: text.max(200).optional(),
    timezone: timezone.optional().describe("Default: UTC."),
  })
  .refine(
    ({ from, to }) => (readMoment(from, "start") ?? -Infinity) < (readMoment(to, "end") ?? Infinity),
    "it ends before it starts",
  );

export type Rule = z.output<typeof ruleSchema>;
export type AllowableKind = (typeof ALLOWABLE_KINDS)[number];
export type Severity = (typeof SEVERITIES)[number];
export type MergeWindow = z.output<typeof windowSchema>;
