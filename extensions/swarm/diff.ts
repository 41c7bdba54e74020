// `/swarm diff`: what lanes have changed, before it is merged.

import { shortPath } from "../../lib/base/paths.ts";
import { codeSpan, count, fenced, listSome, oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { gateOf } from "../../lib/work/gate/gate.ts";
import type { Withholds } from "../../lib/work/gate/rule.ts";
import { git } from "../../lib/work/git/git.ts";
import { repoRoot } from "../../lib/work/git/repo.ts";
import { treeWithout, withheldBetween } from "../../lib/work/git/withheld.ts";
import { laneLine } from "../../lib/work/worktrees/describe.ts";
import { inspectWorktrees, type WorktreeState } from "../../lib/work/worktrees/records.ts";
import { laneData, lanesNamed } from "./lane-lines.ts";
import type { Outcome, Request } from "./schema.ts";

/** For all lanes together. */
const MAX_CHARS = 60_000;
const MAX_READ_BYTES = 4 << 20;

export async function diff(dock: Dock, { lanes: names = [] }: Request): Promise<Outcome> {
  const all = await inspectWorktrees(await repoRoot(dock.ctx.cwd));
  const states = names.length > 0 ? lanesNamed(all, names) : all.filter(({ merged }) => !merged);
  if (states.length === 0) return { text: "No lane has changes that wait to be merged. See /swarm fix.", lanes: [] };
  const blocks: string[] = [];
  const withholds = await gateOf(dock).withholds();
  const room = Math.floor(MAX_CHARS / states.length);
  for (const state of states) blocks.push(laneLine(state), ...(await changesOf(state, room, withholds)));
  return { text: blocks.filter(Boolean).join("\n\n"), lanes: states.map(laneData), hasDiff: true };
}

/** The result is part of the conversation, so a withheld file is only named. */
async function changesOf(
  { worktree, tree, changes }: WorktreeState,
  room: number,
  withholds: Withholds,
): Promise<string[]> {
  if (!tree || changes.files.length === 0) return [];
  const { repo, base } = worktree;
  const withheld = await withheldBetween(repo, base, tree, withholds);
  if (withheld.length === 0) return [await patchOf(repo, base, tree, room)];
  const [from, to] = [await treeWithout(repo, base, withheld), await treeWithout(repo, tree, withheld)];
  return [
    await patchOf(repo, from, to, room),
    `Changed too, with the text withheld: ${listSome(withheld.map((path) => codeSpan(oneLine(path))))}.`,
  ];
}

async function patchOf(repo: string, base: string, tree: string, room: number): Promise<string> {
  if (base === tree) return "";
  const args = ["diff-tree", "-r", "--patch", "--find-renames", "--no-ext-diff", "--no-textconv", base, tree];
  const patch = await git(repo, args, { firstBytes: MAX_READ_BYTES });
  if (patch.length <= room) return fenced(patch, "diff");
  const shown = patch.slice(0, patch.lastIndexOf("\n", room));
  const whole = codeSpan(`git diff ${base.slice(0, 12)} ${tree.slice(0, 12)}`);
  return `${fenced(shown, "diff")}\nCut after ${count(shown.split("\n").length, "line")}. For all of it, run ${whole} in ${shortPath(repo)}.`;
}
