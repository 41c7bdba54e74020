// One open entry: its Info tab and a tab for each log.
import type { Theme } from "@earendil-works/pi-coding-agent";
import { matchesKey, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { oneLine } from "../../lib/base/text.ts";
import { stepOf, Viewport } from "../../lib/ui/viewport.ts";
import type { Item } from "../../lib/work/activity/item.ts";
import { infoOf, type Mask } from "./describe.ts";
import type { FindSecrets } from "./masked-line.ts";
import { LogPager, type Window } from "./pager.ts";

export class OpenEntry {
  readonly #item: Item;
  readonly #mask: Mask;
  readonly #findSecrets: FindSecrets;
  readonly #pagers = new Map<string, LogPager>();
  readonly #infoView = new Viewport();
  #tab = 0;
  #height = 1;

  constructor(item: Item, mask: Mask, findSecrets: FindSecrets) {
    this.#findSecrets = findSecrets;
    this.#mask = mask;
    this.#item = item;
  }

  handleInput(data: string): void {
    const tabs = Object.keys(this.#item.logs ?? {}).length + 1;
    const step = stepOf(data, this.#height);
    const pager = this.#pager();
    if (matchesKey(data, "right") || matchesKey(data, "tab")) this.#tab = (this.#tab + 1) % tabs;
    else if (matchesKey(data, "left") || matchesKey(data, "shift+tab")) this.#tab = (this.#tab + tabs - 1) % tabs;
    else if (!pager) this.#scrollInfo(step);
    else if (Number.isFinite(step)) pager.scroll(step);
    else pager.jump(step < 0 ? "start" : "end");
  }

  /** Always `height` lines, so that the screen does not jump as output arrives. */
  render(theme: Theme, width: number, height: number, state?: string): string[] {
    this.#height = Math.max(1, height - 1);
    const atEnd = state === "ended" ? "end" : "following";
    const { rows, status } =
      this.#pager()?.read(width, this.#height, atEnd, state === "ended") ?? this.#info(width, state);
    const tabs = ["Info", ...Object.keys(this.#item.logs ?? {})].map((name, index) =>
      index === this.#tab ? theme.fg("accent", theme.bold(`[${oneLine(name)}]`)) : theme.fg("muted", oneLine(name)),
    );
    const body = Array.from({ length: this.#height }, (_, index) => rows[index] ?? "");
    return [[...tabs, theme.fg("dim", status)].join(" "), ...body];
  }

  #pager(): LogPager | undefined {
    const path = Object.values(this.#item.logs ?? {})[this.#tab - 1];
    if (path === undefined) return undefined;
    if (!this.#pagers.has(path)) this.#pagers.set(path, new LogPager(path, this.#findSecrets));
    return this.#pagers.get(path);
  }

  #scrollInfo(step: number): void {
    if (step === Infinity) this.#infoView.scrollToEnd();
    else if (step === -Infinity) this.#infoView.scrollToStart();
    else this.#infoView.scrollBy(step);
  }

  #info(width: number, state?: string): Window {
    const { rows, below } = this.#infoView.clip(
      wrapTextWithAnsi(infoOf(this.#mask, this.#item, state), width),
      this.#height,
    );
    return { rows, status: below > 0 ? `↓ ${below}` : "" };
  }
}
