// Reports on disk: DATA/swarm/<run-id>/report.json and report.md.
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { stripControls } from "../../../lib/base/text.ts";
import { dataPath } from "../../../lib/host/data-path.ts";
import { writePrivate } from "../../../lib/session/store.ts";
import type { Report } from "./report.ts";
import { renderReport } from "./report-text.ts";

/** How many of the latest reviews, of all repositories, are searched for an earlier one. */
const REVIEWS_SEARCHED = 200;
/** The order in which the findings of a report without numbers were shown. */
const SECTIONS = ["CONFIRMED", "PLAUSIBLE", "UNVERIFIED"];

export async function saveReport(report: Report): Promise<void> {
  const folder = dataPath("swarm", report.runId);
  const [json, markdown] = [JSON.stringify(report, null, 2), stripControls(renderReport(report, "saved"))];
  await Promise.all([
    writePrivate(join(folder, "report.json"), `${json}\n`),
    writePrivate(join(folder, "report.md"), `${markdown}\n`),
  ]);
}

/** Nothing if it is missing, damaged or of a later format: a review can always be run again. */
export async function readReport(runId: string): Promise<Report | undefined> {
  try {
    const saved = JSON.parse(await readFile(dataPath("swarm", runId, "report.json"), "utf8"));
    if (saved.version !== 1 || ![saved.repos, saved.findings, saved.lanes].every(Array.isArray)) return undefined;
    const empty = { compared: [], dismissals: [], parts: [], fixed: [], dismissed: [], leftOut: [] };
    const report: Report = { ...empty, startedAt: 0, effort: "deep", prove: false, ...saved, runId };
    if (!saved.parts) {
      const shown = SECTIONS.flatMap((verdict) => report.findings.filter((it) => it.verdict === verdict));
      for (const [at, finding] of shown.entries()) finding.number = at + 1;
    }
    return report;
  } catch {
    return undefined;
  }
}

export async function latestReport(fits: (report: Report) => boolean): Promise<Report | undefined> {
  const runs = (await readdir(dataPath("swarm")).catch(() => [])).filter((name) => name.includes("-review-"));
  // An id has the time to the second, so the reviews of one second are told apart by their reports.
  const bySecond = Map.groupBy(runs.sort().reverse().slice(0, REVIEWS_SEARCHED), (id) => id.split("-review-")[0]);
  for (const ids of bySecond.values()) {
    const reports = (await Promise.all(ids.map(readReport))).flatMap((report) =>
      report && fits(report) ? [report] : [],
    );
    if (reports.length > 0) return reports.sort((a, b) => b.startedAt - a.startedAt)[0];
  }
  return undefined;
}
