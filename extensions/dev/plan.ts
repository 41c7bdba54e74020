// Which server a request means, and what it would run. The gate and the tool read a request the same way.

import { toolPath } from "../../lib/base/paths.ts";
import { listSome, oneLine } from "../../lib/base/text.ts";
import { allServers, type Server, worktreeOf } from "../../lib/domain/dev/servers.ts";
import type { Effects } from "../../lib/work/gate/call.ts";
import { isRunning } from "../../lib/work/process/detached.ts";
import type { Request } from "./schema.ts";

const DEFAULT_NAME = "dev";

export type Plan = Pick<Server, "name" | "worktree" | "origin" | "command" | "cwd" | "port">;

interface Target {
  name: string;
  folder?: string;
  worktree: string;
  /** The servers that the request could mean. */
  near: Server[];
  server?: Server;
}

async function targetOf(request: Request, here: string): Promise<Target> {
  const folder = request.cwd?.trim() ? toolPath(request.cwd.trim(), here) : undefined;
  const worktree = worktreeOf(folder ?? here, here);
  const creating = request.action === "start" && Boolean(request.command?.trim());
  const name = oneLine(request.name ?? "").toLowerCase() || (creating ? DEFAULT_NAME : "");
  const all = await allServers();
  const own = all.filter((it) => it.worktree === worktree);
  // What was started from here in another checkout is found without naming that folder again.
  const away = folder || creating ? [] : all.filter((it) => it.origin === worktree && !own.includes(it));
  const near = [...own, ...away];
  const choices = name
    ? [own, away].map((list) => list.filter((it) => it.name === name))
    : [near, near.filter(isRunning)];
  return { name, folder, worktree, near, server: choices.find((list) => list.length === 1)?.[0] };
}

function unknownServerError({ name, worktree, near }: Target): Error {
  if (near.length === 0) return new Error(`No server is known in ${worktree}. Start one with a \`command\`.`);
  const names = listSome(near.map((it) => (it.worktree === worktree ? it.name : `${it.name} (cwd ${it.worktree})`)));
  return new Error(`${name ? `No server is named "${name}" in ${worktree}` : "Give a `name`"}. Known: ${names}.`);
}

export async function findServer(request: Request, here: string): Promise<Server> {
  const target = await targetOf(request, here);
  if (!target.server) throw unknownServerError(target);
  return target.server;
}

function planFor(request: Request, here: string, { name, folder, worktree, server }: Target): Plan | undefined {
  const given = request.command?.trim();
  const stored = request.action === "restart" || !given ? server : undefined;
  const command = given || stored?.command;
  if (!command) return undefined;
  return {
    name: server?.name ?? (name || DEFAULT_NAME),
    worktree: server?.worktree ?? worktree,
    origin: worktreeOf(here),
    command,
    // A `cwd` that only picks the worktree does not move a server out of its subfolder.
    cwd: stored && (!folder || (!given && folder === stored.worktree)) ? stored.cwd : (folder ?? here),
    port: request.port || (command === stored?.command ? stored.port : undefined),
  };
}

/** What `start` or `restart` is to run, and the earlier server of that name. */
export async function planStart(request: Request, here: string): Promise<{ plan: Plan; earlier?: Server }> {
  const target = await targetOf(request, here);
  const plan = planFor(request, here, target);
  if (plan) return { plan, earlier: target.server };
  throw request.action === "start"
    ? new Error("start needs a `command`, such as `npm run dev`.")
    : unknownServerError(target);
}

export async function effectsOf(request: Request, here: string): Promise<Effects> {
  if (request.action === "list" || request.action === "logs")
    return { says: "Shows the model the dev servers, or what one has printed.", showsOutput: true };
  const plan = request.action === "stop" ? undefined : planFor(request, here, await targetOf(request, here));
  const verb = request.action === "restart" ? "Restarts" : "Starts";
  const says = plan ? `${verb} a dev server with this command. It keeps running after pi ends.` : "Stops a dev server.";
  return { says, changes: "servers", runs: plan && { command: plan.command, cwd: plan.cwd }, detached: true };
}
