import type { SandboxPullRequest, ThreadView } from "../../../infra/sandbox/github/index.ts";
import type { Counts } from "../story.ts";
import { APP, type Deeds } from "./deeds.ts";

/** Invariants 2 to 4, read from the settled sandbox. Nothing here imports the product. */

function ours<Item extends { author: string }>(items: readonly Item[]): Item[] {
  return items.filter(({ author }) => author === APP);
}

function markerOf({ body }: { body: string }): string {
  return /^<!-- signalbox:v1:(.*?) -->/.exec(body)?.[1] ?? "";
}

function repeated(names: readonly string[]): string[] {
  return names.filter((name, index) => names.indexOf(name) < index);
}

/** Saying that the command broke counts. Silence does not. */
function isAnswered(pull: SandboxPullRequest, id: number): boolean {
  return ours(pull.comments).some((comment) => [`reply c${id}`, `reply c${id}-died`].includes(markerOf(comment)));
}

export function findRepeats({ repo }: Deeds): string[] {
  const inPulls = repo.pulls.flatMap((pull) => {
    const reviews = ours(pull.reviews).filter(({ body }) => body !== "");
    const names = [
      ...ours(pull.comments).map((comment) => `comment "${markerOf(comment)}"`),
      // An approval that was dismissed, or replaced by a later review, may be given again.
      ...reviews
        .filter((review) => !markerOf(review).startsWith("approval"))
        .map((review) => `review "${markerOf(review).replace(/\.(clean|changes-requested)$/, "")}"`),
      ...reviews.flatMap(({ state, commit }, index) => {
        const withdrawals = reviews.slice(0, index).filter((review) => markerOf(review).startsWith("withdrawal"));
        return state === "APPROVED" ? `approval ${withdrawals.length + 1} of ${commit}` : [];
      }),
      ...pull.threads.map(({ path }) => `finding in ${path}`),
    ];
    return [...repeated(names), ...pull.threads.flatMap(repeatedReplies)].map((name) => `${name} on #${pull.number}`);
  });
  return [...inPulls, ...repeated(ours(repo.issues).map(({ title }) => `issue "${title}"`))];
}

function repeatedReplies({ comments: [, ...replies], path }: ThreadView): string[] {
  const texts = ours(replies).map(({ body }) => body.replace(/^.*\n/, ""));
  // The same answer may go to each of several people. Resolving leaves no trace here, and can earn a refusal too.
  const questions = Math.max(1, replies.length - texts.length);
  const tooOften = texts.filter(
    (text) => !text.startsWith("This stays open") && texts.filter((other) => other === text).length > questions,
  );
  return [...repeated(ours(replies).map(markerOf)), ...tooOften].map((name) => `reply "${name}" in ${path}`);
}

export function findLosses({ repo: { pulls }, texts }: Deeds): string[] {
  const lost = texts.flatMap(({ pull, id, body, isCommand }) => {
    const all = [...pull.comments, ...pull.reviews, ...pull.threads.flatMap(({ comments }) => comments)];
    if (!all.some((text) => text.id === id && text.body === body)) return [`"${body}" is gone from #${pull.number}`];
    return isCommand && !isAnswered(pull, id) ? [`"${body}" has no answer on #${pull.number}`] : [];
  });
  const rewritten = pulls
    .filter(({ body, title }) => body !== "Please look." && !title.startsWith("Revert"))
    .map(({ number }) => `#${number} was rewritten`);
  const returned = pulls.flatMap((pull) =>
    pull.threads
      .filter((thread) => hasComeBack(pull, thread))
      .map(({ path }) => `the declined finding in ${path} is back on #${pull.number}`),
  );
  return [...lost, ...rewritten, ...returned];
}

/** The id of the App's first word that a finding is declined. Ids grow with time. */
function declinedAt(pull: SandboxPullRequest, { comments }: ThreadView): number {
  const id = markerOf(comments[0]).replace("finding ", "");
  return Math.min(
    ...ours(comments).flatMap((reply) => (/\nDeclined/.test(reply.body) ? [reply.id] : [])),
    ...ours(pull.comments).flatMap((reply) => (reply.body.includes(`\`${id}\` is closed`) ? [reply.id] : [])),
  );
}

function hasComeBack(pull: SandboxPullRequest, thread: ThreadView): boolean {
  const since = declinedAt(pull, thread);
  return ours(thread.comments).some(({ id, body }) => id > since && /This is back|This stays open/.test(body));
}

export function findUnfinished({ pulls }: { pulls: SandboxPullRequest[] }): string[] {
  return pulls
    .filter(({ state }) => state === "open")
    .flatMap((pull) => {
      const problem = whyUnfinished(pull, pulls);
      return problem ? [`#${pull.number} at ${pull.head.slice(0, 7)} ${problem}`] : [];
    });
}

function whyUnfinished(pull: SandboxPullRequest, pulls: SandboxPullRequest[]): string | undefined {
  const [gate, review] = ["Signalbox gate", "Signalbox review"].map((wanted) =>
    pull.checkRuns.findLast(({ name }) => name === wanted),
  );
  if (!review) return "has no review result";
  if (!gate) return "has no gate result";
  const awaited = /the review is running|not been reviewed yet|working out/.exec(gate.summary)?.[0];
  if (awaited && !pull.draft) return `still says "${awaited}"`;
  const shown = /failing|still running|no CI has reported|not reported|checks? passed/.exec(gate.summary)?.[0];
  // On a shared commit, nobody can tell that a later run was for the same pull request as a cancelled one.
  const isShared = pulls.filter(({ head }) => head === pull.head).length > 1;
  if (shown === "failing" && isShared && pull.checkRuns.some(({ conclusion }) => conclusion === "cancelled")) return;
  const ci = pull.checkRuns.findLast(({ name, conclusion }) => name === "test" && conclusion !== "skipped");
  const truth = ci ? ({ success: /passed/, failure: /failing/ }[ci.conclusion] ?? /running/) : /reported/;
  return shown && !truth.test(shown) ? `says "${shown}", though CI is ${ci?.conclusion ?? ci?.status}` : undefined;
}

/** How far the history got, since invariants hold all too easily where nothing happens. */
export function countReached({ repo, refreshed }: Deeds): Counts {
  const { pulls } = repo;
  function marked(items: { author: string; body: string }[], kind: string): boolean {
    return ours(items).some((item) => markerOf(item).startsWith(kind));
  }
  function threadSays(pull: SandboxPullRequest, words: string): boolean {
    return pull.threads.some(({ comments }) => ours(comments).some(({ body }) => body.includes(words)));
  }
  const milestones: Record<string, (pull: SandboxPullRequest) => boolean> = {
    finding: ({ threads }) => threads.length > 0,
    fix: (pull) => threadSays(pull, "Fixed as of"),
    decline: (pull) => pull.threads.some((thread) => declinedAt(pull, thread) < Infinity),
    verdict: ({ reviews }) => marked(reviews, "verdict"),
    proposal: ({ comments }) => marked(comments, "proposal"),
    approval: ({ reviews }) => marked(reviews, "approval"),
    merge: ({ mergedBy }) => mergedBy === APP,
    "queued merge": ({ mergedBy }) => mergedBy === "github-merge-queue[bot]",
    "withdrawn approval": ({ reviews }) => ours(reviews).some(({ state }) => state === "DISMISSED"),
    refresh: ({ number }) => refreshed.has(number),
    revert: ({ author }) => author === APP,
    "follow-up": () => ours(repo.issues).length > 0,
    "visible failure": ({ checkRuns }) =>
      checkRuns.some(({ app, conclusion }) => app === "signalbox" && conclusion === "failure"),
  };
  return Object.fromEntries(Object.entries(milestones).map(([name, holds]) => [name, Number(pulls.some(holds))]));
}

/** The model must never read a push to a fork for which no writer asked. */
export function findUntrustedReviews({ forkTexts }: Deeds, prompts: readonly object[]): string[] {
  const unasked = [...forkTexts].filter(([, isAsked]) => !isAsked).map(([word]) => word);
  const sent = unasked.length > 0 ? JSON.stringify(prompts) : "";
  return unasked.filter((word) => sent.includes(word)).map((word) => `the model read ${word} from a fork, unasked`);
}
