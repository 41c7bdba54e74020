import { isRunning, stopDetached } from "../../work/process/detached.ts";
import { type Server, updateServer } from "./servers.ts";

/** Ends a server's whole tree. Its record and log stay, for `logs` and `restart`. */
export async function stopServer(server: Server): Promise<void> {
  if (!isRunning(server)) return;
  // It is marked as stopped first, so that no pi reports a crash. If the record cannot be written, it is stopped anyway.
  await updateServer(server, { stopped: true }).catch(() => {});
  try {
    await stopDetached(server);
  } finally {
    await updateServer(server, { stopped: !isRunning(server) });
  }
  if (isRunning(server)) throw new Error(`${server.name} did not end. Look at process ${server.keeper.pid} yourself.`);
}
