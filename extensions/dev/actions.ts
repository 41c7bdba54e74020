import { toolPath } from "../../lib/base/paths.ts";
import { asData, duration, oneLine } from "../../lib/base/text.ts";
import { type Uses, unusedNote } from "../../lib/base/unused-parameters.ts";
import { requireLeaveToStop } from "../../lib/domain/dev/project.ts";
import { allServers, howEnded, type Server, worktreeOf } from "../../lib/domain/dev/servers.ts";
import { stopServer } from "../../lib/domain/dev/stop.ts";
import { urlOf } from "../../lib/domain/dev/url.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { historyOf } from "../../lib/work/activity/history.ts";
import { isRunning } from "../../lib/work/process/detached.ts";
import { type SecretGuard, secretGuard } from "../../lib/work/secrets/guard.ts";
import { noteStop } from "./items.ts";
import { logs } from "./logs.ts";
import { findServer } from "./plan.ts";
import type { Request } from "./schema.ts";
import { start } from "./start.ts";

const USES: Uses<Request> = {
  name: ["start", "stop", "restart", "logs"],
  command: ["start", "restart"],
  port: ["start", "restart"],
  errorsOnly: ["logs"],
  grep: ["logs"],
  lines: ["logs"],
};

export async function runDevAction(dock: Dock, request: Request, here: string, signal?: AbortSignal): Promise<string> {
  historyOf(dock).renewLogs();
  return (await act(dock, request, here, signal)) + unusedNote(request, USES, { lines: 100 });
}

async function act(dock: Dock, request: Request, here: string, signal?: AbortSignal): Promise<string> {
  if (request.action === "start" || request.action === "restart") return start(dock, request, here, signal);
  if (request.action === "list")
    return list(secretGuard(dock), worktreeOf(toolPath(request.cwd?.trim() ?? "", here), here));
  const server = await findServer(request, here);
  if (request.action === "logs") return logs(secretGuard(dock, server.cwd), server, request);
  if (!isRunning(server)) return `${server.name} is not running: it ${howEnded(server)}.`;
  await requireLeaveToStop(dock, server, signal);
  const warning = await stopServer(server);
  noteStop(dock, server);
  return warning ?? `Stopped ${server.name}.`;
}

async function list({ mask }: SecretGuard, worktree: string): Promise<string> {
  const all = (await allServers()).map((server) => ({ ...server, command: mask(server.command) }));
  const own = all.filter((it) => it.worktree === worktree);
  const others = all.filter((it) => it.worktree !== worktree && isRunning(it));
  const rows = async (servers: Server[]): Promise<string> =>
    asData("servers", (await Promise.all(servers.map(row))).join("\n"));
  const first = own.length > 0 ? `In this worktree:\n${await rows(own)}` : "No server in this worktree.";
  return others.length > 0
    ? `${first}\nIn other worktrees (pass their folder as \`cwd\`):\n${await rows(others)}`
    : first;
}

async function row(server: Server): Promise<string> {
  const state = isRunning(server)
    ? `${(await urlOf(server)) ?? "not listening"}, up ${duration(Date.now() - server.startedAt)}`
    : howEnded(server);
  return `${server.name}: ${state}; \`${oneLine(server.command)}\` in ${oneLine(server.cwd, 400)}`;
}
