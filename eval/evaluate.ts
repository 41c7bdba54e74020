import { globSync } from "node:fs";
import { join, resolve } from "node:path";
import { type ModelRuntime, VERSION } from "@earendil-works/pi-coding-agent";
import { PACKAGE } from "../lib/host/package.ts";
import { writePrivate } from "../lib/session/store.ts";
import { autoSuite } from "./auto/suite.ts";
import { digestOf, digestOfFiles } from "./files.ts";
import { openJournal } from "./journal.ts";
import { renderReport } from "./markdown.ts";
import { chooseModel, nameOf, withRuntime } from "./models.ts";
import type { Options } from "./options.ts";
import type { Output } from "./progress.ts";
import { type Report, summarize } from "./report.ts";
import { reviewSuite } from "./review/suite.ts";
import { tasksSuite } from "./tasks/suite.ts";
import { planTrials, runTrials } from "./trials.ts";

interface Evaluated {
  report: Report;
  markdown: string;
  folder: string;
}

export function evaluate(options: Options, signal: AbortSignal, output: Output): Promise<Evaluated> {
  // It would have another model do part of the work.
  delete process.env.PI_SWARM_MODEL;
  return withRuntime((runtime) => run(runtime, options, signal, output));
}

async function run(runtime: ModelRuntime, options: Options, signal: AbortSignal, output: Output): Promise<Evaluated> {
  const choice = await chooseModel(runtime, options.model);
  const judge = options.judge === undefined ? undefined : await chooseModel(runtime, options.judge);
  // Auto's model step thinks only when it is told to.
  const model = nameOf(options.suite === "auto" ? { ...choice, thinking: choice.named } : choice);
  const folder = options.out || resolve("drydock-eval", `${options.suite}-${model.replace(/[^\w.-]+/g, "-")}`);
  const suiteOf = { review: reviewSuite, auto: autoSuite, tasks: tasksSuite }[options.suite];
  const suite = suiteOf({ ...options, out: folder }, judge);
  const code = codeDigest();
  const planned = planTrials(suite, options.repeat, code);
  const journal = await openJournal(folder, `${options.suite} on ${model}`);
  try {
    const setup = { choice, folder, budget: options.budget, signal, output };
    const { entries, stop } = await runTrials(suite, planned, journal, setup);
    const about = { suite: options.suite, source: options.source, model, pi: VERSION, code, repeats: options.repeat };
    const report = summarize({ ...about, stopped: stop?.text, stoppedBy: stop?.kind }, suite, planned, entries);
    const markdown = renderReport(report);
    await writePrivate(join(folder, "report.json"), `${JSON.stringify(report, null, 2)}\n`);
    await writePrivate(join(folder, "report.md"), renderReport(report, { notes: true }));
    return { report, markdown, folder };
  } finally {
    await journal.close();
  }
}

/** Changes with any prompt or rule, also between releases. */
function codeDigest(): string {
  const exclude = ["eval/cases", "**/*.test.ts"];
  const files = globSync("{extensions,lib,eval}/**/*.{ts,js,mjs}", { cwd: PACKAGE, exclude }).sort();
  const paths = files.map((path) => join(PACKAGE, path));
  return digestOf(VERSION, digestOfFiles(PACKAGE, paths));
}
