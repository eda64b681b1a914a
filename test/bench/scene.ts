import {
  type SandboxPipeline,
  type SandboxPipelineOptions,
  startSandboxPipeline,
} from "../../infra/local/sandbox-pipeline.ts";
import { npmFiles } from "../../infra/sandbox/demo-files.ts";
import type { Files, SandboxPullRequest, SandboxRepository } from "../../infra/sandbox/github/index.ts";
import { insist } from "./measure.ts";

export const DEPENDABOT = "dependabot[bot]";
export const LIMITS = { maxInvocations: 50_000, maxSkips: 5000 };

export interface Scene extends SandboxPipeline {
  repo: SandboxRepository;
  /** Opens a pull request with green CI, and lets it settle. */
  open(files: Files, author?: string): Promise<SandboxPullRequest>;
  json(path: string, body?: object): Promise<Record<string, unknown>>;
}

/** A pipeline with one repository, for as long as `work` takes. GitHub knows mergeability at once. */
export async function inScene<Result>(
  { files = npmFiles({ alpha: "1.0.0" }), ...options }: Partial<SandboxPipelineOptions> & { files?: Files },
  work: (scene: Scene) => Promise<Result>,
): Promise<Result> {
  const box = await startSandboxPipeline({ model: "scripted", ...options });
  try {
    box.github.settings.unknownMergeabilityReads = 0;
    const repo = await box.github.createRepository({ name: "acme/shop", files });
    const result = await work({
      ...box,
      repo,
      async open(changed, author) {
        const pull = await repo.openPullRequest({ files: changed, author });
        pull.setCheck();
        await box.github.idle();
        await box.settle(LIMITS);
        return pull;
      },
      async json(path, body) {
        const response = await box.api(path, body && { method: "POST", body: JSON.stringify(body) });
        insist(response.ok, `${path} to succeed, not to answer ${response.status}`);
        return response.json();
      },
    });
    const errors = box.logs.filter(({ level }) => level === "error").map(({ message }) => message);
    const problems = [...box.github.violations, ...box.model.violations, ...box.deniedCalls, ...errors];
    insist(problems.length === 0, `no errors, but there was: ${problems[0]}`);
    return result;
  } finally {
    await box.stop();
  }
}

/** Forty lines of code. The scripted model raises a finding only if `isFlawed`. */
export function sourceFile(index: number, isFlawed: boolean): string {
  const steps = Array.from({ length: 37 }, (_, step) => `  cents += rates[${step}] * order.lines[${index}].quantity;`);
  const end = `  return cents + ${index}; // ${isFlawed ? "FIXME" : "FLAWLESS"}`;
  return [`export function price${index}(order, rates, cents) {`, ...steps, end, "}", ""].join("\n");
}

export function sourceFiles(count: number, flawEvery: number, folder = "src"): Record<string, string> {
  return Object.fromEntries(
    Array.from({ length: count }, (_, index) => [
      `${folder}/part${Math.floor(index / 50)}/price${index}.js`,
      sourceFile(index, index % flawEvery === 0),
    ]),
  );
}

export function summaryOf({ comments }: SandboxPullRequest): string | undefined {
  return comments.find(({ body }) => body.startsWith("<!-- signalbox:v1:summary"))?.body;
}
