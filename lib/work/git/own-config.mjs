// A repository's own configuration, read without starting git.
// It loads with every pi, and as plain JavaScript it needs no compiling at a cold start.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { tryLstat } from "../../base/real-path.mjs";

const MAX_CONFIG_BYTES = 1 << 20;
/** The lines that `git init`, `git clone` and `git push -u` write, and a user's name. */
const USUAL_LINE =
  /^\s*(\[(core|user|(remote|branch) "[^"\\]*")\]\s*|(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|name|email|url|fetch|remote|merge|vscode-merge-base) = [^\\!]*)?$/;

/**
 * Nothing unless it is certain to be one plain file. `folder` is a real path.
 * @param {string} folder
 * @returns {string | undefined}
 */
export function ownConfigText(folder) {
  if (!tryLstat(join(folder, ".git")))
    return dirname(folder) === folder || tryLstat(join(folder, "HEAD")) ? undefined : ownConfigText(dirname(folder));
  const path = join(folder, ".git", "config");
  const file = tryLstat(path);
  if (!file?.isFile() || file.size > MAX_CONFIG_BYTES || tryLstat(join(folder, ".git", "commondir"))) return undefined;
  const text = readFileSync(path, "utf8");
  return /include|worktreeconfig/i.test(text) ? undefined : text;
}

/**
 * Such a configuration names no program. For any other, ask `configNamesProgram`.
 * @param {string} folder
 * @returns {boolean}
 */
export function hasUsualConfig(folder) {
  return (
    ownConfigText(folder)
      ?.split("\n")
      .every((line) => USUAL_LINE.test(line)) === true
  );
}
