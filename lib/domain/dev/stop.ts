import { isRunning, stopDetached } from "../../work/process/detached.ts";
import { SERVER_GRACE_MS } from "../../work/process/tree.mjs";
import { type Server, updateServer } from "./servers.ts";

export function killedWarning(what: string): string {
  return `${what} did not end within ${SERVER_GRACE_MS / 1000} s of SIGTERM, and was killed. Check any files that it was writing.`;
}

/**
 * Ends a server's whole tree. Its record and log stay, for `logs` and `restart`. Gives a warning to pass on if it had to
 * be killed.
 */
export async function stopServer(server: Server): Promise<string | undefined> {
  if (!isRunning(server)) return undefined;
  // It is marked as stopped first, so that no pi reports a crash. If the record cannot be written, it is stopped anyway.
  await updateServer(server, { stopped: true }).catch(() => {});
  const { killed } = await stopDetached(server).finally(() => updateServer(server, { stopped: !isRunning(server) }));
  if (isRunning(server)) throw new Error(`${server.name} did not end. Look at process ${server.keeper.pid} yourself.`);
  return killed ? killedWarning(server.name) : undefined;
}
