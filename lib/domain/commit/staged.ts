// What the next commit would hold, and what in it should not be there.

import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { isSecretFile, isSecretPath } from "../../base/secrets/files.ts";
import { count, listSome, oneLine } from "../../base/text.ts";
import type { Dock } from "../../session/dock.ts";
import { git, revParse, splitNul, tryGit } from "../../work/git/git.ts";
import { secretGuard } from "../../work/secrets/guard.ts";
import { type Agreed, type HeldFile, secretsBetween } from "../../work/secrets/in-commits.ts";
import { junkAmong, junkFinder } from "../junk.ts";
import { NESTED_REPOSITORY_ADVICE, notSubmodules } from "./nested-repositories.ts";

/** Every file is listed to the model, so their number needs a limit. */
const MAX_FILES = 10_000;
/** A larger file with a secret file's name is taken for one. */
const MAX_JUDGED_BYTES = 4 << 20;
export const DIFF_TREE_ARGS = [
  "diff-tree",
  "-r",
  "--find-renames",
  "--ignore-submodules=none",
  "--no-ext-diff",
  "--no-textconv",
];

export interface StagedFile {
  /** git's letter: A, D, M, R or T. */
  status: string;
  path: string;
  /** The old name of a renamed file. */
  from?: string;
  /** None for a binary file. */
  lines?: { added: number; removed: number };
  /** Whether it is a secret file, or was one. Its text must then not reach a model. */
  secret: boolean;
  /** It becomes a pointer to a commit of another repository. */
  newPointer: boolean;
}

/** All that decides which commit `git commit` makes. */
export interface Position {
  /** None before the first commit. */
  head?: string;
  /** Empty when HEAD is detached. */
  branch: string;
  tree: string;
  mergeHead?: string;
}

export interface Staged extends Position {
  root: string;
  /** HEAD, or the empty tree. */
  base: string;
  files: StagedFile[];
  /** Junk files. A junk folder is listed once, in place of the files in it. */
  junk: string[];
  /** The files in which the commit would publish a secret. */
  secrets: HeldFile[];
  /** The message that git has ready for a merge, revert or cherry-pick. */
  prepared?: string;
}

export const listPaths = (paths: string[], max?: number): string =>
  listSome(
    [...new Set(paths)].map((path) => oneLine(path, 120)),
    max,
  );

/** A file with the reason why it is held back. */
export function describeHeld({ path, what }: Pick<HeldFile, "path" | "what">): string {
  return `${oneLine(path, 120)} (${oneLine(what, 120)})`;
}

export async function gitPath(root: string, name: string): Promise<string> {
  return resolve(root, await git(root, ["rev-parse", "--git-path", name]));
}

export async function refuseConflicts(root: string): Promise<void> {
  const open = splitNul(await git(root, ["ls-files", "--unmerged", "-z"])).map((row) =>
    row.slice(row.indexOf("\t") + 1),
  );
  if (open.length > 0)
    throw new Error(`Unresolved conflicts in ${listPaths(open)}. Resolve and \`git add\` them first.`);
}

/** The outermost `node_modules` folders among these paths. */
export function dependencyFolders(paths: string[]): string[] {
  return paths.flatMap((path) => /^(?:.*?\/)??node_modules(?=\/|$)/is.exec(path)?.[0] ?? []);
}

export async function positionOf(root: string): Promise<Position> {
  await refuseConflicts(root);
  const [head, mergeHead, branch, tree] = await Promise.all([
    revParse(root, "HEAD"),
    revParse(root, "MERGE_HEAD"),
    git(root, ["branch", "--show-current"]),
    git(root, ["write-tree"]),
  ]);
  return { head, mergeHead, branch, tree };
}

/** Gives nothing when there is nothing to commit. Refuses conflicts, `node_modules` and nested repositories. */
export async function readStaged(
  dock: Dock,
  root: string,
  signal?: AbortSignal,
  agreed?: Agreed,
): Promise<Staged | undefined> {
  const junkPatterns = dock.settings.scope.junk;
  const position = await positionOf(root);
  const base = position.head ?? (await git(root, ["hash-object", "-t", "tree", "--stdin"]));
  const files = parseFiles(
    await git(root, [...DIFF_TREE_ARGS, "-z", "--raw", "--numstat", base, position.tree], { signal }),
  );
  if (files.length === 0 && !position.mergeHead) return undefined;
  // Deleted files are not checked, because deleting junk or a secret is how the user fixes the problem.
  const present = files.filter(({ status }) => status !== "D");
  const paths = present.map(({ path }) => path);
  const folders = dependencyFolders(paths);
  if (folders.length > 0) {
    throw new Error(
      `${listPaths(folders)} is staged. Unstage it with \`git reset -- FOLDER\`, and add it to .gitignore.`,
    );
  }
  const pointers = files.filter(({ newPointer }) => newPointer).map(({ path }) => path);
  // A merge brings what another commit already has.
  const nested = position.mergeHead ? [] : await notSubmodules(root, pointers, position.tree);
  if (nested.length > 0) {
    throw new Error(
      `${listPaths(nested)} is staged as a pointer to its own repository, with none of its files. Unstage it with \`git reset -- FOLDER\`. ${NESTED_REPOSITORY_ADVICE}`,
    );
  }
  if (files.length > MAX_FILES) {
    throw new Error(`${count(files.length, "file")} are staged; the limit is 10,000. Use \`git commit\` for this one.`);
  }
  for (const file of files.filter(({ secret }) => secret)) {
    const sides = [isSecretIn(root, base, file.from ?? file.path), isSecretIn(root, position.tree, file.path)];
    file.secret = (await Promise.all(sides)).includes(true);
  }
  const junkIn = junkFinder(junkPatterns);
  const junk = [...new Set((await junkAmong(root, paths, junkPatterns)).map((path) => junkIn(path) ?? path))];
  const secretsSince = (commit: string): Promise<HeldFile[]> =>
    secretsBetween(secretGuard(dock, root), root, { base: commit, tree: position.tree, agreed }, signal);
  const newToMerged = position.mergeHead ? await secretsSince(position.mergeHead) : undefined;
  const secrets = (await secretsSince(base)).filter(({ path }) => newToMerged?.some((it) => it.path === path) ?? true);
  return { ...position, root, base, files, junk, secrets, prepared: await preparedMessage(root) };
}

/** Its name decides, and where the name leaves doubt, as `tokens.json` does, its text. */
async function isSecretIn(root: string, tree: string, path: string): Promise<boolean> {
  if (!isSecretPath(path)) return false;
  // Even a certificate tells a model nothing.
  if (/\.pem$/i.test(path) || isSecretFile(path, () => "")) return true;
  const { stdout } = await tryGit(root, ["cat-file", "blob", `${tree}:${path}`], { firstBytes: MAX_JUDGED_BYTES });
  return Buffer.byteLength(stdout) >= MAX_JUDGED_BYTES || isSecretFile(path, () => stdout);
}

/** git prints a raw record for each file, then a count for each in the same order. */
function parseFiles(output: string): StagedFile[] {
  const parts = splitNul(output).values();
  const next = (): string => parts.next().value ?? "";
  const files: StagedFile[] = [];
  let part = next();
  for (; part.startsWith(":"); part = next()) {
    const status = part.charAt(part.lastIndexOf(" ") + 1);
    const from = status === "R" ? next() : undefined;
    const path = next();
    const newPointer = /^:(?!160000)\d+ 160000 /.test(part);
    files.push({ status, path, from, newPointer, secret: isSecretPath(path) || isSecretPath(from ?? "") });
  }
  for (const file of files) {
    const [added, removed] = part.split("\t");
    if (added !== "-") file.lines = { added: Number(added), removed: Number(removed) };
    for (let skip = file.from ? 3 : 1; skip > 0; skip--) part = next();
  }
  return files;
}

async function preparedMessage(root: string): Promise<string | undefined> {
  const path = await gitPath(root, "MERGE_MSG");
  return existsSync(path)
    ? git(root, ["stripspace", "--strip-comments"], { input: readFileSync(path, "utf8") })
    : undefined;
}
