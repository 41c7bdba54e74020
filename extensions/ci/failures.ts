// A failed run's jobs, each with its step, annotations and error lines, within one budget.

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
import { excerpt } from "./excerpt.ts";
import { NEXT } from "./prompt.ts";
import { hasFailed, type Job, jobsOf, type Run } from "./runs.ts";
import { type Scan, Scanner } from "./scan.ts";
import { answer, failedRows, failureText } from "./text.ts";

/** 30 KB, less room for the frame and for what `asData` escapes. */
const BUDGET = 27_000;
const MAX_JOBS = 12;
const MAX_LOG_BYTES = 2 ** 30;
const LOG_SECONDS = 300;

interface Annotation {
  path: string;
  start_line: number;
  annotation_level: string;
  message: string;
}

/** Adds the errors of `run`, if there is one, to a report. */
export async function answerWithFailures(gh: Gh, given: CiReport, run: Run | undefined): Promise<CiAnswer> {
  const report = { ...given, notes: [...given.notes], failures: [] as CiFailure[] };
  const rows = failedRows(report);
  if (!run) return answer(report, rows);
  const all = await jobsOf(gh, run.id);
  // One failure cancels the rest of a matrix. Where none failed, a cancelled job may have hit its time limit.
  const jobs = all.some(hasFailed) ? all.filter(hasFailed) : all.filter((job) => job.conclusion === "cancelled");
  const [shown, rest] = [jobs.slice(0, MAX_JOBS), jobs.slice(MAX_JOBS)];
  if (jobs.length === 0) {
    const hint = run.detail === "startup_failure" || all.length === 0 ? " Its workflow file may be invalid." : "";
    report.notes.push(
      `Run ${run.id} ended (${run.detail}) with no failed job, so it has no log.${hint} See ${run.url}`,
    );
  }
  if (rest.length > 0) {
    rows.push(
      `Not shown, ${count(rest.length, "more failed job")}: ${listSome(rest.map((job) => oneLine(job.name, 60)))}`,
    );
  }
  let room = BUDGET - Buffer.byteLength(answer(report, rows).text);
  for (const [at, job] of shown.entries()) {
    const failure = await readJob(gh, run.id, job, Math.floor(room / (shown.length - at)));
    report.failures.push(failure);
    room -= Buffer.byteLength(failureText(failure));
  }
  await expireLogs(dataPath("job-logs")).catch(() => {});
  return answer(report, [...rows, ...report.failures.map(failureText)], NEXT.cause);
}

async function readJob(gh: Gh, runId: number, job: Job, maxBytes: number): Promise<CiFailure> {
  const step = job.steps?.find(hasFailed) ?? job.steps?.find(({ conclusion }) => conclusion === "cancelled");
  const about = { runId, jobId: job.id, job: oneLine(job.name, 100), step: step && oneLine(step.name, 100) };
  const failure: CiFailure = { ...about, annotations: [], excerpt: "", notes: [] };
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
  const path = dataPath("job-logs", "ci", `${Number(runId)}-${Number(job.id)}.log`);
  const scan = await saveLog(gh, guard, job.id, path).catch((error) => without(whyNoLog(error)));
  if (!scan) return failure;
  failure.logPath = path;
  const during: [number, number] = [Date.parse(step?.started_at ?? ""), Date.parse(step?.completed_at ?? "")];
  failure.excerpt = excerpt(scan, maxBytes - Buffer.byteLength(failureText(failure)), during);
  return failure;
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
      scanner.write(Buffer.from(text));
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
