// The model chooses the pages and judges their looks. Whether they have errors is read from the browser.

import { existsSync } from "node:fs";
import { onSuccessfulCall } from "../../../lib/app/other-features.ts";
import { count, listSome, messageOf, oneLine } from "../../../lib/base/text.ts";
import { runningServers } from "../../../lib/domain/dev/servers.ts";
import { stopServer } from "../../../lib/domain/dev/stop.ts";
import { dataPath } from "../../../lib/host/data-path.ts";
import { say } from "../../../lib/ui/presenter.ts";
import { toolsOf } from "../../../lib/work/gate/toolbox.ts";
import { runModel, tryRepair } from "../agent.ts";
import { type Result, skipped } from "../journey.ts";
import { devCommand } from "../project.ts";
import { LOOK, pageErrors } from "../prompt.ts";
import { isRejection } from "../refusals.ts";
import type { Run } from "../run.ts";

const SERVER = "ship";
const MAX_PAGES = 10;
const MAX_REPAIRS = 2;

export async function look(run: Run): Promise<Result> {
  const { dock, journey } = run;
  const running = (await runningServers(journey.root)).length > 0;
  const script = running ? undefined : devCommand(dock.ctx.cwd, journey.root);
  const command = toolsOf(dock).own("dev") && script;
  // probe.json may name the address of a server that something else runs.
  if (!running && !command && !existsSync(dataPath("probe.json")))
    return skipped(script ? "the dev feature is off" : "the project has no dev server");
  try {
    const unavailable = await run.whyUnavailable("probe");
    if (unavailable) return skipped(unavailable);
    try {
      if (command) await run.tool("dev", { action: "start", name: SERVER, command });
      await run.tryTool("probe", { action: "errors" });
    } catch (error) {
      if (isRejection(error)) throw error;
      return skipped("no page could be loaded", oneLine(messageOf(error)));
    }
    return await checkPages(run);
  } finally {
    // By name, so that one which a killed pi left is stopped too.
    for (const server of (await runningServers(journey.root)).filter(({ name }) => name === SERVER)) {
      const warning = await stopServer(server);
      if (warning && !dock.closing.aborted) await say(dock.ctx, warning, "warning");
    }
  }
}

async function checkPages(run: Run): Promise<Result> {
  const routes = run.journey.routes ?? (await routesLookedAt(run));
  await run.save({ routes });
  for (;;) {
    const errors: string[] = [];
    for (const route of routes) {
      const { data, isError, text } = await run.tryTool("probe", { action: "errors", route });
      const found = data.pages.flatMap((page) => page.errors.map((it) => it.text));
      if (isError && found.length === 0) found.push(text);
      errors.push(...found.map((it) => `Page ${route || "/"}: ${oneLine(it, 600)}`));
    }
    if (errors.length === 0 || !(await tryRepair(run, "look", MAX_REPAIRS, pageErrors(errors)))) {
      const pages = listSome(routes.map((route) => route || "/"));
      return { text: `${count(errors.length, "browser error")} on ${pages}`, open: errors };
    }
  }
}

/** The empty route is the project's own start page. */
async function routesLookedAt(run: Run): Promise<string[]> {
  const routes = new Set<string>();
  toolsOf(run.dock).declare("probe");
  const unlisten = onSuccessfulCall(run.dock, "probe", ({ action, env, route = "" }) => {
    if (env !== "staging" && action !== "config") routes.add(pathOf(route.trim()));
  });
  await runModel(run, LOOK).finally(unlisten);
  return routes.size > 0 ? [...routes].slice(0, MAX_PAGES) : [""];
}

/** The server's port may be another after a resume. */
function pathOf(route: string): string {
  const url = URL.parse(route);
  return url ? url.pathname + url.search + url.hash : route;
}
