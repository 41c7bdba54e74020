// The field of the `/ps` screen in which the user types a message to a lane, and the line that says how it went.
import type { Theme } from "@earendil-works/pi-coding-agent";
import { Input, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { messageOf } from "../../lib/base/text.ts";
import type { Item } from "../../lib/work/activity/item.ts";
import { nameOf, SENT } from "./describe.ts";
import type { RunningList } from "./running-list.ts";

export class Composer {
  readonly #running: RunningList;
  #draft: { item: Item; field: Input } | undefined;
  #notice: string | undefined;

  constructor(running: RunningList) {
    this.#running = running;
  }

  get isOpen(): boolean {
    return this.#draft !== undefined;
  }

  open(item: Item): void {
    this.#notice = this.#running.whyNoMessage(item);
    if (this.#notice) return;
    const field = new Input();
    field.onSubmit = (text) => this.#send(item, text);
    field.onEscape = () => {
      this.#draft = undefined;
    };
    this.#draft = { item, field };
  }

  clearNotice(): void {
    this.#notice = undefined;
  }

  handleInput(data: string): void {
    this.#draft?.field.handleInput(data);
  }

  render(theme: Theme, width: number, focused: boolean): string[] {
    const tone = this.#notice === SENT ? "success" : "warning";
    const notice = this.#notice ? wrapTextWithAnsi(this.#notice, width).map((line) => theme.fg(tone, line)) : [];
    if (!this.#draft) return notice;
    const { item, field } = this.#draft;
    field.focused = focused;
    return [theme.fg("accent", `Message to ${nameOf(this.#running.mask, item)}`), ...field.render(width), ...notice];
  }

  /** A message that was not taken stays in the field. */
  #send(item: Item, text: string): void {
    try {
      this.#running.send(item, text);
      this.#draft = undefined;
      this.#notice = SENT;
    } catch (error) {
      this.#notice = messageOf(error);
    }
  }
}
