import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { lazy } from "../../lib/base/lazy.ts";
import { oneLine } from "../../lib/base/text.ts";
import { usageError } from "../../lib/base/usage/usage.ts";
import type { Dock } from "../../lib/session/dock.ts";
import help from "./help.json" with { type: "json" };
import { showOverview } from "./overview.ts";

export async function runCommand(dock: Dock, args: string, ctx: ExtensionContext): Promise<void> {
  const word = args.trim().toLowerCase();
  if (word === "setup") return (await lazy(() => import("./setup.ts"))).runSetup(dock, ctx);
  if (word === "" || word === "features") return showOverview(dock, ctx, word === "features");
  throw usageError(help.drydock, `/drydock does not know "${oneLine(args, 40)}".`);
}
