import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { realPath, tryLstat } from "../../lib/base/paths.ts";
import { asData, oneLine, slugify } from "../../lib/base/text.ts";
import { readLog } from "../../lib/domain/dev/log.ts";
import { requireLeaveToStop } from "../../lib/domain/dev/project.ts";
import { howEnded, type Server, updateServers } from "../../lib/domain/dev/servers.ts";
import { stopServer } from "../../lib/domain/dev/stop.ts";
import { type Address, addressOf } from "../../lib/domain/dev/url.ts";
import { describeOwner, listeners } from "../../lib/domain/ports/listeners.ts";
import { dataPath } from "../../lib/host/data-path.ts";
import { searchPath } from "../../lib/host/programs.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { gateOf } from "../../lib/work/gate/gate.ts";
import { isRunning, pidsOf, startDetached, stopDetached, type Waiting } from "../../lib/work/process/detached.ts";
import { sandboxed, shellFor } from "../../lib/work/process/shell.ts";
import type { Command } from "../../lib/work/sandbox/confine.ts";
import { RELAYED, UNREACHABLE } from "../../lib/work/sandbox/prompt.ts";
import { type SecretGuard, secretGuard } from "../../lib/work/secrets/guard.ts";
import { followServer } from "./follow.ts";
import { noteStop, showUrl, trackStarted, untrack } from "./items.ts";
import { type Plan, planStart } from "./plan.ts";
import { PORT_TAKEN, STILL_STARTING } from "./prompt.ts";
import type { Request } from "./schema.ts";

const POLL_MS = 100;
/** After the server opens a port that it has not printed, how long to wait for a better one. Longer if a port was expected. */
const SETTLE_MS = { any: 500, unexpected: 3000 };
const LAST_LINES = 40;
const IN_USE = /EADDRINUSE|\bin use\b|already allocated/i;

export async function start(dock: Dock, request: Request, here: string, signal?: AbortSignal): Promise<string> {
  const { plan, earlier } = await planStart(request, here);
  if (!tryLstat(realPath(plan.cwd))?.isDirectory()) throw new Error(`${plan.cwd} is not a folder. Check \`cwd\`.`);
  // The gate's time and output limits are for commands that end; a server is meant not to.
  const added = gateOf(dock)
    .termsOf(request)
    .map((terms) => terms.env);
  // Python holds back its output when that is not a terminal.
  const env = Object.assign({ PYTHONUNBUFFERED: "1" }, process.env, { PATH: searchPath() }, ...added);
  const bare = { ...shellFor(dock, plan.command, plan.cwd), cwd: plan.cwd, env };
  const guard = secretGuard(dock, plan.cwd);
  // Before the stop, so that a restart onto a taken port leaves the server running.
  if (plan.port) await checkFree(guard, plan.port, earlier);
  const replaced = earlier && request.action === "restart" && isRunning(earlier) ? earlier : undefined;
  if (replaced) await requireLeaveToStop(dock, replaced, signal);
  const confined = await sandboxed(dock, { ...bare, relay: true });
  const warning = replaced && (await stopServer(replaced));
  if (replaced) noteStop(dock, replaced);
  const killed = warning ? [`Before the restart, ${warning}`] : [];
  const { server, fresh } = await launch(dock, plan, confined?.command ?? bare).catch((error) => {
    confined?.sweep();
    throw error;
  });
  if (earlier && fresh) untrack(dock, earlier);
  if (fresh) trackStarted(dock, server);
  if (fresh) followServer(dock, server, 0);
  const address = await waitUntilListening(dock, server, signal);
  confined?.sweep();
  const cutOff = fresh && confined?.network === false ? [confined.command.relay ? RELAYED : UNREACHABLE] : [];
  if (address && !cutOff.includes(UNREACHABLE)) showUrl(dock, server, address.url);
  if (!isRunning(server)) untrack(dock, server);
  const output = (await readLog(server, { maxLines: LAST_LINES, mask: guard.mask })).lines.map(({ text }) => text);
  const taken = await takenPorts(guard, server, output);
  const last = output.some(Boolean) ? `Its last output:\n${asData("log", output.join("\n"))}` : "It printed nothing.";
  if (!isRunning(server))
    throw new Error([`${server.name} ${howEnded(server)}.`, ...killed, ...taken, last].join("\n"));
  if (!address) {
    const waited = signal?.aborted ? "yet" : `after ${dock.settings.dev.startSeconds} s`;
    return [
      `${server.name} is still starting: no port is open ${waited}. ${STILL_STARTING}`,
      ...killed,
      ...cutOff,
      ...taken,
      last,
    ].join("\n");
  }
  const moved = server.port && server.port !== address.port ? `, not on port ${server.port}` : "";
  const state = fresh ? "is listening" : "was already running";
  return [
    `${server.name} ${state} at ${address.url}${moved}`,
    ...killed,
    ...cutOff,
    ...taken,
    `Log: ${server.log}`,
  ].join("\n");
}

async function checkFree(guard: SecretGuard, port: number, earlier?: Server): Promise<void> {
  const owners = (await listeners()).filter((it) => it.port === port);
  const own = earlier ? pidsOf(earlier) : [];
  const held = earlier && owners.length > 0 && (await addressOf(earlier))?.port === port;
  const owner = held ? undefined : owners.find(({ pid }) => !own.includes(pid ?? 0));
  if (owner)
    throw new Error(
      `Port ${port} is taken by ${describeOwner(guard.maskAll(owner))}. Nothing was started. ${PORT_TAKEN}`,
    );
}

/** Checks the name and starts under one lock, so that two pis never start one name twice. */
async function launch(dock: Dock, plan: Plan, command: Command): Promise<{ server: Server; fresh: boolean }> {
  let started: Waiting | undefined;
  try {
    const launched = await updateServers(async (servers) => {
      const earlier = servers.find((it) => it.name === plan.name && it.worktree === plan.worktree);
      if (earlier && isRunning(earlier)) {
        if (earlier.command === plan.command && earlier.cwd === plan.cwd) return { server: earlier, fresh: false };
        const what = `\`${oneLine(secretGuard(dock).mask(earlier.command))}\` in ${earlier.cwd}`;
        throw new Error(`${plan.name} is already running ${what}. Use restart to replace it, or another name.`);
      }
      started = await startDetached(dock, {
        ...command,
        log: dataPath("dev-logs", `${slugify(plan.name)}-${randomBytes(6).toString("hex")}.log`),
      });
      if (earlier) servers.splice(servers.indexOf(earlier), 1);
      const server = { ...plan, ...started.detached, startedAt: Date.now(), seen: 0 };
      servers.push(server);
      return { server, fresh: true };
    });
    await started?.begin();
    return launched;
  } catch (error) {
    if (started) await stopDetached(started.detached);
    throw error;
  }
}

/** Waits until the server listens or ends, the time is up, or the call is cancelled. */
async function waitUntilListening(dock: Dock, server: Server, signal?: AbortSignal): Promise<Address | undefined> {
  let deadline = Date.now() + dock.settings.dev.startSeconds * 1000;
  while (isRunning(server)) {
    const address = await addressOf(server);
    if (address?.confirmed || Date.now() >= deadline || signal?.aborted || dock.closing.aborted) return address;
    if (address) deadline = Math.min(deadline, Date.now() + (server.port ? SETTLE_MS.unexpected : SETTLE_MS.any));
    await sleep(POLL_MS);
  }
  return undefined;
}

/** The owners of the ports that the server complained of. Python does not name the port, but its command does. */
async function takenPorts(guard: SecretGuard, server: Server, output: string[]): Promise<string[]> {
  const complaints = output.filter((line) => IN_USE.test(line));
  if (complaints.length === 0) return [];
  const named = [...complaints, server.command, server.port].join(" ").match(/(?<![\d.])\d{2,5}(?!\.?\d)/g) ?? [];
  const own = pidsOf(server);
  const owners = (await listeners()).filter(
    (it) => named.some((port) => Number(port) === it.port) && !own.includes(it.pid ?? 0),
  );
  return [...new Set(owners.map((it) => `Port ${it.port} is taken by ${describeOwner(guard.maskAll(it))}.`))];
}
