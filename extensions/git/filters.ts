// Our git calls run no hook or file monitor. That leaves content filters as the way for `git status` to run a program.

import type { Dock } from "../../lib/session/dock.ts";
import { configNamesProgram } from "../../lib/work/git/config-programs.ts";
import { type GitOptions, git, splitNul } from "../../lib/work/git/git.ts";
import { isTrustedByUser } from "../../lib/work/trust/trusted.ts";

/**
 * Options that switch every filter off, unless the project may run them. The user's own filters go too: Git LFS runs
 * what the project's configuration names.
 */
export async function filterGuards(dock: Dock, cwd: string, options: GitOptions): Promise<string[]> {
  if (isTrustedByUser(dock) || !(await configNamesProgram(cwd, options.signal))) return [];
  const keys = splitNul(await git(cwd, ["config", "--list", "--name-only", "--includes", "-z"], options));
  const filters = [...new Set(keys.filter((key) => key.startsWith("filter.")))];
  if (filters.some((key) => key.includes("\ufffd"))) throw new Error("A filter's name cannot be passed back to git.");
  // Not `-c`, which would split a name at its `=`.
  return filters.map((key) => `--config-env=${key}=DRYDOCK_EMPTY`);
}
