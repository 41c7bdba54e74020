// The order of the rules: the first answer wins. The model step and the user come after, in rule.ts.
import { onWindows } from "../../lib/host/windows.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { say } from "../../lib/ui/presenter.ts";
import type { Facts } from "../../lib/work/gate/call.ts";
import { doubtAboutPaths, isPowerShell } from "../../lib/work/gate/doubt.ts";
import { contextProblem } from "./context.ts";
import type { AskReason } from "./reasons.ts";
import { pathReason } from "./rules/paths.ts";
import { isScratch } from "./rules/scratch.ts";
import { judgeShell } from "./rules/shell.ts";
import type { RuleContext } from "./rules/types.ts";
import { losesWork, safeOverwriteRule } from "./unsaved-work.ts";

/**
 * Who may allow the call: for `floor` only the user, each time; for `open` also a remembered approval; for `unproven`
 * also the model.
 */
export type Ruling =
  { kind: "safe"; rule: string } | { kind: "floor" | "open" | "unproven"; reason: AskReason; rule: string };

const UNSAVED: Ruling = { kind: "open", reason: "unsaved_work", rule: "overwrite" };

/** None for a harmless call. */
export async function applyRules(dock: Dock, facts: Facts, context: RuleContext): Promise<Ruling | undefined> {
  if (readsSecret(facts, context)) return { kind: "floor", reason: "secrets", rule: "read_secret" };
  if (doubtAboutPaths(facts)) return { kind: "floor", reason: "windows_path", rule: "windows" };
  if (facts.harmless) return undefined;
  // The rules for commands know the paths and programs of Linux and macOS only.
  if (isPowerShell(facts) || (facts.shell && onWindows())) {
    return { kind: "floor", reason: "windows_command", rule: "windows" };
  }
  if (await isBroken(dock, context)) return { kind: "floor", reason: "broken_context", rule: "context" };
  const { detached, shell, writes } = facts;
  if (shell) {
    const ruling = await judgeShell(shell, context);
    if (ruling.kind === "unproven" && (ruling.losesWork || (await losesWork(dock, shell, () => context.vouched))))
      return UNSAVED;
    return !detached || ruling.kind === "floor" ? ruling : { kind: "open", reason: "server", rule: "server" };
  }
  const written = writes[0] ? await judgeWrite(dock, facts, writes[0], context) : undefined;
  // A safe write does not vouch for what the same call does to a service.
  if (written && (written.kind !== "safe" || facts.changes !== "service")) return written;
  return { kind: "open", reason: "other_tool", rule: "tool" };
}

/** A link named `.env` is a secret, whatever its target is called. */
function readsSecret({ reads, named }: Facts, context: RuleContext): boolean {
  return [...reads, ...named.reads].some((path) => pathReason(path, "read", context) === "secrets");
}

async function isBroken(dock: Dock, context: RuleContext): Promise<boolean> {
  const cause = contextProblem(dock, context);
  const told = dock.service("broken-contexts", () => new Set<string>());
  if (!cause || told.has(cause)) return cause !== undefined;
  told.add(cause);
  await say(dock.ctx, `Every change and every command will ask, because ${cause}.`, "warning");
  return true;
}

async function judgeWrite(dock: Dock, facts: Facts, path: string, context: RuleContext): Promise<Ruling> {
  const named = pathReason(facts.named.writes[0] ?? path, "write", context);
  const reason = (named === "outside_roots" ? undefined : named) ?? pathReason(path, "write", context);
  if (reason === "outside_roots" && !facts.lane && isScratch(path, context)) return { kind: "safe", rule: "scratch" };
  if (reason) return { kind: reason === "outside_roots" ? "open" : "floor", reason, rule: "write_path" };
  const rule = facts.done
    ? "codex_change"
    : await safeOverwriteRule(dock, facts.partial === true, path, () => context.vouched);
  return rule ? { kind: "safe", rule } : UNSAVED;
}
