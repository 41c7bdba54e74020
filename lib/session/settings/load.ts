// Loads with every pi, so the reading itself is in read.ts.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { lazy } from "../../base/lazy.ts";
import { settingsFiles } from "./files.ts";
import type { LoadedSettings } from "./read.ts";

/** Gives nothing if no file has settings of ours. pi's own copy will not do: it is empty for a file with a slip. */
export async function loadSettings(ctx: ExtensionContext): Promise<LoadedSettings | undefined> {
  const files = settingsFiles(ctx.cwd, ctx.isProjectTrusted());
  if (files.length === 0) return undefined;
  return (await lazy(() => import("./read.ts"))).readSettings(files);
}
