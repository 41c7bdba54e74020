// Our part of the terminal's footer: one line. pi would sort the items by name and cut off whatever comes last.
import { truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";
import type { Dock } from "../session/dock.ts";

/** Each item's possible texts, the longest first. An item with no text is not shown. */
export type Statuses = ReadonlyMap<string, readonly string[]>;

const SAFETY = ["permissions", "sandbox"];
/**
 * The items from left to right. When room is short they are shortened, and then dropped, starting from the right. An
 * item not listed here comes last.
 */
const ORDER = [...SAFETY, "scope", "crunch", "goal", "activity", "usage", "tps"];

export function footerLine(statuses: Statuses, columns: number): string {
  const items = [...new Set([...ORDER, ...statuses.keys()])]
    .map((name) => ({ name, forms: [...(statuses.get(name) ?? [])] }))
    .filter(({ forms }) => forms.length > 0);
  const fits = (line: string): boolean => visibleWidth(line) <= columns;
  const line = (gap: string): string => items.map(({ forms }) => forms[0]).join(gap);
  while (items.length > 1 && !fits(items.map(({ forms }) => forms.at(-1)).join(", "))) items.pop();
  let gap = " · ";
  for (const { name, forms } of items.toReversed()) {
    if (SAFETY.includes(name) && !fits(line(gap))) gap = ", ";
    while (forms.length > 1 && !fits(line(gap))) forms.shift();
  }
  return fits(line(gap)) ? line(gap) : truncateToWidth(line(", "), columns, "…");
}

/**
 * Sets an item, or with no text removes it. A terminal that lacks the room shows one of the `shorter` forms, which are
 * words too: an item with no room for a word is left out.
 */
export function setStatus(dock: Dock, name: string, text: string | undefined, ...shorter: string[]): void {
  if (dock.closing.aborted) return;
  const { statuses, draw } = dock.service("footer", () => openFooter(dock));
  if (statuses.get(name)?.[0] === text) return;
  statuses.set(name, text === undefined ? [] : [text, ...shorter]);
  draw(name);
}

interface Footer {
  statuses: Map<string, string[]>;
  draw(changed: string): void;
}

function openFooter(dock: Dock): Footer {
  const statuses = new Map<string, string[]>();
  const { ui, mode } = dock.ctx;
  if (mode !== "tui") {
    // pi clears its own footer when the conversation ends, but tells no RPC client.
    dock.closing.addEventListener("abort", () => {
      for (const [name, forms] of statuses) if (forms.length > 0) ui.setStatus(`drydock-${name}`, undefined);
    });
    return { statuses, draw: (name) => ui.setStatus(`drydock-${name}`, statuses.get(name)?.[0]) };
  }
  let shown = "";
  const draw = (): void => {
    const line = footerLine(statuses, process.stdout.columns || 80);
    if (line !== shown) ui.setStatus("drydock", line || undefined);
    shown = line;
  };
  process.stdout.on("resize", draw);
  dock.closing.addEventListener("abort", () => process.stdout.off("resize", draw));
  return { statuses, draw };
}
