import { z } from "zod";
import { isValidGlob } from "../../util/globs.ts";
import { splitEntries } from "./entries.ts";
import { duration, freezeSchema, ruleSchema, windowSchema } from "./policy-schema.ts";
import { listOf, text } from "./schema-parts.ts";

const isNotNegated = (pattern: string): boolean => !pattern.startsWith("!");
const glob = text
  .max(5000)
  .refine(
    (item) => splitEntries([item]).every(({ length }) => length <= 500),
    "a pattern can have up to 500 characters",
  )
  .refine(isNotNegated, "negated patterns are not supported; list the paths to match")
  .refine(isValidGlob, "not a valid glob: check its brackets, and separate folders with /");
const globs = listOf(glob);
const logins = listOf(text.regex(/^@?[\w.-]+(\/[\w.-]+|\[bot\])?$/, "expected a GitHub login or org/team"));
const identifier = text.regex(/^[a-z0-9][a-z0-9-]{0,39}$/, "use up to 40 lower-case letters, digits and dashes");
const count = z.int().min(0);

function hasUnique<Key extends string>(key: Key): (items: Record<Key, string>[]) => boolean {
  return (items) => new Set(items.map((item) => item[key])).size === items.length;
}

const passSchema = z.strictObject({
  id: identifier,
  instructions: text.max(4000).describe("What this pass looks for."),
});

const checkSchema = z.strictObject({
  name: identifier.describe("The check run is named `Signalbox / <name>`."),
  when: globs.optional().describe("The check applies only if a changed path matches. Default: any path."),
  unless: globs.optional().describe("The check passes, with no model call, if a changed path matches."),
  question: text.max(4000).describe("One falsifiable question. The check fires when the answer is yes."),
  message: text.max(500).optional().describe("Shown when the check fires."),
});

/** What `.github/signalbox.yml`, the policy repository or a deployment's `defaults` may hold. Everything is optional. */
export const repositoryConfigSchema = z
  .strictObject({
    review: z
      .strictObject({
        ignore: globs.describe("Paths that never reach the model."),
        maxInlineComments: count.max(30).describe("Further findings go in the summary."),
        minSeverity: z.enum(["blocker", "warning", "nit"]).describe("Milder findings are not posted."),
        passes: z
          .array(passSchema)
          .min(1)
          .max(16)
          .refine(hasUnique("id"), "pass ids must be unique")
          .describe("Replaces the eight default passes."),
        instructions: z
          .array(z.strictObject({ paths: globs, text: text.max(4000) }))
          .describe("Guidance for matching paths."),
        skip: z
          .strictObject({ authors: logins, labels: listOf(text) })
          .partial()
          .describe("Not reviewed until someone asks. Such a pull request passes neither the gate nor enforce."),
        enforce: z.boolean().describe("The review's check passes only after a whole review with no open blocker."),
        upgradeBrief: z.boolean().describe("Explain a bump that is held for its level or for failing CI."),
        readJobLogs: z.boolean().describe("Let the brief send a failing job's log to the model."),
      })
      .partial(),
    checks: z.array(checkSchema).max(10).refine(hasUnique("name"), "check names must be unique"),
    gate: z
      .strictObject({
        maxFiles: count.describe("Can only lower the limit."),
        maxLines: count.describe("Can only lower the limit."),
        protectedPaths: globs.describe("Paths that the gate never merges."),
        mergeMethod: z.enum(["squash", "merge", "rebase"]).describe("Used if the repository allows it."),
        blockingLabels: listOf(text).describe("Labels that stop a merge, beside do-not-merge."),
        ignoreChecks: listOf(
          text.refine(isNotNegated, "negated patterns are not supported; list the checks to ignore"),
        ).describe(
          "Checks that hold nothing unless they are required; * is a wildcard. Not in a repository's own file.",
        ),
        windows: z.array(windowSchema).max(20).describe("Merges happen only inside one of these."),
        freezes: z.array(freezeSchema).max(100).describe("Nothing merges during these."),
      })
      .partial(),
    steward: z
      .strictObject({
        maxFiles: count.describe("Can only lower the limit."),
        maxLines: count.describe("Can only lower the limit."),
        maxLevel: z.enum(["patch", "minor"]).describe("Caps every rule."),
        hold: listOf(text).describe("Package names, or globs, that always wait for a person."),
        verifyReleases: z.boolean().describe("Ask the registry, deps.dev and OSV about every version that comes in."),
        minimumAge: duration.describe("How old a new version must be, unless a rule says otherwise."),
        rules: z.array(ruleSchema).max(200).describe("For each bump and each key, the last matching rule wins."),
        updateBranches: z.boolean().describe("Merge the base into a Dependabot branch that must be up to date."),
        rerunFailedJobs: z.boolean().describe("Run failed Actions jobs again, once for each commit."),
        mergeOnApproval: z
          .boolean()
          .describe("A sweep merges a bump that only a rule holds, once a writer approves it."),
        securityFixesAtOnce: z.boolean().describe("A bump that fixes an alert does not wait for the next auto sweep."),
        ignoreCodeOwnerRequestsOnBumps: z.boolean().describe("A review that only CODEOWNERS asked for holds no bump."),
        baseWait: duration.describe("How long to wait for the base branch's checks between merges. Default: 30m."),
        shareHoldsFor: duration.describe(
          "How long a version that broke a base is held in the owner's other repositories. Default: 7d.",
        ),
      })
      .partial(),
    requester: z
      .strictObject({
        authors: logins.describe("Pull requests by these logins are taken up."),
        label: text.describe("Pull requests with this label are taken up."),
        reviewers: logins.describe("Asked for review when the gate refuses."),
      })
      .partial(),
  })
  .partial();

export type RepositoryConfig = z.output<typeof repositoryConfigSchema>;
export type ReviewPass = z.output<typeof passSchema>;
export type RepositoryCheck = z.output<typeof checkSchema>;
