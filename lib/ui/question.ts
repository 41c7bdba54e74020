// Puts a question with choices: on a screen of our own in the terminal, and as pi's plain dialog elsewhere.
import type { ExtensionUIContext, ExtensionUIDialogOptions } from "@earendil-works/pi-coding-agent";
import { loader } from "../base/lazy.ts";
import { count, oneLine } from "../base/text.ts";
import { linesLeftForDialog, screenOf, scrollConversation } from "../host/terminal.ts";
import { plainLines, type Row } from "./question-rows.ts";
import { QuestionScreen, type QuestionView } from "./question-screen.ts";

const load = loader<{ pages: typeof import("./pages.ts") }>(import.meta.url);
/** A plain dialog shows this many rows at once. The others are a choice away. */
const MAX_PLAIN_ROWS = 200;
const SHOW_ALL = "Show all of it";

export interface AskOptions extends ExtensionUIDialogOptions {
  /** A yes loses something, or runs a stranger's code. The terminal highlights No. */
  risky?: boolean;
}

/** pi's UI, where a question of any length keeps its choices on the terminal's screen, and typed text answers none. */
export interface DialogUI extends ExtensionUIContext {
  confirm(title: string, message: string, options?: AskOptions): Promise<boolean>;
  /** Gives the index of the choice that the user took. */
  choose(question: QuestionView & { rows: Row[] }, options: ExtensionUIDialogOptions): Promise<number | undefined>;
}

/** `onTitle` hears of the questions that pi knows no title of. */
export function dialogUI(ui: ExtensionUIContext, terminal: boolean, onTitle?: (title: string) => void): DialogUI {
  if (!terminal) return { ...ui, choose: (question, options) => askPlainly(ui, question, options) };
  const choose = (view: QuestionView, options?: ExtensionUIDialogOptions): Promise<number | undefined> => {
    onTitle?.(view.title);
    return askOnScreen(ui, view, options);
  };
  const viewOf = (text: string, choices: string[]): QuestionView => {
    const [title = "", ...rows] = text.split("\n");
    return { title, rows, choices };
  };
  return {
    ...ui,
    choose,
    select: async (text, choices, options) => choices[(await choose(viewOf(text, choices), options)) ?? -1],
    confirm: async (title, message, options) => {
      const view = { ...viewOf(`${title}\n${message}`.trimEnd(), ["Yes", "No"]), selected: options?.risky ? 1 : 0 };
      return (await choose(view, { blockedKind: "permission", ...options })) === 0;
    },
  };
}

/** A question that has no room in the prompt's place lies over the whole screen, where it also gets the page keys. */
async function askOnScreen(
  ui: ExtensionUIContext,
  view: QuestionView,
  { signal, blockedKind = "question" }: ExtensionUIDialogOptions = {},
): Promise<number | undefined> {
  const tui = screenOf(ui);
  if (!tui || signal?.aborted) return undefined;
  let done: (choice: number | undefined) => void = () => {};
  const screen = new QuestionScreen(view, {
    theme: ui.theme,
    height: (width) => (overlay ? tui.terminal.rows : linesLeftForDialog(tui, width)),
    toggleTools: () => ui.setToolsExpanded(!ui.getToolsExpanded()),
    scrollConversation: (lines) => scrollConversation(tui, lines),
    done: (choice) => done(choice),
  });
  const overlay: boolean = !screen.fits(tui.terminal.columns, linesLeftForDialog(tui, tui.terminal.columns));
  const giveUp = (): void => done(undefined);
  signal?.addEventListener("abort", giveUp);
  return ui
    .custom<number | undefined>(
      (_tui, _theme, _keys, close) => {
        done = close;
        return screen;
      },
      {
        overlay,
        overlayOptions: { anchor: "bottom-left", width: "100%" },
        blocked: { kind: blockedKind, message: oneLine(view.title) },
      },
    )
    .finally(() => signal?.removeEventListener("abort", giveUp));
}

async function askPlainly(
  ui: ExtensionUIContext,
  { title, rows, note, choices }: QuestionView & { rows: Row[] },
  options: ExtensionUIDialogOptions,
): Promise<number | undefined> {
  const [lines, notes] = [plainLines(rows), note ? [note] : []];
  const hidden = lines.length - MAX_PLAIN_ROWS;
  const shown = hidden > 0 ? [...lines.slice(0, MAX_PLAIN_ROWS), `… NOT SHOWN: ${count(hidden, "line")}`] : lines;
  const offered = hidden > 0 ? [...choices, SHOW_ALL] : choices;
  const { signal = new AbortController().signal } = options;
  while (!signal.aborted) {
    const at = offered.indexOf((await ui.select([title, ...shown, ...notes].join("\n"), offered, options)) ?? "");
    if (at < choices.length) return at < 0 ? undefined : at;
    const { pageThrough } = await load("pages");
    await pageThrough(ui, signal, title, lines);
  }
  return undefined;
}
