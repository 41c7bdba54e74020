import type { Theme } from "@earendil-works/pi-coding-agent";
import { type Component, matchesKey, type TUI, truncateToWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { Viewport } from "../../lib/ui/viewport.ts";

export interface Report {
  lines(): string[];
  refresh(urgent: boolean): Promise<unknown>;
}

export const CHOICES = ["Refresh", "Close"];
/** Our rules, buttons and hint, and pi's footer. */
const OTHER_ROWS = 9;

const [LOW_PERCENT, NEARLY_GONE_PERCENT] = [25, 10];

function withColour(row: string, theme: Theme): string {
  return row.replace(/<?(\d+)% left/, (share, left) =>
    theme.fg(left <= NEARLY_GONE_PERCENT ? "error" : left <= LOW_PERCENT ? "warning" : "success", share),
  );
}

/** Opens at once with the cached figures, and scrolls where the terminal is too small for them. */
export class Screen implements Component {
  readonly #report: Report;
  readonly #tui: TUI;
  readonly #theme: Theme;
  readonly #close: () => void;
  readonly #viewport = new Viewport();
  #lines: string[];
  #asking = false;
  #onClose = false;

  constructor(report: Report, tui: TUI, theme: Theme, close: () => void) {
    this.#report = report;
    this.#tui = tui;
    this.#theme = theme;
    this.#close = close;
    this.#lines = report.lines();
    void this.#refresh(false);
  }

  handleInput(data: string): void {
    const is = (...keys: Parameters<typeof matchesKey>[1][]): boolean => keys.some((key) => matchesKey(data, key));
    if (is("escape", "q", "ctrl+c") || (is("enter") && this.#onClose)) this.#close();
    else if (is("enter", "r")) void this.#refresh(true);
    else if (is("left", "right", "tab")) this.#onClose = !this.#onClose;
    else if (is("up", "k")) this.#viewport.scrollBy(-1);
    else if (is("down", "j")) this.#viewport.scrollBy(1);
    this.#tui.requestRender();
  }

  render(width: number): string[] {
    const theme = this.#theme;
    const rows = this.#lines.flatMap((line) => {
      const indent = line.startsWith(" ") ? "  " : "";
      const wrapped = wrapTextWithAnsi(line.trim(), Math.max(1, width - 2 - indent.length));
      return wrapped.map((row) => (indent ? indent + withColour(row, theme) : theme.bold(row)));
    });
    const room = Math.max(3, this.#tui.terminal.rows - OTHER_ROWS);
    const buttons = CHOICES.map((name, at) => (at === +this.#onClose ? theme.fg("accent", `[${name}]`) : ` ${name} `));
    const keys = [
      ...(rows.length > room ? [["↑↓", "more"]] : []),
      ["←→", "choose"],
      ["enter", "select"],
      ["esc", "close"],
    ];
    const body = [
      ...this.#viewport.clip(rows, room).rows,
      "",
      `${buttons.join(" ")}${this.#asking ? theme.fg("muted", "  asking…") : ""}`,
      keys.map(([key = "", does = ""]) => `${theme.fg("dim", key)} ${theme.fg("muted", does)}`).join("  "),
    ];
    const rule = theme.fg("border", "─".repeat(width));
    return [rule, ...body.map((row) => truncateToWidth(` ${row}`, width, "…")), rule];
  }

  invalidate(): void {}

  async #refresh(urgent: boolean): Promise<void> {
    if (this.#asking) return;
    this.#asking = true;
    await this.#report.refresh(urgent);
    this.#asking = false;
    this.#lines = this.#report.lines();
    this.#tui.requestRender();
  }
}
