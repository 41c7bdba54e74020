// A copy of someone else's commit. It is a repository of its own, because a linked worktree leads to the user's git
// settings, which may hold a token, and to all of the user's objects.
import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { tryLstat } from "../../base/paths.ts";
import { isSecretPath } from "../../base/secrets/files.ts";
import { git } from "../git/git.ts";
import { commitTree } from "../git/snapshot.ts";
import { addDependencies } from "./dependencies.ts";
import type { SetupContext } from "./setup-context.ts";

/** Where Bundler and pip keep a registry's login, from the folder of dependencies. */
const REGISTRY_SETTINGS = /(^|\/)(\.bundle\/config|pip\.conf)$/;

/**
 * Fills the empty folder with `commit`, whose parent there has the files of `base`. It gets the user's dependencies,
 * and no submodule, copied file or set-up.
 */
export async function fillUntrustedCopy(site: SetupContext, commit: string, base: string): Promise<void> {
  const { repo, path, signal } = site;
  const facts = ["--show-object-format", "--git-path", "objects", `${base}^{tree}`, `${commit}^{tree}`];
  const [format, objects = "", before = "", after = ""] = (await git(repo, ["rev-parse", ...facts])).split("\n");
  await git(path, ["init", "--quiet", "--template=", `--object-format=${format}`]);
  // This file overrides the commit's own attributes, so git starts no filter here.
  await mkdir(join(path, ".git", "info"));
  await writeFile(join(path, ".git", "info", "attributes"), "* -filter\n");
  const pack = ["pack-objects", "--quiet", "--revs", "--window=0", join(path, ".git", "objects", "pack", "pack")];
  const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(resolve(repo, objects)) };
  await git(path, pack, { env, input: `${before}\n${after}\n`, signal });
  const parent = await commitTree(path, before, undefined, "Before the change");
  await git(path, ["update-ref", "--no-deref", "HEAD", await commitTree(path, after, parent, "The change")]);
  await git(path, ["read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"], { writes: [path], signal });
  for (const dependency of await addDependencies(site, [])) await removeLogins(path, dependency);
}

async function removeLogins(root: string, dependency: string): Promise<void> {
  const inside = tryLstat(join(root, dependency))?.isDirectory() ? await readdir(join(root, dependency)) : [];
  for (const name of [dependency, ...inside.map((it) => join(dependency, it))]) {
    const isLogin = isSecretPath(name) || REGISTRY_SETTINGS.test(name);
    if (isLogin && !tryLstat(join(root, name))?.isDirectory()) await rm(join(root, name), { force: true });
  }
}
