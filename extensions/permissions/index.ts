import { feature, loader } from "../../lib/app/feature.ts";
import type { Modules } from "./modules.ts";
import type { Mode, Permissions } from "./state.ts";

const load = loader<Modules>(import.meta.url);
const about = { name: "permissions", guards: true, job: "safety", summary: "/permissions: when pi asks you first" };
const MODES: Mode[] = ["ask", "auto", "always-approve"];

export default feature(about, ({ pi, dock, inEditor, addRule, addCommand }) => {
  const denies = (): boolean => dock.settings.permissions.deny.length > 0;
  const usual = (): Mode => dock.settings.permissions.mode;
  const mode = dock.state("permissions", usual, async (now) => {
    const flag = pi.getFlag("permissions");
    own.inUse ||= inEditor || flag !== undefined || denies() || now !== "always-approve" || now !== usual();
    if (own.inUse) await (await load("modes")).applyMode(dock, own, flag);
    own.opening = undefined;
  });
  const own: Permissions = { mode, prompts: [], approvals: dock.state<string[]>("approvals", () => []) };
  pi.registerFlag("permissions", { type: "string", description: `Permission mode: ${MODES.join(", ")}` });
  const cycle = async (): Promise<void> => (await load("key")).cycleMode(dock, own);
  pi.registerShortcut("f2", { description: "Next permission mode", handler: cycle });
  pi.on("session_start", ({ reason }) => void Object.assign(own, { opening: reason }));
  pi.on("input", async ({ text, source }) => {
    if (source !== "extension") own.prompts.push(text);
    if (mode.value === "auto") (await load("modes")).noteTyped(dock, own);
  });
  addRule({
    name: "deny",
    wants: denies,
    judge: async (facts) => (await load("rule")).judgeDeny(dock, facts),
    withholds: async () => (denies() ? (await load("rule")).deniedFiles(dock) : undefined),
  });
  addRule({
    name: "permissions",
    slow: true,
    wants: () => mode.value !== "always-approve",
    judge: async (facts, signal) => (await load("rule")).judgeCall(dock, own, facts, signal),
  });
  addCommand("permissions", {
    description: "Show or set the permission mode",
    handler: async (args, ctx) => (await load("command")).runCommand(dock, own, args, ctx),
  });
  addCommand("auto-log", {
    description: "Show this conversation's permission decisions, and what would save the most questions",
    handler: async (_args, ctx) => (await load("command")).showLog(dock, own, ctx),
  });
});
