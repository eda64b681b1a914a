/**
 * Small mistakes that the simulation must notice. Each names one expression in the product, between `[[` and `]]`
 * with enough around it to occur once, what stands in for it, and any troubles that are likely to expose it.
 */
export const PLANTED: Record<string, [file: string, where: string, instead: string, ...troubles: string[]]> = {
  "no second gate pass": [
    "app/merge/merge.ts",
    "[[await gatherFacts(await openPull(services, ref, { checks: true }), since, first.facts)]]",
    "first.facts",
  ],
  "no branch lease": [
    "app/merge/merge.ts",
    "return [[withBranchLease]](",
    "(_s, _r, _b, work) => work()",
    "merge another at once",
  ],
  "no pull request lease": [
    "app/runtime/lease.ts",
    "[[other && other.until > services.now()]]",
    "other && name.includes(':') && other.until > services.now()",
  ],
  "a merge is not pinned to its head": [
    "adapters/github/merging.ts",
    "sha: [[pull.head]],",
    "undefined",
    "push another change",
  ],
  "a comment is posted again": ["adapters/github/comments.ts", "[[findMarked(pull.comments, kind, key)]]", "undefined"],

  "a skipped job counts as a pass": [
    "core/gate/rails/checks.ts",
    '[[ci.filter(({ state }) => state === "passed")]]',
    "ci",
    "CI is skipped",
  ],
  "a skip replaces a failure": [
    "core/gate/rails/checks.ts",
    "ciResults([[pull.checks]], isIgnored)",
    "pull.checks.filter((a) => a.state !== 'failed' || !pull.checks.some((b) => b.name === a.name && b.state === 'skipped'))",
    "CI is skipped after failing",
  ],
  "jobs yet to come are not awaited": [
    "core/gate/ci.ts",
    '[[kind === "workflow" && state === "pending"]]',
    "false",
    "a job does not exist yet",
  ],
  "only the three-dot diff is judged": [
    "app/merge/gate-facts.ts",
    "[[readMergeResult(context, change)]]",
    '"as-shown"',
    "the base renames the page",
  ],
  "a list of what is unsafe": [
    "core/gate/harmless-files.ts",
    "[[listedClass(path)]] ??",
    'path.endsWith(".js") ? undefined : "docs"',
    "a file that is no page",
  ],
  "a requirement is not checked as a source": [
    "core/dependencies/rules/requirements.ts",
    "[[address === undefined]] ? []",
    "true",
    "a lockfile that names another host",
  ],
  "a private App hides every check": [
    "adapters/github/checks-query.ts",
    '[[error.path?.at(-1) !== "app"]]',
    "true",
    "a private App reports",
  ],

  "our approval is never withdrawn": [
    "adapters/github/reviews.ts",
    "[[octokit.pulls.dismissReview]](",
    "async () => ({})",
    "push source",
  ],
  "an unanswered pause is not read": ["core/gate/rails/autonomy.ts", "[[unansweredPauses(pull)]]", "[]", "pause"],
  "a stop does not dequeue": [
    "app/merge/leave-queue.ts",
    "failure && ([[await dequeue(client, pull)]]",
    "undefined",
    "stop a queued merge",
  ],
  "a click is not bound to its base": [
    "app/commands/actions.ts",
    "[[invocation.baseKey !== baseKeyOf(context.pull)]]",
    "false",
    "retarget after a click",
  ],
  "a request survives what was undone": [
    "app/merge/question.ts",
    "[[eventsSince(pull, question)]]",
    "[]",
    "draft",
    "close",
    "retarget",
    "opt out",
    "push and take it back",
  ],
  "a fork's later push is reviewed": [
    "app/commands/actions.ts",
    "[[context.pull.isFork && person.canWrite]]",
    "false",
    "a fork that is pushed to",
  ],
  "a shared check shows one result": [
    "app/pull/shared-checks.ts",
    "sharers.filter([[({ counts }) => counts]])",
    "(sharer) => sharer.ref.number === pull.number",
    "a second pull request at the head",
  ],
  "a read-only token may merge": [
    "http/api/caller.ts",
    "[[await request.caller.canTokenWrite(name)]]",
    "true",
    "ask without the right",
  ],

  "windows are ignored": [
    "core/gate/rails/policy.ts",
    "[[closedLayerAt(windowed, now)]]",
    "undefined",
    "the window shuts",
  ],
  "a release's age is ignored": [
    "core/gate/rails/releases.ts",
    "[[liftedBy && isLiftable(one, facts)]]",
    'one.code === "too-young"',
    "a young release",
  ],
  "evidence is read only once": [
    "app/merge/gate-facts.ts",
    "[[checkReleases(context, facts, mayMerge)]]",
    "firstPass ? firstPass.releases : checkReleases(context, facts, mayMerge)",
    "a release turns out to be malware",
  ],
  "a red base is ignored": [
    "core/gate/landing/line.ts",
    '[[tip.health === "red" || brokenBy !== undefined]]',
    "false",
    "a person breaks the base",
  ],
  "the next in line is not woken": [
    "app/merge/landing/line.ts",
    "[[turn && !turn.progress]]",
    "false",
    "a line of bumps",
  ],
  "a revert is forgotten": [
    "app/merge/gate-facts.ts",
    "[[await readHolds(context, { ...facts, merged })]]",
    "[]",
    "a reverted bump comes again",
  ],
};
