import type { Actor } from "./types.ts";

/** `dependabot[bot]`, `app/dependabot` and `@Dependabot` all name `dependabot`. */
export function bareLogin(login: string): string {
  return login.toLowerCase().replace(/^(@|app\/)|\[bot\]$/g, "");
}

export function sameLogin(one: string | undefined, other: string): boolean {
  return one?.toLowerCase() === other.toLowerCase();
}

/** A bare name could be a person's, so GitHub must also say that the account is a Bot. */
export function isListedBot(actor: Actor, bots: readonly string[]): boolean {
  return actor.isBot && bots.some((bot) => bareLogin(bot) === bareLogin(actor.login));
}

/** An entry spelled as a bot matches only that bot, never a person with the same bare name. */
export function isListed(login: string, list: readonly string[]): boolean {
  const isBot = login.endsWith("[bot]");
  return list.some((entry) => bareLogin(entry) === bareLogin(login) && (isBot || !/^app\/|\[bot\]$/i.test(entry)));
}
