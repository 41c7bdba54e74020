// What a call of the probe does, for the gate.
import { hostOf, reachOf } from "../../lib/base/address.ts";
import { flowPath } from "../../lib/domain/flows.ts";
import type { Dock } from "../../lib/session/dock.ts";
import type { Effects } from "../../lib/work/gate/call.ts";
import { httpUrl, projectAt } from "./config.ts";
import { isFenced, isInsideFence } from "./fence.ts";
import { spellOutFlow } from "./flow-file.ts";
import { keptTabsOf, namesNoPage } from "./kept-tab.ts";
import type { Request } from "./schema.ts";
import { bothTargets, type Target, targetOf } from "./target.ts";
import { uploadPaths } from "./uploads.ts";

export async function effectsOf(dock: Dock, request: Request, cwd: string): Promise<Effects> {
  if (request.action === "config") return {};
  // The call itself reports a flow that cannot be read, and does nothing.
  if (spellOutFlow(dock, request, cwd)) return {};
  const given = httpUrl(request.route ?? "");
  // If probe.json cannot be read, no host counts as configured. The call itself then reports the error.
  const targets = await targetsOf(request, cwd).catch((): Target[] => []);
  const kept = [...keptTabsOf(dock).values()]
    .filter((it) => namesNoPage(request) && it.target.cwd === cwd && it.fenced === isFenced(dock))
    .map(({ tab, target }) => httpUrl(tab.page.url()) ?? target.url);
  const urls = [...targets.map(({ url }) => url), ...kept, ...(given ? [given] : [])];
  // A machine on a private network may act on any request, so loading its page counts as a change unless it is in probe.json.
  const isUnknownPrivateHost = given && reachOf(given) === "private" && targets[0]?.env === undefined;
  const hasSteps = (request.steps ?? []).length > 0;
  const inside = isFenced(dock) ? await Promise.all(urls.map((url) => isInsideFence(cwd, url))) : [];
  const hosts = [...new Set(urls.map(hostOf))];
  const does = hasSteps ? "carries out these steps there" : "looks at the page";
  const saves = request.save ? " Saves the steps as a file of the project." : "";
  return {
    says: `Opens ${hosts.join(" and ") || "the app"} in a browser, and ${does}.${saves}`,
    reads: [...fileOf(cwd, request.flow), ...uploadPaths(request.steps ?? [], cwd)],
    writes: fileOf(cwd, request.save),
    fenced: inside.length > 0 && inside.every(Boolean),
    hosts,
    openWeb: true,
    changes: hasSteps || isUnknownPrivateHost ? "service" : undefined,
  };
}

/** The call itself reports a bad name. */
function fileOf(cwd: string, flow?: string): string[] {
  try {
    return flow ? [flowPath(cwd, flow)] : [];
  } catch {
    return [];
  }
}

async function targetsOf({ action, route, env }: Request, cwd: string): Promise<Target[]> {
  const project = await projectAt(cwd);
  return action === "parity" ? bothTargets(project, cwd, route) : [await targetOf(project, cwd, route, env)];
}
