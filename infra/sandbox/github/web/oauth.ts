import { found, GitHubError } from "../state/errors.ts";
import type { World } from "../state/types.ts";
import { ensureAccount, issueTicket, issueUserToken, readTicket } from "../state/world.ts";
import { formPage, redirect, type WebRequest, type WebRoute } from "./page.ts";

/** An App that registered no callback, as the sandbox's first has not, accepts any. */
function callbackOf({ world: { app }, url }: WebRequest): string {
  if (url.searchParams.get("client_id") !== app.clientId) throw new GitHubError(404, "Not Found");
  const callback = found(url.searchParams.get("redirect_uri") ?? app.callbackUrls[0], "The App has no callback URL");
  if (app.callbackUrls.length > 0 && !app.callbackUrls.includes(callback)) {
    throw new GitHubError(400, "The redirect_uri is not associated with this application.");
  }
  return callback;
}

function authorize(request: WebRequest, login: string): Response {
  const callback = callbackOf(request);
  const code = issueTicket(request.world, "oauth", login, 10);
  return redirect(callback, { code, state: request.url.searchParams.get("state") });
}

function exchange(world: World, fields: Record<string, string>): Record<string, string> {
  if (fields.client_id !== world.app.clientId || fields.client_secret !== world.app.clientSecret) {
    return { error: "incorrect_client_credentials" };
  }
  const login = readTicket(world, "oauth", fields.code ?? "");
  if (!login) return { error: "bad_verification_code" };
  return { access_token: issueUserToken(world, ensureAccount(world, login)), token_type: "bearer", scope: "" };
}

export const oauthRoutes: WebRoute[] = [
  {
    route: "GET /login/oauth/authorize",
    handle(request) {
      const login = request.url.searchParams.get("login");
      if (login) return authorize(request, login);
      callbackOf(request);
      return formPage("Sign in (sandbox)", "login", "maintainer", "Authorize");
    },
  },
  {
    route: "POST /login/oauth/authorize",
    handle: (request) => authorize(request, new URLSearchParams(request.text).get("login") || "maintainer"),
  },
  {
    route: "POST /login/oauth/access_token",
    // A refusal is a 200 too, and the answer is JSON only on request.
    handle({ world, request: { headers }, url, text }) {
      const isJson = headers.get("content-type")?.includes("json");
      const body = isJson ? JSON.parse(text) : Object.fromEntries(new URLSearchParams(text));
      const answer = exchange(world, { ...Object.fromEntries(url.searchParams), ...body });
      return headers.get("accept")?.includes("json")
        ? Response.json(answer)
        : new Response(new URLSearchParams(answer));
    },
  },
];
