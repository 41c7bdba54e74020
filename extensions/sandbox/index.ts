import { feature, loader } from "../../lib/app/feature.ts";
import type { Mode } from "../../lib/work/sandbox/policy.ts";
import { sandboxOf } from "../../lib/work/sandbox/state.ts";
import type { SandboxControl } from "./mode.ts";

const load = loader<{ mode: typeof import("./mode.ts"); rule: typeof import("./rule.ts") }>(import.meta.url);
const MODES: Mode[] = ["off", "workspace", "read-only", "strict"];

export default feature(
  {
    name: "sandbox",
    guards: true,
    job: "safety",
    summary: "/sandbox: confines commands and file tools",
    needs: async (dock) => (await load("mode")).needs(dock),
  },
  ({ pi, dock, addCommand, addRule }) => {
    const shared = sandboxOf(dock);
    const enter = async (mode: Mode): Promise<void> => {
      if (mode === shared.mode) return;
      shared.mode = mode;
      await (await load("mode")).applyMode(dock, mode);
    };
    const choice = dock.state("sandbox", (): Mode => control.flag ?? dock.settings.sandbox, enter);
    const control: SandboxControl = { modes: MODES, choice };
    pi.registerFlag("sandbox", { type: "string", description: `Confine commands and file tools: ${MODES.join(", ")}` });
    // The app's handler, which reads the conversation's own mode, has run by now.
    pi.on("resources_discover", async ({ reason }) => {
      const flag = pi.getFlag("sandbox");
      if (flag !== undefined) await (await load("mode")).applyFlag(dock, control, `${flag}`, reason);
    });
    addCommand("sandbox", {
      description: `Confine commands and file tools: [${MODES.join("|")}]`,
      handler: async (args, ctx) => (await load("mode")).sandboxCommand(dock, control, args, ctx),
    });
    addRule({
      name: "sandbox",
      wants: () => shared.mode !== "off" || control.badFlag !== undefined,
      judge: async (facts) => (await load("rule")).judge(dock, control, facts),
      withholds: async () => (shared.mode === "off" ? undefined : (await load("rule")).hiddenFiles(dock)),
    });
  },
);
