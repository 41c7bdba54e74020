import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { asData, oneLine } from "../../lib/base/text.ts";
import { usageError } from "../../lib/base/usage/usage.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { say } from "../../lib/ui/presenter.ts";
import type { Effects } from "../../lib/work/gate/call.ts";
import { permitTool } from "../../lib/work/gate/permit.ts";
import help from "./help.json" with { type: "json" };
import { kill } from "./kill.ts";
import { findListeners, noListenerMessage, table } from "./list.ts";
import type { Request } from "./schema.ts";

export function effectsOf({ action }: Request): Effects {
  if (action !== "kill") return { says: "Shows the model which programs listen on which port.", listsProcesses: true };
  return { says: "Ends the program with this port or id. Asks again if pi did not start it.", changes: "processes" };
}

export async function runPortsAction(dock: Dock, request: Request, signal?: AbortSignal): Promise<string> {
  if (request.action === "kill") return kill(dock, request, signal);
  const found = await findListeners(dock, request);
  return found.length > 0 ? asData("ports", await table(found, dock.ctx.cwd)) : noListenerMessage(request);
}

export async function runCommand(dock: Dock, args: string, ctx: ExtensionContext): Promise<void> {
  const [whole, verb = "list", digits] =
    args
      .trim()
      .toLowerCase()
      .match(/^(list|kill)?\s*:?(\d+)?$/) ?? [];
  const port = digits === undefined ? undefined : Number(digits);
  if (whole === undefined || port === 0 || Number(port) > 65535 || (verb === "kill" && !port)) {
    throw usageError(help.ports, `"${oneLine(args, 40)}" names no port from 1 to 65535.`);
  }
  await permitTool(dock, "ports", { action: verb, port }, { typed: true });
  if (verb === "kill") return say(ctx, await kill(dock, { port }));
  const found = await findListeners(dock, { port });
  await say(ctx, found.length > 0 ? await table(found, ctx.cwd) : noListenerMessage({ port }));
}
