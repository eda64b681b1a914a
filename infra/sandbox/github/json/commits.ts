import { type FileDiff, visiblePatch } from "../git/diff.ts";
import type { Commit, Identity } from "../git/history.ts";
import { provenanceOf } from "../state/commits.ts";
import type { Repository } from "../state/types.ts";
import { isoTime } from "../state/world.ts";
import { userJson } from "./accounts.ts";
import { apiUrl, encodePath, type Json, webUrl } from "./links.ts";

export function identityJson({ name, email, time }: Identity): { name: string; email: string; date: string } {
  return { name, email, date: isoTime(time * 1000) };
}

export function commitJson(repository: Repository, commit: Commit): Json {
  const { sha, tree, message } = commit;
  const { author, committer, signed } = provenanceOf(repository, commit);
  const url = apiUrl(repository, `/commits/${sha}`);
  const committed = identityJson(commit.committer);
  return {
    ...{ sha, node_id: `C_${sha}`, url, comments_url: `${url}/comments` },
    html_url: webUrl(repository, `/commit/${sha}`),
    author: author ? userJson(repository.world, author) : null,
    committer: committer ? userJson(repository.world, committer) : null,
    parents: commit.parents.map((parent) => ({ sha: parent, url: apiUrl(repository, `/commits/${parent}`) })),
    commit: {
      ...{ url, message, comment_count: 0, author: identityJson(commit.author), committer: committed },
      tree: { sha: tree, url: apiUrl(repository, `/git/trees/${tree}`) },
      verification: {
        ...{ verified: signed, reason: signed ? "valid" : "unsigned", payload: null, signature: null },
        verified_at: signed ? committed.date : null,
      },
    },
  };
}

export function fileDiffJson(repository: Repository, head: string, file: FileDiff): Json {
  const { additions, deletions } = file;
  const path = encodePath(file.path);
  return {
    sha: file.status === "removed" ? file.baseBlob : file.headBlob,
    filename: file.path,
    previous_filename: file.previousPath,
    status:
      file.status === "modified" && file.baseMode.slice(0, 2) !== file.headMode.slice(0, 2) ? "changed" : file.status,
    ...{ additions, deletions, changes: additions + deletions },
    patch: visiblePatch(file),
    blob_url: webUrl(repository, `/blob/${head}/${path}`),
    raw_url: webUrl(repository, `/raw/${head}/${path}`),
    contents_url: apiUrl(repository, `/contents/${path}?ref=${head}`),
  };
}
