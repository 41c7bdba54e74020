// What we use of pi's terminal UI beyond its extension API.
import type { CustomEditor, ExtensionUIContext, ModelSelectorComponent } from "@earendil-works/pi-coding-agent";
import { type Component, Container, type TUI } from "@earendil-works/pi-tui";

/** pi saves the clipboard's image under this name, and types the path. */
const CLIPBOARD_IMAGE = /^[^\n]*[\\/]pi-clipboard-[0-9a-f-]{36}\.\w+$/;

export interface PasteHandlers {
  /** The paste key was pressed. `pasteByPi` does what the key usually does. */
  onPasteKey(insert: (text: string) => void, pasteByPi: () => void): void;
  /** pi has saved the clipboard's image, and would now type its path. */
  onImageSaved(insert: (text: string) => void, path: string): void;
}

/** Every screen has this method, but the `TUI` type lacks it. A dialog with the focus has none of an editor's members. */
function focusedEditor(tui: TUI): Partial<CustomEditor> | null {
  return (tui as TUI & { getFocusedComponent(): Partial<CustomEditor> | null }).getFocusedComponent();
}

/** Whether keys go to the prompt editor itself: no dialog has the focus, and no completion list is open. */
export function editorHasKeys(tui: TUI): boolean {
  return focusedEditor(tui)?.isShowingAutocomplete?.() === false;
}

/**
 * Steps into the paste of whichever editor gets a key, until `signal` fires. pi does not export its clipboard readers,
 * warns of a shortcut on its paste key, and has room for one custom editor. This way its bindings, readers and text
 * paste stay in charge.
 */
export function interceptPaste(ui: ExtensionUIContext, handlers: PasteHandlers, signal: AbortSignal): void {
  const tui = screenOf(ui);
  if (!tui) return;
  const patched = new WeakSet<object>();
  const unlisten = ui.onTerminalInput(() => {
    const editor = focusedEditor(tui);
    const { onPasteImage, insertTextAtCursor } = editor ?? {};
    if (!editor || !onPasteImage || !insertTextAtCursor || patched.has(editor)) return undefined;
    patched.add(editor);
    const insert = (text: string): void => {
      insertTextAtCursor.call(editor, text);
      tui.requestRender();
    };
    editor.onPasteImage = () => handlers.onPasteKey(insert, () => onPasteImage.call(editor));
    editor.insertTextAtCursor = (text) =>
      CLIPBOARD_IMAGE.test(text) ? handlers.onImageSaved(insert, text) : insert(text);
    signal.addEventListener("abort", () => Object.assign(editor, { onPasteImage, insertTextAtCursor }));
    return undefined;
  });
  signal.addEventListener("abort", unlisten);
}

/**
 * pi passes the `TUI` only to a component's factory. It calls a widget's factory at once, so we add a widget and remove
 * it again.
 */
export function screenOf(ui: ExtensionUIContext): TUI | undefined {
  let screen: TUI | undefined;
  ui.setWidget("drydock-screen", (tui) => {
    screen = tui;
    return new Container();
  });
  ui.setWidget("drydock-screen", undefined);
  return screen;
}

/** Puts a title into the picker of `/model`, under its top border. */
export function addModelPickerTitle(picker: ModelSelectorComponent, title: Component): void {
  picker.children.splice(1, 0, title);
}

/** pi has no call for its login, so the command is typed. */
export function openLogin(ui: ExtensionUIContext): void {
  ui.setEditorText("/login");
  setImmediate(() => process.stdin.emit("data", "\r"));
}

/**
 * The lines that a dialog can have in the prompt's place before pi cuts it. pi's screen is a list of parts: the
 * conversation, which keeps one line, then messages, status, widgets, the prompt, widgets and the footer.
 */
export function linesLeftForDialog(tui: TUI, width: number): number {
  const [, messages, status, above, , ...below] = tui.children;
  const parts = [messages, status, above, ...below];
  return parts.reduce((left, part) => left - (part?.render(width).length ?? 0), tui.terminal.rows - 1);
}

/** Only the full-screen mode scrolls the conversation itself. */
export function scrollConversation(tui: TUI, lines: number): void {
  (tui as TUI & { scrollBy?(lines: number): void }).scrollBy?.(lines);
}
