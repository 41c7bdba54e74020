// The three lines of the first start. They are a widget: pi's next notice would replace a notice, and the session would keep an entry.
import { accessSync, constants, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { getKeybindings, truncateToWidth } from "@earendil-works/pi-tui";
import { dataPath } from "../../lib/host/data-path.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { adviceFor, readSituation, SIGN_IN } from "./first-step.ts";

const WIDGET = "drydock-welcome";
/** The advice is still to be followed after these. */
const PREPARES = /^\/(login|model)\b/;

/** The start does not wait for git, and no failure of a greeting is worth an error. */
export function startWelcome(dock: Dock, ctx: ExtensionContext): void {
  if (ctx.mode === "tui") void dock.hold(welcome(dock, ctx).catch(() => {}));
}

/** Where it cannot be noted as shown it is not shown, since it would then come at every start. */
async function welcome(dock: Dock, ctx: ExtensionContext): Promise<void> {
  const marker = dataPath("drydock", "welcomed");
  const canNote = succeeds(() => {
    mkdirSync(dirname(marker), { recursive: true, mode: 0o700 });
    accessSync(dirname(marker), constants.W_OK);
  });
  if (!canNote) return;
  const advice = adviceFor(await readSituation(ctx.cwd, dock.closing), dock.features);
  if (dock.closing.aborted || !succeeds(() => writeFileSync(marker, "", { flag: "wx", mode: 0o600 }))) return;
  ctx.ui.setWidget(WIDGET, (_tui, theme) => ({
    invalidate(): void {},
    render(width: number): string[] {
      if (dock.closing.aborted) return [];
      const signedIn = ctx.model && ctx.modelRegistry.hasConfiguredAuth(ctx.model);
      const lines = [
        `${theme.bold("pi-drydock is installed.")} ${signedIn ? advice.found : SIGN_IN}`,
        advice.next,
        "`/drydock` shows what else it can do. `/drydock setup` asks a few questions.",
      ];
      const paint = (line: string): string =>
        line
          .split("`")
          .map((part, index) => theme.fg(index % 2 ? "accent" : "text", part))
          .join("");
      return lines.map((line) => truncateToWidth(` ${paint(line)}`, width, "…"));
    },
  }));
  const unlisten = ctx.ui.onTerminalInput((key) => {
    if (dock.closing.aborted || !getKeybindings().matches(key, "tui.input.submit")) return undefined;
    const typed = ctx.ui.getEditorText().trim();
    if (!typed || PREPARES.test(typed)) return undefined;
    ctx.ui.setWidget(WIDGET, undefined);
    unlisten();
    return undefined;
  });
  dock.closing.addEventListener("abort", unlisten);
}

function succeeds(action: () => void): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}
