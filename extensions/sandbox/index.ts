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
    const enter = async (): Promise<void> => {
      const flag = control.opening && pi.getFlag("sandbox");
      if (flag !== undefined) await (await load("mode")).applyFlag(dock, control, `${flag}`);
      control.opening = undefined;
      if (choice.value === shared.mode) return;
      shared.mode = choice.value;
      await (await load("mode")).applyMode(dock, choice.value);
    };
    const choice = dock.state("sandbox", (): Mode => control.flag ?? dock.settings.sandbox, enter);
    const control: SandboxControl = { modes: MODES, choice };
    pi.registerFlag("sandbox", { type: "string", description: `Confine commands and file tools: ${MODES.join(", ")}` });
    pi.on("session_start", ({ reason }) => void Object.assign(control, { opening: reason }));
    addCommand("sandbox", {
      description: "Confine commands and file tools",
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
