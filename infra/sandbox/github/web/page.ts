import { html } from "hono/html";
import type { World } from "../state/types.ts";

export interface WebRequest {
  world: World;
  request: Request;
  url: URL;
  text: string;
  params: Record<string, string>;
}

/** An address outside the API: what a browser or a download reaches. */
export interface WebRoute {
  route: string;
  handle(request: WebRequest): Response | Promise<Response>;
}

/** Hono's template escapes every value put into it. */
export async function page(title: string, content: unknown = ""): Promise<Response> {
  // Without an icon, a browser asks for one, and an unknown route is a violation.
  const head = html`<title>${title}</title><link rel="icon" href="data:,">`;
  const document = await html`<!doctype html><html lang="en">${head}<h1>${title}</h1>${content}</html>`;
  return new Response(document.toString(), { headers: { "content-type": "text/html; charset=utf-8" } });
}

/** A page whose one button posts one field back to the same address. */
export function formPage(title: string, field: string, value: string, button: string): Promise<Response> {
  const input = html`<label>${field} <input name="${field}" value="${value}"></label>`;
  return page(title, html`<form method="post">${input} <button>${button}</button></form>`);
}

export function redirect(target: string, parameters: Record<string, string | null>): Response {
  const location = new URL(target);
  for (const [name, value] of Object.entries(parameters)) if (value !== null) location.searchParams.set(name, value);
  return new Response(null, { status: 302, headers: { location: location.href } });
}
