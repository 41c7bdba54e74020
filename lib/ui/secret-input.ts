// Asking for a password or a token without showing it.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Component, Input, Text } from "@earendil-works/pi-tui";
import { stripControls } from "../base/text.ts";
import { IN_EDITOR } from "./editor.ts";

/**
 * Gives the text as typed, or nothing if the user cancels. Call it inside `queueDialog`. An RPC client has no hidden
 * field, so it gets a plain one that says so.
 */
export function askSecret(ctx: ExtensionContext, title: string, signal?: AbortSignal): Promise<string | undefined> {
  if (signal?.aborted) return Promise.resolve(undefined);
  // The Agent Client Protocol forbids asking for secrets, because an editor may log or keep what is typed in a form.
  if (IN_EDITOR in ctx.ui)
    throw new Error("A secret cannot be typed in an editor. Run this command in pi in a terminal.");
  if (ctx.mode !== "tui") return ctx.ui.input(`${title} (visible as you type)`, "", { signal });
  return ctx.ui.custom<string | undefined>((tui, theme, _keys, done): Component & { dispose(): void } => {
    // `field` handles editing and pasting, and is never drawn. `dots` is drawn in its place.
    const [field, dots] = [new Input(), new Input()];
    const cancel = (): void => done(undefined);
    field.onSubmit = done;
    field.onEscape = cancel;
    signal?.addEventListener("abort", cancel);
    const heading = new Text(theme.fg("accent", stripControls(title)), 1, 1);
    const hint = new Text(theme.fg("dim", "hidden as you type · enter submit · escape cancel"), 1, 1);
    return {
      render: (width) => [heading, dots, hint].flatMap((part) => part.render(width)),
      handleInput(data) {
        field.handleInput(data);
        dots.setValue("•".repeat([...field.getValue()].length));
        tui.requestRender();
      },
      invalidate() {},
      dispose: () => signal?.removeEventListener("abort", cancel),
    };
  });
}
