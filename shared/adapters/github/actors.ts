import type { Actor } from "../../core/pull/types.ts";

export type RawActor = { __typename: string; login: string } | null;

export function toActor(raw: RawActor): Actor {
  const isBot = raw?.__typename === "Bot";
  const login = raw?.login ?? "ghost";
  return { login: isBot && !login.endsWith("[bot]") ? `${login}[bot]` : login, isBot };
}
