// Diffs and commits without the files whose text may not go to a model.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Withholds } from "../gate/rule.ts";
import { git, splitNul } from "./git.ts";
import { commitTree } from "./snapshot.ts";

/** Why a changed file is withheld, by its present name or the one before a rename. Names are from `root`. */
export function whyWithheld(withholds: Withholds, root: string, ...names: (string | undefined)[]): string | undefined {
  return names.map((name) => name && withholds(join(root, name))).find(Boolean);
}

/** The changed files that are withheld, a renamed one under both of its names. */
export async function withheldBetween(root: string, from: string, to: string, withholds: Withholds): Promise<string[]> {
  const parts = splitNul(
    await git(root, ["diff-tree", "-r", "-z", "--name-status", "--find-renames", from, to]),
  ).values();
  const withheld: string[] = [];
  for (const status of parts) {
    const names: string[] = [];
    for (let left = status.startsWith("R") ? 2 : 1; left > 0; left--) names.push(parts.next().value ?? "");
    if (whyWithheld(withholds, root, ...names)) withheld.push(...names);
  }
  return withheld;
}

/** Both commits again without their withheld files, which are named. A commit that has none stays as it is. */
export async function withoutWithheld(
  root: string,
  sides: { base: string; change: string },
  withholds: Withholds,
): Promise<{ base: string; change: string; withheld: string[] }> {
  const changed = new Set(await withheldBetween(root, sides.base, sides.change, withholds));
  const withheld = new Set<string>();
  const strip = async (commit: string): Promise<string> => {
    const all = splitNul(await git(root, ["ls-tree", "-r", "-z", "--name-only", commit]));
    const paths = all.filter((path) => changed.has(path) || withholds(join(root, path)));
    for (const path of paths) withheld.add(path);
    return paths.length > 0
      ? commitTree(root, await treeWithout(root, commit, paths), commit, "Withhold files")
      : commit;
  };
  return { base: await strip(sides.base), change: await strip(sides.change), withheld: [...withheld] };
}

/** The tree of a commit, or a tree, less these paths. */
export async function treeWithout(root: string, tree: string, paths: string[]): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "drydock-index-"));
  const env = { GIT_INDEX_FILE: join(folder, "index") };
  try {
    await git(root, ["read-tree", tree], { env });
    await git(root, ["update-index", "--force-remove", "-z", "--stdin"], { env, input: `${paths.join("\0")}\0` });
    return await git(root, ["write-tree"], { env });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
