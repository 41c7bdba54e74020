// One lane from its start to its end: its row in the widget, its log, its stall timer and its deadline.

import { realPath, shortPath, toolPath } from "../../base/paths.ts";
import { duration, messageOf, oneLine } from "../../base/text.ts";
import type { Dock } from "../../session/dock.ts";
import { say } from "../../ui/presenter.ts";
import { activityOf } from "../activity/activity.ts";
import type { Item } from "../activity/item.ts";
import type { Charge } from "../models/calls.ts";
import { addUsage } from "../models/spend.ts";
import { CappedLog } from "../process/log.mjs";
import { secretGuard } from "../secrets/guard.ts";
import type { CacheTurn } from "./cache-order.ts";
import { Mailbox, type UserMessage } from "./mailbox.ts";
import { maskedSpec } from "./masking.ts";
import { firstMessage } from "./prompt.ts";
import { PausableTimer } from "./timer.ts";
import {
  type Engine,
  type LaneFailure,
  type LaneHost,
  type LaneSpec,
  type LaneTally,
  type Prepare,
  STOPPED_BY_USER,
} from "./types.ts";

const LOG_CAP = 8 << 20;

/** What a lane has from its run. */
export interface RunContext extends Pick<LaneHost, "source" | "signal" | "background" | "overBudget" | "givenUp"> {
  dock: Dock;
  engine: Engine;
  /** The run's row in the widget. */
  parent: Item;
  logPath: string;
  cacheTurn?: CacheTurn;
  charged(charge: Charge): void;
  /** The lane has begun to wait for its provider, or has ceased to. */
  paused(paused: boolean): void;
  /** The lane has ended, and the user had sent it these. */
  received(messages: UserMessage[]): void;
}

export type Outcome = { status: "done"; value: unknown } | LaneFailure;

/** Fills in `tally` as it goes. */
export async function runLane(given: LaneSpec, tally: LaneTally, run: RunContext, prepare?: Prepare): Promise<Outcome> {
  let spec = given;
  const { dock, source, engine, cacheTurn } = run;
  const { stallMinutes, timeoutMinutes } = dock.settings.lanes;
  const own = new AbortController();
  const signal = AbortSignal.any([own.signal, run.signal]);
  const log = new CappedLog(run.logPath, LOG_CAP);
  const mailbox = new Mailbox();
  let stoppedBecause: string | undefined;
  const item = activityOf(dock).add({
    kind: "lane",
    source,
    title: spec.label,
    detail: "",
    parent: run.parent,
    info: { Model: engine.name, Folder: shortPath(spec.cwd) },
    logs: { log: log.path },
    send: engine.takesNoMessages ?? send,
    stop(why) {
      if (!signal.aborted) stoppedBecause = why ? `stopped: ${why}` : STOPPED_BY_USER;
      own.abort();
    },
  });
  const guard = secretGuard(dock);
  const writeLog = (text: string): void => log.write(`[${duration(Date.now() - item.startedAt)}] ${text}\n`);
  function send(given: string): void {
    if (signal.aborted) throw new Error("The lane has ended.");
    const text = secretGuard(dock).mask(given.trim());
    mailbox.post(text);
    writeLog(`from the user: ${text}`);
  }
  let paused = false;
  let failedBecause: string | undefined;
  const stall = setTimeout(() => Object.assign(item, { stalled: !paused }), stallMinutes * 60_000);
  const deadline = new PausableTimer(timeoutMinutes * 60_000, () =>
    host.fail(`stopped at the limit of ${duration(timeoutMinutes * 60_000)} (${oneLine(item.detail)})`),
  );
  let cacheTimer = cacheTurn?.timer;
  const host: LaneHost = {
    dock,
    source,
    signal,
    background: run.background,
    mailbox,
    overBudget: run.overBudget,
    givenUp: run.givenUp,
    progress(doing) {
      stall.refresh();
      item.stalled = false;
      if (doing) item.detail = doing;
    },
    retrying(what) {
      item.detail = what;
      host.log(what);
    },
    pause(why) {
      host.progress(why);
      if (paused) return;
      paused = true;
      deadline.pause();
      cacheTimer?.pause();
      run.paused(true);
    },
    resume() {
      if (!paused) return;
      paused = false;
      deadline.resume();
      cacheTimer?.resume();
      run.paused(false);
      host.progress("waiting for the model");
    },
    responseBegan() {
      cacheTimer = undefined;
      cacheTurn?.release();
    },
    fail(cause) {
      if (!signal.aborted) failedBecause = cause;
      own.abort();
    },
    cutShort(cause) {
      tally.cutShort = cause;
      host.log(`told to answer now: ${cause}`);
    },
    charge(charge) {
      addUsage(tally.spend, charge.usage);
      run.charged(charge);
    },
    markSpendUnknown() {
      tally.unknownSpend = true;
    },
    wrote(named) {
      const path = realPath(toolPath(named, spec.cwd));
      if (!tally.written.includes(path)) tally.written.push(path);
    },
    log: (text) => writeLog(guard.mask(text)),
  };
  try {
    // The copy reads each getter once.
    spec = maskedSpec(guard, { ...((await prepare?.(host)) ?? spec) });
    item.info = { ...item.info, Folder: shortPath(spec.cwd) };
    signal.throwIfAborted();
    host.progress("waiting for the model");
    writeLog(`${guard.mask(spec.label)} on ${engine.name}\n${firstMessage(spec).join("\n\n")}`);
    const value = await engine.run(spec, host);
    host.log(`done: ${JSON.stringify(value)}`);
    item.ending = { how: "done", outcome: "done" };
    return { status: "done", value };
  } catch (error) {
    const failure: LaneFailure =
      signal.aborted && !failedBecause
        ? { status: "stopped", cause: stoppedBecause ?? "stopped before it had answered" }
        : { status: "failed", cause: failedBecause ?? oneLine(messageOf(error), 600) };
    host.log(`${failure.status}: ${failure.cause}`);
    const how = failure.status === "failed" ? `failed: ${failure.cause}` : failure.cause;
    item.ending = { how, outcome: failure.status === "failed" ? "failed" : "stopped" };
    return failure;
  } finally {
    own.abort();
    host.resume();
    host.responseBegan();
    clearTimeout(stall);
    deadline.pause();
    run.received(mailbox.messages);
    for (const { text } of mailbox.unread) {
      const notice = `Lane ${oneLine(guard.mask(spec.label), 60)} ended before it had read your message: ${text}`;
      writeLog(notice);
      if (!dock.closing.aborted) void say(dock.ctx, notice, "warning");
    }
    log.close();
    activityOf(dock).remove(item);
  }
}
