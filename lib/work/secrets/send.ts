// The ways by which a feature adds to the conversation.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Dock } from "../../session/dock.ts";
import { noteCommand } from "../../session/user-input.ts";
import { secretGuard } from "./guard.ts";

/** pi's `sendMessage`, with the secrets in the message's text and details masked. */
export function sendMasked(dock: Dock, ...[message, options]: Parameters<ExtensionAPI["sendMessage"]>): void {
  dock.pi.sendMessage(secretGuard(dock).maskAll(message), options);
}

/** `noteCommand`, with the secrets in what was typed masked. */
export function noteMasked(dock: Dock, command: string, title = command): void {
  const { mask } = secretGuard(dock);
  noteCommand(dock, mask(command), mask(title));
}
