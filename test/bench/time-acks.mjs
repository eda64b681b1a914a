// Times the webhook bundle and a bare SendMessage in turns, in a process apart from the queues.
import { once } from "node:events";

const [{ handler }, { enqueue }] = await Promise.all(process.argv.slice(2).map((path) => import(path)));
process.send("ready");
const [{ body, headers, warmUps, repeats }] = await once(process, "message");

async function acknowledge(repeat) {
  const reply = await handler({ body, headers: { ...headers, "x-github-delivery": `delivery-${repeat}` } });
  if (!JSON.parse(reply.body).queued) throw new Error(`the webhook queued nothing: ${reply.body}`);
}

const samples = [[], []];
const sides = [acknowledge, () => enqueue("{}")];
for (let repeat = 0; repeat < warmUps + repeats; repeat++) {
  for (const side of repeat % 2 ? [1, 0] : [0, 1]) {
    const start = performance.now();
    await sides[side](repeat);
    if (repeat >= warmUps) samples[side].push(performance.now() - start);
  }
}
process.send(samples, () => process.exit());
