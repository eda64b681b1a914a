import { matchesText } from "../../util/globs.ts";
import { isListed } from "./logins.ts";

/** An agent that is missed would approve as a person, so an entry may also be a list or have `*` in it. */
export function isKnownAgent(login: string, items: readonly string[]): boolean {
  const entries = items.flatMap((item) => item.split(/[\s,]+/));
  const patterns = entries.filter((entry) => entry.includes("*")).map((entry) => entry.replace(/^(@|app\/)/, ""));
  return isListed(login, entries) || matchesText(login, patterns);
}
