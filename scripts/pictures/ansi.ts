// Reads the colours and styles of a screen from `tmux capture-pane -e`.
import { visibleWidth } from "@earendil-works/pi-tui";

type Flag = "bold" | "dim" | "italic" | "underline" | "inverse" | "struck";

export interface Style extends Partial<Record<Flag, boolean>> {
  colour?: string;
  background?: string;
}

/** Text of one style within a row. */
export interface Run {
  text: string;
  row: number;
  column: number;
  style: Style;
}

const SWITCHES: Record<number, Style> = {
  1: { bold: true },
  2: { dim: true },
  3: { italic: true },
  4: { underline: true },
  7: { inverse: true },
  9: { struck: true },
  22: { bold: false, dim: false },
  23: { italic: false },
  24: { underline: false },
  27: { inverse: false },
  29: { struck: false },
  39: { colour: undefined },
  49: { background: undefined },
};

/** The 16 colours that each terminal chooses for itself. */
const NAMED = [
  ...["#282c34", "#e06c75", "#98c379", "#e5c07b", "#61afef", "#c678dd", "#56b6c2", "#abb2bf"],
  ...["#7f848e", "#ff7b86", "#b1e18b", "#efcb85", "#67cdff", "#e48bff", "#63d4e0", "#ffffff"],
];

const ESC = "\x1b";
const LINK = new RegExp(`${ESC}\\]8;.*?${ESC}\\\\`, "g");
const TOKEN = new RegExp(`${ESC}\\[([\\d;:]*)m|\n|[^${ESC}\n]+`, "g");

const hex = (parts: number[]): string => `#${Buffer.from(parts).toString("hex")}`;

/** One of xterm's 256: the named ones, a cube of 6 levels, then greys. */
function numbered(index: number): string {
  if (index >= 232) return hex(Array(3).fill(8 + (index - 232) * 10));
  const levels = [36, 6, 1].map((step) => Math.floor((index - 16) / step) % 6);
  return NAMED[index] ?? hex(levels.map((level) => level && 55 + level * 40));
}

function restyle(before: Style, codes: number[]): Style {
  let style = before;
  for (let code = codes.shift(); code !== undefined; code = codes.shift()) {
    const [tens, ones] = [Math.floor(code / 10), code % 10];
    const side = tens === 3 || tens === 9 ? "colour" : "background";
    if (code === 0) style = {};
    else if (code === 38 || code === 48) {
      style = { ...style, [side]: codes.shift() === 2 ? hex(codes.splice(0, 3)) : numbered(codes.shift() ?? 0) };
    } else if ([3, 4, 9, 10].includes(tens) && ones < 8) style = { ...style, [side]: NAMED[ones + (tens > 4 ? 8 : 0)] };
    else style = { ...style, ...SWITCHES[code] };
  }
  return style;
}

/** A style lasts over the end of a row, as tmux writes it. */
export function readScreen(screen: string): Run[] {
  const runs: Run[] = [];
  let [row, column] = [0, 0];
  let style: Style = {};
  for (const [text, codes] of screen.replace(LINK, "").matchAll(TOKEN)) {
    if (codes !== undefined) style = restyle(style, codes.split(";").map(Number));
    else if (text === "\n") [row, column] = [row + 1, 0];
    else {
      runs.push({ text, row, column, style });
      column += visibleWidth(text);
    }
  }
  return runs;
}
