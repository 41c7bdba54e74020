// Loads with every pi, so the reading itself is in read.ts.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { lazy } from "../feature.ts";
import type { Settings } from "./schema.ts";

export interface LoadedSettings {
  settings: Settings;
  /** Entries that were left out, and guard nothing. */
  problems: string[];
  /** Files and entries that could not be understood, and may have been meant to guard something. */
  guardFaults: string[];
}

/** Gives nothing if no settings file mentions us. */
export async function loadSettings(pi: ExtensionAPI, ctx: ExtensionContext): Promise<LoadedSettings | undefined> {
  if (!Object.keys(pi.getSettings()).some((key) => /^\s*drydock\s*$/i.test(key))) return undefined;
  const { readSettings } = await lazy(() => import("./read.ts"));
  return { guardFaults: [], ...readSettings(ctx.cwd, ctx.isProjectTrusted()) };
}
