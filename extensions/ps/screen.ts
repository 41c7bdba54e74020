import type { Theme } from "@earendil-works/pi-coding-agent";
import {
  type Component,
  matchesKey,
  type TUI,
  truncateToWidth,
  visibleWidth,
  wrapTextWithAnsi,
} from "@earendil-works/pi-tui";
import { KEEP, STOP, stopQuestion } from "../../lib/domain/dev/project.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { selectListOf } from "../../lib/ui/list.ts";
import { QuestionScreen } from "../../lib/ui/question-screen.ts";
import { PI_ROWS } from "../../lib/ui/rows.ts";
import { stepOf } from "../../lib/ui/viewport.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import { keyOf } from "../../lib/work/activity/history.ts";
import type { Item } from "../../lib/work/activity/item.ts";
import { Composer } from "./composer.ts";
import { FINISHED, indentOf, NOTHING, nameOf, omittedNote, statusOf } from "./describe.ts";
import { OpenEntry } from "./entry.ts";
import type { RunningList } from "./running-list.ts";

const REDRAW_MS = 250;
const REFRESH_MS = 2000;
const MARKS = { done: ["success", "✓"], failed: ["error", "✗"], stopped: ["muted", "■"] } as const;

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
  #question: QuestionScreen | undefined;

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
    if (this.#question) this.#question.handleInput(data);
    else if (this.#composer.isOpen) this.#composer.handleInput(data);
    else if (matchesKey(data, "ctrl+c") || (back && !this.#open)) this.#close();
    else if (back) this.#open = undefined;
    else if (selected && (matchesKey(data, "x") || matchesKey(data, "shift+x"))) this.#stop(selected);
    else if (selected && matchesKey(data, "m")) this.#composer.open(selected);
    else if (this.#open) this.#open.handleInput(data);
    else if (selected && matchesKey(data, "enter"))
      this.#open = new OpenEntry(selected, this.#running.mask, this.#running.findSecrets);
    else {
      const items = this.#items();
      this.#selected = items[Math.max(0, Math.min(items.length - 1, this.#index + stepOf(data, this.#page)))];
    }
    this.#tui.requestRender();
  }

  #stop(item: Item): void {
    if (item.project?.isAnother && this.#running.state(item) !== "ended") this.#askToStop(item, item.project.folder);
    else void this.#running.stop(item);
  }

  /** The question takes this screen's place. A queued one would first wait for the keys to rest. */
  #askToStop(item: Item, folder: string): void {
    const [title = "", ...rows] = stopQuestion(item.title, folder).split("\n");
    const choices = [KEEP, STOP];
    const done = (choice = -1): void => {
      this.#question = undefined;
      if (choices[choice] === STOP) void this.#running.stop(item);
    };
    const height = (): number => this.#tui.terminal.rows - PI_ROWS;
    this.#question = new QuestionScreen({ title, rows, choices }, { theme: this.#theme, height, done });
  }

  render(width: number): string[] {
    if (this.#question) return this.#question.render(width);
    const theme = this.#theme;
    const inner = Math.max(2, width - 2);
    const items = this.#items();
    const problems = this.#running.problems().flatMap((problem) => wrapTextWithAnsi(problem, inner).slice(0, 3));
    const message = this.#composer.render(theme, inner, this.focused);
    const height = Math.max(4, this.#tui.terminal.rows - PI_ROWS - problems.length - message.length - 2);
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

  /** A selected entry that ends stays selected, so that `x` cannot land on its neighbour. */
  #items(): Item[] {
    const items = [...this.#running.list(), ...this.#running.finished().items];
    const chosen = this.#selected ?? items[0];
    if (!chosen) return items;
    this.#selected = items.includes(chosen) ? chosen : (items.find((it) => keyOf(it) === keyOf(chosen)) ?? chosen);
    if (!items.includes(this.#selected)) items.splice(this.#index, 0, this.#selected);
    this.#index = items.indexOf(this.#selected);
    return items;
  }

  #list(items: Item[], width: number, height: number): string[] {
    const theme = this.#theme;
    if (items.length === 0 && this.#running.problems().length > 0) return [];
    if (items.length === 0) return [theme.fg("muted", this.#running.loading ? "Looking…" : NOTHING)];
    const first = items.findIndex((it) => it.ending);
    const heading = theme.fg(
      "accent",
      [FINISHED, omittedNote(this.#running.finished().omitted)].filter(Boolean).join(" · "),
    );
    const none = this.#running.loading ? "Looking…" : this.#running.problems().length > 0 ? "" : NOTHING;
    const above = first === 0 && none ? [theme.fg("muted", none)] : [];
    // A list that scrolls keeps a line for its position.
    const room = height - above.length - (first === -1 ? 0 : 1);
    this.#page = Math.max(1, items.length > room ? room - 1 : room);
    const shown: Item[] = [];
    const label = (item: Item, room: number): string => {
      shown.push(item);
      const [tone, mark] = item.ending ? MARKS[item.ending.outcome] : [];
      const indent = indentOf(item);
      const line = this.#line(item, room - indent.length - (mark ? 2 : 0));
      if (item === this.#selected) return `${indent}${mark ? `${mark} ` : ""}${line}`;
      return `${indent}${tone ? theme.fg(tone, `${mark} `) : ""}${theme.fg(item.stalled ? "warning" : "text", line)}`;
    };
    const rows = selectListOf({ items, selected: this.#index, height: this.#page, label }).render(width);
    const at = shown.findIndex((it) => it.ending);
    return [...above, ...(at === -1 ? rows : rows.toSpliced(at, 0, heading))];
  }

  /** Name and status. A long name gives up to two fifths of the width to the status, or three once it has ended. */
  #line(item: Item, width: number): string {
    const status = ` · ${statusOf(this.#running.mask, item, this.#running.state(item))}`;
    const name = cut(
      nameOf(this.#running.mask, item),
      width - Math.min(visibleWidth(status), Math.floor(width * (item.ending ? 0.6 : 0.4))),
    );
    return cut(`${name}${status}`, width);
  }

  #hints(width: number): string {
    if (!this.#selected) return "esc close";
    if (this.#composer.isOpen) return "enter send · esc cancel";
    const whileRunning = `${this.#selected.send ? "m message · " : ""}x stop · `;
    const hasEnded = this.#running.state(this.#selected) === "ended";
    const actions = `${hasEnded ? "" : whileRunning}esc ${this.#open ? "back" : "close"}`;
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
