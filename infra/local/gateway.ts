import type { IncomingMessage, RequestListener } from "node:http";
import { buffer } from "node:stream/consumers";
import type { APIGatewayProxyStructuredResultV2 } from "aws-lambda";
import { ROUTES } from "../topology.ts";
import type { Clock } from "./clock.ts";
import { toHttpEvent } from "./events.ts";
import type { Invoke } from "./functions.ts";

/** Lambda's limit on a synchronous invocation, which is lower than API Gateway's own. */
const MAX_PAYLOAD_BYTES = 6 * 1024 * 1024;

function refusal(statusCode: number, message: string): APIGatewayProxyStructuredResultV2 {
  return { statusCode, headers: { "content-type": "application/json" }, body: JSON.stringify({ message }) };
}

/** The HTTP API in front of the functions. `/healthz` answers 503 until `isHealthy`. */
export function createGateway(parts: {
  origin: string;
  clock: Clock;
  invoke: Invoke;
  isHealthy(): boolean;
}): RequestListener {
  async function answer(request: IncomingMessage): Promise<APIGatewayProxyStructuredResultV2> {
    const url = new URL(`${parts.origin}${request.url}`);
    const route = ROUTES.find(
      ({ method, path }) => ["ANY", request.method].includes(method) && [url.pathname, "/{proxy+}"].includes(path),
    );
    if (!route) return refusal(404, "Not Found");
    if (url.pathname === "/healthz" && !parts.isHealthy()) return refusal(503, "Starting");
    const body = await buffer(request);
    if (body.length > MAX_PAYLOAD_BYTES) return refusal(413, "Request Entity Too Large");
    const event = toHttpEvent(request, url, body, route, parts.clock.now());
    return (await parts.invoke(route.target, event)) as APIGatewayProxyStructuredResultV2;
  }

  return async (request, response) => {
    const result = await answer(request).catch(() => refusal(500, "Internal Server Error"));
    for (const [name, value] of Object.entries(result.headers ?? {})) response.setHeader(name, String(value));
    if (result.cookies?.length) response.setHeader("set-cookie", result.cookies);
    response.statusCode = result.statusCode ?? 200;
    response.end(Buffer.from(result.body ?? "", result.isBase64Encoded ? "base64" : "utf8"));
  };
}
