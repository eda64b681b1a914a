import { rm } from "node:fs/promises";
import { join } from "node:path";
import { git } from "../../shared/adapters/git/git.ts";
import { repositoryWith } from "./cli.ts";
import { writeFiles } from "./files.ts";

export const NOTES = Array.from({ length: 30 }, (_, line) => `Note ${line}\n`).join("");

async function startHistory() {
  const directory = await repositoryWith({ "README.md": "# Shop\n", "docs/notes.md": NOTES, "src/a.js": "weak();\n" });
  const run = (...args) => git(directory, ["-c", "user.name=test", "-c", "user.email=test@shop.example", ...args]);
  async function commit(branch, from, files, moved) {
    await run("checkout", "-B", branch, from);
    if (moved) await rm(join(directory, moved));
    await writeFiles(directory, files);
    await run("add", "-A");
    await run("commit", "-m", "Change");
  }
  await run("branch", "start");
  return { directory, run, commit };
}

/** A repository whose branch `topic` edits docs/notes.md, which `base` has since moved to `path`. */
export async function editOfMovedNotes(path) {
  const { directory, commit } = await startHistory();
  await commit("base", "start", { [path]: NOTES }, "docs/notes.md");
  await commit("topic", "start", { "docs/notes.md": `${NOTES}One more.\n` });
  return directory;
}

/** A repository whose branch `topic` edits the end of docs/notes.md, and whose `base` has since edited its start. */
export async function editThatIsBehind() {
  const { directory, commit } = await startHistory();
  await commit("base", "start", { "docs/notes.md": `Top\n${NOTES}` });
  await commit("topic", "start", { "docs/notes.md": `${NOTES}One more.\n` });
  return directory;
}

/** A repository whose branch `topic` shows only a README edit, and would undo a fix that `base` has merged. */
export async function editThatUndoesAFix(path = "src/a.js") {
  const { directory, run, commit } = await startHistory();
  await commit("fix", "start", { [path]: "strong();\n" });
  await commit("other", "start", { "docs/other.md": "Other.\n" });
  await run("checkout", "-B", "base", "other");
  await run("merge", "--no-ff", "-m", "Merge the fix", "fix");
  await run("checkout", "-B", "topic", "other");
  await run("merge", "-s", "ours", "-m", "Join", "fix");
  await commit("topic", "topic", { "README.md": "# Shop!\n" });
  return directory;
}
