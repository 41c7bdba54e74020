// Lets a tool's run of lanes go on like a job: the call returns, and the result comes through the activity inbox.
import { randomBytes } from "node:crypto";
import { messageOf } from "../../base/text.ts";
import type { Dock } from "../../session/dock.ts";
import { activityOf } from "../activity/activity.ts";
import type { Item } from "../activity/item.ts";
import { gateOf } from "../gate/gate.ts";
import type { Outcome } from "../gate/rule.ts";
import { toolsOf } from "../gate/toolbox.ts";
import { secretGuard } from "../secrets/guard.ts";
import { backgroundEnded, backgroundStarted } from "./prompt.ts";

/** What the work passes on to its `LaneRun`. */
export interface Background {
  /** The call's own signal, until the call has returned. */
  signal: AbortSignal;
  /** Hears that the run has its first lane. From then on the run's item is ended here, with the result. */
  begin(item: Item, runId: string): void;
}

interface BackgroundCall<T> {
  /** The very object that the gate judged. */
  input: object;
  signal: AbortSignal | undefined;
  /** The custom message type of the result. */
  type: string;
  work(background: Background): Promise<T>;
  resultOf(outcome: T): Outcome & { details?: object };
  /** The call's answer while the run goes on. */
  meanwhile(started: Started): T;
}

export interface Started {
  text: string;
  jobId: string;
  runId: string;
}

const MAX_RUNS = 8;

/** Work that throws or ends before its first lane does so in the call itself, so bad input is never a later result. */
export async function inBackground<T>(dock: Dock, call: BackgroundCall<T>): Promise<T> {
  const activity = activityOf(dock);
  if (activity.list().filter(({ background }) => background).length >= MAX_RUNS)
    throw new Error(`${MAX_RUNS} runs are in the background, which is the limit. Wait for one, or stop one.`);
  call.signal?.throwIfAborted();
  const stopper = new AbortController();
  const abort = (): void => stopper.abort();
  call.signal?.addEventListener("abort", abort);
  const begun = Promise.withResolvers<T>();
  const work: Promise<T> = call.work({
    signal: stopper.signal,
    begin(item, runId) {
      const jobId = `run-${randomBytes(3).toString("hex")}`;
      Object.assign(item, { id: jobId, background: true });
      void dock.hold(deliverResult(dock, item, call, work));
      const canStop = toolsOf(dock).own("job") !== undefined;
      if (canStop) toolsOf(dock).declare("job");
      const text = `${backgroundStarted(jobId, item.title)}${canStop ? " The job tool stops it." : ""}`;
      begun.resolve(call.meanwhile({ text, jobId, runId }));
    },
  });
  try {
    return await Promise.race([begun.promise, work]);
  } finally {
    call.signal?.removeEventListener("abort", abort);
  }
}

async function deliverResult<T>(dock: Dock, item: Item, call: BackgroundCall<T>, work: Promise<T>): Promise<void> {
  const { stop } = item;
  let stopped: string | undefined;
  item.stop = (why) => {
    stopped ??= why ? `was stopped: ${why}` : "was stopped by the user";
    stop(why);
  };
  const { details, ...outcome } = await work
    .then(call.resultOf)
    .catch((error) => ({ text: messageOf(error), isError: true, details: undefined }));
  const notes = await gateOf(dock).notesOn(call.input, outcome);
  const closing = dock.closing.aborted;
  const how = stopped ?? (closing ? "was stopped: pi left the conversation" : outcome.isError ? "failed" : "ended");
  const text = [backgroundEnded(`${item.id}`, how), outcome.text, ...notes].join("\n\n");
  const result = secretGuard(dock).maskAll({ type: call.type, text, details: { ...details, jobIds: [item.id] } });
  if (stopped) item.ending = { how, outcome: "stopped" };
  item.ending ??= { how, outcome: outcome.isError ? "failed" : "done" };
  const activity = activityOf(dock);
  if (!closing) return activity.finish(item, result);
  // Nobody is left to wake. Whoever resumes the conversation reads where the lanes' work is.
  activity.remove(item);
  await activity.deliver(result);
}
