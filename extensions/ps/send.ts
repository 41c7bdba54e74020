// `/ps send NAME TEXT`, and the dialog that asks for a message, for where there is no screen to type one on.
import { listSome } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { editorOf } from "../../lib/ui/editor.ts";
import { say } from "../../lib/ui/presenter.ts";
import type { Item } from "../../lib/work/activity/item.ts";
import { nameOf, SENT } from "./describe.ts";
import type { RunningList } from "./running-list.ts";

const HOW = "/ps send NAME TEXT";

/** Without a name, or with one that several have, the user picks. Without a text they are asked for one. */
export async function sendNamed(dock: Dock, running: RunningList, typed: string): Promise<void> {
  const label = (item: Item): string => nameOf(running.mask, item);
  const lanes = running.list().filter(({ kind }) => kind === "lane");
  if (lanes.length === 0) throw new Error("No lane is running, so nothing was sent.");
  const namesOf = (item: Item): string[] => [item.title, label(item)];
  const opens = (name: string): boolean => typed.startsWith(name) && /^:?(\s|$)/.test(typed.slice(name.length));
  const [name] = lanes
    .flatMap(namesOf)
    .filter(opens)
    .sort((a, b) => b.length - a.length);
  const named = name ? lanes.filter((item) => namesOf(item).includes(name)) : lanes;
  const text = name ? typed.slice(name.length).replace(/^:/, "").trim() : typed;
  const isClear = name !== undefined && named.length === 1;
  if (!dock.ctx.hasUI && !isClear)
    throw new Error(`Nothing was sent. Name one lane, as in ${HOW}: ${listSome(lanes.map(label))}.`);
  if (!text && (!dock.ctx.hasUI || editorOf(dock)?.hasForms === false))
    throw new Error(`Nothing was sent. Give the message too: ${HOW}`);
  const rows = named.map((item, at) => `${at + 1}. ${label(item)}`);
  const picked = isClear
    ? rows[0]
    : await queueDialog(dock, undefined, (ui, signal) => ui.select("Send to which?", rows, { signal }));
  const item = named[rows.indexOf(picked ?? "")];
  const outcome = item && (await sendTo(dock, running, item, text));
  if (!dock.closing.aborted) await say(dock.ctx, outcome ?? "Nothing was sent.");
}

/** Gives what to tell the user, or nothing if they typed no message. It throws if the lane cannot take one. */
export async function sendTo(dock: Dock, running: RunningList, item: Item, given = ""): Promise<string | undefined> {
  const refusal = running.whyNoMessage(item);
  if (refusal) throw new Error(refusal);
  const title = `Message to ${nameOf(running.mask, item)}`;
  const text = given || (await queueDialog(dock, undefined, (ui, signal) => ui.input(title, "", { signal })));
  if (!text?.trim()) return undefined;
  running.send(item, text);
  return SENT;
}
