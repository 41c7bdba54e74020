// The folders that a shell may be in, as its commands succeed or fail.
import { resolve } from "node:path";
import type { Arg } from "./expand.ts";

/**
 * The folders that the shell may be in. The first is right if every `cd` worked; `undefined` is a folder that cannot be
 * known.
 */
export type Folders = (string | undefined)[];

/** Where the shell is after a command that succeeded, and after one that failed. */
export interface Outcome {
  ok: Folders;
  failed: Folders;
}

const MAX_FOLDERS = 16;

export const unchangedFolders = (folders: Folders): Outcome => ({ ok: folders, failed: folders });

export function unionOfFolders(a: Folders, b: Folders): Folders {
  if (a === b) return a;
  const all = [...new Set([...a, ...b])];
  return all.length > MAX_FOLDERS ? [all[0], undefined] : all;
}

export function foldersAfterCd(folders: Folders, target: Arg | undefined): Folders {
  if (!target?.known || target.glob || /^[-+]/.test(target.text)) return [undefined];
  if (target.text.startsWith("/")) return [resolve(target.text)];
  return folders.map((folder) => folder && resolve(folder, target.text));
}
