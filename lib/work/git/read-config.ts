// git's configuration as it is outside any sandbox. Listing it starts no program.

import { homedir } from "node:os";
import { resolve } from "node:path";
import { startGit, UNSET_REPO_ENV } from "../process/git.ts";

export interface GitConfigEntry {
  /** `system`, `global`, `local`, `worktree` or `command`. */
  scope: string;
  /** The file that it is written in, if any. */
  file?: string;
  key: string;
  value: string;
}

/**
 * All entries in git's order, so the last one for a key wins. Empty if git cannot read its configuration, in which case
 * it refuses other commands there too.
 */
export async function readGitConfig(
  cwd: string,
  env = { ...process.env, ...UNSET_REPO_ENV } as NodeJS.ProcessEnv,
): Promise<GitConfigEntry[]> {
  const args = ["-C", cwd, "config", "--list", "--show-scope", "--show-origin", "--includes", "-z"];
  const { stdout } = await startGit(cwd, { program: "git", args, env });
  const entries = stdout.matchAll(/([^\0]*)\0(?:file:([^\0]*)|[^\0]*)\0([^\0\n]*)\n?([^\0]*)\0/g);
  return [...entries].map(([, scope = "", file, key = "", value = ""]) => ({
    scope,
    file: file && resolve(cwd, file),
    key,
    value,
  }));
}

/** The path that a setting names, with `~/` expanded. `key` is in lower case. */
export function pathSetting(settings: GitConfigEntry[], key: string, root: string): string | undefined {
  const value = settings.findLast((it) => it.key === key)?.value;
  return value ? resolve(root, value.replace(/^~(?=\/)/, homedir)) : undefined;
}
