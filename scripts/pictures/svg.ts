// Draws a screen from `tmux capture-pane -e` as a terminal window in SVG.
import { visibleWidth } from "@earendil-works/pi-tui";
import { escapeUTF8 } from "entities";
import type { Run } from "./ansi.ts";

const [FONT_SIZE, CELL_WIDTH, CELL_HEIGHT, BASELINE] = [15, 9, 20, 15];
const [MARGIN, TITLE_HEIGHT] = [16, 36];
const FONTS = "ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', monospace";
const [TEXT, BACKGROUND, TITLE_TEXT, TITLE_BACKGROUND] = ["#dcdfe4", "#16181d", "#a9b0bb", "#282c34"];

/** Words of ASCII, or repeats of one other character, which may come from a font of another width. */
const PIECE = /[!-~]+(?: [!-~]+)*|([^ ])\1*\p{M}*/gu;

const xOf = (column: number): number => MARGIN + column * CELL_WIDTH;
const yOf = (row: number): number => TITLE_HEIGHT + MARGIN / 2 + row * CELL_HEIGHT;

function background({ text, row, column, style }: Run): string[] {
  const fill = style.inverse ? (style.colour ?? TEXT) : style.background;
  if (!fill) return [];
  const width = visibleWidth(text) * CELL_WIDTH;
  return [`<rect x="${xOf(column)}" y="${yOf(row)}" width="${width}" height="${CELL_HEIGHT}" fill="${fill}"/>`];
}

/** `textLength` holds each piece to its cells, whatever the reader's font. */
function letters({ text, row, column, style }: Run): string[] {
  const fill = style.inverse ? (style.background ?? BACKGROUND) : (style.colour ?? TEXT);
  const lines = [style.underline && "underline", style.struck && "line-through"].filter(Boolean).join(" ");
  const look = [
    `fill="${fill}"`,
    style.bold && 'font-weight="bold"',
    style.dim && 'opacity="0.6"',
    style.italic && 'font-style="italic"',
    lines && `text-decoration="${lines}"`,
  ].filter(Boolean);
  return [...text.matchAll(PIECE)].map(({ 0: piece, index }) => {
    const place = `x="${xOf(column + visibleWidth(text.slice(0, index)))}" y="${yOf(row) + BASELINE}"`;
    const fit = `textLength="${visibleWidth(piece) * CELL_WIDTH}" lengthAdjust="spacingAndGlyphs"`;
    return `<text ${place} ${fit} ${look.join(" ")}>${escapeUTF8(piece)}</text>`;
  });
}

export function drawScreen(runs: Run[], columns: number, title: string): string {
  const rows = Math.max(0, ...runs.filter(({ text }) => text.trim()).map(({ row }) => row + 1));
  const [width, height] = [xOf(columns) + MARGIN, yOf(rows) + MARGIN / 2];
  const size = `width="${width}" height="${height}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} viewBox="0 0 ${width} ${height}" font-family="${FONTS}" font-size="${FONT_SIZE}" style="font-variant-ligatures:none">
<title>${escapeUTF8(title)}</title>
<rect ${size} rx="8" fill="${BACKGROUND}"/>
<path d="M0 ${TITLE_HEIGHT}V8a8 8 0 0 1 8-8H${width - 8}a8 8 0 0 1 8 8V${TITLE_HEIGHT}z" fill="${TITLE_BACKGROUND}"/>
<text x="${width / 2}" y="23" text-anchor="middle" font-size="13" fill="${TITLE_TEXT}">${escapeUTF8(title)}</text>
<g shape-rendering="crispEdges">
${runs.flatMap(background).join("\n")}
</g>
${runs.flatMap(letters).join("\n")}
</svg>
`;
}
