import { createHash } from "node:crypto";
import { invalidRequest } from "./errors.ts";
import { canonical } from "./history.ts";
import { countTokens, MAX_INPUT_TOKENS } from "./models.ts";
import type { CheckedRequest } from "./request.ts";

const MAX_BREAKPOINTS = 4;
const MIN_CACHED_TOKENS = 512;
/** How many blocks before a breakpoint the API looks for an earlier entry. */
const LOOKBACK_BLOCKS = 20;
const LIFETIME_MS = { "5m": 300_000, "1h": 3_600_000 } as const;

export interface InputUsage {
  input_tokens: number;
  cache_read_input_tokens: number;
  cache_creation_input_tokens: number;
  cache_creation: { ephemeral_5m_input_tokens: number; ephemeral_1h_input_tokens: number };
}

/** The prompt up to and including one block. `ttl` makes it a breakpoint. */
interface Prefix {
  key: string;
  tokens: number;
  ttl?: keyof typeof LIFETIME_MS;
}

function prefixesOf(request: CheckedRequest): Prefix[] {
  const blocks = [...(request.tools ?? []), ...(request.system ?? []), ...request.messages.flatMap((m) => m.content)];
  const hash = createHash("sha256").update(request.model);
  let tokens = 0;
  return blocks.map((block, index) => {
    const text = canonical(block);
    tokens += countTokens(text);
    const own = "cache_control" in block ? block.cache_control : undefined;
    const control = own ?? (index === blocks.length - 1 ? request.cache_control : undefined);
    return { key: hash.update(text).copy().digest("hex"), tokens, ttl: control ? (control.ttl ?? "5m") : undefined };
  });
}

export class PromptCache {
  private readonly entries = new Map<string, { lifetime: number; usedAt: number }>();

  constructor(private readonly now: () => number) {}

  /** Refuses a prompt past the API's limits. The returned function bills it and fills the cache. */
  prepare(request: CheckedRequest): () => InputUsage {
    const prefixes = prefixesOf(request);
    const total = prefixes.at(-1)?.tokens ?? 0;
    const breakpoints = prefixes.filter(({ ttl }) => ttl).length;
    if (breakpoints > MAX_BREAKPOINTS) {
      throw invalidRequest(`At most ${MAX_BREAKPOINTS} blocks may have cache_control; found ${breakpoints}`);
    }
    if (total > MAX_INPUT_TOKENS) {
      throw invalidRequest(`prompt is too long: ${total} tokens > ${MAX_INPUT_TOKENS} maximum`);
    }
    return () => this.bill(prefixes, total);
  }

  private bill(prefixes: readonly Prefix[], total: number): InputUsage {
    const now = this.now();
    let read = 0;
    for (const [index, { key, tokens }] of prefixes.entries()) {
      const entry = this.entries.get(key);
      if (!entry || entry.usedAt + entry.lifetime <= now) continue;
      if (!prefixes.slice(index, index + LOOKBACK_BLOCKS).some(({ ttl }) => ttl)) continue;
      entry.usedAt = now;
      read = tokens;
    }

    const written = { "5m": 0, "1h": 0 };
    let cached = read;
    for (const { key, tokens, ttl } of prefixes) {
      if (!ttl || tokens <= cached || tokens < MIN_CACHED_TOKENS) continue;
      this.entries.set(key, { lifetime: LIFETIME_MS[ttl], usedAt: now });
      written[ttl] += tokens - cached;
      cached = tokens;
    }
    return {
      input_tokens: total - cached,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: cached - read,
      cache_creation: { ephemeral_5m_input_tokens: written["5m"], ephemeral_1h_input_tokens: written["1h"] },
    };
  }
}
