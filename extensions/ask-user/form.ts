import type { Theme } from "@earendil-works/pi-coding-agent";
import { type Component, matchesKey, type TUI, truncateToWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { digitOf } from "../../lib/ui/digits.ts";
import { isText } from "../../lib/ui/text-key.ts";
import { Page } from "./page.ts";
import type { Answer, Question } from "./schema.ts";

/** All questions in one form, in half the terminal's height. Page Up and Page Down stay with the conversation. */
export class Form implements Component {
  focused = false;
  readonly #tui: TUI;
  readonly #theme: Theme;
  readonly #pages: Page[];
  readonly #done: (answers: Answer[] | undefined) => void;
  #index = 0;
  #warning = "";
  /** The last key was a digit that no option has, so Enter answers nothing yet. */
  #missed = false;
  #inText = false;

  constructor(tui: TUI, theme: Theme, questions: Question[], done: (answers: Answer[] | undefined) => void) {
    this.#tui = tui;
    this.#theme = theme;
    this.#pages = questions.map((question) => new Page(tui, question, () => this.#nextOrSubmit()));
    this.#done = done;
  }

  get #page(): Page {
    return this.#pages[this.#index] as Page;
  }

  handleInput(data: string): void {
    const page = this.#page;
    if (this.#missed && matchesKey(data, "enter")) return;
    if (!page.typing && this.#isStray(data)) {
      this.#warning = "Typing does not answer this. Choose with ↑↓, or go to Other to write.";
      this.#tui.requestRender();
      return;
    }
    const digit = page.typing ? undefined : digitOf(data);
    this.#missed = digit !== undefined && !page.pickNumber(Number(digit));
    this.#warning = this.#missed
      ? `There is no option ${digit}. Press 1 to ${page.question.options.length}, or an arrow.`
      : "";
    if (matchesKey(data, "escape") || matchesKey(data, "ctrl+c")) this.#done(undefined);
    else if (matchesKey(data, "shift+tab") || (matchesKey(data, "left") && !page.wantsArrow(-1))) this.#changePage(-1);
    else if (matchesKey(data, "tab") || (matchesKey(data, "right") && !page.wantsArrow(1))) this.#changePage(1);
    else if (matchesKey(data, "enter") && !page.typing) {
      if (!page.answer) page.pickHighlighted();
      if (page.answer) this.#nextOrSubmit();
    } else page.handleInput(data);
    this.#tui.requestRender();
  }

  render(width: number): string[] {
    const theme = this.#theme;
    const inner = Math.max(2, width - 2);
    const foot = wrapTextWithAnsi(this.#warning || this.#hints(), inner).map((line) =>
      theme.fg(this.#warning ? "warning" : "dim", line.replaceAll("_", " ")),
    );
    const height = Math.max(3, Math.floor(this.#tui.terminal.rows / 2) - foot.length - 1);
    const { lines, more } = this.#page.render(theme, inner, height, this.focused);
    const marks = this.#pages.map((page) => (page.answer ? "●" : "○")).join("");
    const place = this.#pages.length > 1 ? ` ${this.#index + 1}/${this.#pages.length} ${marks}` : "";
    const head = theme.fg("accent", `─ Question${place} ${more && `─ ${more} `}`.padEnd(width, "─"));
    return [head, ...[...lines, ...foot].map((line) => ` ${line}`)].map((line) => truncateToWidth(line, width, ""));
  }

  invalidate(): void {}

  /** Whether the key belongs to text that was typed at the options, up to and with its Enter. */
  #isStray(data: string): boolean {
    const picks = digitOf(data) !== undefined || matchesKey(data, "space");
    const ends = matchesKey(data, "enter");
    const isStray = this.#inText ? ends || isText(data) || matchesKey(data, "backspace") : isText(data) && !picks;
    this.#inText = isStray && !ends;
    return isStray;
  }

  /** An underscore in a hint stands for a space at which the line must not wrap. `render` turns it into a space. */
  #hints(): string {
    const page = this.#page;
    const submits = this.#index === this.#pages.length - 1 && this.#pages.every((it) => it === page || it.answer);
    const hints = [
      page.typing
        ? "ctrl+j_new_line"
        : `1-${page.question.options.length}_or_space_${page.question.allow_multiple ? "picks_any" : "picks"}`,
      `enter_${submits ? "submits" : "next"}`,
      this.#pages.length > 1 && `${page.typing ? "tab" : "←→"}_question`,
      "esc_dismisses",
    ];
    return hints.filter(Boolean).join("_· ");
  }

  #changePage(step: number): void {
    this.#index = Math.max(0, Math.min(this.#pages.length - 1, this.#index + step));
  }

  #nextOrSubmit(): void {
    const open = this.#pages.findIndex((page) => !page.answer);
    if (!this.#page.answer) this.#warning = "Type an answer, or go up and pick one.";
    else if (this.#index < this.#pages.length - 1) this.#changePage(1);
    else if (open === -1) this.#done(this.#pages.flatMap((page) => page.answer ?? []));
    else {
      this.#index = open;
      this.#warning = "This question has no answer yet.";
    }
  }
}
