// The line with the stage and the spend.
import { truncateToWidth } from "@earendil-works/pi-tui";
import type { Dock } from "../../lib/session/dock.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import type { Item } from "../../lib/work/activity/item.ts";
import type { Journey } from "./journey.ts";
import { progressLine } from "./report.ts";

const WIDGET = "drydock-ship";
const REDRAW_MS = 1000;

interface ShownRun {
  dock: Dock;
  journey: Journey;
  spent: Journey["spent"];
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

  constructor(run: ShownRun) {
    this.#run = run;
  }

  show(who: "code" | "model"): void {
    this.hide();
    const { dock } = this.#run;
    if (dock.closing.aborted) return;
    if (who === "code") {
      const stop = (): void => this.#run.stop("You stopped it.");
      const about = { source: "ship", title: "ship", detail: this.#line(), stopOnEscape: true, stop };
      this.#item = activityOf(dock).add({ kind: "run", ...about });
    }
    if (!dock.ctx.hasUI) return;
    this.#timer = setInterval(() => this.#draw(), REDRAW_MS).unref();
    this.#draw();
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

  #draw(): void {
    if (this.#item) {
      this.#item.detail = this.#line();
      return;
    }
    const line = `ship (esc) · ${this.#line()}`;
    if (line === this.#widget) return;
    this.#widget = line;
    const { ui, mode } = this.#run.dock.ctx;
    if (mode !== "tui") ui.setWidget(WIDGET, [line]);
    else {
      ui.setWidget(WIDGET, (_tui, theme) => ({
        render: (width: number): string[] => [truncateToWidth(` ${theme.fg("accent", line)}`, width, "…")],
        invalidate(): void {},
      }));
    }
  }
}
