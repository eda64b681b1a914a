import { AccessLogFormat } from "aws-cdk-lib/aws-apigateway";
import {
  type CfnStage,
  type HttpApi,
  HttpMethod,
  HttpStage,
  LogGroupLogDestination,
} from "aws-cdk-lib/aws-apigatewayv2";
import { HttpLambdaIntegration } from "aws-cdk-lib/aws-apigatewayv2-integrations";
import type { ILogGroup } from "aws-cdk-lib/aws-logs";
import { ROUTES } from "../topology.ts";
import { acknowledge } from "./acknowledge.ts";
import type { Functions } from "./functions.ts";

/** Paths are left out, because a setup link carries a token. */
const ACCESS_LOG_FIELDS = ["requestId", "requestTime", "routeKey", "status", "responseLatency", "identity.sourceIp"];

export function addRoutes(api: HttpApi, functions: Functions, accessLogs: ILogGroup): void {
  const format = Object.fromEntries(ACCESS_LOG_FIELDS.map((field) => [field, `$context.${field}`]));
  const stage = new HttpStage(api, "Stage", {
    httpApi: api,
    autoDeploy: true,
    accessLogSettings: {
      destination: new LogGroupLogDestination(accessLogs),
      format: AccessLogFormat.custom(JSON.stringify(format)),
    },
  });

  const routeSettings: Record<string, object> = {};
  for (const { method, path, target, requestsPerSecond } of ROUTES) {
    const integration = new HttpLambdaIntegration(target, functions[target]);
    // A stage may name only routes that already exist.
    stage.node.addDependency(...api.addRoutes({ path, methods: [HttpMethod[method]], integration }));
    routeSettings[`${method} ${path}`] = {
      ThrottlingRateLimit: requestsPerSecond,
      ThrottlingBurstLimit: 2 * requestsPerSecond,
    };
  }
  (stage.node.defaultChild as CfnStage).routeSettings = routeSettings;
  acknowledge(api, "APIG4", "The functions authenticate callers: GitHub by signature, people by token or session.");
}
