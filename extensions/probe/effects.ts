// What a call of the probe does, for the gate.
import { hostOf, reachOf } from "../../lib/base/address.ts";
import type { Dock } from "../../lib/session/dock.ts";
import type { Effects } from "../../lib/work/gate/call.ts";
import { httpUrl, projectAt } from "./config.ts";
import { isFenced, isInsideFence } from "./fence.ts";
import type { Request } from "./schema.ts";
import { bothTargets, type Target, targetOf } from "./target.ts";

export async function effectsOf(dock: Dock, request: Request, cwd: string): Promise<Effects> {
  if (request.action === "config") return {};
  const given = httpUrl(request.route ?? "");
  // If probe.json cannot be read, no host counts as configured. The call itself then reports the error.
  const targets = await targetsOf(request, cwd).catch((): Target[] => []);
  const urls = [...targets.map(({ url }) => url), ...(given ? [given] : [])];
  // A machine on a private network may act on any request, so loading its page counts as a change unless it is in probe.json.
  const isUnknownPrivateHost = given && reachOf(given) === "private" && targets[0]?.env === undefined;
  const hasSteps = (request.steps ?? []).length > 0;
  const inside = isFenced(dock) ? await Promise.all(urls.map((url) => isInsideFence(cwd, url))) : [];
  return {
    fenced: inside.length > 0 && inside.every(Boolean),
    hosts: [...new Set(urls.map(hostOf))],
    openWeb: true,
    changes: hasSteps || isUnknownPrivateHost ? "service" : undefined,
  };
}

async function targetsOf({ action, route, env }: Request, cwd: string): Promise<Target[]> {
  const project = await projectAt(cwd);
  return action === "parity" ? bothTargets(project, cwd, route) : [await targetOf(project, cwd, route, env)];
}
