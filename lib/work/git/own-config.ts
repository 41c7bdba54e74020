// A repository's own configuration, read without starting git. It loads with every pi.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { tryLstat } from "../../base/real-path.ts";

const MAX_CONFIG_BYTES = 1 << 20;
/** The lines that `git init`, `git clone` and `git push -u` write, and a user's name. */
const USUAL_LINE =
  /^\s*(\[(core|user|(remote|branch) "[^"\\]*")\]\s*|(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|name|email|url|fetch|remote|merge|vscode-merge-base) = [^\\!]*)?$/;

/** Nothing unless it is certain to be one plain file. `folder` is a real path. */
export function ownConfigText(folder: string): string | undefined {
  if (!tryLstat(join(folder, ".git")))
    return dirname(folder) === folder || tryLstat(join(folder, "HEAD")) ? undefined : ownConfigText(dirname(folder));
  const path = join(folder, ".git", "config");
  const file = tryLstat(path);
  if (!file?.isFile() || file.size > MAX_CONFIG_BYTES || tryLstat(join(folder, ".git", "commondir"))) return undefined;
  const text = readFileSync(path, "utf8");
  return /include|worktreeconfig/i.test(text) ? undefined : text;
}

/** Such a configuration names no program. For any other, ask `configNamesProgram`. */
export function hasUsualConfig(folder: string): boolean {
  return (
    ownConfigText(folder)
      ?.split("\n")
      .every((line) => USUAL_LINE.test(line)) === true
  );
}
