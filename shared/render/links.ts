/** The dashboard's page for one pull request. Undefined where the deployment has no address. */
export function pullPageUrl(baseUrl: string, { repo, number }: { repo: string; number: number }): string | undefined {
  return baseUrl ? `${baseUrl}/pulls/${repo}/${number}` : undefined;
}
