// What the model and the user read when a run has ended.
import { join, relative } from "node:path";
import { shortPath } from "../../lib/base/paths.ts";
import { asData, codeSpan, count, fenced, listSome, messageOf, oneLine, stripControls } from "../../lib/base/text.ts";
import { writePrivate } from "../../lib/session/store.ts";
import { describeLeftOut } from "../../lib/work/git/left-out.ts";
import { repoRoot } from "../../lib/work/git/repo.ts";
import { spendLine } from "../../lib/work/lanes/records.ts";
import type { LaneRun } from "../../lib/work/lanes/run.ts";
import { laneLine } from "../../lib/work/worktrees/describe.ts";
import { inspectWorktree, worktreesOf } from "../../lib/work/worktrees/records.ts";
import type { Agents } from "./agents.ts";
import { howToResume } from "./prompt.ts";
import { type RunRecord, runFolder } from "./records.ts";
import type { Ending } from "./script.ts";

export type ScriptLog = Record<"log" | "problem", string[]>;

interface Facts {
  run: RunRecord;
  ending: Ending;
  agents: Agents;
  heard: ScriptLog;
  lanes: LaneRun;
}

const MAX_RESULT_CHARS = 50_000;
const MAX_LISTED = 10;
const MAX_WORKTREES = 40;

export async function report({ run, ending, agents, heard, lanes: { spend, userMessages } }: Facts): Promise<string> {
  const tally = Object.entries(agents.tally).filter(([, lanes]) => lanes > 0);
  const total = tally.reduce((sum, [, lanes]) => sum + lanes, 0);
  const counts = [count(total, "lane"), ...tally.map(([status, lanes]) => `${lanes} ${status}`)];
  const problems = [
    ...[...agents.failures].map(([cause, labels]) => `${listSome(labels, 5)}: ${cause}`),
    ...new Set(heard.problem),
  ];
  const log = heard.log.slice(-MAX_LISTED).map((line) => `- ${oneLine(line, 300)}`);
  const logTitle = log.length < heard.log.length ? `Log, last ${log.length} of ${heard.log.length}:` : "Log:";
  const spent = spendLine({ spend, ms: Date.now() - run.startedAt, model: listSome([...agents.models], 3) });
  const unfinished = ending.status !== "done" || agents.failures.size > 0;
  const leftOut = [...agents.isolation.leftOut.values()];
  const written = [...agents.written].map((path) => codeSpan(oneLine(relative(run.project, path))));
  const parts = [
    `Workflow ${run.name} ${ending.status}: ${counts.join(", ")}`,
    ending.status === "done" ? await result(run, ending.value) : asData("workflow-error", ending.cause),
    problems.length > 0 && asData("workflow-problems", `Problems:\n${listed(problems, MAX_LISTED)}`),
    log.length > 0 && asData("workflow-log", [logTitle, ...log].join("\n")),
    userMessages.length > 0 && listed(userMessages, MAX_LISTED),
    written.length > 0 && `Lanes edited these in the working tree: ${listSome(written, MAX_WORKTREES)}.`,
    await worktrees(run, agents.isolation.kept).catch((error) => `See /swarm status: ${messageOf(error)}`),
    leftOut.length > 0 && `Isolated lanes did not get ${describeLeftOut(leftOut)}.`,
    agents.isolation.unconfined,
    unfinished && agents.tally.done + agents.tally.replayed > 0 && howToResume(run.id),
    `Run ${run.id}${agents.models.size > 0 ? ` · ${spent}` : ""}`,
  ];
  return stripControls(parts.filter(Boolean).join("\n\n"));
}

function listed(lines: string[], max: number): string {
  const rest = lines.length > max ? [`and ${lines.length - max} more`] : [];
  return [...lines.slice(0, max), ...rest].map((line) => `- ${line}`).join("\n");
}

/** The whole result is kept in the run's folder. */
async function result({ id }: RunRecord, value: unknown): Promise<string> {
  if (value === undefined) return "The script returned nothing.";
  const isText = typeof value === "string" && value !== "";
  const whole = isText ? value : JSON.stringify(value, null, 2);
  const path = join(runFolder(id), isText ? "result.md" : "result.json");
  const where = await writePrivate(path, whole).then(
    () => `all of it is in ${codeSpan(shortPath(path))}`,
    (error) => `the rest could not be saved: ${messageOf(error)}`,
  );
  const dense = isText || whole.length < 1000 ? whole : JSON.stringify(value);
  const head = dense.slice(0, MAX_RESULT_CHARS).toWellFormed();
  const cut = head.length < dense.length ? `\n\nCut at ${count(MAX_RESULT_CHARS, "character")}; ${where}.` : "";
  return asData("workflow-result", isText ? head : fenced(head)) + cut;
}

async function worktrees({ project }: RunRecord, paths: Set<string>): Promise<string> {
  if (paths.size === 0) return "";
  const kept = (await worktreesOf(await repoRoot(project))).filter(({ path }) => paths.has(path));
  const lines: string[] = [];
  for (const worktree of kept)
    lines.push(lines.length < MAX_WORKTREES ? laneLine(await inspectWorktree(worktree)) : "");
  if (lines.length === 0) return "";
  return `Worktrees, which /swarm merge applies to the working tree:\n${listed(lines, MAX_WORKTREES)}`;
}
