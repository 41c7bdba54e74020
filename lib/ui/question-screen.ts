// A question in the terminal. Its text scrolls; its title, choices and key hints stay in place.
import { keyText, type Theme } from "@earendil-works/pi-coding-agent";
import { type Component, getKeybindings, matchesKey, truncateToWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { count } from "../base/text.ts";
import { TypedNumber } from "./digits.ts";
import { drawRow, type Row, textRows, wrapRow } from "./question-rows.ts";
import { isText } from "./text-key.ts";
import { stepOf, Viewport } from "./viewport.ts";

/** The rules above the title and the choices. */
const RULES = 2;
const MAX_TITLE_LINES = 2;
const MAX_CHOICE_LINES = 12;
const MIN_TEXT_LINES = 3;
const NUMBERED = /^\s*(?:\[.\] )?#?(\d+)[.):]?\s/;

export interface QuestionView {
  title: string;
  /** A string is drawn as it is, with its colours. */
  rows: (Row | string)[];
  /** It stays in sight below the rows, as far as there is room. */
  note?: string;
  choices: string[];
  /** The choice that is highlighted at first. */
  selected?: number;
}

export interface ScreenHost {
  theme: Theme;
  /** The lines that the question may fill. */
  height(width: number): number;
  toggleTools?(): void;
  scrollConversation?(lines: number): void;
  done(choice: number | undefined): void;
}

function numberOf(choice: string): number | undefined {
  const digits = NUMBERED.exec(choice.replace(/\p{Cc}\[[\d;]*m/gu, ""))?.[1];
  return digits === undefined ? undefined : Number(digits);
}

export class QuestionScreen implements Component {
  readonly #view: QuestionView;
  readonly #host: ScreenHost;
  readonly #numbers: (number | undefined)[];
  readonly #viewport = new Viewport();
  readonly #typed = new TypedNumber();
  #selected: number;
  /** A typed number that no choice has. The Enter after it takes nothing. */
  #missing: number | undefined;
  /** Text was typed as if for the prompt. The Enter after it is `refused`, and takes nothing. */
  #stray: "typed" | "refused" | undefined;
  /** The highlight before the digits that were typed last, which may turn out to begin a text. */
  #beforeDigits: number | undefined;
  #page = 1;
  #isWhole = false;
  #wrapped = { width: 0, lines: [] as (Row | string)[] };

  constructor(view: QuestionView, host: ScreenHost) {
    this.#view = view;
    this.#host = host;
    this.#selected = view.selected ?? 0;
    this.#numbers = view.choices.map(numberOf);
  }

  handleInput(key: string): void {
    const [keys, last] = [getKeybindings(), this.#view.choices.length - 1];
    const [inText, missed, before] = [this.#stray === "typed", this.#missing !== undefined, this.#beforeDigits];
    const highest = Math.max(-1, ...this.#numbers.map((number) => number ?? -1));
    const number = highest < 0 || inText ? undefined : this.#typed.after(key, highest);
    [this.#missing, this.#stray, this.#beforeDigits] = [undefined, undefined, undefined];
    if (number !== undefined) {
      this.#beforeDigits = before ?? this.#selected;
      if (this.#numbers.includes(number)) this.#selected = this.#numbers.indexOf(number);
      else this.#missing = number;
    } else if (isText(key)) [this.#stray, this.#selected] = ["typed", before ?? this.#selected];
    else if (keys.matches(key, "tui.select.up")) this.#selected = Math.max(0, this.#selected - 1);
    else if (keys.matches(key, "tui.select.down")) this.#selected = Math.min(last, this.#selected + 1);
    else if (keys.matches(key, "tui.select.cancel")) this.#host.done(undefined);
    else if (keys.matches(key, "tui.select.confirm") || key === "\n") {
      if (inText) this.#stray = "refused";
      else if (!missed) this.#host.done(this.#selected);
    } else {
      // Backspace, Tab and the like are part of typing.
      if (inText) this.#stray = "typed";
      if (keys.matches(key, "app.tools.expand")) this.#host.toggleTools?.();
      else this.#scroll(key);
    }
  }

  render(width: number): string[] {
    const { lines, isWhole } = this.#draw(width, this.#host.height(width));
    this.#isWhole = isWhole;
    return lines;
  }

  /** Whether all of it shows in this room. */
  fits(width: number, height: number): boolean {
    const { lines, isWhole } = this.#draw(width, height);
    return isWhole && lines.length <= height;
  }

  invalidate(): void {}

  #scroll(key: string): void {
    const sideways = Number(matchesKey(key, "right")) - Number(matchesKey(key, "left"));
    const step = sideways * this.#page || stepOf(key, this.#page);

    const lines = Math.max(-(2 ** 31), Math.min(2 ** 31, step));
    // A question may be about the text above it.
    if (this.#isWhole) this.#host.scrollConversation?.(lines);
    else this.#viewport.scrollBy(lines);
  }

  #draw(width: number, height: number): { lines: string[]; isWhole: boolean } {
    const { theme } = this.#host;
    const inner = Math.max(4, width - 2);
    const title = wrapTextWithAnsi(this.#view.title, inner).map((line) => theme.fg("accent", theme.bold(line)));
    const head = title.slice(0, MAX_TITLE_LINES);
    const frame = RULES + head.length + this.#hints(inner, true).length;
    const choices = this.#choices(inner, Math.max(1, Math.min(MAX_CHOICE_LINES, height - frame - MIN_TEXT_LINES)));
    const room = Math.max(1, height - frame - choices.length);
    const text = [...title.slice(MAX_TITLE_LINES), ...this.#text(inner)];
    const note = this.#view.note ? textRows(this.#view.note).flatMap((row) => wrapRow(row, inner)) : [];
    const noteRoom = Math.max(room - text.length - 1, Math.floor(room / 3));
    const isNoteCut = note.length > noteRoom;
    const pinned = note.slice(0, noteRoom).map((row) => drawRow(row, theme));
    if (isNoteCut && noteRoom > 0) pinned.push(`${truncateToWidth(pinned.pop() ?? "", inner - 2, "")} …`);
    const gap = pinned.length > 0 && room > 2 * MIN_TEXT_LINES ? [""] : [];
    const window = room - pinned.length - gap.length;
    const { rows, above, below } = this.#viewport.clip(isNoteCut ? [...text, "", ...note] : text, window);
    this.#page = Math.max(1, window - 1);
    const rule = (label: string): string => {
      const shown = label && ` ${label} `;
      const rest = "─".repeat(Math.max(0, width - 1 - shown.length));
      return theme.fg("border", "─") + theme.fg("warning", shown) + theme.fg("border", rest);
    };
    const indented = (lines: string[]): string[] => lines.map((line) => ` ${line}`);
    const drawn = rows.map((row) => (typeof row === "string" ? row : drawRow(row, theme)));
    const isWhole = above + below === 0;
    const lines = [
      rule(above > 0 ? `↑ ${count(above, "line")} above` : ""),
      ...indented([...head, ...drawn]),
      ...(below > 0 ? [rule(`↓ ${count(below, "more line")} not shown`), ...indented([...pinned, ...gap])] : []),
      ...(below > 0 ? [] : [...indented([...gap, ...pinned]), ""]),
      ...indented([...choices, ...this.#hints(inner, !isWhole)]),
    ];
    if (lines.length < height) lines.push(rule(""));
    return { lines: lines.map((line) => truncateToWidth(line, width, "")), isWhole };
  }

  #text(width: number): (Row | string)[] {
    if (this.#wrapped.width !== width) {
      const wrap = (row: Row | string): (Row | string)[] =>
        typeof row === "string" ? wrapTextWithAnsi(row, width) : wrapRow(row, width);
      this.#wrapped = { width, lines: this.#view.rows.flatMap(wrap) };
    }
    return this.#wrapped.lines;
  }

  /** As many choices around the highlighted one as fit, and its place if that is not all. */
  #choices(width: number, room: number): string[] {
    const { theme } = this.#host;
    const blocks = this.#view.choices.map((choice, at) =>
      wrapTextWithAnsi(choice, width - 2).map((line, n) => {
        const isHere = at === this.#selected;
        return theme.fg(isHere ? "accent" : "text", `${isHere && n === 0 ? "→" : " "} ${line}`);
      }),
    );
    const lines = blocks.flat();
    if (lines.length <= room) return lines;
    const [size, start] = [Math.max(1, room - 1), blocks.slice(0, this.#selected).flat().length];
    const lead = Math.max(0, Math.floor((size - (blocks[this.#selected]?.length ?? 0)) / 2));
    const top = Math.max(0, Math.min(start - lead, lines.length - size));
    return [...lines.slice(top, top + size), theme.fg("muted", `  (${this.#selected + 1}/${blocks.length})`)];
  }

  #hints(width: number, scrolls: boolean): string[] {
    const { theme } = this.#host;
    if (this.#missing !== undefined) return [theme.fg("warning", `There is no number ${this.#missing}.`)];
    if (this.#stray) {
      const what = this.#stray === "typed" ? "Typing does not answer this." : "Nothing was chosen.";
      return wrapTextWithAnsi(
        theme.fg("warning", `${what} Choose with ↑↓, then press ${keyText("tui.select.confirm")}.`),
        width,
      );
    }
    const hints = [
      [this.#numbers.some((it) => it !== undefined) ? "↑↓/number" : "↑↓", "navigate"],
      ...(scrolls ? [["←→", "scroll"]] : []),
      [keyText("tui.select.confirm"), "select"],
      [keyText("tui.select.cancel"), "cancel"],
    ].map(([key = "", does]) => `${theme.fg("dim", key)}\u00a0${theme.fg("muted", does ?? "")}`);
    return wrapTextWithAnsi(hints.join("  "), width).map((line) => line.replaceAll("\u00a0", " "));
  }
}
