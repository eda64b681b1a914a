import { createCipheriv, createDecipheriv, createHmac, randomBytes } from "node:crypto";
import type { Services } from "../runtime/services.ts";
import type { StoredPass } from "../store/records.ts";

/**
 * A pass is a random secret in a link or a cookie. The table holds neither the secret nor anything readable without
 * it, and replacing the operator token ends every pass.
 */
export interface PassContents {
  "setup-link": { replacesApp: boolean };
  setup: { replacesApp: boolean };
  "sign-in-link": Record<string, never>;
  /** No token means the operator. */
  session: { token?: string };
}
export type PassKind = keyof PassContents;

const CIPHER = "aes-256-gcm";

export function newSecret(): string {
  return randomBytes(32).toString("base64url");
}

async function locate({ secrets, store }: Services, kind: PassKind, secret: string) {
  const { token } = await secrets.read("operator");
  const derived = createHmac("sha512", token).update(`${kind} ${secret}`).digest();
  return { record: store.pass(derived.subarray(0, 32).toString("hex")), key: derived.subarray(32) };
}

export async function issuePass<Kind extends PassKind>(
  services: Services,
  kind: Kind,
  contents: PassContents[Kind],
  { until, uses = 1 }: { until: number; uses?: number },
): Promise<string> {
  const secret = newSecret();
  const { record, key } = await locate(services, kind, secret);
  const nonce = randomBytes(12);
  const cipher = createCipheriv(CIPHER, key, nonce);
  const text = Buffer.concat([cipher.update(JSON.stringify(contents)), cipher.final()]);
  await record.put({ until, uses, sealed: Buffer.concat([nonce, cipher.getAuthTag(), text]).toString("base64") });
  return secret;
}

function open<Contents>({ sealed }: StoredPass, key: Buffer): Contents {
  const bytes = Buffer.from(sealed, "base64");
  const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, 12)).setAuthTag(bytes.subarray(12, 28));
  return JSON.parse(Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]).toString());
}

function isLive(pass: StoredPass | undefined, now: number): pass is StoredPass {
  return pass !== undefined && pass.uses > 0 && pass.until > now;
}

export async function readPass<Kind extends PassKind>(
  services: Services,
  kind: Kind,
  secret: string,
): Promise<PassContents[Kind] | undefined> {
  const { record, key } = await locate(services, kind, secret);
  const pass = await record.get();
  return isLive(pass, services.now()) ? open(pass, key) : undefined;
}

/** Takes one use. Of two requests that race for the last, one gets it. */
export async function spendPass<Kind extends PassKind>(
  services: Services,
  kind: Kind,
  secret: string,
): Promise<PassContents[Kind] | undefined> {
  const { record, key } = await locate(services, kind, secret);
  let spent: StoredPass | undefined;
  await record.update((pass) => {
    spent = isLive(pass, services.now()) ? pass : undefined;
    return spent && { ...spent, uses: spent.uses - 1 };
  });
  return spent && open(spent, key);
}

export async function revokePass(services: Services, kind: PassKind, secret: string): Promise<void> {
  await (await locate(services, kind, secret)).record.remove();
}
