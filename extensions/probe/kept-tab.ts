// The tab that a call leaves open for the next one. The conversation and each lane have at most one.

import type { Dock } from "../../lib/session/dock.ts";
import { SANDBOX_CHANNEL } from "../../lib/work/sandbox/policy.ts";
import { isFenced } from "./fence.ts";
import type { Request } from "./schema.ts";
import { type BlankTab, closeTab } from "./tabs.ts";
import type { Target } from "./target.ts";

export interface KeptTab {
  tab: BlankTab;
  target: Target;
  fenced: boolean;
  /** The settings and all the steps since the page was loaded. */
  history: Request;
  /** Why `history` would not make a flow. */
  unsavable?: string;
}

const MAX_KEPT = 8;

/** By the id of the session that kept each. */
export function keptTabsOf(dock: Dock): Map<string, KeptTab> {
  return dock.service("probe-kept-tabs", () => {
    const unlisten = dock.pi.events.on(SANDBOX_CHANNEL, () => closeUnfenced(dock));
    dock.closing.addEventListener("abort", unlisten);
    return new Map();
  });
}

/** A page from before the strict sandbox would go on using the network. It stays listed, so that the next call is told. */
function closeUnfenced(dock: Dock): void {
  if (isFenced(dock)) for (const { tab, fenced } of keptTabsOf(dock).values()) if (!fenced) void closeTab(tab);
}

export function namesNoPage({ action, route, flow }: Request): boolean {
  return route === undefined && !flow && action !== "parity";
}

export function keepTab(dock: Dock, owner: string, kept: KeptTab): void {
  const all = keptTabsOf(dock).set(owner, kept);
  for (const oldest of [...all.keys()].slice(0, -MAX_KEPT)) void closeTab(all.get(oldest)?.tab);
  closeUnfenced(dock);
}

/** The tab that this call goes on in. If it names a page of its own, the kept tab is closed. */
export function takeKeptTab(dock: Dock, owner: string, request: Request): KeptTab | undefined {
  const kept = keptTabsOf(dock).get(owner);
  if (!kept) return undefined;
  keptTabsOf(dock).delete(owner);
  const goesOn = namesNoPage(request) && (request.env ?? kept.target.env) === kept.target.env;
  if (goesOn && kept.fenced === isFenced(dock) && !kept.tab.page.isClosed()) return kept;
  void closeTab(kept.tab);
  if (!goesOn) return undefined;
  throw new Error(
    "The kept tab is gone: the browser was idle or quit, or the sandbox changed. Nothing was done. Give a `route` to start again.",
  );
}
