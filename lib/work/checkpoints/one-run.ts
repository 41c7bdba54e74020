// Makes one checkpoint of a command that has the model work several times, and makes calls of its own in between.
import type { Dock } from "../../session/dock.ts";
import { recorderOf } from "./entries.ts";

/** A prompt that the user sends to the idle agent meanwhile is still a run of its own. */
export async function asOneRun<T>(dock: Dock, title: string, work: () => Promise<T>): Promise<T> {
  const recorder = recorderOf(dock);
  const command = { title };
  // The agent may still be at work on an earlier prompt.
  recorder.command = dock.ctx.isIdle() ? command : undefined;
  const listeners = [
    dock.pi.on("input", ({ source }, ctx) => {
      if (source !== "extension" && ctx.isIdle()) recorder.command = undefined;
    }),
    dock.pi.on("agent_settled", () => {
      recorder.command = command;
    }),
  ];
  try {
    return await work();
  } finally {
    for (const unlisten of listeners) unlisten();
    recorder.command = undefined;
  }
}
