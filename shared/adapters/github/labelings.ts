import type { Actor } from "../../core/pull/types.ts";
import { type RawActor, toActor } from "./actors.ts";
import type { RepositoryClient } from "./client.ts";
import { type Connection, nodesOf, queryRepository } from "./graphql.ts";

interface RawLabeling {
  createdAt: string;
  actor: RawActor;
  label: { name: string };
}

/** The last hundred times that a label was added, oldest first. */
export async function readLabelings(
  client: RepositoryClient,
  number: number,
): Promise<{ name: string; actor: Actor; at: number }[]> {
  const { pullRequest } = await queryRepository<{ pullRequest: { timelineItems: Connection<RawLabeling> } }>(client, {
    fields: `pullRequest(number: $number) { timelineItems(last: 100, itemTypes: [LABELED_EVENT]) {
      nodes { ... on LabeledEvent { createdAt actor { __typename login } label { name } } }
    } }`,
    variables: { number: ["Int!", number] },
  });
  return nodesOf(pullRequest.timelineItems).map(({ label, actor, createdAt }) => ({
    name: label.name,
    actor: toActor(actor),
    at: Date.parse(createdAt),
  }));
}
