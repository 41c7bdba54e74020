import { setTimeout as sleep } from "node:timers/promises";
import { isInside, shortPath } from "../../lib/base/paths.ts";
import { count, duration, listSome, messageOf, oneLine } from "../../lib/base/text.ts";
import { dataPath } from "../../lib/host/data-path.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import type { Item } from "../../lib/work/activity/item.ts";
import { git, splitNul } from "../../lib/work/git/git.ts";
import { repoRoot } from "../../lib/work/git/repo.ts";
import { endOrphans } from "../../lib/work/process/records.ts";
import { isAlive } from "../../lib/work/process/tree.mjs";
import { worktreeFolders, worktreesFolder } from "../../lib/work/sandbox/lane-folders.ts";
import { laneLine } from "../../lib/work/worktrees/describe.ts";
import { inspectWorktrees } from "../../lib/work/worktrees/records.ts";
import { laneData } from "./lane-lines.ts";
import { latestReport } from "./review/saved.ts";
import { SOURCE } from "./runs.ts";
import type { Outcome } from "./schema.ts";

const KILL_WAIT_MS = 5000;

function ownItems(dock: Dock): Item[] {
  return activityOf(dock)
    .list()
    .filter(({ source }) => source === SOURCE);
}

export async function status(dock: Dock): Promise<Outcome> {
  const lines = ownItems(dock).map(({ kind, title, startedAt, stalled, detail }) => {
    const facts = [title, duration(Date.now() - startedAt), stalled && "stalled", oneLine(detail)];
    return `${kind === "lane" ? "  " : ""}${facts.filter(Boolean).join(" · ")}`;
  });
  if (lines.length === 0) lines.push("No lanes are running in this conversation.");
  let root: string;
  try {
    root = await repoRoot(dock.ctx.cwd);
  } catch (error) {
    return { text: [...lines, messageOf(error)].join("\n") };
  }
  const states = await inspectWorktrees(root);
  const strays = (await worktreePaths(root)).filter((path) => !states.some(({ worktree }) => worktree.path === path));
  if (states.length + strays.length === 0) lines.push("No worktrees.");
  else lines.push(`Worktrees in ${shortPath(worktreesFolder(root))}:`);
  lines.push(
    ...states.map((state) => `- ${laneLine(state)}`),
    ...strays.map((path) => `- ${shortPath(path)}: no record of its start, so merge and clean leave it to you`),
    ...(await lastReview(root)),
  );
  return { text: lines.join("\n"), lanes: states.map(laneData) };
}

async function worktreePaths(root: string): Promise<string[]> {
  return splitNul(await git(root, ["worktree", "list", "--porcelain", "-z"]))
    .flatMap((line) => (line.startsWith("worktree ") ? [line.slice("worktree ".length)] : []))
    .filter((path) => worktreeFolders(root).some((folder) => isInside(folder, path)));
}

async function lastReview(root: string): Promise<string[]> {
  const report = await latestReport(({ repos }) => repos.includes(root));
  if (!report) return [];
  const path = shortPath(dataPath("swarm", report.runId, "report.md"));
  if (report.state !== "running") return [`Last review: ${path}`];
  if (report.owner && isAlive(report.owner)) return [`Review under way, in process ${report.owner.pid}: ${path}`];
  return [`The last review was interrupted when its pi ended. What it had found is in ${path}`];
}

export async function kill(dock: Dock): Promise<Outcome> {
  const items = ownItems(dock);
  const runs = items.filter(({ kind }) => kind === "run");
  for (const run of runs) run.stop("the swarm's kill was used");
  const orphans = await endOrphans(SOURCE);
  const stillListed = (): boolean => ownItems(dock).some((item) => runs.includes(item));
  for (const deadline = Date.now() + KILL_WAIT_MS; stillListed() && Date.now() < deadline; ) await sleep(20);
  const lines = [
    runs.length > 0 && `Stopped ${count(items.length - runs.length, "lane")}. What they had finished is kept.`,
    orphans.length > 0 && `Ended ${count(orphans.length, "lane")} left by a crashed pi: ${listSome(orphans)}.`,
  ];
  return { text: lines.filter(Boolean).join("\n") || "No lanes of this conversation or of a crashed pi are running." };
}
