// Each task on stock pi and on pi with the package, both in the strict sandbox.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { getShellConfig } from "@earendil-works/pi-coding-agent";
import sandbox from "../../extensions/sandbox/index.ts";
import { PACKAGE } from "../../lib/host/package.ts";
import { searchPath } from "../../lib/host/programs.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { CappedLog } from "../../lib/work/process/log.mjs";
import { supervisorOf } from "../../lib/work/process/supervisor.ts";
import { type Backend, backendOf } from "../../lib/work/sandbox/backend.ts";
import { cacheVariables } from "../../lib/work/sandbox/places.ts";
import { planFor } from "../../lib/work/sandbox/plan.ts";
import { copyOver, digestOfFiles } from "../files.ts";
import type { Options } from "../options.ts";
import type { EvalSession, SessionPlan } from "../session.ts";
import type { Row, Suite, Trial } from "../suite.ts";
import { readTasks, type Task } from "./cases.ts";
import { confineTo, pathsToHide } from "./confine.ts";
import { failureOf, layOutTests, relocate } from "./layout.ts";

const [STOCK, OURS] = ["stock pi", "pi + drydock"];
const LOG_CAP = 1 << 20;

export function tasksSuite({ source, concurrency, out }: Options & { out: string }): Suite {
  const { tasks, notRun } = readTasks(source);
  const hidden = pathsToHide(source, tasks, out);
  return {
    cases: tasks.map((task) => ({
      name: task.name,
      digest: digestOfFiles(task.folder),
      steps: {
        stock: (trial) => attempt(task, STOCK, trial, hidden),
        drydock: (trial) => attempt(task, OURS, trial, hidden),
      },
    })),
    notRun,
    tables: [
      {
        title: "Tasks",
        arms: [STOCK, OURS],
        rates: { solved: (sum) => sum("passed") / (sum("passed") + sum("failed")) },
        counts: ["passed", "failed", "out of time"],
      },
    ],
    width: concurrency,
    check: (trial) => trial.inSession({ cwd: trial.scratch }, async ({ dock }) => void (await requireSandbox(dock))),
  };
}

async function requireSandbox(dock: Dock): Promise<Backend> {
  const backend = await backendOf(dock);
  if (!("fix" in backend)) return backend;
  const fix = backend.setup ? `${backend.setup}, then run this again.` : backend.fix;
  throw new Error(`Tasks run only in the sandbox, which needs ${backend.what}. ${fix}`);
}

async function attempt(task: Task, arm: string, trial: Trial, hidden: string[]): Promise<Row[]> {
  const cwd = join(trial.scratch, "app");
  copyOver(join(task.folder, "environment"), cwd);
  mkdirSync(trial.logs, { recursive: true });
  // Alone, the sandbox feature leaves pi's prompt and tools as they are.
  const stock: SessionPlan = { cwd, features: [sandbox], prepare: (dock) => confineTo(dock, cwd, hidden) };
  const plan = arm === STOCK ? stock : { ...stock, features: [], paths: [PACKAGE] };
  const { late, ...used } = await trial.inSession(plan, (opened) => runAgent(task, opened, trial));
  // In a session of its own: every process that the agent started has ended before the tests are laid out.
  const failure = await trial.inSession(stock, ({ dock }) => runTests(task, dock, trial));
  const counts = { passed: +!failure, failed: +!!failure, "out of time": +late };
  const note = failure && `${late ? "the agent ran out of time, and " : ""}${failure}`;
  return [{ arm, counts, ...used, note, detail: { logs: trial.logs } }];
}

async function runAgent(
  task: Task,
  opened: EvalSession,
  trial: Trial,
): Promise<Pick<Row, "spend" | "ms"> & { late: boolean }> {
  const { session, dock } = opened;
  await requireSandbox(dock);
  if (!(await planFor(dock))) throw new Error("the sandbox did not come on");
  const startedAt = Date.now();
  const deadline = AbortSignal.timeout(Math.ceil(task.agentSeconds * 1000));
  const stop = AbortSignal.any([deadline, trial.signal]);
  const end = (): void => void opened.close();
  stop.addEventListener("abort", end);
  // A stop that came while the run was still starting has to be repeated.
  session.subscribe(({ type }) => void (type === "agent_start" && stop.aborted && session.abort()));
  try {
    await session.prompt(relocate(task, task.instruction, trial.scratch), { expandPromptTemplates: false });
    await session.waitForIdle();
  } finally {
    stop.removeEventListener("abort", end);
    writeFileSync(join(trial.logs, "conversation.json"), JSON.stringify(session.messages, null, 2));
  }
  trial.signal.throwIfAborted();
  const [late, ms] = [deadline.aborted, Date.now() - startedAt];
  // pi leaves a request that failed out of the conversation, and not out of the session.
  const answers = session.sessionManager
    .getBranch()
    .flatMap((entry) => (entry.type === "message" && entry.message.role === "assistant" ? [entry.message] : []));
  const last = answers.at(-1);
  if (!late && last?.stopReason === "error") throw new Error(`the provider failed: ${last.errorMessage}`);
  if (answers.every(({ content }) => content.every((part) => part.type === "text" && !part.text.trim()))) {
    throw new Error(`the model gave no answer${late ? " in the task's time" : ""}`);
  }
  await opened.close();
  return { spend: opened.spend(), ms, late };
}

/** Gives why the tests failed, if they did. They run what the agent wrote, so they are confined as it was. */
async function runTests(task: Task, dock: Dock, { scratch, logs, signal }: Trial): Promise<string | undefined> {
  const { cwd } = dock.ctx;
  const folders = layOutTests(task, scratch);
  const { tests, temporary } = folders;
  const [backend, plan] = [await requireSandbox(dock), await planFor(dock)];
  if (!plan) throw new Error("the sandbox did not come on");
  const policy = { ...plan.policy, writable: [...plan.policy.writable, ...Object.values(folders)] };
  // What tests leave in the shared temporary folder, the next agent could read.
  const own = { TEST_DIR: tests, TMPDIR: temporary };
  const deadline = AbortSignal.timeout(Math.ceil(task.testSeconds * 1000));
  const log = new CappedLog(join(logs, "tests.log"), LOG_CAP);
  try {
    const { exit } = await supervisorOf(dock).start({
      program: backend.program,
      args: [...backend.argumentsFor(policy, cwd), getShellConfig().shell, join(tests, "test.sh")],
      cwd,
      env: { ...process.env, ...cacheVariables(policy, process.env), PATH: searchPath(), ...own },
      signal: AbortSignal.any([deadline, signal]),
      onOutput: (chunk) => log.write(chunk),
    });
    const code = await exit;
    signal.throwIfAborted();
    if (deadline.aborted) return "the tests ran out of time";
    return failureOf(task, folders.logs, code);
  } finally {
    log.close();
  }
}
