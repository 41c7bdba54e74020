import { feature, lazy } from "../../lib/app/feature.ts";
import type { Mode, Permissions } from "./state.ts";

const about = { name: "permissions", guards: true, summary: "/permissions: ask, auto or always-approve" };
const MODES: Mode[] = ["ask", "auto", "always-approve"];
const modes = () => lazy(() => import("./modes.ts"));

export default feature(about, ({ pi, dock, inEditor, addRule, addCommand }) => {
  const rules = () => dock.service("permissions", () => lazy(() => import("./rule.ts")));
  const denies = (): boolean => dock.settings.permissions.deny.length > 0;
  const usual = (): Mode => dock.settings.permissions.mode;
  const mode = dock.state("permissions", usual, async (now) => {
    const flag = pi.getFlag("permissions");
    own.inUse ||= inEditor || flag !== undefined || denies() || now !== "always-approve" || now !== usual();
    if (own.inUse) await (await modes()).applyMode(dock, own, flag);
    own.opening = undefined;
  });
  const own: Permissions = { mode, prompts: [], approvals: dock.state<string[]>("approvals", () => []) };
  pi.registerFlag("permissions", { type: "string", description: `Permission mode: ${MODES.join(", ")}` });
  pi.on("session_start", ({ reason }) => void Object.assign(own, { opening: reason }));
  pi.on("input", async ({ text, source }) => {
    if (source !== "extension") own.prompts.push(text);
    if (mode.value === "auto") (await modes()).noteTyped(dock, own);
  });
  addRule({
    name: "deny",
    wants: denies,
    judge: async (facts) => (await rules()).judgeDeny(dock, facts),
    withholds: async () => (denies() ? (await rules()).deniedFiles(dock) : undefined),
  });
  addRule({
    name: "permissions",
    slow: true,
    wants: () => mode.value !== "always-approve",
    judge: async (facts, signal) => (await rules()).judgeCall(dock, own, facts, signal),
  });
  addCommand("permissions", {
    description: "Show or set the permission mode: /permissions [ask|auto|always-approve]",
    completions: MODES,
    handler: async (args, ctx) => (await lazy(() => import("./command.ts"))).runCommand(dock, own, args, ctx),
  });
  addCommand("auto-log", {
    description: "Show this conversation's permission decisions: totals and the 20 latest",
    bare: true,
    handler: async (_args, ctx) => (await lazy(() => import("./log.ts"))).showLog(ctx),
  });
});
