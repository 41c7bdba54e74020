// The calls of the conversation's current message, and stopping them all.

import type { ToolCall } from "@earendil-works/pi-ai";
import { count, listSome, oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { gateOf } from "../../lib/work/gate/gate.ts";
import { sendMasked } from "../../lib/work/secrets/send.ts";
import { reconsider, STOPPED } from "./prompt.ts";

const MAX_LISTED = 8;

export type State = "approved" | "rejected" | "written" | "failed";

const isChange = (tool: string): boolean => tool === "edit" || tool === "write";

export class Batch {
  readonly #dock: Dock;
  readonly #states = new Map<string, { path: string; state: State }>();
  #stop: { path: string; feedback: string } | undefined;

  constructor(dock: Dock) {
    this.#dock = dock;
    gateOf(dock).addRule({
      name: "crunch-stop",
      wants: ({ lane }) => this.isStopped && !lane,
      judge: () => ({ outcome: "block", reason: STOPPED, terminate: true }),
    });
    // pi ends a run on `terminate` only if every call said so, which an earlier call or a script has not.
    dock.pi.on("turn_start", (_event, ctx) => (this.isStopped ? ctx.abort() : this.#states.clear()));
    dock.pi.on("agent_settled", () => this.#settled());
  }

  get isStopped(): boolean {
    return this.#stop !== undefined;
  }

  stop(path: string, feedback: string): void {
    this.#stop = { path, feedback };
  }

  mark(id: string, path: string, state: State): void {
    this.#states.set(id, { path, state });
  }

  calls(): ToolCall[] {
    const entry = this.#dock.ctx.sessionManager
      .getBranch()
      .findLast((it) => it.type === "message" && it.message.role === "assistant");
    if (entry?.type !== "message" || entry.message.role !== "assistant") return [];
    return entry.message.content.filter((part) => part.type === "toolCall");
  }

  /** What else the message holds, for the dialog. */
  others(id: string): string[] {
    const calls = this.calls();
    const here = calls.findIndex((call) => call.id === id);
    const changes = calls.flatMap((call, at) => {
      if (at === here || !isChange(call.name)) return [];
      // An earlier call that was never reviewed was blocked, or could not be applied.
      const state = this.#states.get(call.id)?.state ?? (at < here ? "not applied" : "waiting");
      return [`${oneLine(String(call.arguments.path ?? call.arguments.file_path ?? call.name), 60)} (${state})`];
    });
    const tools = calls.filter((call, at) => at !== here && !isChange(call.name)).length;
    const parts = [listSome(changes, MAX_LISTED), tools > 0 ? count(tools, "other tool call") : ""].filter(Boolean);
    return parts.length > 0 ? [`Also in this message: ${parts.join("; ")}.`] : [];
  }

  #settled(): void {
    const stop = this.#stop;
    this.#stop = undefined;
    if (!stop?.feedback || this.#dock.closing.aborted) return;
    const written = [...this.#states.values()].flatMap(({ path, state }) => (state === "written" ? [path] : []));
    const content = reconsider(stop.path, stop.feedback, [...new Set(written)]);
    sendMasked(this.#dock, { customType: "crunch", content, display: true }, { triggerTurn: true });
  }
}
