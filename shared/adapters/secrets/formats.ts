import type { SettingsInput } from "../../core/config/settings.ts";
import type { QueueName } from "../resources.ts";

/** The JSON in each secret. `v` is the format version. A field that setup has not filled in yet is absent. */
export interface SecretFormats {
  /** Not secret, but it outgrows Lambda's 4 KB of environment. */
  settings: {
    v: 1;
    settings: SettingsInput;
    /** The repositories in which a schedule merges bumps, and so a security fix may be hurried. */
    autoRepos?: string[];
    /** The prop of that name, where it is given. Only doctor reads it. */
    concurrency?: Partial<Record<QueueName, number>>;
  };
  app: { v: 1; appId?: number; slug?: string; privateKey?: string; clientId?: string; clientSecret?: string };
  /** `appId` and `slug` let the webhook drop the App's own events without holding its key. */
  webhook: { v: 1; secret: string; appId?: number; slug?: string };
  model: { v: 1; apiKey?: string; workspaceId?: string };
  operator: { v: 1; token: string };
}
