import { OpenAPIHono } from "@hono/zod-openapi";
import { messageOf } from "../runtime/errors.ts";
import { toApiError } from "./errors.ts";
import { addOperationRoutes } from "./operation-routes.ts";
import type { App } from "./route.ts";
import { addStateRoutes } from "./state-routes.ts";
import { addSweepRoutes } from "./sweep-routes.ts";

export function createApp(): App {
  const app: App = new OpenAPIHono();
  app.get("/healthz", (context) => context.json({ status: "ok" }));
  addStateRoutes(app);
  addOperationRoutes(app);
  addSweepRoutes(app);

  app.openAPIRegistry.registerComponent("securitySchemes", "bearer", {
    type: "http",
    scheme: "bearer",
    description: "The operator token, or the caller's own GitHub token.",
  });
  app.doc31("/v1/openapi.json", { openapi: "3.1.0", info: { title: "Signalbox", version: "1" } });

  app.notFound((context) => context.json({ error: { code: "not-found", message: "There is no such route." } }, 404));
  app.onError((error, context) => {
    const { status, code, message, retryAfter } = toApiError(error);
    if (status === 500) context.env.logError(messageOf(error), error.stack);
    if (retryAfter) context.header("retry-after", `${retryAfter}`);
    if (status === 401) context.header("www-authenticate", "Bearer");
    return context.json({ error: { code, message } }, status);
  });
  return app;
}
