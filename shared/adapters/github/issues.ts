import { sameLogin } from "../../core/pull/logins.ts";
import { readMarker } from "../../core/pull/marker.ts";
import { Refused } from "../../util/errors.ts";
import { isoTime } from "../../util/time.ts";
import type { RepositoryClient } from "./client.ts";
import { githubMessage, statusOf, unless } from "./errors.ts";

export interface IssueLink {
  number: number;
  url: string;
}

export async function findOwnIssue(
  { octokit, at, self }: RepositoryClient,
  key: string,
  since: number,
): Promise<IssueLink | undefined> {
  const request = { ...at, creator: self, state: "all", since: isoTime(since), per_page: 100 } as const;
  const issues = await unless([410], octokit.paginate(octokit.issues.listForRepo, request));
  const found = issues?.find(({ body, user }) => {
    const marker = readMarker(body ?? "");
    return sameLogin(user?.login, self) && marker?.kind === "follow-up" && marker.key === key;
  });
  return found && { number: found.number, url: found.html_url };
}

export async function openIssue({ octokit, at }: RepositoryClient, title: string, body: string): Promise<IssueLink> {
  const created = await unless([410], octokit.issues.create({ ...at, title, body }));
  if (!created) throw new Refused("issues-off", "Issues are switched off in this repository.");
  return { number: created.data.number, url: created.data.html_url };
}

export async function listLabels({ octokit, at }: RepositoryClient): Promise<string[]> {
  const labels = await octokit.paginate(octokit.issues.listLabelsForRepo, { ...at, per_page: 100 });
  return labels.map(({ name }) => name);
}

export interface Label {
  name: string;
  color: string;
  description: string;
}

export async function ensureLabel(
  { octokit, at }: RepositoryClient,
  label: Label,
): Promise<"created" | "updated" | "unchanged"> {
  const existing = await unless([404], octokit.issues.getLabel({ ...at, name: label.name }));
  if (existing?.data.color === label.color && existing.data.description === label.description) return "unchanged";
  await (existing ? octokit.issues.updateLabel({ ...at, ...label }) : octokit.issues.createLabel({ ...at, ...label }));
  return existing ? "updated" : "created";
}

/** One reviewer per call, since one who cannot be asked fails the whole request. Answers why not, if not. */
export async function askReviewer(
  { octokit, at }: RepositoryClient,
  number: number,
  reviewer: string,
): Promise<string | undefined> {
  const team = reviewer.split("/")[1];
  try {
    await octokit.pulls.requestReviewers({
      ...at,
      pull_number: number,
      ...(team ? { team_reviewers: [team] } : { reviewers: [reviewer] }),
    });
    return undefined;
  } catch (error) {
    if (statusOf(error) === 422 || statusOf(error) === 404) return githubMessage(error);
    throw error;
  }
}
