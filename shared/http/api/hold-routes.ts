import { z } from "@hono/zod-openapi";
import { addOwnerHold, liftHold } from "../../app/merge/landing/holds.ts";
import { ECOSYSTEMS } from "../../core/config/policy-schema.ts";
import { repositoryNameSchema } from "../../core/config/settings.ts";
import { appliesIn, type Hold } from "../../core/gate/landing/holds.ts";
import { isoTime } from "../../util/time.ts";
import { type ApiRequest, repositoryToActOn, visibleRepository } from "./caller.ts";
import { operatorNamed, operatorSchema, requireOperator } from "./operator-routes.ts";
import { type App, addRoute } from "./route.ts";
import { pageOf } from "./schemas.ts";
import { doneBy, listQuery, reason, shown } from "./stop-schemas.ts";

const holdSchema = z
  .object({
    id: z.string(),
    cause: z.enum(["broke-base", "reverted", "operator"]),
    owner: z.string(),
    origin: z
      .object({ repo: z.string(), number: z.int() })
      .optional()
      .describe("Only for those who can read that repository."),
    ecosystem: z.string().optional(),
    name: z.string(),
    version: z.string().optional(),
    reason: z.string().optional(),
    by: z.string(),
    at: z.string(),
    sharedUntil: z.string().optional().describe("Until then the owner's other repositories hold it too."),
    lifted: doneBy.optional(),
  })
  .meta({ id: "Hold" });

export const holdRequestSchema = z.strictObject({
  name: z
    .string()
    .trim()
    .regex(/^[\w@*][\w@*./:+-]{0,299}$/, "expected a package's name, or a glob")
    .describe("A package's name, or a glob."),
  owner: z
    .string()
    .regex(/^[\w.-]{1,100}$/)
    .describe("The account whose repositories hold it."),
  ecosystem: z.enum(ECOSYSTEMS).optional().describe("Default: any."),
  version: z
    .string()
    .trim()
    .regex(/^[\w.+:@!-]{1,200}$/, "expected one exact version")
    .refine(
      (version) => /\d/.test(version) && !/\.x(\.|$)/i.test(version),
      "expected one exact version. To hold them all, name none",
    )
    .optional()
    .describe("Default: every version."),
  reason: reason.describe("Shown on the pull requests that it holds."),
  by: operatorSchema,
});

export type HoldView = z.output<typeof holdSchema>;

async function viewOf({ caller }: ApiRequest, hold: Hold, repoId?: number): Promise<HoldView> {
  const { origin, at, sharedUntil, lifted, liftedIn } = hold;
  const mayKnow = !origin || (await caller.accessTo(origin.repo, origin.repoId)) !== "none";
  return {
    ...hold,
    origin: mayKnow ? origin : undefined,
    at: isoTime(at),
    sharedUntil: sharedUntil === undefined ? undefined : isoTime(sharedUntil),
    lifted: shown(liftedIn.find((lifting) => lifting.repoId === repoId) ?? lifted),
  };
}

/** With a repository, those that apply in it. Without, those that arose where the caller can read. */
export async function listHolds(request: ApiRequest, repo?: string, withLifted = false): Promise<HoldView[]> {
  const { services, caller } = request;
  const { ref, person } = repo === undefined ? {} : await visibleRepository(request, repo);
  const holds = (await services.store.holds.list())
    .filter((hold) => !ref || appliesIn({ ...hold, lifted: undefined, liftedIn: [] }, ref, services.now()))
    .sort((one, other) => other.at - one.at);
  const views = await Promise.all(holds.map((hold) => viewOf(request, hold, ref?.repoId)));
  // A package's name can be a private repository's, and anyone can read a public one: so only writers see the rest.
  // Who lifted it where it arose would say something about that repository.
  const isShown = ({ origin, cause, lifted }: HoldView, index: number) =>
    (origin || caller.isOperator || (person?.canWrite && (cause === "operator" || !holds[index]?.lifted))) &&
    (withLifted || !lifted);
  return views.filter(isShown);
}

export function addHoldRoutes(app: App): void {
  addRoute(app, {
    method: "get",
    path: "/v1/holds",
    summary: "The versions that are held, newest first",
    query: listQuery,
    answer: pageOf(holdSchema),
    handle: async (request) => ({
      items: await listHolds(request, request.query.repo, request.query.all),
      cursor: null,
    }),
  });

  addRoute(app, {
    method: "post",
    path: "/v1/holds",
    summary: "Holds a package in all of an owner's repositories. Operator only",
    body: holdRequestSchema,
    answer: holdSchema,
    async handle(request) {
      requireOperator(request.caller);
      return viewOf(
        request,
        await addOwnerHold(request.services, { ...request.body, by: operatorNamed(request.body.by) }),
      );
    },
  });

  addRoute(app, {
    method: "post",
    path: "/v1/holds/{id}/lift",
    summary: "Lifts a hold in one repository, or everywhere if it arose there",
    params: z.object({ id: z.string().max(40) }),
    body: z.strictObject({
      repo: repositoryNameSchema.optional().describe("Only the operator may leave it out."),
      by: operatorSchema,
    }),
    answer: holdSchema,
    async handle(request) {
      const { services, caller, params, body } = request;
      if (!body.repo) requireOperator(caller);
      const found = body.repo ? await repositoryToActOn(request, body.repo) : undefined;
      const person =
        found && !caller.isOperator
          ? found.person
          : { login: operatorNamed(body.by), canWrite: true, isOperator: true };
      return viewOf(request, await liftHold(services, params.id, person, found?.ref), found?.ref.repoId);
    },
  });
}
