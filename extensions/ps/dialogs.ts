// The /ps screen as a series of dialogs, for RPC clients, which show only pi's plain dialogs.

import { messageOf, oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { say } from "../../lib/ui/presenter.ts";
import type { Item } from "../../lib/work/activity/item.ts";
import { infoOf, NOTHING, nameOf, omittedNote, summary } from "./describe.ts";
import { LogPager } from "./pager.ts";
import type { RunningList } from "./running-list.ts";
import { sendTo } from "./send.ts";
import { mayStop } from "./stop.ts";

const SEND = "Send a message";
const PAGE = { width: 160, height: 40 };
const MOVES: Record<string, (pager: LogPager) => void> = {
  Earlier: (pager) => pager.scroll(-PAGE.height),
  Later: (pager) => pager.scroll(PAGE.height),
  Start: (pager) => pager.jump("start"),
  Latest: (pager) => pager.jump("end"),
};

export async function browseInDialogs(dock: Dock, running: RunningList): Promise<void> {
  for (;;) {
    await running.refresh();
    if (dock.closing.aborted) return;
    const live = running.list();
    const finished = running.finished();
    const items = [...live, ...finished.items];
    const problems = running.problems();
    if (items.length === 0 && problems.length > 0) throw new Error(problems.join("\n"));
    if (items.length === 0) return say(dock.ctx, NOTHING);
    const rows = items.map((item, index) => `${index + 1}. ${summary(running.mask, item, running.state(item))}`);
    const head =
      live.length === 0
        ? "Finished (nothing is running)"
        : live.length < items.length
          ? "Running, then finished"
          : "Running";
    const title = [head, omittedNote(finished.omitted), ...problems].filter(Boolean).join("\n");
    const item = items[await choose(dock, title, [...rows, "Close"])];
    if (!item) return;
    await showEntry(dock, running, item);
  }
}

async function showEntry(dock: Dock, running: RunningList, item: Item): Promise<void> {
  let notice: string | undefined;
  while (!dock.closing.aborted) {
    const state = running.state(item);
    const logs = Object.entries(item.logs ?? {});
    const actions = state === "ended" ? [] : [...(item.send ? [SEND] : []), "Stop"];
    const rows = [...logs.map(([name]) => `Read ${name}`), ...actions, "Back"];
    const title = [nameOf(running.mask, item), notice, infoOf(running.mask, item, state)];
    const index = await choose(dock, title.filter(Boolean).join("\n"), rows);
    notice = undefined;
    const log = logs[index];
    if (log) await showLog(dock, running, item, log);
    else if (rows[index] === SEND) notice = await sendTo(dock, running, item).catch(messageOf);
    else if (rows[index] !== "Stop") return;
    else if (await mayStop(dock, item)) await running.stop(item);
    if (!dock.closing.aborted) await running.refresh();
  }
}

async function showLog(dock: Dock, running: RunningList, item: Item, [name, path]: [string, string]): Promise<void> {
  const pager = new LogPager(path, running.findSecrets);
  while (!dock.closing.aborted) {
    const state = running.state(item);
    const { rows, status } = pager.read(PAGE.width, PAGE.height, "end", state === "ended");
    const head = [nameOf(running.mask, item), item.ending?.how ?? state, name, status].filter(Boolean);
    const index = await choose(dock, [oneLine(running.mask(head.join(" · ")), 400), ...rows].join("\n"), [
      ...Object.keys(MOVES),
      "Back",
    ]);
    const move = Object.values(MOVES)[index];
    if (!move) return;
    move(pager);
  }
}

/** The index of the chosen row, or -1. */
async function choose(dock: Dock, title: string, rows: string[]): Promise<number> {
  return rows.indexOf((await queueDialog(dock, undefined, (ui, signal) => ui.select(title, rows, { signal }))) ?? "");
}
