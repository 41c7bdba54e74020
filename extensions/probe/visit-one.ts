// A call for one page: in a new tab or the kept one, and perhaps replaying or saving a flow.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { lazy } from "../../lib/base/lazy.ts";
import { count, messageOf } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import type { Project } from "./config.ts";
import { isFenced } from "./fence.ts";
import { SETTINGS } from "./flow-file.ts";
import { keepTab, takeKeptTab } from "./kept-tab.ts";
import { TAB_KEPT, UNSAVABLE } from "./prompt.ts";
import type { Request, Step } from "./schema.ts";
import { type BlankTab, closeTab } from "./tabs.ts";
import { targetOf } from "./target.ts";
import { type Visit, visit } from "./visit.ts";

export async function visitOne(
  dock: Dock,
  project: Project,
  given: Request,
  ctx: ExtensionContext,
  signal: AbortSignal,
): Promise<Visit> {
  const owner = ctx.sessionManager.getSessionId();
  const kept = takeKeptTab(dock, owner, given);
  const before = kept?.history;
  const request: Request = { ...Object.fromEntries(SETTINGS.map((key) => [key, before?.[key]])), ...given };
  const target = kept?.target ?? (await targetOf(project, ctx.cwd, request.route, request.env));
  // The sandbox may change during the visit.
  const fenced = kept?.fenced ?? isFenced(dock);
  let tab: BlankTab | undefined;
  let seen: Visit;
  try {
    const keep = (it: BlankTab): void => {
      tab = it;
    };
    seen = await visit(dock, target, request, { signal, open: kept?.tab, keep: request.keep ? keep : undefined });
  } catch (error) {
    void closeTab(kept?.tab);
    throw error;
  }
  const threw = seen.problems.some(({ kind }) => kind === "exception");
  const passed = seen.failures.length === 0 && !threw;
  const waited: Step[] = before?.waitFor?.trim() ? [{ action: "expect", selector: before.waitFor }] : [];
  const history = { ...request, steps: [...(before?.steps ?? []), ...waited, ...(request.steps ?? [])] };
  const unsavable = [
    kept?.unsavable,
    !passed && UNSAVABLE.failed,
    seen.typedPassword && UNSAVABLE.password,
    before?.steps?.length && SETTINGS.some((key) => before[key] !== request[key]) && UNSAVABLE.settings,
  ].find((it): it is string => typeof it === "string");
  if (tab) {
    keepTab(dock, owner, { tab, target, fenced, history, unsavable });
    seen.notes.push(TAB_KEPT);
  }
  if (request.flow && passed)
    seen.notes.push(`The flow ${request.flow} passed (${count(history.steps.length, "step")}).`);
  else if (request.flow) seen.failures.unshift(`The flow ${request.flow} failed${threw ? ": the page threw" : ""}.`);
  if (!request.save) return seen;
  try {
    if (unsavable) throw new Error(unsavable);
    const { saveFlow } = await lazy(() => import("./save-flow.ts"));
    seen.notes.push(await saveFlow(request.save, history, target, { guard: seen.guard, signal }));
  } catch (error) {
    seen.failures.push(`The flow was not saved: ${messageOf(error).replace(/\.$/, "")}.`);
  }
  return seen;
}
