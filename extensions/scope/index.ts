import { feature, lazy } from "../../lib/app/feature.ts";
import type { Scope } from "./scope.ts";

export default feature(
  { name: "scope", guards: true, summary: "/scope: limits changes to some paths; stops junk commits" },
  (pi, dock) => {
    const state = dock.state<Scope | null>(
      "scope",
      () => null,
      (scope) => {
        dock.setStatus("scope", scope ? `scope ${scope.short}` : undefined, "scope");
        return dock.gate.guard("scope", scope !== null);
      },
    );
    dock.gate.addRule({
      name: "scope",
      rechecks: true,
      wants: ({ harmless, again, writes, shell }) =>
        state.value ? !harmless : !again && (writes.length > 0 || /\bgit\b/.test(shell?.command ?? "")),
      async judge(facts, signal) {
        const { judge } = await dock.service("scope-rule", () => lazy(() => import("./rule.ts")));
        return judge(dock, state.value, facts, signal);
      },
    });
    pi.registerCommand("scope", {
      description: "Limit changes to some paths: GLOB..., branch, off, undo",
      getArgumentCompletions: (typed) =>
        ["branch", "off", "undo"]
          .filter((word) => word.startsWith(typed))
          .map((word) => ({ value: word, label: word })),
      handler: async (args, ctx) => (await lazy(() => import("./command.ts"))).scopeCommand(dock, state, args, ctx),
    });
  },
);
