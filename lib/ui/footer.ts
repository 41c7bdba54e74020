// Our part of the terminal's footer: one line. pi would sort the items by name and cut off whatever comes last.
import { truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";
import type { Dock } from "../session/dock.ts";

/** For each item its forms, the longest first. An item with none is not shown. */
export type Statuses = ReadonlyMap<string, readonly string[]>;

const SAFETY = ["permissions", "sandbox"];
/** From left to right. Items shorten, and then leave, from the right. One that is not named comes last. */
const ORDER = [...SAFETY, "scope", "crunch", "goal", "activity", "usage", "tps"];

export function footerLine(statuses: Statuses, columns: number): string {
  const items = [...new Set([...ORDER, ...statuses.keys()])]
    .map((name) => ({ name, forms: [...(statuses.get(name) ?? [])] }))
    .filter(({ forms }) => forms.length > 0);
  const fits = (line: string): boolean => visibleWidth(line) <= columns;
  const line = (gap: string): string => items.map(({ forms }) => forms[0]).join(gap);
  while (items.length > 1 && !fits(items.map(({ forms }) => forms.at(-1)).join(" "))) items.pop();
  let gap = " · ";
  for (const { name, forms } of items.toReversed()) {
    if (SAFETY.includes(name) && !fits(line(gap))) gap = " ";
    while (forms.length > 1 && !fits(line(gap))) forms.shift();
  }
  return fits(line(gap)) ? line(gap) : truncateToWidth(line(" "), columns, "…");
}

/** Gives the function that draws `statuses` as they are then. A resize draws them too. */
export function openFooter(dock: Dock, statuses: Statuses): () => void {
  let shown = "";
  const draw = (): void => {
    if (dock.closing.aborted) return;
    const line = footerLine(statuses, process.stdout.columns || 80);
    if (line !== shown) dock.ctx.ui.setStatus("drydock", line || undefined);
    shown = line;
  };
  if (!dock.closing.aborted) process.stdout.on("resize", draw);
  dock.closing.addEventListener("abort", () => process.stdout.off("resize", draw));
  return draw;
}
