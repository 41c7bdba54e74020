import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { type Component, isKeyRelease, matchesKey, type TUI, truncateToWidth } from "@earendil-works/pi-tui";
import { count } from "../../base/text.ts";
import { editorHasKeys } from "../../host/terminal.ts";
import type { Dock } from "../../session/dock.ts";
import { setStatus } from "../../ui/footer.ts";
import type { Item } from "./item.ts";
import { footerSummary, widgetRows } from "./rows.ts";

const KEY = "drydock";
const REDRAW_MS = 500;

/** Shows the activity list while it has items. With none it holds no timer, widget or key listener. */
export class ActivityView {
  covered = false;
  readonly escapeListeners: (() => boolean)[] = [];
  readonly #dock: Dock;
  readonly #items: () => Item[];
  #timer: NodeJS.Timeout | undefined;
  #unlisten: (() => void) | undefined;
  #tui: TUI | undefined;
  #sent = "";

  constructor(dock: Dock, items: () => Item[]) {
    this.#dock = dock;
    this.#items = items;
    dock.closing.addEventListener("abort", () => this.#hide());
  }

  refresh(): void {
    if (this.#dock.closing.aborted || !this.#dock.ctx.hasUI) return;
    if (this.#items().length === 0) this.#hide();
    else if (!this.#timer) this.#show(this.#dock.ctx.ui);
  }

  #show(ui: ExtensionUIContext): void {
    this.#timer = setInterval(() => this.#draw(ui), REDRAW_MS).unref();
    if (this.#dock.ctx.mode === "tui") {
      this.#unlisten = ui.onTerminalInput((data) => this.#onKey(data));
      ui.setWidget(KEY, (tui, theme): Component => {
        this.#tui = tui;
        const render = (width: number): string[] =>
          widgetRows(this.covered ? [] : this.#items(), Date.now()).map(({ text, tone }) =>
            truncateToWidth(` ${theme.fg(tone, text)}`, width, "…"),
          );
        return { render, invalidate() {} };
      });
    }
    this.#draw(ui);
  }

  #draw(ui: ExtensionUIContext): void {
    const items = this.#items();
    const rows = widgetRows(items, Date.now()).map((row) => row.text);
    const next = rows.join("\n");
    setStatus(
      this.#dock,
      "activity",
      footerSummary(items),
      count(items.filter(({ kind }) => kind !== "run").length, "task"),
    );
    if (next !== this.#sent) {
      if (this.#tui) this.#tui.requestRender();
      else ui.setWidget(KEY, rows);
    }
    this.#sent = next;
  }

  #hide(): void {
    if (!this.#timer) return;
    clearInterval(this.#timer);
    this.#unlisten?.();
    this.#timer = this.#unlisten = this.#tui = undefined;
    this.#sent = "";
    this.#dock.ctx.ui.setWidget(KEY, undefined);
    setStatus(this.#dock, "activity", undefined);
  }

  /** Takes Esc only when nothing else wants it: no turn, no dialog, no open completion list. */
  #onKey(data: string): { consume: true } | undefined {
    if (!matchesKey(data, "escape") || isKeyRelease(data) || !this.#dock.ctx.isIdle()) return undefined;
    if (!this.#tui || !editorHasKeys(this.#tui)) return undefined;
    const stoppable = this.#items().filter((item) => item.stopOnEscape);
    const heard = this.escapeListeners.filter((listener) => listener());
    for (const item of stoppable) item.stop();
    return stoppable.length + heard.length > 0 ? { consume: true } : undefined;
  }
}
