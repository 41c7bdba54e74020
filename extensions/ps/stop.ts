// `/ps stop NAME`, for where there is no screen to stop an entry from.
import { setTimeout as sleep } from "node:timers/promises";
import { listSome, oneLine } from "../../lib/base/text.ts";
import { askToStop } from "../../lib/domain/dev/project.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { say } from "../../lib/ui/presenter.ts";
import type { Item } from "../../lib/work/activity/item.ts";
import { NOTHING, nameOf, summary } from "./describe.ts";
import type { RunningList } from "./running-list.ts";

const WAIT_MS = 5000;
const POLL_MS = 100;

/** Asks first if the entry is another project's, and throws if there is nobody to ask. */
export async function mayStop(dock: Dock, { title, project }: Item): Promise<boolean> {
  return !project?.isAnother || askToStop(dock, title, project.folder);
}

/** Without a name, or with one that several have, the user picks. */
export async function stopNamed(dock: Dock, running: RunningList, name: string): Promise<void> {
  await running.refresh();
  const label = (item: Item): string => nameOf(running.mask, item);
  const all = running.list();
  const isNamed = (it: Item): boolean => [it.id, it.title, `${it.kind} ${it.id ?? it.title}`, label(it)].includes(name);
  const past = all.some(isNamed) ? undefined : running.finished().items.find(isNamed);
  if (past) return say(dock.ctx, `There is nothing to stop: ${summary(running.mask, past).trim()}`);
  if (all.length === 0) throw new Error(running.problems().join("\n") || NOTHING);
  const named = all.filter((it) => !name || isNamed(it));
  if (named.length === 0 || (!dock.ctx.hasUI && (!name || named.length > 1)))
    throw new Error(`"${oneLine(name, 60)}" names no single entry. These are running: ${listSome(all.map(label))}.`);
  const rows = named.map(
    (item, at) => `${at + 1}. ${label(item)}${item.project?.isAnother ? " (another project)" : ""}`,
  );
  const picked =
    name && named.length === 1
      ? rows[0]
      : await queueDialog(dock, undefined, (ui, signal) => ui.select("Stop which?", rows, { signal }));
  const item = named[rows.indexOf(picked ?? "")];
  if (!item || !(await mayStop(dock, item)))
    return dock.closing.aborted ? undefined : say(dock.ctx, "Nothing was stopped.");
  await running.stop(item);
  const deadline = Date.now() + WAIT_MS;
  while (running.state(item) === "stopping" && Date.now() < deadline && !dock.closing.aborted) {
    await sleep(POLL_MS);
    await running.refresh();
  }
  if (dock.closing.aborted) return;
  const state = running.state(item);
  if (state !== "ended" && state !== "stopping") throw new Error(`${label(item)}: ${state}`);
  await say(dock.ctx, `${state === "ended" ? "Stopped" : "Still stopping"} ${label(item)}.`);
}
