// A worktree's submodules, as plain files from the user's own copies. With no repository in them, there is nothing
// that a lane could push to or configure, and nothing to note in the user's `.git`.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fields, git, tryGit } from "../git/git.ts";
import { entryAt } from "../paths.ts";
import { oneLine } from "../text.ts";
import type { Site } from "./site.ts";

/** No protocol has this name, so a partial clone cannot fetch what it lacks. */
const OFFLINE = { GIT_ALLOW_PROTOCOL: "none" };

/** Fills each submodule, nested ones too, at the commit that the worktree records. Gives their paths from the root. */
export async function fillSubmodules(site: Site): Promise<string[]> {
  return fillBelow(site, "", await git(site.path, ["ls-files", "-z", "--stage"]));
}

async function fillBelow(site: Site, parent: string, index: string): Promise<string[]> {
  const filled: string[] = [];
  for (const entry of fields(index)) {
    const [, commit, name] = entry.match(/^160000 (\w+) \d\t(.+)/s) ?? [];
    if (!commit || !name) continue;
    const folder = join(parent, name);
    // A sparse checkout leaves some out.
    if (!entryAt(join(site.path, folder))?.isDirectory()) continue;
    const inner = await writeFiles(site, folder, commit);
    if (inner !== undefined) filled.push(folder, ...(await fillBelow(site, folder, inner)));
  }
  return filled;
}

/** Gives the submodule's own index as git lists it, or nothing if the user does not have that commit. */
async function writeFiles(site: Site, folder: string, commit: string): Promise<string | undefined> {
  const { signal } = site;
  const source = join(site.repo, folder);
  const leaveEmpty = (why: string): undefined => void site.log(`The submodule ${oneLine(folder)} is empty: ${why}.`);
  if (!entryAt(join(source, ".git"))) return leaveEmpty("it is not checked out in the main checkout");
  site.progress(`submodule ${oneLine(folder)}`);
  const scratch = await mkdtemp(join(tmpdir(), "drydock-"));
  try {
    const options = { env: { ...OFFLINE, GIT_INDEX_FILE: join(scratch, "index") }, signal };
    const read = await tryGit(
      source,
      ["read-tree", "--no-sparse-checkout", "--no-recurse-submodules", commit],
      options,
    );
    if (read.code !== 0) return leaveEmpty(`the main checkout's copy lacks commit ${commit}`);
    await git(source, ["checkout-index", "--all", `--prefix=${join(site.path, folder)}/`], options);
    return await git(source, ["ls-files", "-z", "--stage"], options);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
