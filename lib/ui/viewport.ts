import { Container, matchesKey, ScrollView } from "@earendil-works/pi-tui";

/** How many rows a key moves by. Home and End are infinite. */
export function stepOf(data: string, page: number): number {
  if (matchesKey(data, "up") || matchesKey(data, "k")) return -1;
  if (matchesKey(data, "down") || matchesKey(data, "j")) return 1;
  if (matchesKey(data, "pageUp") || matchesKey(data, "b")) return -page;
  if (matchesKey(data, "pageDown") || matchesKey(data, "space")) return page;
  if (matchesKey(data, "home") || matchesKey(data, "g")) return -Infinity;
  return matchesKey(data, "end") || matchesKey(data, "shift+g") ? Infinity : 0;
}

/** pi's `ScrollView` for a custom screen. pi lays out only its own views, so the screen gives the rows and the height. */
export class Viewport extends ScrollView {
  constructor() {
    super(new Container());
  }

  /** The rows that show at the scroll position, and how many are hidden above and below them. */
  clip<T>(rows: T[], height: number): { rows: T[]; above: number; below: number } {
    // pi draws a custom screen again after each key, so scrolling need not ask for it.
    this.updateLayout(rows.length, height, () => {});
    const above = this.scrollTop;
    return { rows: rows.slice(above, above + height), above, below: Math.max(0, rows.length - above - height) };
  }
}
