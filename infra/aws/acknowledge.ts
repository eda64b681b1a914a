import { Validations } from "aws-cdk-lib";
import type { IConstruct } from "constructs";

/** Tells cdk-nag, in any app that runs it, why one of its AWS Solutions rules does not apply here. */
export function acknowledge(construct: IConstruct, rule: string, reason: string): void {
  Validations.of(construct).acknowledge({ id: `AwsSolutions-${rule}`, reason });
}
