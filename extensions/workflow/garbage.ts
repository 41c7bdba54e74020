// V8 collects less often in a busy process, so without this the resident memory would grow with the number of lanes.
import { Session } from "node:inspector/promises";
import { isBun } from "../../lib/host/runtime.ts";

/** The inspector is Node's one way to ask for it with no start-up flag. This session opens no port. */
export async function collectGarbage(): Promise<void> {
  if (isBun) return Reflect.get(globalThis, "Bun").gc(true);
  const session = new Session();
  session.connect();
  // Not from inside the session's own callback.
  await session.post("HeapProfiler.collectGarbage").finally(() => setImmediate(() => session.disconnect()));
}
