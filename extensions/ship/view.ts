// The lines with the stage, the spend, and what is being done now and next.

import { truncateToWidth } from "@earendil-works/pi-tui";
import { oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import type { Item } from "../../lib/work/activity/item.ts";
import { type Journey, type Outcome, type StageName, stageAfter } from "./journey.ts";
import { progressLine } from "./report.ts";
import { leaveStageLine } from "./stage-lines.ts";

const WIDGET = "drydock-ship";
const REDRAW_MS = 1000;

const DOING: Record<string, string> = {
  card: "reading the ticket",
  branch: "making the branch",
  build: "writing the change",
  look: "looking at the pages",
  review: "reviewing the change",
  merge: "merging the base in",
  test: "running the checks",
  verify: "rating the criteria",
  commit: "committing",
  push: "pushing",
  pr: "writing the pull request",
  threads: "reading the reviewers' comments",
  ci: "waiting for CI",
  mergeable: "asking whether it can be merged",
  comment: "offering ready and the card",
  watch: "watching the pull request",
};

interface ShownRun {
  dock: Dock;
  journey: Journey;
  spent: Journey["spent"];
  planning: boolean;
  stop(why: string): void;
}

/**
 * While code works, the line is an activity, which Esc and /ps can stop. While the model works it is a widget of its
 * own, because a goal does not go on as long as an activity is listed.
 */
export class ProgressView {
  readonly #run: ShownRun;
  #item: Item | undefined;
  #timer: NodeJS.Timeout | undefined;
  #widget = "";
  #doing: { stage?: StageName; text?: string } = {};

  constructor(run: ShownRun) {
    this.#run = run;
  }

  show(who: "code" | "model"): void {
    this.hide();
    const { dock } = this.#run;
    if (dock.closing.aborted) return;
    if (who === "code") {
      const stop = (): void => this.#run.stop("You stopped it.");
      const about = {
        source: "ship",
        title: "ship",
        detail: this.#line(),
        note: this.#note("code"),
        stopOnEscape: true,
        stop,
      };
      this.#item = activityOf(dock).add({ kind: "run", ...about });
    }
    if (!dock.ctx.hasUI) return;
    this.#timer = setInterval(() => this.#draw(), REDRAW_MS).unref();
    this.#draw();
  }

  /** Says more exactly what the stage is doing, until it ends. With no text, the stage's usual words come back. */
  doing(text?: string): void {
    this.#doing = { stage: this.#run.journey.stage, text };
  }

  /** Leaves the stage's line in the conversation. */
  stageEnded(stage: StageName, outcome: Outcome): void {
    this.#doing = {};
    leaveStageLine(this.#run.dock, stage, outcome);
  }

  hide(): void {
    clearInterval(this.#timer);
    if (this.#item) activityOf(this.#run.dock).remove(this.#item);
    if (this.#widget) this.#run.dock.ctx.ui.setWidget(WIDGET, undefined);
    [this.#item, this.#widget] = [undefined, ""];
  }

  #line(): string {
    return progressLine(this.#run.journey, this.#run.spent);
  }

  #note(who: "code" | "model"): string {
    const { journey, planning } = this.#run;
    const { stage } = journey;
    if (!stage) return "";
    if (planning) return "Now: the model reads and plans · next: your approval";
    const mends = who === "model" && stage !== "build" && (stage !== "look" || journey.routes);
    const usual = mends ? `the model mends what ${stage} found` : (DOING[stage] ?? stage);
    const next = stageAfter(journey, stage);
    const then = mends && stage !== "look" ? DOING.test : next ? (DOING[next] ?? next) : "the summary";
    return `Now: ${(this.#doing.stage === stage && this.#doing.text) || usual} · next: ${then}`;
  }

  #draw(): void {
    if (this.#item) {
      Object.assign(this.#item, { detail: this.#line(), note: this.#note("code") });
      return;
    }
    const line = `ship (esc stops it) · ${this.#line()}`;
    const note = `  ${oneLine(this.#note("model"))}`;
    if (line + note === this.#widget) return;
    this.#widget = line + note;
    const { ui, mode } = this.#run.dock.ctx;
    if (mode !== "tui") ui.setWidget(WIDGET, [line, note]);
    else {
      ui.setWidget(WIDGET, (_tui, theme) => ({
        render: (width: number): string[] =>
          [theme.fg("accent", line), theme.fg("muted", note)].map((it) => truncateToWidth(` ${it}`, width, "…")),
        invalidate(): void {},
      }));
    }
  }
}
