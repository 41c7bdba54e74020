// What our tools give back passes the guard, whether the model called them or our own code did.
import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { Dock } from "../../session/dock.ts";
import { secretGuard } from "./guard.ts";

type Execute = ToolDefinition["execute"];

export async function executeMasked(
  dock: Dock,
  execute: Execute,
  ...[id, input, signal, onUpdate, ctx]: Parameters<Execute>
): ReturnType<Execute> {
  const whileRunning = onUpdate && secretGuard(dock);
  // The call may itself have saved a login.
  const masked = <T>(value: T): T => secretGuard(dock).maskAll(value);
  try {
    return masked(
      await execute(id, input, signal, whileRunning && ((update) => onUpdate(whileRunning.maskAll(update))), ctx),
    );
  } catch (error) {
    const message = error instanceof Error && masked(error.message);
    if (error instanceof Error && message !== error.message)
      Object.defineProperty(error, "message", { value: message });
    throw error;
  }
}
