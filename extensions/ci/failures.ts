// The failed runs' jobs, each with its step, annotations and error lines, within one budget.

import { randomUUID } from "node:crypto";
import { closeSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { count, listSome, messageOf, oneLine } from "../../lib/base/text.ts";
import type { CiAnswer, CiFailure, CiReport } from "../../lib/contracts/ci.ts";
import { download, list } from "../../lib/domain/github/api.ts";
import { faultOf } from "../../lib/domain/github/faults.ts";
import type { Gh } from "../../lib/domain/github/gh.ts";
import { dataPath } from "../../lib/host/data-path.ts";
import { expireLogs } from "../../lib/work/lanes/records.ts";
import { type SecretGuard, secretGuard } from "../../lib/work/secrets/guard.ts";
import { MaskedStream } from "../../lib/work/secrets/stream.ts";
import { causeOf, checksOnBase, failsOnBase, jobsOnBase, looksFlaky } from "./blame.ts";
import { excerpt } from "./excerpt.ts";
import { NEXT } from "./prompt.ts";
import { isRequired } from "./rules.ts";
import { failedJobs, hasFailed, isFailed, type Job, jobsOf, type Run } from "./runs.ts";
import { type Scan, Scanner } from "./scan.ts";
import type { CiStatus } from "./status.ts";
import { answer, failedRows, failureText } from "./text.ts";
import { REQUIRED_FAILED } from "./verdict.ts";

/** 30 KB, less room for the frame and for what `asData` escapes. */
const BUDGET = 26_500;
const MAX_JOBS = 12;
const MAX_LOG_BYTES = 2 ** 30;
const LOG_SECONDS = 300;

interface Annotation {
  path: string;
  start_line: number;
  annotation_level: string;
  message: string;
}

/** Adds the errors of `runs` to a report, and for the pushed commit's own failures whose fault they are. */
export async function answerWithFailures(gh: Gh, seen: CiStatus, given: CiReport, runs: Run[]): Promise<CiAnswer> {
  const report = { ...given, notes: [...given.notes], failures: [] as CiFailure[] };
  const { base } = seen.rules;
  const uncompared = (error: unknown): undefined => {
    gh.signal?.throwIfAborted();
    report.notes.push(oneLine(`The base's results could not be read. ${messageOf(error)}`, 300));
  };
  if (base && report.checks.some(isFailed)) {
    const onBase = await checksOnBase(gh, base).catch(uncompared);
    report.checks = report.checks.map((it) => (isFailed(it) ? { ...it, failsOnBase: onBase?.get(it.name) } : it));
  }
  const found: { run: Run; job: Job; onBase?: boolean }[] = [];
  for (const run of runs) {
    const jobs = await jobsToBlame(gh, seen, run, report.notes);
    const onBase = base && jobs.length > 0 ? await jobsOnBase(gh, run, base).catch(uncompared) : [];
    found.push(...jobs.map((job) => ({ run, job, onBase: failsOnBase(job, onBase ?? []) })));
  }
  // The branch's own failures come first, so that they are among those shown.
  found.sort((a, b) => Number(a.onBase === true) - Number(b.onBase === true));
  const rows = failedRows(report);
  const rest = found.slice(MAX_JOBS).map(({ job }) => oneLine(job.name, 60));
  if (rest.length > 0) rows.push(`Not shown, ${count(rest.length, "more failed job")}: ${listSome(rest)}`);
  const shown = found.length - rest.length;
  let room = BUDGET - Buffer.byteLength(answer(report, rows).text);
  for (const [at, { run, job, onBase }] of found.entries()) {
    const failure = { ...failureOf(run, job), failsOnBase: onBase };
    if (at < shown) await readJob(gh, failure, job, Math.floor(room / (shown - at)));
    failure.looksFlaky = looksFlaky(run, job, failure, seen.runs);
    report.failures.push(failure);
    room -= Buffer.byteLength(failureText(failure));
  }
  await expireLogs(dataPath("job-logs")).catch(() => {});
  if (report.cause === "failed") report.cause = causeOf(report, runs);
  const next = report.cause === "fails_on_base" ? NEXT.onBase : report.cause === "flaky" ? NEXT.flaky : NEXT.cause;
  return answer(report, [...rows, ...report.failures.slice(0, shown).map(failureText)], runs.length > 0 ? next : "");
}

async function jobsToBlame(gh: Gh, { rules }: CiStatus, run: Run, notes: string[]): Promise<Job[]> {
  const all = await jobsOf(gh, run.id);
  // A run that GitHub calls a success has failed only by its required jobs.
  const tolerated = run.detail === REQUIRED_FAILED ? failedJobs(run).filter((it) => !isRequired(rules, it)) : [];
  const failed = all.filter((job) => hasFailed(job) && !tolerated.some(({ id }) => id === job.id));
  // One failure cancels the rest of a matrix. Where none failed, a cancelled job may have hit its time limit.
  const jobs = failed.length > 0 ? failed : all.filter((job) => job.conclusion === "cancelled");
  if (jobs.length === 0) {
    const hint = run.detail === "startup_failure" || all.length === 0 ? " Its workflow file may be invalid." : "";
    notes.push(`Run ${run.id} ended (${run.detail}) with no failed job, so it has no log.${hint} See ${run.url}`);
  }
  return jobs;
}

function failedStep({ steps }: Job): NonNullable<Job["steps"]>[number] | undefined {
  return steps?.find(hasFailed) ?? steps?.find(({ conclusion }) => conclusion === "cancelled");
}

function failureOf(run: Run, job: Job): CiFailure {
  const step = failedStep(job);
  const about = { runId: run.id, jobId: job.id, job: oneLine(job.name, 100), step: step && oneLine(step.name, 100) };
  return { ...about, annotations: [], excerpt: "", notes: [], looksFlaky: false };
}

/** Fills in the failure's annotations and error lines. */
async function readJob(gh: Gh, failure: CiFailure, job: Job, maxBytes: number): Promise<void> {
  const step = failedStep(job);
  const without = (note: string): undefined => {
    gh.signal?.throwIfAborted();
    failure.notes.push(oneLine(note, 300));
  };
  const guard = secretGuard(gh.dock, gh.cwd);
  const annotations = await list<Annotation>(gh, `check-runs/${job.id}/annotations`).catch((error) =>
    without(`Its annotations could not be read. ${messageOf(error)}`),
  );
  failure.annotations = annotationLines(guard.maskAll(annotations ?? []), maxBytes / 4);
  // Beside bash's logs, where a strict sandbox still lets the model read.
  const path = dataPath("job-logs", "ci", `${Number(failure.runId)}-${Number(job.id)}.log`);
  const scan = await saveLog(gh, guard, job.id, path).catch((error) => without(whyNoLog(error)));
  if (!scan) return;
  failure.logPath = path;
  const during: [number, number] = [Date.parse(step?.started_at ?? ""), Date.parse(step?.completed_at ?? "")];
  failure.excerpt = excerpt(scan, maxBytes - Buffer.byteLength(failureText(failure)), during);
}

function whyNoLog(error: unknown): string {
  if (faultOf(error) === "gone") return "Its log has expired: GitHub no longer keeps it. Run it again for a new one.";
  if (faultOf(error) !== "not-found") return `Its log could not be read. ${messageOf(error)}`;
  return "GitHub has no log for it: the job never got a runner, or its log was deleted or is not uploaded yet.";
}

function annotationLines(all: Annotation[], maxBytes: number): string[] {
  const isFailure = (it: Annotation): number => Number(it.annotation_level === "failure");
  const lines = all
    .toSorted((a, b) => isFailure(b) - isFailure(a))
    .map((it) => oneLine(`${it.annotation_level} at ${it.path}:${it.start_line}: ${it.message}`, 400));
  let room = maxBytes;
  const shown = lines.filter((line) => {
    room -= Buffer.byteLength(line) + 1;
    return room >= 0;
  });
  return shown.length < lines.length ? [...shown, `[${count(lines.length - shown.length, "annotation")} cut]`] : shown;
}

/** Masks and scans the log as it arrives. It is written to a temporary file, and renamed to `path` only when complete. */
async function saveLog(gh: Gh, guard: SecretGuard, jobId: number, path: string): Promise<Scan> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const partial = `${path}.${randomUUID()}.log`;
  let scanner = new Scanner();
  let fd: number | undefined;
  let masked: MaskedStream | undefined;
  const sink = (): ((chunk: Buffer) => void) => {
    const file = openSync(partial, "w", 0o600);
    if (fd !== undefined) closeSync(fd);
    [fd, scanner] = [file, new Scanner()];
    masked = new MaskedStream(guard, (text) => {
      writeFileSync(file, text);
      scanner.write(text);
    });
    return masked.write.bind(masked);
  };
  try {
    await download(gh, `actions/jobs/${jobId}/logs`, { sink, seconds: LOG_SECONDS, maxBytes: MAX_LOG_BYTES });
    masked?.end();
    renameSync(partial, path);
    return scanner.finish();
  } finally {
    if (fd !== undefined) closeSync(fd);
    rmSync(partial, { force: true });
  }
}
