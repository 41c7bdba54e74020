// The user's messages to one lane, from when they are sent until the lane's model has read them.
import { count } from "../../base/text.ts";

const MAX_CHARS = 10_000;
const MAX_UNREAD = 20;

export interface UserMessage {
  text: string;
  /** The lane's model has answered a request that held it. */
  read: boolean;
}

export class Mailbox {
  readonly messages: UserMessage[] = [];
  #listener: ((message: UserMessage) => void) | undefined;

  get unread(): UserMessage[] {
    return this.messages.filter(({ read }) => !read);
  }

  /** Throws if the message cannot be taken. */
  post(text: string): void {
    if (!text) throw new Error("The message is empty.");
    if (text.length > MAX_CHARS)
      throw new Error(`A message may have ${count(MAX_CHARS, "character")}. Put the rest in a file, and name that.`);
    if (this.unread.length >= MAX_UNREAD)
      throw new Error(`The lane has ${MAX_UNREAD} unread messages, which is the limit. Wait, or stop it.`);
    const message = { text, read: false };
    this.messages.push(message);
    this.#listener?.(message);
  }

  /** For the engine. It also hears of the messages that came before it had started. */
  listen(listener: (message: UserMessage) => void): void {
    this.#listener = listener;
    for (const message of this.unread) listener(message);
  }
}
