import { App, Stack, Validations } from "aws-cdk-lib";
import { AwsSolutionsChecks } from "cdk-nag";
import { Signalbox } from "./signalbox.ts";

const app = new App();
// An object in cdk.json, but text when given with `--context`.
const props = app.node.tryGetContext("signalbox");
const stack = new Stack(app, app.node.getContext("stackName"), {
  description: "Signalbox: pull request review and a merge gate",
});
new Signalbox(stack, "Signalbox", typeof props === "string" ? JSON.parse(props) : props);
Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
