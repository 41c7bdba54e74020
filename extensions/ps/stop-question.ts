// The question that the `/ps` screen puts before it stops another project's server. No is selected.
import type { Theme } from "@earendil-works/pi-coding-agent";
import { matchesKey, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { KEEP, STOP, stopQuestion } from "../../lib/domain/dev/project.ts";
import { type ListState, selectedAfter, selectListOf } from "../../lib/ui/list.ts";
import type { Item } from "../../lib/work/activity/item.ts";

export class StopQuestion {
  readonly item: Item;
  readonly #choices: ListState<string> = { items: [KEEP, STOP], selected: 0, height: 2, label: (text) => text };

  constructor(item: Item) {
    this.item = item;
  }

  /** Gives the answer, if this key is one. */
  handleInput(data: string): boolean | undefined {
    if (matchesKey(data, "enter")) return this.#choices.items[this.#choices.selected] === STOP;
    if (matchesKey(data, "escape") || matchesKey(data, "ctrl+c") || matchesKey(data, "q")) return false;
    this.#choices.selected = selectedAfter(this.#choices, data);
    return undefined;
  }

  render(theme: Theme, width: number): string[] {
    const [head = "", why = ""] = stopQuestion(this.item.title, `${this.item.project?.folder}`).split("\n");
    return [
      ...wrapTextWithAnsi(theme.fg("warning", theme.bold(head)), width),
      ...wrapTextWithAnsi(why, width),
      "",
      ...selectListOf(this.#choices).render(width),
    ];
  }
}
