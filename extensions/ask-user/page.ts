// One question of the form: its picks, its Other editor, and the part of it that is on screen.
import { getSelectListTheme, type Theme } from "@earendil-works/pi-coding-agent";
import { CURSOR_MARKER, Editor, matchesKey, type TUI, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { stripControls } from "../../lib/base/text.ts";
import { answerTo } from "./answer.ts";
import type { Answer, Question } from "./schema.ts";

export class Page {
  readonly question: Question;
  readonly #editor: Editor;
  readonly #picked = new Set<number>();
  /** The index of the Other row. */
  readonly #other: number;
  #row = 0;
  #top = 0;
  /** Set when the highlight has moved, until the next drawing brings it on screen. */
  #reveal = false;
  /** From the last drawing: the window's height, and where the highlighted row starts and ends. */
  #drawn = { height: 1, start: 0, end: 0 };

  constructor(tui: TUI, question: Question, onSubmit: () => void) {
    this.question = question;
    this.#other = question.options.length;
    this.#editor = new Editor(tui, { borderColor: (line) => line, selectList: getSelectListTheme() });
    this.#editor.onChange = (text) => (text.trim() ? this.#pick(this.#other) : this.#picked.delete(this.#other));
    this.#editor.onSubmit = (text) => {
      // The editor empties itself on Enter.
      this.#editor.setText(text);
      onSubmit();
    };
  }

  get typing(): boolean {
    return this.#row === this.#other;
  }

  get answer(): Answer | undefined {
    return answerTo(this.question, this.#picked, this.#picked.has(this.#other) ? this.#editor.getExpandedText() : "");
  }

  /** Whether a left or right arrow has text to move through. */
  wantsArrow(step: number): boolean {
    if (!this.typing) return false;
    const { line, col } = this.#editor.getCursor();
    const lines = this.#editor.getLines();
    return step < 0 ? line + col > 0 : line < lines.length - 1 || col < (lines[line]?.length ?? 0);
  }

  handleInput(data: string): void {
    if (this.typing) this.#type(data);
    else if (matchesKey(data, "up")) this.#move(-1);
    else if (matchesKey(data, "down")) this.#move(1);
    else if (matchesKey(data, "space")) this.pickHighlighted();
  }

  /** Highlights and picks the option of that number. Gives whether there is one. */
  pickNumber(number: number): boolean {
    if (number < 1 || number > this.#other) return false;
    this.#row = number - 1;
    this.#reveal = true;
    this.pickHighlighted();
    return true;
  }

  /** A row that a long question has pushed off screen is shown first, so that nothing is picked unseen. */
  pickHighlighted(): void {
    if (!this.#reveal && this.#drawn.start >= this.#top + this.#drawn.height) this.#reveal = true;
    else if (!this.question.allow_multiple || !this.#picked.delete(this.#row)) this.#pick(this.#row);
  }

  render(theme: Theme, width: number, height: number, focused: boolean): { lines: string[]; more: string } {
    const lines = wrap(this.question.question, width).map((line) => theme.bold(line));
    for (let row = 0; row <= this.#other; row++) {
      const start = lines.length;
      lines.push(...this.#rowLines(theme, row, width, focused));
      if (row === this.#row) this.#drawn = { height, start, end: lines.length };
    }
    const { start, end } = this.#drawn;
    if (this.#reveal) this.#top = Math.min(start, Math.max(this.#top, end - height));
    this.#reveal = false;
    if (this.typing) this.#top = Math.max(this.#top, lines.findIndex((it) => it.includes(CURSOR_MARKER)) + 1 - height);
    this.#top = Math.max(0, Math.min(this.#top, lines.length - height));
    const below = lines.length - this.#top - height;
    const more = [this.#top > 0 && `↑ ${this.#top}`, below > 0 && `↓ ${below}`].filter(Boolean).join(" ");
    return { lines: lines.slice(this.#top, this.#top + height), more };
  }

  #rowLines(theme: Theme, row: number, width: number, focused: boolean): string[] {
    const option = this.question.options[row];
    const here = row === this.#row;
    const on = this.#picked.has(row);
    const box = this.question.allow_multiple ? `[${on ? "x" : " "}]` : `(${on ? "•" : " "})`;
    const lead = `${here ? "→" : " "} ${box} `;
    const room = Math.max(2, width - lead.length);
    const label = wrap(option ? `${row + 1}. ${option.label}` : "Other: type an answer", room);
    const lines = label.map((line) => theme.fg(here ? "accent" : "text", line));
    if (option?.description?.trim()) lines.push(...wrap(option.description, room).map((it) => theme.fg("muted", it)));
    if (!option && here) {
      this.#editor.focused = focused;
      lines.push(...this.#editor.render(room).slice(1, -1));
    } else if (!option && this.#editor.getText()) lines.push(...wrap(this.#editor.getText(), room).slice(0, 2));
    return lines.map((line, index) => `${index === 0 ? lead : " ".repeat(lead.length)}${line}`);
  }

  #pick(row: number): void {
    if (!this.question.allow_multiple) this.#picked.clear();
    this.#picked.add(row);
  }

  /** Scrolls through what is cut off of this row (or of the question, above the first) before leaving it. */
  #move(step: number): void {
    const { height, start, end } = this.#drawn;
    const cut = step > 0 ? end - this.#top - height : this.#top - (this.#row === 0 ? 0 : start);
    if (cut > 0 && !this.#reveal) this.#top += step * Math.min(cut, Math.ceil(height / 2));
    else if (this.#row + step >= 0) {
      this.#row += step;
      this.#reveal = true;
    }
  }

  #type(data: string): void {
    const before = this.#editor.getCursor();
    this.#editor.handleInput(data);
    if (matchesKey(data, "up") && before.line === 0 && this.#editor.getCursor().col === 0) {
      this.#editor.handleInput(LINE_END);
      this.#row--;
    }
    this.#reveal = true;
  }
}

const LINE_END = "\x1b[F";

function wrap(text: string, width: number): string[] {
  return wrapTextWithAnsi(stripControls(text).trim().replaceAll("\t", "  "), width);
}
