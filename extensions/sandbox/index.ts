import { feature, lazy } from "../../lib/app/feature.ts";
import type { Mode } from "../../lib/work/sandbox/policy.ts";
import type * as Switching from "./mode.ts";
import type { Control } from "./mode.ts";

const switching = (): Promise<typeof Switching> => lazy(() => import("./mode.ts"));

const MODES: Mode[] = ["off", "workspace", "read-only", "strict"];

export default feature(
  {
    name: "sandbox",
    guards: true,
    summary: "/sandbox: confines commands and file tools",
    needs: async (dock) => (await switching()).needs(dock),
  },
  (pi, dock) => {
    const shared = dock.sandbox;
    const choice = dock.state<Mode>(
      "sandbox",
      () => control.flag ?? dock.settings.sandbox,
      async (mode) => {
        if (mode === shared.mode) return;
        shared.mode = mode;
        await (await switching()).enter(dock, mode);
      },
    );
    const control: Control = { modes: MODES, choice };
    pi.registerFlag("sandbox", { type: "string", description: `Confine commands and file tools: ${MODES.join(", ")}` });
    // The dock's handler, which reads the conversation's own mode, has run by now.
    pi.on("resources_discover", async ({ reason }) => {
      const flag = pi.getFlag("sandbox");
      if (flag !== undefined) await (await switching()).obeyFlag(dock, control, `${flag}`, reason);
    });
    pi.registerCommand("sandbox", {
      description: `Confine commands and file tools: [${MODES.join("|")}]`,
      getArgumentCompletions: (typed) =>
        MODES.filter((mode) => mode.startsWith(typed.trim())).map((mode) => ({ value: mode, label: mode })),
      handler: async (args, ctx) => (await switching()).command(dock, control, args, ctx),
    });
    const rule = () => dock.service("sandbox-rule", () => lazy(() => import("./rule.ts")));
    dock.gate.addRule({
      name: "sandbox",
      wants: () => shared.mode !== "off" || control.badFlag !== undefined,
      judge: async (facts) => (await rule()).judge(dock, control, facts),
      withholds: async () => (shared.mode === "off" ? undefined : (await rule()).hiddenFiles(dock)),
    });
  },
);
