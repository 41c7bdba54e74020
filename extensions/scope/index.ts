import { feature, loader } from "../../lib/app/feature.ts";
import type { Scope } from "./scope.ts";

const load = loader<{
  apply: typeof import("./apply.ts");
  command: typeof import("./command.ts");
  rule: typeof import("./rule.ts");
}>(import.meta.url);
const about = { name: "scope", guards: true, job: "safety", summary: "/scope: limits changes to some paths" };

export default feature(about, ({ dock, addCommand, addRule }) => {
  let inUse = false;
  const apply = async (scope: Scope | null): Promise<void> => {
    inUse ||= scope !== null;
    if (inUse) await (await load("apply")).applyScope(dock, scope);
  };
  const state = dock.state("scope", () => null, apply);
  addRule({
    name: "scope",
    rechecks: true,
    wants: ({ harmless, again, writes, shell, restores }) =>
      !restores && (state.value ? !harmless : !again && (writes.length > 0 || /\bgit\b/.test(shell?.command ?? ""))),
    async judge(facts, signal) {
      return (await load("rule")).judge(dock, state.value, facts, signal);
    },
  });
  addCommand("scope", {
    description: "Limit changes to some paths",
    handler: async (args, ctx) => (await load("command")).scopeCommand(dock, state, args, ctx),
  });
});
