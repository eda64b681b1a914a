import { App, Stack } from "aws-cdk-lib";
import { expect, it } from "vitest";
import { Signalbox } from "../../infra/aws/index.ts";
import { FUNCTION_NAMES } from "../../infra/grants.ts";
import { DEMO_REPOSITORY, openDemo } from "../../infra/sandbox/demo.ts";
import { DEMO_FILES } from "../../infra/sandbox/demo-files.ts";
import { startSynthesized } from "../support/bundles.ts";
import { temporaryDirectory } from "../support/files.ts";

it("runs the built bundles within the environment and the IAM policies of the synthesized stack", async () => {
  const app = new App({ outdir: await temporaryDirectory() });
  new Signalbox(new Stack(app, "Test"), "Signalbox");
  const assembly = app.synth();
  const { template } = assembly.getStackByName("Test");
  const { box, policyOf, allowed, denied } = await startSynthesized(assembly.directory, template);

  // The bundles keep real time, which cannot be skipped, so nothing here may make them wait.
  box.github.settings.unknownMergeabilityReads = 0;
  box.setManual(true);
  const [flawed, , , patch, major] = (await openDemo(box.github)).pulls;
  await box.drain();
  const [thread] = flawed.threads;
  expect(thread).toMatchObject({ path: "src/cart.js", resolved: false });

  await flawed.push({ files: { "src/cart.js": DEMO_FILES["src/cart.js"], "src/coupons.js": "export {};\n" } });
  await box.drain();
  expect(flawed.threads[0].resolved).toBe(true);

  const commentsBefore = flawed.comments.length;
  flawed.comment("/signalbox help");
  await box.drain();
  expect(flawed.comments).toHaveLength(commentsBefore + 2);

  await box.runSchedule({ v: 1, flow: "pr-steward", autonomy: "auto", repos: [DEMO_REPOSITORY] });
  await box.drain();
  await box.runSchedule({ v: 1 });
  await box.settle();
  expect([patch.merged, major.merged]).toEqual([true, false]);
  expect(await box.reports()).toHaveLength(1);
  const proposal = await box.json(`/v1/repos/${DEMO_REPOSITORY}/pulls/${patch.number}/proposal`);
  expect(proposal.outcome).toBe("approved-and-merged");

  expect([...denied]).toEqual([]);
  expect(new Set([...allowed].map((call) => call.split(" ")[0]))).toEqual(new Set(FUNCTION_NAMES));

  // The check can fail: take one action out of one policy.
  for (const statement of policyOf("api")) {
    statement.Action = [statement.Action].flat().filter((action) => action !== "dynamodb:Query");
  }
  box.expectErrors(/not authorized/);
  expect((await box.api("/v1/proposals")).status).toBe(500);
  expect([...denied]).toEqual(["api dynamodb:Query"]);
});
