import { z } from "zod";
import { askForReview, declineFinding, pausePull, resumePull } from "../../app/commands/steering.ts";
import { withLookIfItDies } from "../../app/merge/later-looks.ts";
import { AT_ONCE, askGate, whatIf } from "../../app/merge/run-gate.ts";
import {
  type Person,
  requireAuthorOrWriter,
  requireOneBase,
  requireOpen,
  requireWriter,
} from "../../app/pull/guards.ts";
import { tellGate } from "../../app/pull/hints.ts";
import { openPull, type PullContext, withOpenedPull } from "../../app/pull/open-pull.ts";
import { REQUEST_STATUSES, requestReview } from "../../app/requester/request-review.ts";
import { ensureFollowUp, recordSelfReview } from "../../app/requester/self-review.ts";
import { STABILIZE_STATUSES, stabilize } from "../../app/requester/stabilize.ts";
import { claimReview, completeReview, enrichReview } from "../../app/review/panel.ts";
import { watchOf } from "../../app/review/verdicts.ts";
import type { GitHubServices } from "../../app/runtime/github.ts";
import { completeSchema, enrichSchema, followUpSchema, selfReviewSchema } from "../../core/commands/inputs.ts";
import type { PullRef } from "../../core/jobs/jobs.ts";
import { VERBS } from "../../core/pull/watch.ts";
import { Refused } from "../../util/errors.ts";
import { type ApiRequest, repositoryToActOn, requireMayMerge, visibleRepository } from "./caller.ts";
import { type App, addRoute } from "./route.ts";
import { gateRequestSchema, optionalFilter, proposalSchema, pullParams } from "./schemas.ts";
import { PULL_PATH } from "./state-routes.ts";

type PullRequest = ApiRequest & { params: z.output<typeof pullParams> };

const nothing = z.strictObject({});
const ids = z.array(z.string());
const seat = {
  reviewer: z
    .string()
    .regex(/^[\w-]{1,39}$/)
    .optional()
    .describe("With the operator token, the agent's name on the panel. A GitHub token speaks for its own login."),
};

async function target(
  request: PullRequest,
  find = repositoryToActOn,
): Promise<{ services: GitHubServices; ref: PullRef; person: Person }> {
  const { owner, repo, number } = request.params;
  const { ref, person } = await find(request, `${owner}/${repo}`);
  return { services: await request.withGitHub(), ref: { ...ref, number }, person };
}

/** An operation that writes: it sees the pull request afresh, under its lease. */
function addOperation<Body extends z.ZodType, Answer extends z.ZodType>(
  app: App,
  [name, summary]: [string, string],
  [body, answer]: [Body, Answer],
  run: (context: PullContext, person: Person, body: z.output<Body>) => Promise<z.input<Answer>>,
): void {
  addRoute(app, {
    method: "post",
    path: `${PULL_PATH}/${name}`,
    summary,
    params: pullParams,
    body,
    answer,
    async handle(request) {
      const { services, ref, person } = await target(request);
      return withLookIfItDies(services, ref, () =>
        withOpenedPull(services, ref, (context) => run(context, person, request.body)),
      );
    },
  });
}

export function addOperationRoutes(app: App): void {
  addGateRoutes(app);
  addRequesterRoutes(app);
  addReviewerRoutes(app);
  addSteeringRoutes(app);
}

function addGateRoutes(app: App): void {
  const summaries = {
    steward: "Proposes a dependency bot's bump, or with auto approves and merges it",
    expedite: "Proposes any other change, or with auto merges it. Never approves",
  };
  for (const operation of ["steward", "expedite"] as const) {
    addRoute(app, {
      method: "post",
      path: `${PULL_PATH}/${operation}`,
      summary: summaries[operation],
      params: pullParams,
      body: gateRequestSchema,
      answer: proposalSchema,
      async handle(request) {
        const { services, ref, person } = await target(request);
        const { autonomy, head, base, ...limits } = request.body;
        if (autonomy === "auto") {
          requireWriter(person);
          requireMayMerge(request);
        } else if (!person.canWrite) {
          requireAuthorOrWriter(await openPull(services, ref), person);
        }
        const asked = { operation, autonomy, head, base, limits, askedBy: person.login, askedAt: services.now() };
        return (await withLookIfItDies(services, ref, () => askGate(services, ref, asked, AT_ONCE))).proposal;
      },
    });
  }

  addRoute(app, {
    method: "post",
    path: `${PULL_PATH}/what-if`,
    summary: "What the gate would say. Writes nothing",
    params: pullParams,
    body: gateRequestSchema,
    answer: proposalSchema,
    async handle(request) {
      const { services, ref, person } = await target(request, visibleRepository);
      const { autonomy, head, base, ...limits } = request.body;
      return whatIf(services, ref, { autonomy, head, base, limits, askedBy: person.login });
    },
  });
}

function addRequesterRoutes(app: App): void {
  const stabilized = z.object({ status: z.enum(STABILIZE_STATUSES), reason: z.string() });
  addOperation(
    app,
    ["stabilize", "Brings the branch up to date with its base"],
    [nothing, stabilized],
    (context, person) => {
      requireAuthorOrWriter(context, person);
      if (!context.pull.isFork) requireWriter(person);
      return stabilize(context, { isSweep: false });
    },
  );

  const recorded = z.object({ ...selfReviewSchema.shape, author: z.string() });
  addOperation(
    app,
    ["self-review", "Records the author's own review of a head"],
    [selfReviewSchema, recorded],
    recordSelfReview,
  );

  const issue = z.object({ number: z.int(), url: z.string(), created: z.boolean() });
  addOperation(
    app,
    ["follow-up", "Defers findings to the pull request's one follow-up issue"],
    [followUpSchema, issue],
    ensureFollowUp,
  );

  const requested = z.object({
    status: z.enum(REQUEST_STATUSES),
    reviewers: ids,
    failed: z.array(z.object({ reviewer: z.string(), reason: z.string() })),
  });
  addOperation(
    app,
    ["request-review", "Asks the configured reviewers, once per head"],
    [nothing, requested],
    async (context, person) => {
      requireAuthorOrWriter(context, person);
      const result = await requestReview(context);
      const { services, ref } = context;
      if (result.status === "requested") await tellGate(services, ref);
      return result;
    },
  );
}

function seated(person: Person, reviewer: string | undefined): Person {
  if (reviewer && !person.isOperator)
    throw new Refused("bad-request", "reviewer: only the operator token may name a reviewer");
  return reviewer ? { ...person, login: reviewer } : person;
}

function addReviewerRoutes(app: App): void {
  const claim = z.object({
    head: z.string(),
    role: z.enum(["lead", "enricher"]),
    task: z.looseObject({ instructions: z.string() }),
  });
  addOperation(
    app,
    ["claim", "Pins the head and answers the review task"],
    [z.strictObject(seat), claim],
    async (context, person, { reviewer }) => {
      const { task, ...rest } = await claimReview(context, seated(person, reviewer));
      return { ...rest, task: { ...task } };
    },
  );

  const completed = z.object({ head: z.string(), verdict: z.enum(["clean", "changes-requested"]), raised: ids });
  addOperation(
    app,
    ["complete", "Posts the lead's findings and the verdict"],
    [completeSchema.extend(seat), completed],
    (context, person, body) => completeReview(context, seated(person, body.reviewer), body),
  );

  const enriched = z.object({ head: z.string(), raised: ids });
  addOperation(
    app,
    ["enrich", "Confirms or refutes each finding, and adds new ones"],
    [enrichSchema.extend(seat), enriched],
    (context, person, body) => enrichReview(context, seated(person, body.reviewer), body),
  );

  addRoute(app, {
    method: "get",
    path: `${PULL_PATH}/watch`,
    summary: "What the reviewer should do next",
    params: pullParams,
    query: z.object({ maxReviewRounds: optionalFilter(z.coerce.number().int().min(1)) }),
    answer: z.object({ verb: z.enum(VERBS), reason: z.string(), headMoved: z.boolean(), rounds: z.int() }),
    async handle(request) {
      const { services, ref } = await target(request, visibleRepository);
      return watchOf(await openPull(services, ref), request.query.maxReviewRounds);
    },
  });
}

function addSteeringRoutes(app: App): void {
  const wanted = z.strictObject({
    full: z.boolean().default(false),
    head: gateRequestSchema.shape.head.describe("The head that the caller saw. If it has moved, nothing is reviewed."),
    base: gateRequestSchema.shape.base.describe(
      "The base branch that the caller saw. Needed if a fork's head has had another.",
    ),
  });
  const asked = z.object({ head: z.string(), noVerdict: z.string().optional() });
  addOperation(
    app,
    ["review", "Asks for a review and a verdict"],
    [wanted, asked],
    async (context, person, { full, head, base }) => {
      const { pull } = context;
      requireOpen(context, head);
      if (head && pull.isFork && base === undefined) await requireOneBase(context);
      if ((base ?? pull.base) !== pull.base)
        throw new Refused("base-changed", `The base branch is now ${pull.base}. Send that as \`base\` to go ahead.`);
      return askForReview(context, person, { verdict: true, fullSince: full ? context.services.now() : undefined });
    },
  );

  const finding = z.strictObject({ findingId: z.string().min(1).max(40) });
  addOperation(
    app,
    ["decline", "Declines a finding"],
    [finding.extend({ reason: z.string().max(4000).optional() }), finding],
    async (context, person, body) => {
      await declineFinding(context, person, body.findingId, body.reason);
      return { findingId: body.findingId };
    },
  );

  const paused = z.object({ paused: z.boolean() });
  addRoute(app, {
    method: "post",
    path: `${PULL_PATH}/pause`,
    summary: "Stops reviews and merges on this pull request",
    params: pullParams,
    body: nothing,
    answer: paused,
    async handle(request) {
      const { services, ref, person } = await target(request);
      // Without the lease: the merge that it must stop may be holding that.
      await pausePull(await openPull(services, ref), person);
      return { paused: true };
    },
  });
  addOperation(app, ["resume", "Starts them again"], [nothing, paused], async (context, person) => {
    await resumePull(context, person);
    return { paused: false };
  });
}
