import { type ChildProcess, fork } from "node:child_process";
import { createHmac } from "node:crypto";
import { createRequire } from "node:module";
import { join } from "node:path";
import { bundle, bundlesDirectory, environmentFor } from "./bundled.ts";
import { type Figure, type Figures, interleaved, ratioOfMedians } from "./measure.ts";
import { inScene, type Scene } from "./scene.ts";

async function buildBoth(): Promise<string[]> {
  return [join(await bundlesDirectory(), "webhook", "index.mjs"), await bundle("test/bench/bare-webhook.ts")];
}

function launch(script: string, paths: string[], env: Record<string, string>): ChildProcess {
  return fork(new URL(script, import.meta.url), paths, { execArgv: [], env, stdio: ["ignore", "ignore", 2, "ipc"] });
}

function answerOf<Answer>(child: ChildProcess): Promise<Answer> {
  return new Promise((resolve, reject) => {
    child.once("message", resolve);
    child.once("close", (code) => reject(new Error(`a timing process exited with ${code}`)));
  });
}

export async function webhookImport(): Promise<Figures> {
  const [ours, bare] = (await buildBoth()).map((path) => () => answerOf(launch("./time-import.mjs", [path], {})));
  return { "webhook-import": ratioOfMedians(await interleaved(41, ours, bare), "ms") };
}

/** GitHub's published example of the event, which is as long as a real one, signed for this App. */
function signedExample({ github }: Scene, event: string, action: string): object {
  const { examples } = createRequire(import.meta.url)("@octokit/webhooks-examples").find(({ name }) => name === event);
  const body = JSON.stringify({ ...examples.find((example) => example.action === action), installation: { id: 1 } });
  const signature = createHmac("sha256", github.app.webhookSecret).update(body).digest("hex");
  return { body, headers: { "x-github-event": event, "x-hub-signature-256": `sha256=${signature}` } };
}

export async function webhookAck(): Promise<Figures> {
  const paths = await buildBoth();
  function acknowledging(event: string, action: string): Promise<Figure> {
    return inScene({ manual: true }, async (scene) => {
      const child = launch("./time-acks.mjs", paths, environmentFor(scene.hosts.webhook, scene.services));
      await answerOf(child);
      child.send({ ...signedExample(scene, event, action), warmUps: 300, repeats: 701 });
      const { value, detail } = ratioOfMedians(await answerOf(child), "ms");
      return { value, detail: `${event} ${value.toFixed(2)} (${detail})` };
    });
  }
  const figures = [await acknowledging("pull_request", "synchronize"), await acknowledging("check_run", "completed")];
  const detail = figures.map((figure) => figure.detail).join(", ");
  return { "webhook-ack": { value: Math.max(...figures.map(({ value }) => value)), detail } };
}
