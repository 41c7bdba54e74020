import { existsSync } from "node:fs";
import { join } from "node:path";
import { realPath } from "../../base/paths.ts";
import { oneLine } from "../../base/text.ts";
import type { Dock } from "../../session/dock.ts";
import { tryGit } from "../../work/git/git.ts";

/** The paths that a repository's entry may be under. New entries take the first. */
export type Roots = [string, ...string[]];

/** The main work tree of the repository around a folder, else the folder. git is asked once a conversation. */
export async function rootsOf(dock: Dock, cwd: string): Promise<Roots> {
  const known = dock.service("repo-roots", () => new Map<string, Roots>());
  const roots = known.get(cwd) ?? (await findRoots(cwd));
  known.set(cwd, roots);
  return roots;
}

async function findRoots(cwd: string): Promise<Roots> {
  const { code, stdout, stderr } = await tryGit(cwd, ["worktree", "list", "--porcelain"]);
  if (code !== 0 && stderr.includes("not a git repository")) return [realPath(cwd)];
  const listed = stdout.match(/^worktree (.+)/)?.[1];
  if (!listed) throw new Error(`git cannot use ${cwd}: ${oneLine(stderr, 600)}`);
  const main = realPath(listed);
  if (existsSync(join(main, ".git"))) return [main];
  // For a submodule git lists its folder under `.git/modules`, and pi-tian's entries are under that.
  const top = await tryGit(main, ["rev-parse", "--show-toplevel"]);
  return top.code === 0 ? [realPath(top.stdout.replace(/\n$/, "")), main] : [main];
}
