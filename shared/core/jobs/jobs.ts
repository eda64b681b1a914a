import { z } from "zod";

const id = z.int().positive();
const sha = z.string().regex(/^[0-9a-f]{40,64}$/);
/** An event announces something that may hold a change, such as a label, a review, or CI that has not passed. */
const mayHold = z.boolean().optional();

const repository = z.object({ installationId: id, repoId: id, owner: z.string(), repo: z.string() });
const pull = repository.extend({ number: id });
const inRun = { pull, head: sha, runId: z.string(), attempt: z.int().optional() };
const inSweep = { sweepId: z.string() };
/** The look at which the gate chose to hurry a security fix. Its sweep covers only that. */
const look = z.object({ askedAt: z.number(), head: sha, base: z.string(), lastEventId: z.string() });

function job<Kind extends string, Shape extends z.ZodRawShape>(kind: Kind, shape: Shape) {
  return z.object({ kind: z.literal(kind), ...shape });
}

const jobSchema = z.discriminatedUnion("kind", [
  job("review", {
    pull,
    /** The head that the event announced, and the base if someone asked. */
    head: sha.optional(),
    base: z.string().optional(),
    /** The person whose label, command or click asked for it. */
    askedBy: z.string().optional(),
    verdict: z.boolean().optional(),
    /** Set to ignore stored results. Results stored since that time still count, so a retry pays nothing twice. */
    fullSince: z.number().optional(),
    /** Does nothing if the newest head that we know of already has a review, or a run. */
    unlessPlanned: z.boolean().optional(),
    /** How many times an outage has already stopped this review. */
    retries: z.int().optional(),
  }),
  // `part` is a `partKey`.
  job("part", { ...inRun, part: z.string() }),
  job("audit", inRun),
  // The dedupe stage. Queued messages and due rows hold this word, so it stays.
  job("join", inRun),
  job("publish", inRun),
  job("review-died", { pull, reason: z.string(), runId: z.string().optional(), retries: z.int().optional() }),
  job("learn", { pull, lessonId: z.string(), attempt: z.int().optional() }),
  job("ask", {
    pull,
    /** The head and the base that it was asked of. */
    head: sha.optional(),
    baseKey: z.string().optional(),
    key: z.string(),
    threadId: z.string().optional(),
    question: z.string(),
    attempt: z.int().optional(),
  }),
  job("brief", {
    pull,
    key: z.string(),
    upgrades: z.array(z.object({ ecosystem: z.string(), name: z.string(), from: z.string(), to: z.string() })),
    failed: z.array(z.object({ name: z.string(), jobId: id.optional() })),
    attempt: z.int().optional(),
  }),
  // `body` is Markdown, already made safe.
  job("say", { pull, key: z.string(), threadId: z.string().optional(), body: z.string() }),
  job("merge-group", { repository, sha, baseSha: sha }),
  job("evaluate", {
    pull,
    receivedAt: z.number(),
    head: sha.optional(),
    attempt: z.int().optional(),
    isAfterLull: z.boolean().optional(),
    /** Needed only if an approval of ours may stand. */
    isForApproval: z.boolean().optional(),
    mayHold,
    /** What a close or a reopening announced. */
    isOpen: z.boolean().optional(),
  }),
  job("evaluate-commit", { repository, sha, receivedAt: z.number(), attempt: z.int().optional(), mayHold }),
  // `sha` is the commit whose checks changed, if an event prompted it.
  job("advance-line", { repository, base: z.string(), receivedAt: z.number(), sha: sha.optional() }),
  job("gate-died", { pull, diedAt: z.number(), isShown: z.boolean().optional() }),
  job("command-died", { pull, diedAt: z.number(), key: z.string() }),
  job("comment", {
    pull,
    commentId: id,
    isInThread: z.boolean().optional(),
    author: z.string(),
    body: z.string(),
    createdAt: z.number(),
  }),
  job("button", {
    pull,
    head: sha,
    action: z.string(),
    sender: z.string(),
    clickedAt: z.number(),
    baseKey: z.string().optional(),
  }),
  job("rerun-commit", { repository, sha, sender: z.string(), clickedAt: z.number() }),
  job("sweep-fix", { pull, look }),
  job("sweep-installations", { ...inSweep, page: id }),
  job("sweep-repositories", { ...inSweep, installationId: id, page: id }),
  job("sweep-repository", {
    ...inSweep,
    name: z.string(),
    repository: repository.optional(),
    cursor: z.string().optional(),
  }),
  job("sweep-pull", { ...inSweep, pull, look: look.optional(), attempt: z.int().optional() }),
  job("sweep-report", { ...inSweep, overdue: z.boolean().optional() }),
]);

/** The body of every queued message. `hops` counts the invocations that led to it. */
export const messageSchema = z.object({
  v: z.literal(1),
  correlationId: z.string(),
  hops: z.int().min(0),
  job: jobSchema,
});

export type RepositoryRef = z.output<typeof repository>;
export type PullRef = z.output<typeof pull>;
export type Message = z.output<typeof messageSchema>;
export type Job = Message["job"];
export type JobOf<Kind extends Job["kind"]> = Extract<Job, { kind: Kind }>;
export type RunRef = Omit<JobOf<"join">, "kind">;

export function fullName({ owner, repo }: Pick<RepositoryRef, "owner" | "repo">): string {
  return `${owner}/${repo}`;
}

export function pullName(pull: PullRef): string {
  return `${fullName(pull)}#${pull.number}`;
}
