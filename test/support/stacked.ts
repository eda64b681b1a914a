import { checkNamed, startShop } from "./shop.ts";

export const ENFORCE = "review: { enforce: true }\n";
export const SCHEMA = `${ENFORCE}checks: [{ name: schema, when: docs/db/, question: Does it change }]\n`;

export const reviewCheck = (pull) => checkNamed(pull, "Signalbox review").conclusion;
export const bothChecks = (pull) => [checkNamed(pull, "Signalbox / schema").conclusion, reviewCheck(pull)];

/** A head that is clean against `middle`, and against `main` fires the check and has a blocker. */
export async function stacked(options) {
  const shop = await startShop({ config: SCHEMA, ...options });
  const middle = await shop.repo.commit({ branch: "middle", files: { "docs/db/a.md": "BEHAVIOUR BUG\n" } });
  await shop.repo.setBranch("top", middle);
  return { shop, head: await shop.repo.commit({ branch: "top", files: { "docs/a.md": "FLAWLESS\n" } }) };
}
