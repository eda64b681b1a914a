import { liftHold } from "../../app/merge/landing/holds.ts";
import { withLookIfItDies } from "../../app/merge/later-looks.ts";
import { AT_ONCE, askGate } from "../../app/merge/run-gate.ts";
import { requireWriter } from "../../app/pull/guards.ts";
import { pauseWrites, resumeWrites } from "../../app/recovery/pause.ts";
import { confirmLesson, forgetLesson } from "../../app/review/lessons.ts";
import { describeIssues } from "../../core/commands/inputs.ts";
import { fullName } from "../../core/jobs/jobs.ts";
import { pullPagePath } from "../../core/render/links.ts";
import { Refused } from "../../util/errors.ts";
import { type ApiRequest, repositoryToActOn, requireMayMerge } from "../api/caller.ts";
import { requireOperator } from "../api/operator-routes.ts";
import { sweepRequestSchema } from "../api/schemas.ts";
import { askForSweep } from "../api/sweep-routes.ts";
import type { Pages, Visit } from "../pages/respond.ts";
import { pullNamedBy, repoFilterOf } from "./inputs.ts";
import { pageOf, signedIn } from "./sign-in.ts";

/** What the dashboard's buttons do. Each answers the page to show next. */
export function addButtons(pages: Pages): void {
  function addButton(path: string, act: (request: ApiRequest, visit: Visit) => Promise<string>): void {
    pages.post(
      path,
      signedIn(async (request, visit) => visit.context.redirect(await act(request, visit), 303)),
    );
  }

  for (const [name, change] of Object.entries({ pause: pauseWrites, resume: resumeWrites })) {
    addButton(`/writes/${name}`, async ({ services, caller }, visit) => {
      requireOperator(caller);
      await change(services);
      return pageOf(visit);
    });
  }
  for (const [name, change] of Object.entries({ keep: confirmLesson, forget: forgetLesson })) {
    addButton(`/lessons/:owner/:repo/:id/${name}`, async (request, { context }) => {
      const { owner = "", repo = "", id = "" } = context.req.param();
      const { ref, person } = await repositoryToActOn(request, fullName({ owner, repo }));
      await change(request.services, ref.repoId, person, id);
      return "/lessons";
    });
  }
  addButton("/holds/:id/lift", lift);
  addButton("/pulls/:owner/:repo/:number/merge", merge);
  addButton("/sweeps", sweep);
}

async function lift(request: ApiRequest, { context }: Visit): Promise<string> {
  const repo = repoFilterOf(context.req.query("repo"));
  const { login, isOperator } = request.caller;
  const { ref, person } = repo
    ? await repositoryToActOn(request, repo)
    : { person: { login, isOperator, canWrite: isOperator } };
  await liftHold(request.services, String(context.req.param("id")).slice(0, 40), person, ref);
  return repo ? `/holds?repo=${repo}` : "/holds";
}

async function merge(request: ApiRequest, visit: Visit): Promise<string> {
  const { number, ...name } = pullNamedBy(visit);
  const { head, base } = visit.context.req.query();
  if (!head || !base) throw new Refused("bad-request", "The button named no commit. Reload the page and try again.");
  const { ref, person } = await repositoryToActOn(request, fullName(name));
  requireWriter(person);
  requireMayMerge(request);
  const services = await request.withGitHub();
  const asked = { autonomy: "auto", head, base, askedBy: person.login, askedAt: services.now() } as const;
  const pull = { ...ref, number };
  const { proposal } = await withLookIfItDies(services, pull, () => askGate(services, pull, asked, AT_ONCE));
  return pullPagePath(proposal);
}

async function sweep(request: ApiRequest, { context }: Visit): Promise<string> {
  const { flow, autonomy, repos: typed = "" } = Object.fromEntries(new URLSearchParams(await context.req.text()));
  const repos = typed.match(/[^\s,]+/g) ?? undefined;
  const { data, error } = sweepRequestSchema.safeParse({ flow, autonomy, repos });
  if (!data) throw new Refused("bad-request", describeIssues(error));
  return `/sweeps/${await askForSweep(request, data)}`;
}
