import { createHmac, randomUUID, timingSafeEqual } from "node:crypto";
import { SendMessageCommand, SQSClient } from "@aws-sdk/client-sqs";

/** The least that a webhook receiver can do. The benchmark's baseline. */

let client: SQSClient | undefined;

export function enqueue(MessageBody: string): Promise<unknown> {
  client ??= new SQSClient({});
  const order = { MessageGroupId: "bare", MessageDeduplicationId: randomUUID() };
  return client.send(new SendMessageCommand({ QueueUrl: process.env.SIGNALBOX_QUEUE_GATE, MessageBody, ...order }));
}

export async function handler({ body, headers }): Promise<{ statusCode: number }> {
  const expected = Buffer.from(`sha256=${createHmac("sha256", process.env.SECRET).update(body).digest("hex")}`);
  const given = Buffer.from(headers["x-hub-signature-256"] ?? "");
  if (given.length !== expected.length || !timingSafeEqual(given, expected)) return { statusCode: 401 };
  await enqueue(body);
  return { statusCode: 202 };
}
