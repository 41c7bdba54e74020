import { setTimeout as sleep } from "node:timers/promises";
import { listSome } from "../../lib/base/text.ts";
import { requireLeaveToStop } from "../../lib/domain/dev/project.ts";
import { killedWarning, stopServer } from "../../lib/domain/dev/stop.ts";
import type { Listener } from "../../lib/domain/ports/listener.ts";
import { describeOwner } from "../../lib/domain/ports/listeners.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { supervisorOf } from "../../lib/work/process/supervisor.ts";
import {
  isAlive,
  type ProcessInfo,
  processes,
  SERVER_GRACE_MS,
  withDescendants,
} from "../../lib/work/process/tree.mjs";
import { type Filter, findListeners, noListenerMessage, serversByPid } from "./list.ts";
import { DECLINED, NO_UI, NOT_ANSWERED } from "./prompt.ts";

const KILL_WAIT_MS = 2000;
const KEEP = "Keep it running";
const END = "End it";

type Target = ProcessInfo & { listener: Listener };

export async function kill(dock: Dock, filter: Filter, signal?: AbortSignal): Promise<string> {
  if (!filter.port && !filter.pid) throw new Error("kill needs a `port` or a `pid`.");
  const found = await findListeners(dock, filter);
  const all = processes();
  const targets = all.flatMap((info) => {
    const listener = found.find(({ pid }) => pid === info.pid);
    return listener ? [{ ...info, listener }] : [];
  });
  const hidden = found.find(({ pid }) => pid === undefined);
  if (hidden) throw new Error(`Port ${hidden.port} is held by ${describeOwner(hidden)}. Use another port.`);
  if (targets.length === 0) throw new Error(`${noListenerMessage(filter)} Nothing was ended.`);

  const descendants = new Set(withDescendants(({ parent }) => parent === process.pid, all).map(({ pid }) => pid));
  const protectedIds = protectedPids(all, descendants);
  const protectedTarget = targets.find(({ pid }) => protectedIds.has(pid));
  if (protectedTarget) {
    throw new Error(
      `${describeOwner(protectedTarget.listener)} is pi, or a process that pi runs under or with. It is never ended.`,
    );
  }
  const servers = await serversByPid();
  const supervisor = supervisorOf(dock);
  const ours = ({ pid, session, group }: ProcessInfo): boolean =>
    servers.has(pid) || [pid, session, group].some((id) => descendants.has(id) || supervisor.owns(id));
  const foreign = targets.filter((target) => !ours(target));
  if (foreign.length > 0) await confirmKill(dock, foreign, signal);

  const stopped = [...new Set(targets.flatMap(({ pid }) => servers.get(pid) ?? []))];
  for (const server of stopped) await requireLeaveToStop(dock, server, signal);
  const warnings = await Promise.all(stopped.map(stopServer));
  // The start time is compared too, because a process id may have been reused while the dialog was open.
  const toEnd = withDescendants((it) => targets.some(({ pid, start }) => it.pid === pid && it.start === start));
  const killed = await terminate(toEnd.filter(({ pid }) => !protectedIds.has(pid)));
  if (killed.length > 0) warnings.push(killedWarning(`Process ${listSome(killed.map(({ pid }) => String(pid)))}`));

  const ports = [...new Set(found.map(({ port }) => port))];
  const newOwner = (await findListeners(dock, {})).find(({ port }) => ports.includes(port));
  return [
    `Ended ${listSome(targets.map(({ listener }) => describeOwner(listener)))}.`,
    ...stopped.map(({ name }) => `That stopped the dev server ${name}.`),
    ...warnings.filter((warning) => warning !== undefined),
    newOwner ? `Port ${newOwner.port} is now held by ${describeOwner(newOwner)}.` : `Port ${ports.join(", ")} is free.`,
  ].join(" ");
}

/** pi, its ancestors, and the members of its group that it did not start. */
function protectedPids(all: ProcessInfo[], descendants: Set<number>): Set<number> {
  const byPid = new Map(all.map((info) => [info.pid, info]));
  const protectedIds = new Set([process.pid]);
  for (const pid of protectedIds) protectedIds.add(byPid.get(pid)?.parent ?? 1);
  const own = byPid.get(process.pid)?.group;
  for (const { pid, group } of all) if (group === own && !descendants.has(pid)) protectedIds.add(pid);
  return protectedIds;
}

async function confirmKill(dock: Dock, foreign: Target[], signal?: AbortSignal): Promise<void> {
  const owners = foreign.map(({ listener }) => `port ${listener.port}: ${describeOwner(listener)}`);
  if (!dock.ctx.hasUI) throw new Error(`The process on ${owners.join(", ")} ${NO_UI}`);
  const title = [
    `End ${owners.length > 1 ? `${owners.length} processes` : "a process"} that pi did not start?`,
    ...owners,
  ].join("\n");
  const choice = await queueDialog(dock, signal, (ui, signal) =>
    ui.select(title, [KEEP, END], { signal, blockedKind: "permission" }),
  );
  if (choice !== END) throw new Error(choice === KEEP ? DECLINED : NOT_ANSWERED);
}

/** TERM, then KILL. Gives the processes that needed KILL. */
async function terminate(toEnd: ProcessInfo[]): Promise<ProcessInfo[]> {
  const stubborn = await signalAndWait(toEnd, "SIGTERM", SERVER_GRACE_MS);
  const [left] = await signalAndWait(stubborn, "SIGKILL", KILL_WAIT_MS);
  if (left) throw new Error(`Process ${left.pid} could not be ended. It may be another user's; use another port.`);
  return stubborn;
}

/** Signals each by its id, never by group: that may hold the user's shell, or pi. Gives those that are still alive. */
async function signalAndWait(toEnd: ProcessInfo[], name: NodeJS.Signals, ms: number): Promise<ProcessInfo[]> {
  for (const { pid } of toEnd.filter(isAlive)) {
    try {
      process.kill(pid, name);
    } catch {
      // It ended first, or is another user's, which the caller reports.
    }
  }
  for (const deadline = Date.now() + ms; toEnd.some(isAlive) && Date.now() < deadline; ) await sleep(25);
  return toEnd.filter(isAlive);
}
