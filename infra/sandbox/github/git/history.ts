import type { ObjectStore } from "./object-store.ts";

export interface Identity {
  name: string;
  email: string;
  /** Seconds since the epoch. */
  time: number;
}

export interface NewCommit {
  tree: string;
  parents: string[];
  author: Identity;
  committer: Identity;
  message: string;
}

export interface Commit extends NewCommit {
  sha: string;
  /** Greater than that of every ancestor. */
  generation: number;
}

const LOG_FIELDS = ["%H", "%T", "%P", "%an", "%ae", "%at", "%cn", "%ce", "%ct", "%B"];

/** The commit graph, held in memory so that ancestry costs no process. */
export class History {
  readonly #commits = new Map<string, Commit>();
  readonly #ancestors = new Map<string, Set<string>>();
  readonly #loadedTips: string[] = [];
  #written = 0;

  constructor(readonly store: ObjectStore) {}

  find(sha: string): Commit | undefined {
    return this.#commits.get(sha);
  }

  get(sha: string): Commit {
    const commit = this.find(sha);
    if (!commit) throw new Error(`The sandbox repository has no commit ${sha}; import it first`);
    return commit;
  }

  write(commit: NewCommit): Commit {
    const headers = [
      `tree ${commit.tree}`,
      ...commit.parents.map((parent) => `parent ${parent}`),
      ...(["author", "committer"] as const).map(
        (role) => `${role} ${commit[role].name} <${commit[role].email}> ${commit[role].time} +0000`,
      ),
      // Keeps two like commits apart when the clock stands still.
      `sequence ${this.#written++}`,
    ];
    const sha = this.store.writeObject("commit", Buffer.from(`${headers.join("\n")}\n\n${commit.message}\n`));
    return this.#add(sha, commit);
  }

  /** Learns of commits that git itself put into the repository. */
  async load(tip: string): Promise<void> {
    if (this.find(tip)) return;
    const format = `--format=${LOG_FIELDS.join("%x00")}`;
    const log = await this.store.run([
      "log",
      "-z",
      "--topo-order",
      "--reverse",
      format,
      tip,
      "--not",
      ...this.#loadedTips,
    ]);
    const fields = log.toString().split("\0");
    for (let index = 0; index < fields.length - 1; index += LOG_FIELDS.length) {
      const [sha = "", tree = "", parents = "", ...rest] = fields.slice(index, index + LOG_FIELDS.length);
      this.#add(sha, {
        tree,
        parents: parents.split(" ").filter(Boolean),
        author: toIdentity(rest),
        committer: toIdentity(rest.slice(3)),
        message: rest[6]?.trimEnd() ?? "",
      });
    }
    this.#loadedTips.push(tip);
  }

  contains(tip: string, ancestor: string): boolean {
    return this.#reachable(tip).has(ancestor);
  }

  /** Commits that `head` has and `base` lacks, oldest first. */
  range(base: string, head: string): Commit[] {
    return [...this.#reachable(head)]
      .filter((sha) => !this.contains(base, sha))
      .map((sha) => this.get(sha))
      .sort((a, b) => a.generation - b.generation);
  }

  mergeBase(one: string, other: string): Commit | undefined {
    let best: Commit | undefined;
    for (const sha of this.#reachable(one)) {
      if (this.contains(other, sha) && this.get(sha).generation > (best?.generation ?? 0)) best = this.get(sha);
    }
    return best;
  }

  #reachable(tip: string): Set<string> {
    const known = this.#ancestors.get(tip);
    if (known) return known;
    const reachable = new Set([tip]);
    for (const sha of reachable) for (const parent of this.get(sha).parents) reachable.add(parent);
    this.#ancestors.set(tip, reachable);
    return reachable;
  }

  #add(sha: string, fields: NewCommit): Commit {
    const generation = 1 + Math.max(0, ...fields.parents.map((parent) => this.get(parent).generation));
    const commit = { ...fields, sha, generation };
    this.#commits.set(sha, commit);
    return commit;
  }
}

function toIdentity([name = "", email = "", time]: string[]): Identity {
  return { name, email, time: Number(time) };
}
