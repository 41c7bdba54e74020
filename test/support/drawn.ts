// pi's real theme and keys, for tests that call a renderer with no terminal.
import { stripVTControlCharacters } from "node:util";
import { initTheme } from "@earendil-works/pi-coding-agent";
import { KeybindingsManager, setKeybindings } from "@earendil-works/pi-tui";

initTheme("dark");
setKeybindings(new KeybindingsManager({ "app.tools.expand": { defaultKeys: "ctrl+o" } }));

export const theme = globalThis[Symbol.for("@earendil-works/pi-coding-agent:theme")];
export const plain = (rows) => rows.map((row) => stripVTControlCharacters(row).trimEnd());
