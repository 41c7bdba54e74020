// Long text in plain dialogs, which do not scroll.
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { revealed } from "./question-rows.ts";
import { PI_ROWS } from "./rows.ts";

/** A page's heading, its choices and pi's key hints. */
const PAGE_FRAME_LINES = 7;
/** Measuring text is slow, so a huge row is cut up first. */
const PIECE = /.{1,2000}/gsu;

/** What a dialog's title and choices may fill. */
export interface DialogSize {
  columns: number;
  lines: number;
}

/**
 * The space that a dialog has. A client other than the terminal does its own layout, so it gets a generous fixed size.
 */
export function dialogSize(terminal: boolean): DialogSize {
  if (!terminal) return { columns: 200, lines: 60 };
  const { columns = 80, rows = 24 } = process.stdout;
  return { columns: Math.max(10, columns - 2), lines: rows - PI_ROWS };
}

/** Shows all rows, a page at a time, until the user goes back. */
export async function pageThrough(
  ui: ExtensionUIContext,
  signal: AbortSignal,
  title: string,
  rows: string[],
): Promise<void> {
  const room = dialogSize(false);
  const size = room.lines - PAGE_FRAME_LINES;
  const lines = rows
    .flatMap((row) => revealed(row).replaceAll("\t", "   ").match(PIECE) ?? [""])
    .flatMap((piece) => wrapTextWithAnsi(piece, room.columns));
  const pages = Math.ceil(lines.length / size);
  for (let page = 0; ; ) {
    const moves = [...(page + 1 < pages ? ["Next page"] : []), ...(page > 0 ? ["Previous page"] : [])];
    const head = pages > 1 ? `${title}, page ${page + 1} of ${pages}` : title;
    const body = lines.slice(page * size, (page + 1) * size).join("\n");
    const answer = await ui.select(`${head}\n${body}`, [...moves, "Back"], { signal });
    if (!answer || !moves.includes(answer)) return;
    page += answer === "Next page" ? 1 : -1;
  }
}
