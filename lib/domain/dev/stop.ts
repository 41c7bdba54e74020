import { isRunning, stopDetached } from "../../work/process/detached.ts";
import { amend, type Server } from "./servers.ts";

/** Ends a server's whole tree. Its record and log stay, for `logs` and `restart`. */
export async function stopServer(server: Server): Promise<void> {
  if (!isRunning(server)) return;
  // Marked first, so that no pi takes the end for a crash. A record that cannot be written does not keep it alive.
  await amend(server, { stopped: true }).catch(() => {});
  try {
    await stopDetached(server);
  } finally {
    await amend(server, { stopped: !isRunning(server) });
  }
  if (isRunning(server)) throw new Error(`${server.name} did not end. Look at process ${server.keeper.pid} yourself.`);
}
