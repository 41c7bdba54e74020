// What a call of the probe does, for the gate.
import { hostOf, reachOf } from "../../lib/base/address.ts";
import type { Effects } from "../../lib/work/gate/call.ts";
import { httpUrl, projectAt } from "./config.ts";
import type { Request } from "./schema.ts";
import { bothTargets, type Target, targetOf } from "./target.ts";

export async function effectsOf(request: Request, cwd: string): Promise<Effects> {
  if (request.action === "config") return {};
  const given = httpUrl(request.route ?? "");
  // A broken probe.json vouches for nothing. The call itself says what is wrong with it.
  const targets = await targetsOf(request, cwd).catch((): Target[] => []);
  const urls = [...targets.map(({ url }) => url), ...(given ? [given] : [])];
  // Another machine of a private network trusts whoever can reach it, so even a look may change it, unless the user has named it.
  const isStranger = given && reachOf(given) === "private" && targets[0]?.env === undefined;
  const acts = (request.steps ?? []).length > 0;
  return { hosts: [...new Set(urls.map(hostOf))], openWeb: true, changes: acts || isStranger ? "service" : undefined };
}

async function targetsOf({ action, route, env }: Request, cwd: string): Promise<Target[]> {
  const project = await projectAt(cwd);
  return action === "parity" ? bothTargets(project, cwd, route) : [await targetOf(project, cwd, route, env)];
}
