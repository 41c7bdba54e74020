import { count, oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { turnLimitOf } from "../../lib/session/turn-limit.ts";
import { say } from "../../lib/ui/presenter.ts";

const MOST = 1_000_000;

export async function limitTurns(dock: Dock, given: string): Promise<void> {
  const max = /^\d+$/.test(given.trim()) ? Number(given) : 0;
  const valid = max >= 1 && max <= MOST;
  const { pi, ctx } = dock;
  const limit = turnLimitOf(dock);
  // A mistyped limit must not become no limit.
  limit.max = valid ? max : 0;
  const next = ctx.hasUI ? "Send a message to go on." : "Go on with `pi --continue`, or raise the limit.";
  const why = valid
    ? `Stopped after ${count(max, "turn")}, the limit set by --max-turns. ${next}`
    : `--max-turns is "${oneLine(given, 40)}", but must be a whole number from 1 to 1,000,000. Start pi again with one.`;
  let aborting = false;

  limit.onStop = () => {
    pi.appendEntry("drydock:max-turns", { version: 1, turns: limit.used });
    // Print mode itself reports an aborted answer's error, which becomes `why` below.
    if (aborting && ctx.mode === "print") process.exitCode = 1;
    else void say(ctx, why, ctx.hasUI ? "warning" : "error");
  };
  pi.on("input", ({ source, streamingBehavior }) => {
    // Otherwise an extension that prompts the agent in a loop would never reach the limit.
    if (source !== "extension" && !streamingBehavior) limit.restart();
  });
  pi.on("message_end", ({ message }) => {
    if (message.role !== "assistant") return undefined;
    if (aborting) {
      aborting = false;
      return { message: { ...message, stopReason: "aborted", errorMessage: why } };
    }
    // Counted before any `turn_end` handler asks. A failed request is pi's to retry, and is no turn.
    if (message.stopReason !== "error" && message.stopReason !== "aborted") limit.used++;
    return undefined;
  });
  // Every way to continue a run fires this event, after the last turn's results are saved and before the next request
  // is sent.
  pi.on("turn_start", () => {
    aborting = limit.spent;
    if (!limit.mayContinue()) ctx.abort();
  });
  if (!valid) {
    await say(ctx, why, "error");
    if (!ctx.hasUI) pi.on("input", () => ({ action: "handled" }));
  }
}
