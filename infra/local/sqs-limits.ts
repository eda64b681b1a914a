import type { SendMessageBatchRequest, SendMessageRequest } from "@aws-sdk/client-sqs";

const IDENTIFIER = /^[!-~]{1,128}$/;

function isSecondsUpTo(limit: number, seconds = 0): boolean {
  return Number.isInteger(seconds) && seconds >= 0 && seconds <= limit;
}

/** Names a parameter that SQS refuses and fauxqs lets through. */
export function invalidSqsParameter(input: object): string | undefined {
  if (!isSecondsUpTo(43_200, (input as { VisibilityTimeout?: number }).VisibilityTimeout)) return "VisibilityTimeout";
  for (const message of (input as SendMessageBatchRequest).Entries ?? [input as SendMessageRequest]) {
    if (!isSecondsUpTo(900, message.DelaySeconds)) return "DelaySeconds";
    for (const parameter of ["MessageGroupId", "MessageDeduplicationId"] as const) {
      if (message[parameter] !== undefined && !IDENTIFIER.test(message[parameter])) return parameter;
    }
  }
  return undefined;
}
