// Works out what a call will do, from its tool's declaration.

import { relative, resolve } from "node:path";
import { isInside, realPath } from "../../base/paths.ts";
import type { Dock } from "../../session/dock.ts";
import type { Call, Effects, Facts } from "./call.ts";
import { piToolEffects } from "./pi-tools.ts";
import { toolsOf } from "./toolbox.ts";

export async function factsOf(dock: Dock, call: Call): Promise<Facts> {
  const { reads = [], writes = [], runs, hosts = [], ...rest } = call.effects ?? (await effectsOf(dock, call));
  return {
    ...call,
    ...rest,
    reads: reads.map((path) => realPath(path)),
    writes: writes.map((path) => realPath(path)),
    named: { reads, writes },
    shell: runs,
    hosts,
    harmless: writes.length === 0 && !runs && !rest.changes,
  };
}

async function effectsOf(dock: Dock, { tool, input, cwd, lane }: Call): Promise<Effects> {
  const pis = piToolEffects(tool, input, cwd);
  const own = toolsOf(dock).own(tool);
  // A lane's file tools and bash are its own, whatever the conversation has under those names.
  if (lane?.answerTools?.includes(tool)) return {};
  if (lane) return pis ?? own?.effects(input, cwd) ?? { changes: "unknown" };
  if (own) return own.effects(input, cwd);
  const info = dock.pi.getAllTools().find(({ name }) => name === tool);
  if (pis && info?.sourceInfo.source === "builtin") return pis;
  // Another package's tool. Under one of pi's names it is taken to do at least what pi's does.
  const { readOnlyHint, destructiveHint, openWorldHint } = info?.annotations ?? {};
  const harmless = readOnlyHint === true || (destructiveHint === false && openWorldHint === false);
  return { ...pis, pathParameter: undefined, changes: harmless ? undefined : "unknown" };
}

/** Hands the tool the path that was judged, so that it looks up no other spelling and follows no link again. */
export function fixPath({ pathParameter, reads, writes, input, cwd }: Facts): void {
  const [path, root] = [writes[0] ?? reads[0], realPath(cwd)];
  if (!pathParameter || !path || resolve(root, String(input[pathParameter] ?? ".")) === path) return;
  input[pathParameter] = isInside(root, path) ? `./${relative(root, path)}` : path;
}
