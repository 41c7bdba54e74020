import type { Dock } from "../../lib/session/dock.ts";
import { setStatus } from "../../lib/ui/footer.ts";
import { setGuarding } from "../../lib/work/gate/guard.ts";
import type { Scope } from "./scope.ts";

/** Shows the scope in the footer, and has calls judged one by one while there is one. */
export function applyScope(dock: Dock, scope: Scope | null): Promise<void> {
  setStatus(dock, "scope", scope ? `scope: only ${scope.short}` : undefined, `scope ${scope?.short}`, "scope on");
  return setGuarding(dock, "scope", scope !== null);
}
