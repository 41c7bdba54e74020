// Reports as the model reads them.

import { asData } from "../../lib/base/text.ts";
import type { CiAnswer, CiCheck, CiFailure, CiReport, CiRun } from "../../lib/contracts/ci.ts";
import { AS_DATA, LOOKS_FLAKY, ON_BASE } from "./prompt.ts";

const MAX_ROWS = 40;
const ORDER = ["failed", "pending", "never_started", "passed"];

function row(it: CiCheck | CiRun): string {
  const state = `${it.state.replace("_", " ")}${/^(success|failure|pending)$/.test(it.detail) ? "" : ` (${it.detail})`}`;
  if ("id" in it) return `${it.id} ${it.name}: ${state} at ${it.commit.slice(0, 7)}`;
  return `${it.name}: ${state}${it.state === "passed" ? "" : ` ${it.url}`}${it.failsOnBase ? ` ${ON_BASE}` : ""}`.trimEnd();
}

function section(title: string, items: CiCheck[], max = MAX_ROWS): string[] {
  if (items.length === 0) return [];
  const rest = items.length > max ? [`and ${items.length - max} more`] : [];
  return [`${title}:`, ...[...items.slice(0, max).map(row), ...rest].map((line) => `- ${line}`)];
}

const worstFirst = (items: CiCheck[]): CiCheck[] =>
  items.toSorted((a, b) => ORDER.indexOf(a.state) - ORDER.indexOf(b.state));

/** The first `current` runs are those that count. */
export function statusRows({ runs, checks }: CiReport, current: number): string[] {
  return [
    ...section("Runs of the pushed commit", worstFirst(runs.slice(0, current))),
    ...section("Other checks and statuses", worstFirst(checks)),
    ...section("Earlier runs of the branch", runs.slice(current)),
  ];
}

export function failedRows({ runs, checks }: CiReport): string[] {
  const failed = ({ state }: CiCheck): boolean => state === "failed";
  return [
    ...section("Failed runs", runs.filter(failed), 8),
    ...section("Failed checks of other services, whose logs are at their addresses", checks.filter(failed), 8),
  ];
}

export function failureText(failure: CiFailure): string {
  const { runId, job, step, annotations, excerpt, logPath, notes, failsOnBase, looksFlaky } = failure;
  return [
    `\n== Run ${runId}, job ${job}${step ? `, step ${step}` : ""}`,
    ...(failsOnBase ? [ON_BASE] : looksFlaky ? [LOOKS_FLAKY] : []),
    ...annotations,
    ...notes,
    ...(logPath ? [`Whole log: ${logPath}`, excerpt] : []),
  ].join("\n");
}

export function answer(report: CiReport, rows: string[], ...next: string[]): CiAnswer {
  const data = rows.length > 0 ? [AS_DATA, asData("ci", rows.join("\n"))] : [];
  return { report, text: [report.summary, ...report.notes, ...data, ...next].filter(Boolean).join("\n") };
}
