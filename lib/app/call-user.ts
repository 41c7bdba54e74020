// Calls the user: in the terminal, or by their own command. It loads at the first wait or work that was long.
import { exec } from "node:child_process";
import { homedir } from "node:os";
import { basename } from "node:path";
import { duration, oneLine } from "../base/text.ts";
import { goalOn } from "../domain/goal.ts";
import { onUserAtTerminal, restoreTitle, ring, usualTitle } from "../host/notification.ts";
import type { Dock } from "../session/dock.ts";
import { attentionOf, type Caller } from "../ui/attention.ts";
import { say } from "../ui/presenter.ts";
import type { Activity } from "../work/activity/activity.ts";
import { secretGuard } from "../work/secrets/guard.ts";

const MAX_CHARS = 200;
const COMMAND_MS = 10_000;

export function callerOf(dock: Dock): Caller {
  return dock.service("caller", () => new UserCaller(dock));
}

class UserCaller implements Caller {
  readonly #dock: Dock;
  #restoreTitle: (() => void) | undefined;
  #hasWarned = false;

  constructor(dock: Dock) {
    this.#dock = dock;
    dock.closing.addEventListener("abort", () => this.#restoreTitle?.());
  }

  call(text: string): () => void {
    const { settings, ctx, closing } = this.#dock;
    const { enabled, command } = settings.notify;
    if (enabled && command.trim()) void this.#dock.hold(this.#run(command, this.#lineOf(text)));
    else if (enabled && ctx.mode === "tui" && !closing.aborted) return this.#ring(this.#lineOf(text));
    return () => {};
  }

  endWork(text?: string): void {
    const attention = attentionOf(this.#dock);
    if (!attention?.since) return;
    attention.outcome = text ?? attention.outcome;
    if ([...attention.holds].some((holds) => holds()) || this.#modelGoesOn()) return;
    const { since, called, outcome = this.#endOfTurn() } = attention;
    Object.assign(attention, { since: undefined, called: false, outcome: undefined });
    if (!called) this.call(`${outcome} (after ${duration(Date.now() - since)})`);
  }

  #modelGoesOn(): boolean {
    const { ctx } = this.#dock;
    if (!ctx.isIdle() || goalOn(ctx.sessionManager.getBranch())?.status === "active") return true;
    return this.#dock.find<Activity>("activity")?.willWakeModel === true;
  }

  #endOfTurn(): string {
    const last = this.#dock.ctx.sessionManager.getBranch().findLast((it) => it.type === "message")?.message;
    return last?.role === "assistant" && last.stopReason === "error" ? "The model failed" : "The agent has finished";
  }

  #lineOf(text: string): string {
    return oneLine(secretGuard(this.#dock).mask(`${text} - ${basename(this.#dock.ctx.cwd)}`), MAX_CHARS);
  }

  #ring(line: string): () => void {
    this.#restoreTitle?.();
    const { ctx } = this.#dock;
    const usual = oneLine(usualTitle(ctx.cwd, ctx.sessionManager.getSessionName()));
    const restore = (): void => {
      if (this.#restoreTitle !== restore) return;
      this.#restoreTitle = undefined;
      unlisten();
      restoreTitle(usual);
    };
    const unlisten = onUserAtTerminal(restore);
    this.#restoreTitle = restore;
    ring(line);
    return restore;
  }

  /** It runs in the home folder, so that no file of a project stands in for a program or a module. */
  async #run(command: string, line: string): Promise<void> {
    const env = { ...process.env, PI_DRYDOCK_MESSAGE: line };
    const failure = await new Promise<string | undefined>((resolve) => {
      const child = exec(
        command,
        { cwd: homedir(), env, timeout: COMMAND_MS, killSignal: "SIGKILL" },
        (error, _, err) =>
          resolve(
            error ? (error.killed ? `it ran over ${duration(COMMAND_MS)}` : err || `code ${error.code}`) : undefined,
          ),
      );
      child.stdin?.on("error", () => {}).end(`${line}\n`);
    });
    if (!failure || this.#hasWarned) return;
    this.#hasWarned = true;
    const why = oneLine(secretGuard(this.#dock).mask(failure));
    await say(this.#dock.ctx, `drydock.notify.command failed: ${why}. Check it in your settings.json.`, "warning");
  }
}
