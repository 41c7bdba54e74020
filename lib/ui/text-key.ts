import { decodeKittyPrintable } from "@earendil-works/pi-tui";
import { digitOf } from "./digits.ts";

const PASTE = "\x1b[200~";

/** Whether the key would put text into a prompt: a character or a paste. */
export function isText(key: string): boolean {
  return key.startsWith(PASTE) || digitOf(key) !== undefined || /^\P{Cc}/u.test(decodeKittyPrintable(key) ?? key);
}
