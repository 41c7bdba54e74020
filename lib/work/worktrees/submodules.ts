// A worktree's submodules, as plain files from the user's own copies. With no repository in them, there is nothing
// that a lane could push to or configure, and nothing to note in the user's `.git`.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { tryLstat } from "../../base/paths.ts";
import { oneLine } from "../../base/text.ts";
import { git, splitNul, tryGit } from "../git/git.ts";
import type { Worktree } from "./records.ts";
import type { SetupContext } from "./setup-context.ts";

export interface Submodule {
  /** From the worktree's root. */
  path: string;
  commit: string;
}

/** No protocol has this name, so a partial clone cannot fetch what it lacks. */
const OFFLINE = { GIT_ALLOW_PROTOCOL: "none" };
const LIST = ["ls-files", "-z", "--stage"];

/** Fills each submodule, nested ones too, at the commit that the worktree records. Gives those that it could. */
export async function fillSubmodules(site: SetupContext): Promise<Submodule[]> {
  return fillBelow(site, "", await git(site.path, LIST));
}

async function fillBelow(site: SetupContext, parent: string, index: string): Promise<Submodule[]> {
  const filled: Submodule[] = [];
  for (const entry of splitNul(index)) {
    const [, commit, name] = entry.match(/^160000 (\w+) \d\t(.+)/s) ?? [];
    if (!commit || !name) continue;
    const path = join(parent, name);
    const [source, target] = [join(site.repo, path), join(site.path, path)];
    // A sparse checkout leaves some out.
    if (!tryLstat(target)?.isDirectory()) continue;
    site.progress(`submodule ${oneLine(path)}`);
    const inner = await withIndexOf(source, commit, async (env) => {
      await git(source, ["checkout-index", "--all", `--prefix=${target}/`], {
        env,
        signal: site.signal,
        writes: [target],
      });
      return git(source, LIST, { env });
    });
    if (inner === undefined) site.log(`The submodule ${oneLine(path)} is empty: the checkout lacks commit ${commit}.`);
    else filled.push({ path, commit }, ...(await fillBelow(site, path, inner)));
  }
  return filled;
}

/** The submodules' own files that differ from their commit. The worktree's git does not look into those folders. */
export async function editsInSubmodules({ repo, path: root, submodules = [] }: Worktree): Promise<string[]> {
  const edits: string[] = [];
  for (const { path, commit } of submodules) {
    const [source, target] = [join(repo, path), join(root, path)];
    if (!tryLstat(target)?.isDirectory()) continue;
    const modified = await withIndexOf(source, commit, async (index) => {
      const env = { ...index, GIT_DIR: join(source, ".git"), GIT_WORK_TREE: target };
      await git(target, ["update-index", "-q", "--ignore-submodules", "--refresh"], { env });
      return git(target, ["diff-files", "-z", "--name-only", "--ignore-submodules"], { env });
    });
    edits.push(...splitNul(modified ?? "").map((file) => join(path, file)));
  }
  return edits;
}

/** Gives `use` the environment of a scratch index of that commit. Nothing if the user's copy lacks the commit. */
async function withIndexOf<T>(
  source: string,
  commit: string,
  use: (env: NodeJS.ProcessEnv) => Promise<T>,
): Promise<T | undefined> {
  if (!tryLstat(join(source, ".git"))) return undefined;
  const scratch = await mkdtemp(join(tmpdir(), "drydock-"));
  try {
    const env = { ...OFFLINE, GIT_INDEX_FILE: join(scratch, "index") };
    const read = await tryGit(source, ["read-tree", "--no-sparse-checkout", "--no-recurse-submodules", commit], {
      env,
    });
    return read.code === 0 ? await use(env) : undefined;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
