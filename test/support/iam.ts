import { createServer, request as forward, type IncomingMessage } from "node:http";
import { buffer } from "node:stream/consumers";
import type { LocalServices } from "../../infra/local/services.ts";
import { listenOnLoopback } from "../../infra/loopback.ts";

export interface Statement {
  Effect: string;
  Action: string | string[];
  Resource: string | string[];
}

export interface IamRequest {
  action: string;
  resource: string;
}

const ACCOUNT = "us-east-1:000000000000";

export function arnOfQueue(url: string): string {
  return `arn:aws:sqs:${ACCOUNT}:${url.split("/").at(-1)}`;
}

export function arnOfTable(name: string): string {
  return `arn:aws:dynamodb:${ACCOUNT}:table/${name}`;
}

function matches(patterns: string | string[], value: string): boolean {
  const toRegExp = (pattern) => new RegExp(`^${pattern.replace(/[.+?^${}()|[\]\\]/g, "\\$&").replaceAll("*", ".*")}$`);
  return [patterns].flat().some((pattern) => toRegExp(pattern).test(value));
}

export function allows(statements: Statement[], { action, resource }: IamRequest): boolean {
  return statements.some(
    ({ Effect, Action, Resource }) => Effect === "Allow" && matches(Action, action) && matches(Resource, resource),
  );
}

/** What IAM would be asked, read from the wire and so independent of the topology and of the product's code. */
function describe(service: string, request: IncomingMessage, body: Buffer): IamRequest {
  if (service === "s3") {
    const path = decodeURIComponent(request.url.split("?")[0]).replace(/^\/|\/$/g, "");
    const verb = { GET: "Get", HEAD: "Get", PUT: "Put", DELETE: "Delete" }[request.method];
    return { action: path.includes("/") ? `s3:${verb}Object` : "s3:ListBucket", resource: `arn:aws:s3:::${path}` };
  }
  if (service === "sns") {
    const form = new URLSearchParams(body.toString());
    return { action: `sns:${form.get("Action")}`, resource: form.get("TopicArn") };
  }
  const action = `${service}:${String(request.headers["x-amz-target"]).split(".")[1]}`;
  const input = JSON.parse(body.toString());
  if (service === "sqs") return { action: action.replace(/Batch$/, ""), resource: arnOfQueue(input.QueueUrl ?? "") };
  if (service === "secretsmanager") return { action, resource: input.SecretId };
  return { action, resource: arnOfTable(input.TableName) + (input.IndexName ? `/index/${input.IndexName}` : "") };
}

function withLocalQueueUrl(body: Buffer, { variables }: LocalServices): string {
  const input = JSON.parse(body.toString());
  const { pathname } = new URL(input.QueueUrl);
  return JSON.stringify({ ...input, QueueUrl: Object.values(variables).find((url) => url.endsWith(pathname)) });
}

/** One endpoint for every service. A caller's access key names it, and `authorise` decides each of its requests. */
export function startIamProxy(
  services: () => LocalServices,
  authorise: (caller: string, request: IamRequest) => boolean,
) {
  return listenOnLoopback(
    createServer(async (request, response) => {
      const [, caller, service] = /Credential=(\w+)\/\d+\/[\w-]+\/(\w+)\//.exec(request.headers.authorization);
      const body = await buffer(request);
      if (!authorise(caller, describe(service, request, body))) {
        response.writeHead(403, { "content-type": "application/x-amz-json-1.0" });
        return response.end(JSON.stringify({ __type: "AccessDeniedException", message: "not authorized" }));
      }
      const { method, url } = request;
      const payload = service === "sqs" ? Buffer.from(withLocalQueueUrl(body, services())) : body;
      const headers = { ...request.headers, "content-length": payload.length };
      forward(`${services().endpoints[service]}${url}`, { method, headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
      )
        .on("error", () => response.destroy())
        .end(payload);
    }),
  );
}
