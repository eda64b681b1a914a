import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Environment } from "./settings.ts";

/** The person's own token: from the environment, or from `gh` if they are signed in there. */
export async function githubToken(env: Environment): Promise<string | undefined> {
  const token = (env.GITHUB_TOKEN || env.GH_TOKEN)?.trim();
  if (token) return token;
  const host = env.GITHUB_API_URL ? new URL(env.GITHUB_API_URL).host.replace(/^api\./, "") : "github.com";
  return promisify(execFile)("gh", ["auth", "token", "--hostname", host], { env, timeout: 10_000 }).then(
    ({ stdout }) => stdout.trim() || undefined,
    () => undefined,
  );
}
