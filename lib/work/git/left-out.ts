// Which of a work tree's files a snapshot leaves out, and why.

import { constants } from "node:fs";
import { asByteString, type ByteString, fsPath, textOf, toByteString } from "../../base/byte-string.ts";
import { mayAccess, tryLstat } from "../../base/paths.ts";
import { isSecretOnDisk } from "../../base/secrets/on-disk.ts";
import { codeSpan, listSome, oneLine } from "../../base/text.ts";
import { git, splitPaths, tryGit } from "./git.ts";

export interface LeftOut {
  /** From the root. A folder ends in a slash. */
  path: ByteString;
  why: "repository" | "unreadable" | "large" | "secret";
}

const MAX_NEW_FILE_MB = 5;
const MAX_NEW_TOTAL_MB = 20;
const UNTRACKED = ["ls-files", "-z", "--others", "--exclude-standard"];
const WHY = { repository: "a repository of its own", unreadable: "unreadable", large: "too large", secret: "secret" };

export function describeLeftOut(leftOut: LeftOut[]): string {
  return listSome(leftOut.map(({ path, why }) => `${codeSpan(oneLine(textOf(path)))} (${WHY[why]})`));
}

export function isUnreadable(root: string, path: ByteString): boolean {
  return tryLstat(fsPath(root, path))?.isFile() === true && !mayAccess(fsPath(root, path), constants.R_OK);
}

export function isSecret(root: string, path: ByteString): boolean {
  return isSecretOnDisk(textOf(path), fsPath(root, path));
}

/** The untracked files that git can take, and the rest. `config` goes before git's verb. */
export async function untrackedFiles(
  root: string,
  config: string[],
  signal?: AbortSignal,
): Promise<{ files: ByteString[]; leftOut: LeftOut[] }> {
  const { code, stdout, stderr } = await tryGit(root, [...config, ...UNTRACKED], { encoding: "latin1", signal });
  if (code !== 0) throw new Error(`git failed in ${root}: ${oneLine(stderr, 600)}`);
  const closed = [...stderr.matchAll(/^warning: could not open directory '(.+)': /gm)];
  const leftOut = closed.map(([, name = ""]): LeftOut => ({ path: toByteString(name), why: "unreadable" }));
  const files: ByteString[] = [];
  for (const path of splitPaths(stdout)) {
    // git lists an untracked repository as a folder.
    if (path.endsWith("/")) leftOut.push({ path, why: "repository" });
    else if (isUnreadable(root, path)) leftOut.push({ path, why: "unreadable" });
    else files.push(path);
  }
  return { files, leftOut };
}

/** The sizes that the deleted tracked files had on disk. The index has them; a filter's blob may be of any size. */
async function deletedSizes(root: string): Promise<number[]> {
  const listed = await git(root, ["ls-files", "-z", "--deleted", "--debug"]);
  return [...listed.matchAll(/\0[^\0]*? size: (\d+)\t/g)].map(([, size]) => Number(size));
}

/**
 * Drops each large file. While the rest is too much, it drops the heaviest untracked folder or loose file. The limits
 * grow by what was deleted, since a moved file looks untracked and must not lose its new name.
 */
export async function withoutBulk(
  root: string,
  untracked: ByteString[],
): Promise<{ files: ByteString[]; leftOut: LeftOut[] }> {
  const sized = untracked.map((path) => ({ path, size: tryLstat(fsPath(root, path))?.size ?? 0 }));
  const sum = (files: typeof sized): number => files.reduce((total, { size }) => total + size, 0);
  const deleted = sum(sized) > MAX_NEW_FILE_MB << 20 ? await deletedSizes(root) : [];
  const maxFile = deleted.reduce((most, size) => Math.max(most, size), 0) + (MAX_NEW_FILE_MB << 20);
  const maxTotal = deleted.reduce((total, size) => total + size, MAX_NEW_TOTAL_MB << 20);
  const small = sized.filter(({ size }) => size <= maxFile);
  const dropped = new Set(sized.filter(({ size }) => size > maxFile).map(({ path }) => path));
  let excess = sum(small) - maxTotal;
  const entries = excess > 0 ? await git(root, [...UNTRACKED, "--directory"], { encoding: "latin1" }) : "";
  const folders = new Set(splitPaths(entries));
  const groupOf = ({ path }: { path: ByteString }): ByteString =>
    [...path.matchAll(/\//g)]
      .map(({ index }) => asByteString(path.slice(0, index + 1)))
      .find((it) => folders.has(it)) ?? path;
  const groups = [...Map.groupBy(small, groupOf)].map(([path, files]) => ({ path, size: sum(files) }));
  for (const { path, size } of groups.sort((a, b) => b.size - a.size)) {
    if (excess <= 0) break;
    dropped.add(path);
    excess -= size;
  }
  return {
    files: small.filter((file) => !dropped.has(groupOf(file))).map(({ path }) => path),
    leftOut: [...dropped].map((path) => ({ path, why: "large" })),
  };
}
