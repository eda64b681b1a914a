import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import type { APIGatewayProxyEventV2, SQSEvent, SQSRecordAttributes } from "aws-lambda";
import type { RouteSpec } from "../topology.ts";
import { type Held, STAMP_ATTRIBUTE } from "./queue-time.ts";
import { queueArn, queueName, REGION } from "./services.ts";

export function toSqsEvent({ queue, message, stamp }: Held): SQSEvent {
  const attributes = Object.entries(message.MessageAttributes ?? {}).filter(([name]) => name !== STAMP_ATTRIBUTE);
  return {
    Records: [
      {
        messageId: String(message.MessageId),
        receiptHandle: String(message.ReceiptHandle),
        body: String(message.Body),
        md5OfBody: String(message.MD5OfBody),
        attributes: {
          ...(message.Attributes as SQSRecordAttributes),
          SentTimestamp: String(stamp.sentAt),
          MessageDeduplicationId: stamp.deduplicationId,
        },
        messageAttributes: Object.fromEntries(
          attributes.map(([name, value]) => [
            name,
            { dataType: String(value.DataType), stringValue: value.StringValue },
          ]),
        ),
        eventSource: "aws:sqs",
        eventSourceARN: queueArn(queueName(queue)),
        awsRegion: REGION,
      },
    ],
  };
}

/** API Gateway's payload format 2.0. */
export function toHttpEvent(
  request: IncomingMessage,
  url: URL,
  body: Buffer,
  route: RouteSpec,
  now: number,
): APIGatewayProxyEventV2 {
  const { cookie, ...headers } = request.headers;
  const routeKey = `${route.method} ${route.path}`;
  const query = [...url.searchParams.keys()].map((key) => [key, url.searchParams.getAll(key).join(",")]);
  // Anything but text arrives in base64, and that includes a posted form.
  const isBase64Encoded = body.length > 0 && !/^(text\/|application\/json)/.test(headers["content-type"] ?? "");
  return {
    version: "2.0",
    routeKey,
    rawPath: url.pathname,
    rawQueryString: url.search.slice(1),
    cookies: cookie?.split("; "),
    headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, String(value)])),
    queryStringParameters: query.length > 0 ? Object.fromEntries(query) : undefined,
    body: body.length > 0 ? body.toString(isBase64Encoded ? "base64" : "utf8") : undefined,
    isBase64Encoded,
    requestContext: {
      accountId: "000000000000",
      apiId: "local",
      domainName: url.host,
      domainPrefix: "local",
      http: {
        method: String(request.method),
        path: url.pathname,
        protocol: "HTTP/1.1",
        sourceIp: "127.0.0.1",
        userAgent: headers["user-agent"] ?? "",
      },
      requestId: randomUUID(),
      routeKey,
      stage: "$default",
      time: new Date(now).toISOString(),
      timeEpoch: now,
    },
  };
}
