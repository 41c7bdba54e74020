// The record of dev servers, which every pi of this user shares.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Static, Type } from "typebox";
import { isInside, realPath, tryLstat } from "../../base/paths.ts";
import { dataPath } from "../../host/data-path.ts";
import { readStore, type Store, updateStore } from "../../session/store.ts";
import { isRunning, statusOf } from "../../work/process/detached.ts";
import { identitySchema } from "../../work/process/records.ts";

const KEEP_MS = 7 * 24 * 60 * 60_000;
/** Of the runs that a later start has replaced. */
const MAX_EARLIER_LOGS = 100;

const serverSchema = Type.Object({
  name: Type.String(),
  /** `worktree` and `name` together identify a server. */
  worktree: Type.String(),
  /** The worktree of the pi that started it. */
  origin: Type.String(),
  command: Type.String(),
  cwd: Type.String(),
  /** The port that it was expected on. `urlOf` knows the real one. */
  port: Type.Optional(Type.Integer()),
  startedAt: Type.Number(),
  keeper: identitySchema,
  /** Each run has its own log, so this also tells runs apart. */
  log: Type.String(),
  /** The log position up to which its errors have been shown. */
  seen: Type.Number(),
  stopped: Type.Optional(Type.Boolean()),
});
const schema = Type.Object({ servers: Type.Array(serverSchema) });

export type Server = Static<typeof serverSchema>;

function store(): Store<typeof schema> {
  return { path: dataPath("drydock", "dev-servers.json"), version: 1, schema, empty: () => ({ servers: [] }) };
}

export async function allServers(): Promise<Server[]> {
  return (await readStore(store())).servers;
}

/** The servers running in the worktree around `folder`, newest first. */
export async function runningServers(folder: string): Promise<Server[]> {
  const worktree = worktreeOf(folder);
  return (await allServers()).filter((it) => it.worktree === worktree && isRunning(it)).reverse();
}

/** Lets `change` alter the list in place while other pi processes wait. Old records and logs expire on the way. */
export async function updateServers<T>(change: (servers: Server[]) => T | Promise<T>): Promise<T> {
  return await updateStore(store(), async (data) => {
    const result = await change(data.servers);
    data.servers = expire(data.servers);
    return result;
  });
}

export function updateServer(server: Server, fields: Partial<Server>): Promise<unknown> {
  return updateServers((servers) => Object.assign(servers.find(({ log }) => log === server.log) ?? {}, fields));
}

function expire(servers: Server[]): Server[] {
  const cutoff = Date.now() - KEEP_MS;
  const changedAt = (path: string): number => tryLstat(path)?.mtimeMs ?? 0;
  const recent = (path: string): boolean => changedAt(path) > cutoff;
  const folder = dataPath("dev-logs");
  const files = existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
  const filesOf = ({ log }: Server): string[] => files.filter((path) => path.startsWith(log));
  const kept = servers.filter((it) => it.startedAt > cutoff || isRunning(it) || filesOf(it).some(recent));
  const needed = new Set(kept.flatMap(filesOf));
  const ours = (path: string): boolean => /-[0-9a-f]{12}\.log(\.json)?$/.test(path);
  const earlier = files.filter((path) => ours(path) && !needed.has(path));
  const logs = earlier.filter((path) => path.endsWith(".log") && recent(path));
  const latest = new Set(logs.sort((a, b) => changedAt(b) - changedAt(a)).slice(0, MAX_EARLIER_LOGS));
  for (const path of earlier) if (!latest.has(path.replace(/\.json$/, ""))) rmSync(path, { force: true });
  return kept;
}

/** The checkout around a folder. Outside git it is `project` if that holds the folder, else the folder itself. */
export function worktreeOf(folder: string, project = folder): string {
  const real = realPath(folder);
  for (let at = real; at !== dirname(at); at = dirname(at)) if (tryLstat(join(at, ".git"))) return at;
  return isInside(realPath(project), real) ? realPath(project) : real;
}

/** How a server that no longer runs came to its end. */
export function howEnded(server: Server): string {
  if (server.stopped) return "was stopped";
  const { code } = statusOf(server);
  return code === undefined ? "was killed" : `exited with code ${code}`;
}
