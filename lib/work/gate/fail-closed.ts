import type { Dock } from "../../session/dock.ts";
import { guardIsDown } from "./prompt.ts";
import type { Rule } from "./rule.ts";

/** Asks about every changing call while a guard is not in force. It is part of the gate, so no feature has to be on. */
export function failClosed({ guardFaults }: Dock): Rule {
  return {
    name: "guard-faults",
    judge: ({ harmless, again }) =>
      harmless || again || guardFaults.length === 0 ? undefined : { outcome: "ask", reason: guardIsDown(guardFaults) },
  };
}
