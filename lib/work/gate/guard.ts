import { lazy } from "../../base/lazy.ts";
import type { Dock } from "../../session/dock.ts";
import { gateOf } from "./gate.ts";

/** While any feature guards, the calls of one message are judged and run one by one, each on the files as they are. */
export async function setGuarding(dock: Dock, feature: string, on: boolean): Promise<void> {
  const { guards } = gateOf(dock);
  const before = guards.size > 0;
  guards[on ? "add" : "delete"](feature);
  if (before === guards.size > 0) return;
  const { runSequentially } = await lazy(() => import("./sequential.ts"));
  runSequentially(dock, guards.size > 0);
}
