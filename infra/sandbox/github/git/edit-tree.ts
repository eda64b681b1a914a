import { type ObjectStore, SUBMODULE_MODE, SYMLINK_MODE, TREE_MODE, type TreeEntry } from "./object-store.ts";

export interface FileEdit {
  /** Left out, the file keeps its content. */
  content?: string | Uint8Array;
  mode?: "100644" | "100755";
  symlink?: string;
  submodule?: string;
  renamedFrom?: string;
}

/** By path; null deletes. */
export type Files = Record<string, string | Uint8Array | null | FileEdit>;

type Edit = [segments: string[], entry: TreeEntry | undefined];

export async function editTree(store: ObjectStore, root: string | undefined, files: Files): Promise<string> {
  const removals: Edit[] = [];
  const writes: Edit[] = [];
  for (const [path, value] of Object.entries(files)) {
    const edit = typeof value === "string" || value instanceof Uint8Array ? { content: value } : value;
    const source = edit?.renamedFrom ?? path;
    const previous = root ? await store.entryAt(root, source) : undefined;
    if (!edit || edit.renamedFrom) {
      if (!previous) throw new Error(`Cannot remove "${source}": there is no such file`);
      removals.push([splitPath(source), undefined]);
    }
    if (edit) writes.push([splitPath(path), toEntry(store, path, edit, previous)]);
  }
  return (await applyEdits(store, root, [...removals, ...writes])) ?? store.writeTree(new Map());
}

function splitPath(path: string): string[] {
  const segments = path.split("/");
  if (segments.some((name) => /^(\.{0,2}|\.git)$|\0/.test(name))) throw new Error(`Git cannot store "${path}"`);
  return segments;
}

function toEntry(store: ObjectStore, path: string, edit: FileEdit, previous: TreeEntry | undefined): TreeEntry {
  if (edit.submodule) return { mode: SUBMODULE_MODE, oid: edit.submodule };
  const content = edit.symlink ?? edit.content;
  if (content === undefined) {
    if (!previous) throw new Error(`"${path}" is new, so it needs content`);
    return { ...previous, mode: edit.mode ?? previous.mode };
  }
  const bytes = Buffer.from(content);
  const fileMode = edit.mode ?? (previous?.mode === "100755" ? "100755" : "100644");
  return { mode: edit.symlink ? SYMLINK_MODE : fileMode, oid: store.writeObject("blob", bytes), size: bytes.length };
}

async function applyEdits(store: ObjectStore, oid: string | undefined, edits: Edit[]): Promise<string | undefined> {
  const tree = new Map(oid ? await store.tree(oid) : []);
  const nested = new Map<string, Edit[]>();
  for (const [[name = "", ...rest], entry] of edits) {
    if (rest.length > 0) {
      if (!nested.has(name)) nested.set(name, []);
      nested.get(name)?.push([rest, entry]);
    } else if (entry) tree.set(name, entry);
    else tree.delete(name);
  }
  for (const [name, inner] of nested) {
    const current = tree.get(name);
    const subtree = await applyEdits(store, current?.mode === TREE_MODE ? current.oid : undefined, inner);
    if (subtree) tree.set(name, { mode: TREE_MODE, oid: subtree });
    else if (current?.mode === TREE_MODE) tree.delete(name);
  }
  return tree.size > 0 ? store.writeTree(tree) : undefined;
}
