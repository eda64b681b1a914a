import { z } from "zod";
import { bootstrapLabels } from "../../app/commands/labels.ts";
import { requireWriter } from "../../app/pull/guards.ts";
import { startSweep } from "../../app/sweep/start.ts";
import type { RepositoryRef } from "../../core/jobs/jobs.ts";
import { Refused } from "../../util/errors.ts";
import { type ApiRequest, repositoryToActOn, requireMayMerge } from "./caller.ts";
import { type App, addRoute } from "./route.ts";
import { pageOf, pagingQuery, repositoryParams, sweepReportSchema, sweepRequestSchema } from "./schemas.ts";
import { reportFor, reportsFor } from "./visible-report.ts";

export async function askForSweep(request: ApiRequest, asked: z.output<typeof sweepRequestSchema>): Promise<string> {
  const { caller } = request;
  const { flow, autonomy, repos, discover } = asked;
  if (autonomy === "auto") requireMayMerge(request);
  const checked = new Map<string, RepositoryRef>();
  if (!caller.isOperator) {
    if (!repos) throw new Refused("forbidden", "Name the repositories. Only the operator can sweep them all.");
    for (const name of repos) {
      const { ref, person } = await repositoryToActOn(request, name);
      requireWriter(person);
      checked.set(name, ref);
    }
  }
  const sweep = { flow, autonomy, repos, askedBy: caller.login, discoverOnly: discover };
  return startSweep(await request.withGitHub(), sweep, checked);
}

export function addSweepRoutes(app: App): void {
  addRoute(app, {
    method: "post",
    path: "/v1/sweeps",
    summary: "Starts a sweep",
    body: sweepRequestSchema,
    status: 202,
    answer: z.object({ id: z.string() }),
    handle: async (request) => ({ id: await askForSweep(request, request.body) }),
  });

  addRoute(app, {
    method: "get",
    path: "/v1/sweeps/{id}",
    summary: "A sweep's report",
    params: z.object({ id: z.string().max(100) }),
    answer: sweepReportSchema,
    async handle({ services, caller, params }) {
      const report = await reportFor(services.store, caller, params.id);
      if (!report) throw new Refused("not-found", "There is no such sweep.");
      return report;
    },
  });

  addRoute(app, {
    method: "get",
    path: "/v1/sweeps",
    summary: "Sweep reports, newest first",
    query: pagingQuery,
    answer: pageOf(sweepReportSchema),
    handle: (request) => reportsFor(request, request.query),
  });

  addRoute(app, {
    method: "post",
    path: "/v1/repos/{owner}/{repo}/labels",
    summary: "Creates or corrects the labels that the flows use",
    params: repositoryParams,
    answer: z.object({
      labels: z.array(z.object({ name: z.string(), status: z.enum(["created", "updated", "unchanged"]) })),
    }),
    async handle(request) {
      const { ref, person } = await repositoryToActOn(request, `${request.params.owner}/${request.params.repo}`);
      requireWriter(person);
      return { labels: await bootstrapLabels(await request.withGitHub(), ref) };
    },
  });
}
