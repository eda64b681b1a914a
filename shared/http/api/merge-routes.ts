import { z } from "@hono/zod-openapi";
import type { Page } from "../../adapters/store/table.ts";
import { guardedNames } from "../../core/config/guards/names.ts";
import { repositoryNameSchema } from "../../core/config/settings.ts";
import { readMoment } from "../../core/config/times.ts";
import { BASE_RESULTS, type MergeRecord } from "../../core/gate/landing/merge-record.ts";
import { hasMerged } from "../../core/gate/results.ts";
import type { Proposal } from "../../core/gate/types.ts";
import { sameLogin } from "../../core/pull/logins.ts";
import { isoTime } from "../../util/time.ts";
import { type ApiRequest, onlyReadable, visibleRepository } from "./caller.ts";
import { withSealedCursor } from "./cursors.ts";
import { type App, addRoute } from "./route.ts";
import { evidenceSchema, optionalFilter, pageOf } from "./schemas.ts";

const PAGE_SIZE = 100;
const LAST_MOMENT = Date.UTC(9999, 0);
const names = z.array(z.string());

const mergeSchema = z
  .object({
    repo: z.string(),
    number: z.int(),
    title: z.string(),
    url: z.string(),
    author: z.string(),
    head: z.string(),
    base: z.string(),
    mergedAt: z.string(),
    askedBy: z.string(),
    approvedBy: names,
    liftedBy: z.string().optional().describe("The writer whose approval lifted a rule's hold."),
    policy: z.object({ version: z.string(), rules: names }).nullable(),
    bumps: z.array(
      z.object({
        ecosystem: z.string(),
        name: z.string(),
        from: z.string().nullable(),
        to: z.string().nullable(),
        direct: z.boolean(),
        kind: z.string().optional(),
        evidence: evidenceSchema.optional(),
      }),
    ),
    checks: names,
    passedOnRerun: names,
    mergeCommit: z.string().nullable(),
    afterwards: z
      .object({
        base: z.enum(BASE_RESULTS),
        failed: names,
        passedOnRerun: names,
        isToBlame: z.boolean().optional(),
        revert: z.int().optional(),
      })
      .describe("What the base branch's checks did at the merge commit."),
  })
  .meta({ id: "Merge" });

const moment = z
  .string()
  .refine((text) => readMoment(text, "start") !== undefined, "expected a date or a time, such as 2027-01-31");

export const mergeFilters = {
  repo: repositoryNameSchema.describe("OWNER/REPO."),
  package: z.string().max(300).describe("A name or a glob."),
  askedBy: z.string().max(100).describe("A login, operator or schedule."),
  since: moment.describe("A date or a time, in UTC."),
  until: moment.describe("A date includes that whole day."),
};

export const mergeQuery = z.strictObject({
  repo: optionalFilter(mergeFilters.repo),
  package: optionalFilter(mergeFilters.package),
  askedBy: optionalFilter(mergeFilters.askedBy),
  since: optionalFilter(mergeFilters.since),
  until: optionalFilter(mergeFilters.until),
  cursor: optionalFilter(z.string().max(2000)),
});

export type Merge = z.output<typeof mergeSchema>;

/** A merge from before there were records has only what its proposal holds. */
function toMerge(proposal: Proposal, record: MergeRecord | undefined): Merge {
  const {
    policyVersion,
    rules = [],
    commit = null,
    afterwards,
    ...kept
  } = record?.head === proposal.head ? record : ({} as Partial<MergeRecord>);
  return {
    ...proposal,
    ...{ approvedBy: [], checks: [], passedOnRerun: [], ...kept },
    mergedAt: proposal.updatedAt,
    policy: policyVersion ? { version: policyVersion, rules } : null,
    bumps: proposal.dependencies?.bumps ?? [],
    mergeCommit: commit,
    afterwards: afterwards ?? { base: "unknown", failed: [], passedOnRerun: [] },
  };
}

export async function listMerges(request: ApiRequest, query: z.output<typeof mergeQuery>): Promise<Page<Merge>> {
  const { services, caller } = request;
  const { repo, askedBy, since = "", until = "" } = query;
  const [from = 0, to = LAST_MOMENT] = [readMoment(since, "start"), readMoment(until, "end")];
  const isUnknown = repo && caller.isOperator && !(await services.store.repositoryNamed(repo).get());
  if (isUnknown || from > to) return { items: [], cursor: null };
  const repoId = repo ? (await visibleRepository(request, repo)).ref.repoId : undefined;
  const isWanted = query.package === undefined ? undefined : guardedNames([query.package]);

  function keep(proposal: Proposal): boolean {
    const hasPackage = !isWanted || proposal.dependencies?.bumps.some(({ name }) => isWanted(name)) === true;
    return hasMerged(proposal) && hasPackage && (!askedBy || sameLogin(proposal.askedBy, askedBy));
  }

  const page = await withSealedCursor(services, query.cursor, (cursor) =>
    services.store.listProposals({ repoId, cursor, limit: PAGE_SIZE, between: [isoTime(from), isoTime(to)], keep }),
  );
  const readable = await onlyReadable(caller, page.items, (stored) => [stored.proposal.repo, stored.repoId]);
  const items = await Promise.all(
    readable.map(async ({ proposal, repoId }) =>
      toMerge(proposal, await services.store.pull({ repoId, number: proposal.number }).merge.get()),
    ),
  );
  return { items, cursor: page.cursor };
}

export function addMergeRoutes(app: App): void {
  addRoute(app, {
    method: "get",
    path: "/v1/merges",
    summary: "What Signalbox has merged and why, newest first. A page may be empty and still have a cursor",
    query: mergeQuery,
    answer: pageOf(mergeSchema),
    handle: (request) => listMerges(request, request.query),
  });
}
