// The order of the rules: the first answer wins. The model step and the user come after, in rule.ts.
import type { Dock } from "../../lib/session/dock.ts";
import { say } from "../../lib/ui/presenter.ts";
import type { Facts } from "../../lib/work/gate/call.ts";
import { brokenContext } from "./context.ts";
import { losesWork, whyNoLoss } from "./loss.ts";
import type { Why } from "./reasons.ts";
import { pathReason } from "./rules/paths.ts";
import type { Place } from "./rules/place.ts";
import { judgeShell } from "./rules/shell.ts";

/** A `floor` is lifted by the user alone, each time. `open` may also be by an approval, `unproven` also by the model. */
export type Ruling =
  { kind: "safe"; rule: string } | { kind: "floor" | "open" | "unproven"; reason: Why; rule: string };

const UNSAVED: Ruling = { kind: "open", reason: "unsaved_work", rule: "overwrite" };

/** None for a harmless call. */
export async function applyRules(dock: Dock, facts: Facts, place: Place): Promise<Ruling | undefined> {
  if (readsSecret(facts, place)) return { kind: "floor", reason: "secrets", rule: "read_secret" };
  if (facts.harmless) return undefined;
  if (await isBroken(dock, place)) return { kind: "floor", reason: "broken_context", rule: "context" };
  const { detached, shell, writes } = facts;
  if (shell) {
    const ruling = await judgeShell(shell, place);
    if (ruling.kind === "unproven" && (await losesWork(dock, shell, () => place.vouched))) return UNSAVED;
    return !detached || ruling.kind === "floor" ? ruling : { kind: "open", reason: "server", rule: "server" };
  }
  return writes[0] ? judgeWrite(dock, facts, writes[0], place) : { kind: "open", reason: "other_tool", rule: "tool" };
}

/** A link named `.env` is a secret, whatever its target is called. */
function readsSecret({ reads, named }: Facts, place: Place): boolean {
  return [...reads, ...named.reads].some((path) => pathReason(path, "read", place) === "secrets");
}

async function isBroken(dock: Dock, place: Place): Promise<boolean> {
  const cause = brokenContext(dock, place);
  const told = dock.service("broken-contexts", () => new Set<string>());
  if (!cause || told.has(cause)) return cause !== undefined;
  told.add(cause);
  await say(dock.ctx, `Every call that is not harmless will ask, because ${cause}.`, "warning");
  return true;
}

async function judgeWrite(dock: Dock, facts: Facts, path: string, place: Place): Promise<Ruling> {
  const named = pathReason(facts.named.writes[0] ?? path, "write", place);
  const reason = (named === "outside_roots" ? undefined : named) ?? pathReason(path, "write", place);
  if (reason) return { kind: reason === "outside_roots" ? "open" : "floor", reason, rule: "write_path" };
  const rule = facts.done ? "codex_change" : await whyNoLoss(dock, facts.partial === true, path, () => place.vouched);
  return rule ? { kind: "safe", rule } : UNSAVED;
}
