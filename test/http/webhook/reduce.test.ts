import { expect, it } from "vitest";
import { reduceEvent } from "../../../shared/http/webhook/reduce.ts";

const SHA = "a".repeat(40);
const OURS = { sender: { login: "signalbox[bot]", type: "Bot" } };
const PULL = { pull_request: { number: 4, head: { sha: SHA } } };
const OWN_CHECK = { check_run: { head_sha: SHA, external_id: "4", app: { id: 1 } } };

function commentBy(type, body) {
  return {
    action: "created",
    issue: { number: 4, pull_request: {} },
    comment: { id: 9, body, created_at: "2026-01-01T00:00:00Z", user: { login: "a", type } },
  };
}

it.each([
  ["a push", "pull_request", { action: "synchronize", ...PULL }, ["review", "evaluate"]],
  ["a new title", "pull_request", { action: "edited", changes: { title: {} }, ...PULL }, ["evaluate"]],
  ["a new description", "pull_request", { action: "edited", changes: { body: {} }, ...PULL }, []],
  ["a new base", "pull_request", { action: "edited", changes: { base: {} }, ...PULL }, ["review", "evaluate"]],
  ["the verdict label", "pull_request", { action: "labeled", label: { name: "AI-Review" }, ...PULL }, ["review"]],
  ["another label", "pull_request", { action: "labeled", label: { name: "bug" }, ...PULL }, ["evaluate"]],
  ["our own branch update", "pull_request", { action: "synchronize", ...PULL, ...OURS }, ["review", "evaluate"]],
  ["our own review", "pull_request_review", { action: "submitted", ...PULL, ...OURS }, []],
  ["our own dismissal", "pull_request_review", { action: "dismissed", ...PULL, ...OURS }, ["evaluate"]],
  ["our own resolve", "pull_request_review_thread", { action: "resolved", ...PULL, ...OURS }, []],
  ["our own check", "check_run", { action: "completed", ...OWN_CHECK }, []],
  [
    "a click on it",
    "check_run",
    { action: "requested_action", requested_action: { identifier: "merge" }, ...OWN_CHECK },
    ["button"],
  ],
  ["a status", "status", { sha: SHA }, ["evaluate-commit"]],
  ["a command", "issue_comment", commentBy("User", "/Signalbox gate"), ["comment"]],
  ["a bot's command", "issue_comment", commentBy("Bot", "/signalbox gate"), []],
  ["an edited command", "issue_comment", { ...commentBy("User", "/signalbox merge"), action: "edited" }, []],
  ["a command on an issue", "issue_comment", { ...commentBy("User", "/signalbox gate"), issue: { number: 4 } }, []],
])("reduces %s", (_name, event, fields, kinds) => {
  const payload = {
    installation: { id: 2 },
    repository: { id: 3, name: "shop", owner: { login: "acme" } },
    sender: { login: "maintainer" },
    ...fields,
  };
  expect(reduceEvent(event, payload, { appId: 1, slug: "signalbox", now: 0 }).map(({ kind }) => kind)).toEqual(kinds);
});
