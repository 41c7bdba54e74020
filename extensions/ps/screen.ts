import type { Theme } from "@earendil-works/pi-coding-agent";
import {
  type Component,
  matchesKey,
  type TUI,
  truncateToWidth,
  visibleWidth,
  wrapTextWithAnsi,
} from "@earendil-works/pi-tui";
import type { Dock } from "../../lib/session/dock.ts";
import { selectListOf } from "../../lib/ui/list.ts";
import { stepOf } from "../../lib/ui/viewport.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import type { Item } from "../../lib/work/activity/item.ts";
import { Composer } from "./composer.ts";
import { NOTHING, nameOf, statusOf } from "./describe.ts";
import { OpenEntry } from "./entry.ts";
import type { RunningList } from "./running-list.ts";

const REDRAW_MS = 250;
const REFRESH_MS = 2000;
/** pi's footer and working line, and a little of the conversation. */
const ROWS_LEFT_TO_PI = 7;

/** The `/ps` screen: the list, or the entry opened from it. */
export class Screen implements Component {
  readonly capturesViewportInput = true;
  /** Set by pi, so that a field can show the cursor. */
  focused = false;
  readonly #dock: Dock;
  readonly #running: RunningList;
  readonly #tui: TUI;
  readonly #theme: Theme;
  readonly #close: () => void;
  readonly #timers: NodeJS.Timeout[];
  readonly #composer: Composer;
  #selected: Item | undefined;
  #index = 0;
  #page = 1;
  #open: OpenEntry | undefined;

  constructor(dock: Dock, running: RunningList, tui: TUI, theme: Theme, done: (result: undefined) => void) {
    this.#dock = dock;
    this.#running = running;
    this.#tui = tui;
    this.#theme = theme;
    this.#composer = new Composer(running);
    this.#close = () => {
      this.dispose();
      done(undefined);
    };
    this.#timers = [
      setInterval(() => tui.requestRender(), REDRAW_MS),
      setInterval(() => running.refresh(), REFRESH_MS),
    ];
    dock.closing.addEventListener("abort", this.#close);
    activityOf(dock).coverWidget(true);
    void running.refresh();
  }

  dispose(): void {
    activityOf(this.#dock).coverWidget(false);
    for (const timer of this.#timers) clearInterval(timer);
    this.#dock.closing.removeEventListener("abort", this.#close);
  }

  invalidate(): void {}

  handleInput(data: string): void {
    const selected = this.#selected;
    const back = matchesKey(data, "escape") || matchesKey(data, "q");
    this.#composer.clearNotice();
    if (this.#composer.isOpen) this.#composer.handleInput(data);
    else if (matchesKey(data, "ctrl+c") || (back && !this.#open)) this.#close();
    else if (back) this.#open = undefined;
    else if (selected && (matchesKey(data, "x") || matchesKey(data, "shift+x"))) void this.#running.stop(selected);
    else if (selected && matchesKey(data, "m")) this.#composer.open(selected);
    else if (this.#open) this.#open.handleInput(data);
    else if (selected && matchesKey(data, "enter")) this.#open = new OpenEntry(selected, this.#running.mask);
    else {
      const items = this.#items();
      this.#selected = items[Math.max(0, Math.min(items.length - 1, this.#index + stepOf(data, this.#page)))];
    }
    this.#tui.requestRender();
  }

  render(width: number): string[] {
    const theme = this.#theme;
    const inner = Math.max(2, width - 2);
    const items = this.#items();
    const problems = this.#running.problems().flatMap((problem) => wrapTextWithAnsi(problem, inner).slice(0, 3));
    const message = this.#composer.render(theme, inner, this.focused);
    const height = Math.max(4, this.#tui.terminal.rows - ROWS_LEFT_TO_PI - problems.length - message.length - 2);
    const open = this.#selected && this.#open;
    const state = this.#selected && this.#running.state(this.#selected);
    const body = open ? open.render(theme, inner, height, state) : this.#list(items, inner, height);
    const title = open && this.#selected ? this.#line(this.#selected, inner - 2) : "Running";
    const head = theme.fg("accent", `─ ${title} ${"─".repeat(width)}`);
    const lines = [
      ...body,
      ...problems.map((line) => theme.fg("error", line)),
      ...message,
      theme.fg("dim", this.#hints(inner)),
    ];
    return [head, ...lines.map((line) => ` ${line}`)].map((line) => truncateToWidth(line, width, ""));
  }

  /** A selected entry that ends keeps its row, so that `x` cannot land on its neighbour. */
  #items(): Item[] {
    const items = this.#running.list();
    this.#selected ??= items[0];
    if (!this.#selected) return items;
    if (!items.includes(this.#selected)) items.splice(this.#index, 0, this.#selected);
    this.#index = items.indexOf(this.#selected);
    return items;
  }

  #list(items: Item[], width: number, height: number): string[] {
    const theme = this.#theme;
    if (items.length === 0 && this.#running.problems().length > 0) return [];
    if (items.length === 0) return [theme.fg("muted", this.#running.loading ? "Looking…" : NOTHING)];
    // A list that scrolls keeps a line for its position.
    this.#page = items.length > height ? height - 1 : height;
    const label = (item: Item, room: number): string => {
      const indent = item.parent ? "  " : "";
      const line = indent + this.#line(item, room - indent.length);
      return item === this.#selected ? line : theme.fg(item.stalled ? "warning" : "text", line);
    };
    return selectListOf({ items, selected: this.#index, height: this.#page, label }).render(width);
  }

  /** Name and status. A long name gives up to two fifths of the width to the status. */
  #line(item: Item, width: number): string {
    const status = ` · ${statusOf(this.#running.mask, item, this.#running.state(item))}`;
    const name = cut(nameOf(this.#running.mask, item), width - Math.min(visibleWidth(status), Math.floor(width * 0.4)));
    return cut(`${name}${status}`, width);
  }

  #hints(width: number): string {
    if (!this.#selected) return "esc close";
    if (this.#composer.isOpen) return "enter send · esc cancel";
    const actions = `${this.#selected.send ? "m message · " : ""}x stop · esc ${this.#open ? "back" : "close"}`;
    const moves = this.#open
      ? ["←→ tab · ↑↓ pgup pgdn home · end follows", "←→ tab · ↑↓ pgup", "←→"]
      : ["↑↓ move · enter open", "enter open", "enter"];
    return moves.map((it) => `${it} · ${actions}`).find((it) => it.length <= width) ?? actions;
  }
}

/** Without the style resets that `truncateToWidth` puts around its ellipsis, which would end the row's colour. */
function cut(text: string, width: number): string {
  return truncateToWidth(text, Math.max(1, width), "…").replaceAll("\x1b[0m", "");
}
