// The model chooses the pages and judges their looks. Whether they have errors is read from the browser.

import { existsSync } from "node:fs";
import { onSuccessfulCall } from "../../../lib/app/other-features.ts";
import { asData, count, listSome, messageOf, oneLine } from "../../../lib/base/text.ts";
import { readLog } from "../../../lib/domain/dev/log.ts";
import { allServers, howEnded, runningServers, worktreeOf } from "../../../lib/domain/dev/servers.ts";
import { stopServer } from "../../../lib/domain/dev/stop.ts";
import { dataPath } from "../../../lib/host/data-path.ts";
import { say } from "../../../lib/ui/presenter.ts";
import type { ToolAnswer } from "../../../lib/work/gate/permit.ts";
import { toolsOf } from "../../../lib/work/gate/toolbox.ts";
import { snapshot } from "../../../lib/work/git/snapshot.ts";
import { isRunning } from "../../../lib/work/process/detached.ts";
import { secretGuard } from "../../../lib/work/secrets/guard.ts";
import { sendMasked } from "../../../lib/work/secrets/send.ts";
import { goalOf, runModel, tryRepair, waitForIdleAgent } from "../agent.ts";
import { flowDigests } from "../flow-digests.ts";
import { replayFlows } from "../flows.ts";
import { type Outcome, skipped } from "../journey.ts";
import { devCommand } from "../project.ts";
import { devCrashed, flowsFailed, JUDGE_PAGES, LOOK, pageErrors } from "../prompt.ts";
import { DEV_CRASH } from "../public-text.ts";
import { isRejection } from "../refusals.ts";
import type { Run } from "../run.ts";
import { outputTail } from "../shell.ts";

const SERVER = "ship";
const MAX_PAGES = 10;
const MAX_REPAIRS = 2;
const CRASH_LINES = 40;
const NAMED_PAGES = /\bPages:(.*)/;
/** A path on the project's own server, without the punctuation of a sentence. */
const ROUTE = /(?<=^|[\s,`"])\/(?![/\\])(?:[^\s`"]*[^\s`".,;])?/g;

export async function look(run: Run): Promise<Outcome> {
  const { dock, journey } = run;
  const running = (await runningServers(journey.root)).some(({ name }) => name !== SERVER);
  const script = running ? undefined : devCommand(dock.ctx.cwd, journey.root);
  const command = toolsOf(dock).own("dev") && script;
  // probe.json may name the address of a server that something else runs.
  if (!running && !command && !existsSync(dataPath("probe.json")))
    return skipped(script ? "the dev feature is off" : "the project has no dev server");
  try {
    const unavailable = await run.whyUnavailable("probe");
    if (unavailable) return skipped(unavailable);
    const flows = flowDigests(journey.root);
    for (;;) {
      const found = await checkPages(run, command || undefined);
      if ("text" in found) return found;
      const { crash, errors = [] } = found;
      const failed = crash ? [] : await replayFlows(run, flows);
      const before = await snapshot(journey.root);
      const instruction = [
        crash && devCrashed(crash),
        !crash && errors.length > 0 && pageErrors(errors),
        failed.length > 0 && flowsFailed(failed.slice(0, MAX_PAGES).map(({ text }) => text)),
      ]
        .filter(Boolean)
        .join("\n\n");
      const tried = instruction && (await tryRepair(run, "look", MAX_REPAIRS, instruction));
      // Not every server reloads its own code.
      if (tried && command && before !== (await snapshot(journey.root))) await stopOwnServer(run);
      if (tried) continue;
      if (failed[0]) {
        const names = listSome(failed.map(({ name }) => oneLine(name, 64)));
        throw new Error(`Saved flows still fail: ${names}. Mend the page or the flow.\n${failed[0].text}`);
      }
      if (crash) return { text: "the dev server crashes", note: outputTail(crash), open: [DEV_CRASH] };
      const pages = listSome((journey.routes ?? []).map((route) => route || "/"));
      const passed = journey.flows?.length ? `, ${count(journey.flows.length, "flow")} passed` : "";
      return { text: `${count(errors.length, "browser error")} on ${pages}${passed}`, open: errors };
    }
  } finally {
    await stopOwnServer(run);
  }
}

/** By name, so that one which a killed pi left is stopped too. */
async function stopOwnServer({ dock, journey }: Run): Promise<void> {
  for (const server of (await runningServers(journey.root)).filter(({ name }) => name === SERVER)) {
    const warning = await stopServer(server);
    if (warning && !dock.closing.aborted) await say(dock.ctx, warning, "warning");
  }
}

/** How our server ended by itself, with its last output, if it was started at `since` or later. */
async function crashSince({ dock, journey }: Run, since: number): Promise<string | undefined> {
  const worktree = worktreeOf(journey.root);
  const server = (await allServers()).find((it) => it.name === SERVER && it.worktree === worktree);
  if (!server || server.startedAt < since || server.stopped || isRunning(server)) return undefined;
  const { lines } = await readLog(server, { maxLines: CRASH_LINES, mask: secretGuard(dock).mask });
  return [...lines.map(({ text }) => text), `It ${howEnded(server)}.`].join("\n");
}

/** Starts the server if it is ours and not running. Gives an outcome if the stage must be skipped. */
async function checkPages(run: Run, command?: string): Promise<Outcome | { crash?: string; errors?: string[] }> {
  const own = (await runningServers(run.journey.root)).find(({ name }) => name === SERVER);
  const since = own?.startedAt ?? Date.now();
  try {
    if (command && !own) await run.tool("dev", { action: "start", name: SERVER, command });
    if (!run.journey.routes) await run.tryTool("probe", { action: "errors", route: "" });
  } catch (error) {
    if (isRejection(error) || run.signal.aborted) throw error;
    const crash = await crashSince(run, since);
    return crash ? { crash } : skipped("no page could be loaded", oneLine(messageOf(error)));
  }
  const early = await crashSince(run, since);
  if (early) return { crash: early };
  const routes = run.journey.routes ?? (await routesShown(run)) ?? (await routesLookedAt(run));
  await run.save({ routes });
  const errors: string[] = [];
  try {
    for (const route of routes) {
      const { data, isError, text } = await run.tryTool("probe", { action: "errors", route });
      const found = data.pages.flatMap((page) => page.errors.map((it) => it.text));
      if (isError && found.length === 0) found.push(text);
      errors.push(...found.map((it) => `Page ${route || "/"}: ${oneLine(it, 600)}`));
    }
  } catch (error) {
    if (isRejection(error) || run.signal.aborted || !(await crashSince(run, since))) throw error;
  }
  return { crash: await crashSince(run, since), errors };
}

/**
 * The model names the pages as it completes the goal, and is shown them here. That takes one request where calling the
 * probe tool takes two, and a tool added in mid-conversation would cost the provider's cache.
 */
async function routesShown(run: Run): Promise<string[] | undefined> {
  const goal = goalOf(run.dock);
  const named = (goal?.id === run.journey.goalId && goal?.reason?.match(NAMED_PAGES)?.[1]) || "";
  if (/^\W*none\b/i.test(named)) return [""];
  const routes = [...new Set(named.match(ROUTE))].slice(0, MAX_PAGES);
  if (routes.length === 0) return undefined;
  const content: ToolAnswer["content"] = [];
  for (const route of routes) {
    const snap = await run.tryTool("probe", { action: "snap", route });
    content.push(
      { type: "text", text: asData("page", snap.text) },
      ...snap.content.filter(({ type }) => type === "image"),
    );
  }
  await waitForIdleAgent(run);
  sendMasked(run.dock, { customType: "ship-pages", content, display: false }, { triggerTurn: false });
  return routesLookedAt(run, routes);
}

/** The empty route is the project's own start page. */
async function routesLookedAt(run: Run, shown: string[] = []): Promise<string[]> {
  const routes = new Set(shown);
  if (shown.length === 0) toolsOf(run.dock).declare("probe");
  const unlisten = onSuccessfulCall(run.dock, "probe", ({ action, env, route = "" }) => {
    if (env !== "staging" && action !== "config") routes.add(pathOf(route.trim()));
  });
  await runModel(run, shown.length > 0 ? JUDGE_PAGES : LOOK).finally(unlisten);
  return routes.size > 0 ? [...routes].slice(0, MAX_PAGES) : [""];
}

/** The server's port may be another after a resume. */
function pathOf(route: string): string {
  const url = URL.parse(route);
  return url ? url.pathname + url.search + url.hash : route;
}
