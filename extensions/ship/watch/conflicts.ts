// The model resolves a merge's conflicts, and code checks that it has.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { tryLstat } from "../../../lib/base/paths.ts";
import { listPaths } from "../../../lib/domain/commit/staged.ts";
import { git, splitNul, tryGit } from "../../../lib/work/git/git.ts";
import { giveUp, tryRepair } from "../agent.ts";
import type { Run } from "../run.ts";
import { runGit } from "../shell.ts";
import { conflicts } from "./prompt.ts";
import { saveWatch, type Watch } from "./state.ts";

const MAX_REPAIRS = 2;
const MARKER = /^(?:<{7,}|>{7,}) .*/gm;

async function unmerged(root: string): Promise<string[]> {
  const entries = splitNul(await git(root, ["ls-files", "-z", "--unmerged"]));
  return [...new Set(entries.map((entry) => entry.slice(entry.indexOf("\t") + 1)))];
}

/** A line that either side had already, as in a manual of git, is no marker. */
async function withMarkers(root: string, paths: string[]): Promise<string[]> {
  const marked: string[] = [];
  for (const path of paths.filter((it) => tryLstat(join(root, it))?.isFile())) {
    const markers = (await readFile(join(root, path), "latin1")).match(MARKER) ?? [];
    if (markers.length === 0) continue;
    const sides = ["HEAD", "MERGE_HEAD"].map((side) => tryGit(root, ["cat-file", "blob", `${side}:${path}`]));
    const known = new Set((await Promise.all(sides)).flatMap(({ stdout }) => stdout.match(MARKER) ?? []));
    if (markers.some((line) => !known.has(line))) marked.push(path);
  }
  return marked;
}

/** Leaves the index ready for the merge's commit, or stops the journey. Gives the files that conflicted. */
export async function resolveConflicts(run: Run, merging: NonNullable<Watch["merging"]>): Promise<string[]> {
  const { root, base = "" } = run.journey;
  const files = merging.files ?? (await unmerged(root));
  const marked = merging.marked ?? (await withMarkers(root, files));
  await saveWatch(run, { merging: { ...merging, files, marked } });
  for (;;) {
    // Taking a file without markers as it lies would silently drop the other side.
    const undecided = (await unmerged(root)).filter((path) => !marked.includes(path));
    const left = [...new Set([...(await withMarkers(root, files)), ...undecided])];
    if (left.length === 0) break;
    if (await tryRepair(run, "merge", MAX_REPAIRS, conflicts(base, left))) continue;
    const advice = `Resolve ${listPaths(left)}, or run \`git merge --abort\`.`;
    return giveUp(run, "merge", `Conflicts with ${base} remain`, advice);
  }
  const stillUnmerged = await unmerged(root);
  const toStage = files.filter((path) => stillUnmerged.includes(path) || tryLstat(join(root, path)));
  if (toStage.length > 0) await runGit(run, "add", "--", ...toStage.map((path) => `:(top,literal)${path}`));
  return files;
}
