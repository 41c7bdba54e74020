// A report in the making. It is saved as lanes end, so that a killed pi loses no finished work.

import { messageOf } from "../../../lib/base/text.ts";
import type { LaneRun } from "../../../lib/work/lanes/run.ts";
import type { LaneResult } from "../../../lib/work/lanes/types.ts";
import type { LaneRecord, Report } from "./report.ts";
import { saveReport } from "./saved.ts";

const SAVE_EVERY_MS = 250;

export class Progress {
  readonly lanes: LaneRun;
  readonly report: Report;
  readonly #saves: boolean;
  /** A report that is continued, as by `/swarm prove`, has taken time and tokens before. */
  readonly #before: Pick<Report, "ms" | "spend" | "unmetered">;
  readonly #startedAt = Date.now();
  #timer: NodeJS.Timeout | undefined;

  constructor(lanes: LaneRun, report: Report, { saves }: { saves: boolean }) {
    this.lanes = lanes;
    this.report = report;
    this.#saves = saves;
    this.#before = { ms: report.ms, spend: { ...report.spend }, unmetered: report.unmetered };
  }

  laneEnded(role: LaneRecord["role"], result: LaneResult<unknown>): void {
    const { label, status, spend, ms, cutShort } = result;
    this.report.lanes.push({ label, role, status, cause: status === "done" ? cutShort : result.cause, spend, ms });
    this.#timer ??= setTimeout(() => this.save(), SAVE_EVERY_MS);
  }

  partRead(id: string): void {
    for (const part of this.report.parts) if (part.id === id) part.read = true;
  }

  async save(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const { report, lanes } = this;
    report.ms = this.#before.ms + Date.now() - this.#startedAt;
    report.unmetered = (this.#before.unmetered ?? 0) + lanes.unmetered;
    for (const key of Object.keys(report.spend) as (keyof Report["spend"])[]) {
      report.spend[key] = this.#before.spend[key] + lanes.spend[key];
    }
    if (this.#saves) await this.orWarn(saveReport(report));
  }

  /**
   * Turns a failure into a warning, so that trouble with our own files does not lose a review that the user has paid
   * for.
   */
  async orWarn(work: Promise<unknown>): Promise<void> {
    await work.catch((error) => {
      if (!this.report.warnings.includes(messageOf(error))) this.report.warnings.push(messageOf(error));
    });
  }
}
