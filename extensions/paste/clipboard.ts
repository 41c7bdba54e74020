// Copied files. pi reads image data on every system, but lists files only on macOS.
import { fileURLToPath } from "node:url";
import { getNativeClipboard } from "@earendil-works/pi-tui";
import { programOutput, type System, thisSystem, windowsPaths } from "../../lib/domain/images/desktop.ts";
import { findProgram } from "../../lib/host/programs.ts";
import type { Need } from "../../lib/session/dock.ts";

const FILE_LISTS = ["text/uri-list", "x-special/gnome-copied-files"];

const onWayland = (): boolean => Boolean(process.env.WAYLAND_DISPLAY) || process.env.XDG_SESSION_TYPE === "wayland";

export async function copiedFiles(system: System = thisSystem()): Promise<string[]> {
  if (system === "darwin" || system === "win32") return (await getNativeClipboard()?.getFilePaths?.()) ?? [];
  const wayland = (...args: string[]): Promise<string | undefined> => programOutput("wl-paste", ...args);
  const x11 = (type: string): Promise<string | undefined> =>
    programOutput("xclip", "-selection", "clipboard", "-t", type, "-o");
  // As in pi, a Wayland clipboard that answers is the only one asked: X11's may be stale.
  let files = onWayland() ? await filesIn(await wayland("--list-types"), (type) => wayland("--type", type)) : undefined;
  if (!files && process.env.DISPLAY) files = await filesIn(await x11("TARGETS"), x11);
  if (files?.length || system !== "wsl") return files ?? [];
  return windowsPaths("(Get-Clipboard -Format FileDropList).FullName", system);
}

async function filesIn(
  types: string | undefined,
  read: (type: string) => Promise<string | undefined>,
): Promise<string[] | undefined> {
  if (types === undefined) return undefined;
  const type = FILE_LISTS.find((it) => types.split(/\s+/).includes(it));
  const lines = (type && (await read(type))?.split(/[\r\n\0]+/)) || [];
  // A browser lists the address of a copied picture here, and GNOME a line that says "copy".
  return lines
    .filter((line) => /^file:\/(?!\/)|^file:\/\/(localhost)?\//.test(line))
    .map((line) => fileURLToPath(line));
}

export async function needs(): Promise<Need[]> {
  if (thisSystem() !== "linux" || !(onWayland() || process.env.DISPLAY)) return [];
  const [program, from] = onWayland() ? ["wl-paste", "wl-clipboard"] : ["xclip", "xclip"];
  return (await findProgram(program))
    ? []
    : [{ what: `${program}, to paste copied files`, fix: `Install ${from}.`, optional: true }];
}
