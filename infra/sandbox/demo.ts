import { DEMO_DEPENDENCIES, DEMO_FILES, FLAWED_CART, npmFiles, SHIPPING } from "./demo-files.ts";
import type { GitHubSandbox, SandboxRepository } from "./github/index.ts";

export const DEMO_REPOSITORY = "acme/shop";

type Opening = Parameters<SandboxRepository["openPullRequest"]>[0];

function bump(name: keyof typeof DEMO_DEPENDENCIES, to: string): Opening {
  const title = `Bump ${name} from ${DEMO_DEPENDENCIES[name]} to ${to}`;
  return {
    title,
    message: title,
    author: "dependabot[bot]",
    branch: `dependabot/npm_and_yarn/${name}-${to}`,
    labels: ["dependencies"],
    files: npmFiles({ ...DEMO_DEPENDENCIES, [name]: to }),
  };
}

const PULL_REQUESTS: Opening[] = [
  { title: "Apply coupons to the cart", files: { "src/cart.js": FLAWED_CART } },
  {
    title: "Explain returns",
    labels: ["signalbox"],
    files: { "docs/ordering.md": `${DEMO_FILES["docs/ordering.md"]}\nReturns are free for 30 days.\n` },
  },
  { title: "Charge for shipping small orders", labels: ["ai-review"], files: { "src/shipping.js": SHIPPING } },
  bump("money-format", "2.4.2"),
  bump("tiny-router", "4.0.0"),
];

/** A repository with pull requests for the review and for each flow, each with a green CI check. */
export async function openDemo(github: GitHubSandbox): Promise<SandboxRepository> {
  const repository = await github.createRepository({ name: DEMO_REPOSITORY, files: DEMO_FILES });
  for (const opening of PULL_REQUESTS) (await repository.openPullRequest(opening)).setCheck();
  return repository;
}
