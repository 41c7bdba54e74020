import { feature, lazy } from "../../lib/app/feature.ts";
import type { Scope } from "./scope.ts";

const about = { name: "scope", guards: true, summary: "/scope: limits changes to some paths; stops junk commits" };

export default feature(about, ({ dock, addCommand, addRule }) => {
  let inUse = false;
  const apply = async (scope: Scope | null): Promise<void> => {
    inUse ||= scope !== null;
    if (inUse) await (await lazy(() => import("./apply.ts"))).applyScope(dock, scope);
  };
  const state = dock.state("scope", () => null, apply);
  addRule({
    name: "scope",
    rechecks: true,
    wants: ({ harmless, again, writes, shell, restores }) =>
      !restores && (state.value ? !harmless : !again && (writes.length > 0 || /\bgit\b/.test(shell?.command ?? ""))),
    async judge(facts, signal) {
      const { judge } = await dock.service("scope-rule", () => lazy(() => import("./rule.ts")));
      return judge(dock, state.value, facts, signal);
    },
  });
  addCommand("scope", {
    description: "Limit changes to some paths: GLOB..., branch, off, undo",
    completions: ["branch", "off", "undo"],
    handler: async (args, ctx) => (await lazy(() => import("./command.ts"))).scopeCommand(dock, state, args, ctx),
  });
});
