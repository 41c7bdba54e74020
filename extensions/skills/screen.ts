import { DynamicBorder, type ExtensionContext, type Theme } from "@earendil-works/pi-coding-agent";
import { type Component, matchesKey, truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";
import { oneLine } from "../../lib/base/text.ts";
import { type ListState, selectedAfter, selectListOf } from "../../lib/ui/list.ts";
import type { Checklist, Row } from "./checklist.ts";

const HINTS = ["↑↓ jk move · space toggle · a all off", "n all on · enter save · esc cancel"];
/** Our lines around the rows, and pi's footer. */
const FRAME_LINES = 13;
const MAX_ROWS = 20;
const [SAVE, ALL_OFF, ALL_ON] = ["Save", "Turn all off", "Turn all on"];

/** Lets the user edit the list, and gives whether to save it. */
export function edit(ctx: ExtensionContext, list: Checklist, signal: AbortSignal): Promise<boolean> {
  return ctx.mode === "tui" ? inTerminal(ctx, list) : inDialogs(ctx, list, signal);
}

async function inDialogs(ctx: ExtensionContext, list: Checklist, signal: AbortSignal): Promise<boolean> {
  for (;;) {
    const lines = list.rows.map((row) => list.line(row));
    const picked = await ctx.ui.select(`Skills: ${list.summary()}`, [SAVE, ...lines, ALL_OFF, ALL_ON], { signal });
    const row = list.rows[lines.indexOf(picked ?? "")];
    if (row) list.toggle(row);
    else if (picked === ALL_OFF) list.disabled = "ALL";
    else if (picked === ALL_ON) list.disabled = [];
    else return picked === SAVE;
  }
}

function inTerminal(ctx: ExtensionContext, list: Checklist): Promise<boolean> {
  return ctx.ui.custom<boolean>((tui, theme, keys, done): Component => {
    const { length } = list.rows;
    let at = 0;
    const state = (): ListState<Row> => ({
      items: list.rows,
      selected: at,
      height: Math.max(3, Math.min(MAX_ROWS, tui.terminal.rows - FRAME_LINES)),
      label: labelsOf(list, theme),
    });
    return {
      capturesViewportInput: true,
      render: (width) => draw(list, state(), theme, width),
      handleInput(data) {
        if (keys.matches(data, "tui.select.confirm")) return done(true);
        if (keys.matches(data, "tui.select.cancel")) return done(false);
        if (matchesKey(data, "k")) at = (at + length - 1) % length;
        else if (matchesKey(data, "j")) at = (at + 1) % length;
        else if (matchesKey(data, "space")) list.toggle(list.rows[at] as Row);
        else if (matchesKey(data, "a")) list.disabled = "ALL";
        else if (matchesKey(data, "n")) list.disabled = [];
        else at = selectedAfter(state(), data);
        tui.requestRender();
      },
      invalidate() {},
    };
  });
}

/** A box, a name and a cost, in columns. A long name is cut so that the cost still shows. */
function labelsOf(list: Checklist, theme: Theme): ListState<Row>["label"] {
  const widest = (text: (row: Row) => string): number => Math.max(...list.rows.map((row) => visibleWidth(text(row))));
  const boxAndName = (row: Row): string => `${list.box(row)} ${oneLine(row.name)}`;
  const [names, costs] = [widest(boxAndName), widest((row) => list.cost(row))];
  return (row, width) => {
    const name = truncateToWidth(boxAndName(row), Math.max(8, Math.min(names, width - costs - 2)), "…", true);
    return `${name}  ${theme.fg("muted", list.cost(row).padStart(costs))}`;
  };
}

function draw(list: Checklist, state: ListState<Row>, theme: Theme, width: number): string[] {
  const hints = visibleWidth(HINTS.join(" · ")) < width ? [HINTS.join(" · ")] : HINTS;
  const lines = [
    theme.fg("accent", theme.bold(`Skills: ${list.summary()}`)),
    ...selectListOf(state).render(width),
    theme.fg("muted", oneLine(list.rows[state.selected]?.description ?? "", 400)),
    ...hints.map((hint) => theme.fg("dim", hint)),
  ];
  const border = new DynamicBorder((text) => theme.fg("border", text)).render(width);
  return [...border, ...lines.map((line) => truncateToWidth(` ${line}`, width, "…")), ...border];
}
