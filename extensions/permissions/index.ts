import { feature, lazy } from "../../lib/app/feature.ts";
import type { BranchState } from "../../lib/session/dock.ts";
import type { Settings } from "../../lib/session/settings/schema.ts";

export type Mode = Settings["permissions"]["mode"];

/** What the feature keeps while nothing else of it is loaded. */
export interface Permissions {
  mode: BranchState<Mode>;
  /** Patterns that the user allowed for this conversation. */
  approvals: BranchState<string[]>;
  /** Prompts that were typed and are not yet noted in the conversation. */
  prompts: string[];
  /** Why the session started, until its first mode is settled. */
  opening?: string;
}

const MODES: Mode[] = ["ask", "auto", "always-approve"];

export default feature(
  { name: "permissions", guards: true, summary: "/permissions: ask, auto or always-approve" },
  (pi, dock) => {
    const modes = () => lazy(() => import("./modes.ts"));
    const rules = () => dock.service("permissions", () => lazy(() => import("./rule.ts")));
    let loaded = false;
    const own: Permissions = {
      prompts: [],
      approvals: dock.state<string[]>("approvals", () => []),
      mode: dock.state<Mode>(
        "permissions",
        () => dock.settings.permissions.mode,
        async (mode) => {
          const { mode: usual, deny } = dock.settings.permissions;
          const given = pi.getFlag("permissions") !== undefined || deny.length > 0;
          loaded ||= given || mode !== "always-approve" || mode !== usual;
          if (loaded) await (await modes()).applyMode(dock, own, pi.getFlag("permissions"));
          own.opening = undefined;
        },
      ),
    };
    if (dock.editor) dock.editor.mode = own.mode;
    pi.registerFlag("permissions", { type: "string", description: `Permission mode: ${MODES.join(", ")}` });
    pi.on("session_start", ({ reason }) => {
      own.opening = reason;
    });
    pi.on("input", async ({ text, source }) => {
      if (source !== "extension") own.prompts.push(text);
      if (own.mode.value === "auto") (await modes()).noteTyped(dock, own);
    });
    dock.gate.addRule({
      name: "deny",
      wants: () => dock.settings.permissions.deny.length > 0,
      judge: async (facts) => (await rules()).judgeDeny(dock, facts),
      withholds: async () =>
        dock.settings.permissions.deny.length > 0 ? (await rules()).deniedFiles(dock) : undefined,
    });
    dock.gate.addRule({
      name: "permissions",
      slow: true,
      wants: () => own.mode.value !== "always-approve",
      judge: async (facts, signal) => (await rules()).judgeCall(dock, own, facts, signal),
    });
    pi.registerCommand("permissions", {
      description: "Show or set the permission mode: /permissions [ask|auto|always-approve]",
      getArgumentCompletions: (typed) =>
        MODES.filter((mode) => mode.startsWith(typed.trim())).map((value) => ({ value, label: value })),
      handler: async (args, ctx) => (await lazy(() => import("./command.ts"))).runCommand(dock, own, args, ctx),
    });
    dock.addBareCommand(pi, "auto-log", {
      description: "Show this conversation's permission decisions: totals and the 20 latest",
      handler: async (ctx) => (await lazy(() => import("./log.ts"))).showLog(ctx),
    });
  },
);
