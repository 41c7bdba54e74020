// What becomes of the guards when the user leaves a conversation or a branch. `/new` and `/fork` keep them. A saved
// conversation or an earlier branch has its own. The user is told of each that differs, and of work that was stopped.
import type { SessionShutdownEvent } from "@earendil-works/pi-coding-agent";
import { processWide } from "../base/process-wide.ts";
import { count, listSome, oneLine } from "../base/text.ts";
import { goalOn } from "../domain/goal.ts";
import type { BranchState, Dock } from "../session/dock.ts";
import { say } from "../ui/presenter.ts";
import type { Activity } from "../work/activity/activity.ts";

interface Guard {
  /** The name of its state, and of its command. */
  name: string;
  label: string;
  /** The value in words. */
  word: (value: unknown) => string;
  /** The word for no protection. */
  off: string;
  /** What the settings would give a new conversation, if they have a say. */
  usual?: (dock: Dock) => string;
}

const GUARDS: Guard[] = [
  {
    name: "permissions",
    label: "permission mode",
    word: String,
    off: "always-approve",
    usual: ({ settings }) => settings.permissions.mode,
  },
  { name: "sandbox", label: "sandbox", word: String, off: "off", usual: ({ settings }) => settings.sandbox },
  { name: "crunch", label: "Crunch", word: (on) => (on ? "on" : "off"), off: "off" },
  { name: "scope", label: "scope", word: (it) => oneLine((it as { label: string })?.label ?? "off", 60), off: "off" },
];
/** Crunch is not the same guard with another model, which is sent the changes. */
const KEPT = [...GUARDS.map(({ name }) => name), "crunch-model"];

/** What held where the user came from. */
interface Left {
  cwd: string;
  values: Map<string, unknown>;
  /** The states that were set in the conversation, and do not just follow the settings. */
  chosen: string[];
  /** The objective of a goal that was not finished. */
  goal?: string;
  /** The work that ended with the conversation, in words. */
  stopped: string[];
}

/** By the session that is about to open. pi loads our modules anew for a reload or another folder. */
function waiting(): Map<string, Left> {
  return processWide("handover", () => new Map());
}

function stateOf(dock: Dock, name: string): BranchState<unknown> | undefined {
  return dock.find(`drydock:${name}`);
}

function snapshot(dock: Dock): Left {
  const { ctx } = dock;
  const values = new Map<string, unknown>();
  for (const name of [...KEPT, "approvals"]) {
    const state = stateOf(dock, name);
    if (state) values.set(name, state.value);
  }
  const goal = goalOn(ctx.sessionManager.getBranch());
  return {
    cwd: ctx.cwd,
    values,
    chosen: KEPT.filter((name) => stateOf(dock, name)?.isSet),
    goal: goal?.status === "complete" ? undefined : goal?.objective,
    stopped: dock.find<Activity>("activity")?.cutShort ?? [],
  };
}

export function leave(dock: Dock, { reason, targetSessionFile }: SessionShutdownEvent): void {
  const { sessionManager, cwd } = dock.ctx;
  waiting().set((reason === "reload" ? sessionManager.getSessionFile() : targetSessionFile) ?? cwd, snapshot(dock));
}

/** Gives every state its value in a session that took another's place. */
export async function arrive(dock: Dock, reason: string): Promise<void> {
  const { ctx, pi } = dock;
  const key = ctx.sessionManager.getSessionFile() ?? ctx.cwd;
  const left = waiting().get(key);
  waiting().delete(key);
  const kept = left && (reason === "new" || reason === "fork") && left.cwd === ctx.cwd ? left.chosen : [];
  for (const name of kept) pi.appendEntry(`drydock:${name}`, { version: 1, value: left?.values.get(name) });
  await dock.replay();
  // A flag from pi's start must not undo what the user has chosen since.
  for (const name of kept) await stateOf(dock, name)?.set(left?.values.get(name));
  if (left) await tell(dock, left, kept, reason);
}

/** Before `/tree` moves. The listener runs after the dock's own, which replays the new branch. */
export function watchTree(dock: Dock): void {
  const watch = dock.service("tree-watch", () => {
    const it = { left: snapshot(dock) };
    dock.pi.on("session_tree", () => {
      const told = (): unknown => dock.closing.aborted || tell(dock, it.left, [], "tree");
      // The terminal clears its transcript right after this event.
      if (dock.ctx.mode === "tui") setImmediate(told);
      else told();
    });
    return it;
  });
  watch.left = snapshot(dock);
}

async function tell(dock: Dock, left: Left, keptNames: string[], reason: string): Promise<void> {
  const here = snapshot(dock);
  const kept: string[] = [];
  const warnings: string[] = [];
  for (const { name, label, word, off, usual } of GUARDS.filter((it) => left.values.has(it.name))) {
    const before = word(left.values.get(name));
    const now = here.values.has(name) ? word(here.values.get(name)) : off;
    const normal = usual?.(dock) ?? off;
    if (now !== before) {
      const step = name === "scope" ? "/scope sets it" : `/${name} ${before} brings that back`;
      warnings.push(`Here ${name === "crunch" ? "" : "the "}${label} is ${now}. It was ${before}: ${step}.`);
    } else if (!keptNames.includes(name)) continue;
    else if (now !== normal && normal !== off) {
      warnings.push(`The ${label} is still ${now}, though your settings say ${normal}. /${name} changes it.`);
    } else if (now !== normal || (usual && now === off)) kept.push(`${label} ${now}`);
  }
  const approvals = ({ values }: Left): string[] => (values.get("approvals") as string[] | undefined) ?? [];
  const lost = approvals(left).filter((it) => !approvals(here).includes(it)).length;
  if (lost > 0) warnings.push(`Left behind: ${count(lost, "approval")} given "for this conversation".`);
  if (left.goal && left.goal !== here.goal)
    warnings.push(`Left behind: the goal "${oneLine(left.goal, 40)}". It does not run here.`);
  if (left.stopped.length > 0) {
    const cause = reason === "reload" ? "by the reload" : "with the last conversation";
    warnings.push(`Stopped ${cause}: ${listSome(left.stopped, 5)}.`);
  }
  if (kept.length > 0) await say(dock.ctx, `Kept from the last conversation: ${kept.join(", ")}.`);
  // pi writes its own status over a plain notice.
  if (warnings.length > 0) await say(dock.ctx, warnings.join("\n"), "warning");
}
