// /diff in the terminal: the list of files and then each file's changes, in one view that scrolls.

import { renderDiff, type Theme } from "@earendil-works/pi-coding-agent";
import { type Component, matchesKey, type TUI, truncateToWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { numberedDiff } from "../../lib/domain/edit/details.ts";
import { linked } from "../../lib/ui/markup.ts";
import { PI_ROWS } from "../../lib/ui/rows.ts";
import { stepOf, Viewport } from "../../lib/ui/viewport.ts";
import { cutNote, type FileDiff, headingOf } from "./diff.ts";

export interface Diff {
  title: string;
  /** The folder that the files' names start from. */
  root: string;
  summary: string[];
  files: FileDiff[];
}

interface Layout {
  width: number;
  rows: string[];
  /** The row of each file's heading. */
  starts: number[];
}

export class DiffScreen implements Component {
  readonly capturesViewportInput = true;
  readonly #diff: Diff;
  readonly #tui: TUI;
  readonly #theme: Theme;
  readonly #signal: AbortSignal;
  readonly #close: () => void;
  readonly #viewport = new Viewport();
  #layout: Layout | undefined;

  constructor(diff: Diff, tui: TUI, theme: Theme, signal: AbortSignal, close: () => void) {
    this.#diff = diff;
    this.#tui = tui;
    this.#theme = theme;
    this.#signal = signal;
    this.#close = () => close();
    signal.addEventListener("abort", this.#close);
  }

  dispose(): void {
    this.#signal.removeEventListener("abort", this.#close);
  }

  invalidate(): void {
    this.#layout = undefined;
  }

  handleInput(data: string): void {
    const is = (...keys: Parameters<typeof matchesKey>[1][]): boolean => keys.some((key) => matchesKey(data, key));
    const { scrollTop: top, viewportHeight } = this.#viewport;
    const { starts = [], rows = [] } = this.#layout ?? {};
    if (is("escape", "q", "ctrl+c")) this.#close();
    else if (is("right", "n", "tab")) this.#viewport.scrollTo(starts.find((start) => start > top) ?? top);
    else if (is("left", "p", "shift+tab")) this.#viewport.scrollTo(starts.findLast((start) => start < top) ?? 0);
    else this.#viewport.scrollTo(Math.max(0, Math.min(rows.length, top + stepOf(data, viewportHeight))));
    this.#tui.requestRender();
  }

  render(width: number): string[] {
    const theme = this.#theme;
    if (this.#layout?.width !== width) this.#layout = this.#layOut(width);
    const { starts, rows: all } = this.#layout;
    const { rows, above, below } = this.#viewport.clip(all, Math.max(3, this.#tui.terminal.rows - PI_ROWS));
    const { files, title } = this.#diff;
    const at = starts.findLastIndex((start) => start <= above);
    const place = at < 0 ? title : `${at + 1}/${files.length} ${files[at]?.name}`;
    const more = below > 0 ? `↓ ${below} more · ` : "";
    const keys = `${width < 64 ? "" : "↑↓ pgup pgdn scroll · "}←→ file · `;
    const hints = `${above + below > 0 ? more + keys : ""}esc close`;
    const lines = [
      theme.fg("accent", `─ ${place} ${"─".repeat(width)}`),
      ...rows.map((row) => ` ${row}`),
      theme.fg("dim", ` ${hints}`),
    ];
    return lines.map((line) => truncateToWidth(line, width, ""));
  }

  #layOut(width: number): Layout {
    const theme = this.#theme;
    const wrap = (line: string): string[] => wrapTextWithAnsi(line, Math.max(2, width - 2));
    const rows = this.#diff.summary.flatMap(wrap);
    const starts = this.#diff.files.map((file) => {
      const start = rows.push("");
      const notes = cutNote(file).map((note) => theme.fg("warning", note));
      const heading = theme.bold(theme.fg("accent", headingOf(file)));
      const lines = [linked(heading, file.name, this.#diff.root), ...drawn(file), ...notes];
      rows.push(...lines.flatMap(wrap));
      return start;
    });
    return { width, rows, starts };
  }
}

/** As pi draws an edit. That form has no place for the mark of a missing last newline, so it joins its line. */
function drawn({ rows }: FileDiff): string[] {
  const marked = rows.map((row, at) => (rows[at + 1]?.startsWith("\\") ? `${row} [no newline]` : row));
  const lastHead = rows.findLast((row) => row.startsWith("@@")) ?? "";
  const [oldStart = 0, oldLines = 0, newStart = 0, newLines = 0] = lastHead.match(/\d+/g)?.map(Number) ?? [];
  const digits = String(Math.max(oldStart + oldLines, newStart + newLines)).length;
  return renderDiff(numberedDiff(marked, digits, 0).diff).split("\n");
}
