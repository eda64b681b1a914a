import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import dynalite from "dynalite";
import { type Listening, listenOnLoopback } from "../loopback.ts";

/** In memory unless given a directory. */
export async function startDynamoDb(directory?: string): Promise<Listening> {
  const server = dynalite({ createTableMs: 0, path: directory });
  const unanswered = new Set<ServerResponse>();
  server.prependListener("request", (request, response) => {
    request.on("end", () => unanswered.add(response));
    response.on("finish", () => unanswered.delete(response));
  });
  const listening = await listenOnLoopback(server);
  return {
    url: listening.url,
    async stop() {
      // dynalite crashes the process if its database closes under a request.
      server.removeAllListeners("request");
      while ([...unanswered].some((response) => !response.writableEnded)) await sleep(5);
      await listening.stop();
    },
  };
}
