import { npmFiles } from "../../infra/sandbox/demo-files.ts";
import { readMarker } from "../../shared/core/pull/marker.ts";
import { startHarness } from "./harness.ts";

export const DEPENDABOT = "dependabot[bot]";
export const VERSIONS = { alpha: "1.0.0", beta: "2.1.0", gamma: "3.0.0", delta: "4.0.0", omega: "5.0.0" };
export const CART =
  "export function total(items) {\n  let cents = 0;\n  for (const item of items) cents += item.cents;\n  return cents;\n}\n";

/** The pipeline with one repository, and short ways to say what most tests do to it. */
export async function startShop({ files = {}, config = undefined, ...options } = {}) {
  const box = await startHarness(options);
  const repo = await box.github.createRepository({
    name: "acme/shop",
    files: {
      "README.md": "# Shop\n",
      "src/cart.js": CART,
      ...npmFiles(VERSIONS),
      ...(config && { ".github/signalbox.yml": config }),
      ...files,
    },
  });
  const pathOf = (pull, rest) => `/v1/repos/acme/shop/pulls/${pull.number}/${rest}`;

  /** Opens a pull request with green CI, and lets it settle. */
  async function open(files, options = {}) {
    const pull = await repo.openPullRequest({ files, ...options });
    pull.setCheck();
    await box.settle();
    return pull;
  }

  return {
    ...box,
    repo,
    open,
    openBump: (versions = { alpha: "1.0.1" }) => open(npmFiles({ ...VERSIONS, ...versions }), { author: DEPENDABOT }),
    async push(pull, files) {
      await pull.push({ files });
      pull.setCheck();
      await box.settle();
    },
    get: (pull, rest) => box.json(pathOf(pull, rest)),
    post: (pull, rest, body = {}) => box.json(pathOf(pull, rest), body),
    /** Calls an operation with a person's own GitHub token. */
    async postAs(login, pull, rest, body = {}) {
      const headers = { authorization: `Bearer ${box.github.userToken(login)}` };
      const response = await box.api(pathOf(pull, rest), { method: "POST", headers, body: JSON.stringify(body) });
      return { http: response.status, ...(await response.json()) };
    },
    findings: async (pull) => (await box.json(pathOf(pull, "findings"))).items,
    async sweep(flow, options = {}) {
      const { id } = await box.json("/v1/sweeps", { flow, ...options });
      await box.settle();
      return box.json(`/v1/sweeps/${id}`);
    },
    /** Comments, lets it settle, and answers Signalbox's reply if there is one. */
    async command(pull, body, by = "maintainer") {
      // GitHub's timestamps count whole seconds.
      box.clock.advance(2000);
      const id = pull.comment(body, by);
      await box.settle();
      return pull.comments.find((comment) => readMarker(comment.body)?.key === `c${id}`)?.body;
    },
    /** Lets time pass, and runs what has come due. */
    async pass(time) {
      box.clock.advance(time);
      await box.runSchedule({ v: 1 });
      await box.settle();
    },
    /** Does `work` while every delivery is lost, and answers those deliveries. */
    async unheard(work) {
      const { webhooks } = box.github;
      const [{ transport }, before] = [webhooks, webhooks.deliveries.length];
      webhooks.transport = () => 202;
      await work();
      await box.settle();
      webhooks.transport = transport;
      return webhooks.deliveries.slice(before);
    },
    /** What happened while `work` ran and settled. */
    async during(work) {
      const [requestsBefore, callsBefore] = [box.github.requests.length, box.model.calls.length];
      await work();
      await box.settle();
      const requests = box.github.requests.slice(requestsBefore).filter(({ mintsToken }) => !mintsToken);
      return { requests, writes: requests.filter(({ write }) => write), calls: box.model.calls.slice(callsBefore) };
    },
  };
}

export function marked(items, kind) {
  return items.filter(({ author, body }) => author === "signalbox[bot]" && readMarker(body)?.kind === kind);
}

export function summaryOf(pull) {
  return marked(pull.comments, "summary")[0]?.body;
}

export function checkNamed(pull, name) {
  return pull.checkRuns.findLast((run) => run.name === name);
}

/** The rails that refuse, as `{id: status}`. */
export function holds(proposal) {
  return Object.fromEntries(
    proposal.rails.filter(({ status }) => status === "fail" || status === "wait").map(({ id, status }) => [id, status]),
  );
}

export function reasonOf(proposal, id) {
  return proposal.rails.find((rail) => rail.id === id).reason;
}

/** A model's answer to the find prompt, with every pass checked. */
export function found(...findings) {
  const passes = [
    "intent",
    "correctness",
    "error-handling",
    "security",
    "concurrency",
    "performance",
    "api-contracts",
    "tests-and-docs",
  ];
  const defaults = {
    line: 1,
    pass: "correctness",
    severity: "warning",
    title: "A defect",
    scenario: "It fails.",
    fix: "",
    suggestion: "",
    sameAs: "",
  };
  return {
    answer: {
      json: {
        findings: findings.map((finding) => ({ ...defaults, ...finding })),
        passes: passes.map((id) => ({ id, status: "checked" })),
      },
    },
  };
}

export function promptOf(call) {
  return call.request.messages[0].content.map(({ text }) => text).join("\n");
}
