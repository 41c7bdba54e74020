// Waiting for a model or for git in a way that the user can stop.

import { BorderedLoader } from "@earendil-works/pi-coding-agent";
import type { Dock } from "../../session/dock.ts";
import { queueDialog } from "../../ui/dialogs.ts";
import { editorOf } from "../../ui/editor.ts";
import { sandboxOf } from "../../work/sandbox/state.ts";
import { commitStaged, type Outcome, signsCommits } from "./commit.ts";
import type { Staged } from "./staged.ts";

/** An RPC client is not told when a dialog is withdrawn, so quick work shows none. */
const OFFER_STOP_MS = 5000;

/** Runs `work` behind a spinner that Esc stops. Once it is stopped, any failure becomes an `AbortError`. */
export async function stoppable<T>(dock: Dock, label: string, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const [stop, over] = [new AbortController(), new AbortController()];
  const signal = AbortSignal.any([editorOf(dock)?.cancelled ?? [], stop.signal, dock.closing].flat());
  const { mode, hasUI } = dock.ctx;
  const spin = (): Promise<unknown> =>
    queueDialog(
      dock,
      over.signal,
      (ui, ended) =>
        ui.custom<void>((tui, theme, _keys, done) => {
          ended.addEventListener("abort", () => done());
          const loader = new BorderedLoader(tui, theme, label);
          loader.onAbort = (): void => stop.abort();
          return loader;
        }),
      { asks: false },
    );
  const offer = async (): Promise<void> => {
    const answer = await queueDialog(dock, over.signal, (ui, ended) => ui.select(label, ["Stop"], { signal: ended }), {
      asks: false,
    });
    if (answer === "Stop") stop.abort();
  };
  const shown = mode === "tui" ? spin() : undefined;
  const timer = hasUI && mode !== "tui" && !editorOf(dock) ? setTimeout(offer, OFFER_STOP_MS) : undefined;
  try {
    return await dock.hold(work(signal));
  } catch (error) {
    throw signal.aborted ? new DOMException("Cancelled.", { name: "AbortError", cause: error }) : error;
  } finally {
    clearTimeout(timer);
    over.abort();
    await shown;
  }
}

/** `commitStaged` while the user watches. A signer may ask for a passphrase, so it gets the terminal itself. */
export async function commitOnScreen(dock: Dock, staged: Staged, message: string): Promise<Outcome> {
  if (dock.ctx.mode !== "tui" || !(await signsCommits(staged.root))) {
    return stoppable(dock, "Committing…", (signal) =>
      commitStaged(staged, message, { signal, sandbox: sandboxOf(dock) }),
    );
  }
  let outcome: Promise<Outcome> | undefined;
  await queueDialog(
    dock,
    undefined,
    (ui) =>
      ui.custom<void>(async (tui, _theme, _keys, done) => {
        const stop = new AbortController();
        // Ctrl+C now signals pi as well as git.
        const interrupt = (): void => stop.abort();
        process.on("SIGINT", interrupt);
        tui.stop();
        // GnuPG's prompt belongs to its agent, so it outlives Ctrl+C and would go on reading the keys.
        process.stdout.write("\nCommitting and signing. Ctrl+C cancels.\nAt a GnuPG prompt, use its Cancel instead.\n");
        const signal = AbortSignal.any([stop.signal, dock.closing]);
        outcome = dock.hold(commitStaged(staged, message, { signal, terminal: true, sandbox: sandboxOf(dock) }));
        await Promise.allSettled([outcome]);
        if (!dock.closing.aborted) {
          tui.start();
          tui.requestRender(true);
        }
        process.off("SIGINT", interrupt);
        done();
        return { render: (): string[] => [], invalidate: (): void => {} };
      }),
    { asks: "Sign the commit" },
  );
  return outcome ?? { kind: "stopped" };
}
