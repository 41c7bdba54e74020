// A target is reviewed with the project's settings as its base has them, whatever is checked out.

import { posix } from "node:path";
import { CONFIG_DIR_NAME } from "@earendil-works/pi-coding-agent";
import { lazy } from "../../../../lib/base/lazy.ts";
import { realPath, relativeWithSlashes } from "../../../../lib/base/paths.ts";
import type { Dock } from "../../../../lib/session/dock.ts";
import { type SettingsFile, settingsFiles } from "../../../../lib/session/settings/files.ts";
import type { Settings } from "../../../../lib/session/settings/schema.ts";
import { git, revParse } from "../../../../lib/work/git/git.ts";
import type { Change } from "../change.ts";

/** As in pi, a project that the user has not trusted has no say at all. */
export async function swarmSettings(
  dock: Dock,
  { root, target }: Pick<Change, "root" | "target">,
): Promise<Settings["swarm"]> {
  if (!target || dock.ignoresSettingsFiles || !dock.ctx.isProjectTrusted()) return dock.settings.swarm;
  const files = settingsFiles(dock.ctx.cwd, false);
  const ofBase = await settingsFileAt(root, target.rulesFrom, relativeWithSlashes(root, realPath(dock.ctx.cwd)));
  if (ofBase) files.push(ofBase);
  const { readSettings } = await lazy(() => import("../../../../lib/session/settings/read.ts"));
  return readSettings(files).settings.swarm;
}

/** The project's settings in a folder of a commit. */
export async function settingsFileAt(root: string, commit: string, folder = ""): Promise<SettingsFile | undefined> {
  const path = `${commit}:${posix.join(folder, CONFIG_DIR_NAME, "settings.json")}`;
  const blob = await revParse(root, path);
  if (!blob) return undefined;
  const bytes = Buffer.from(await git(root, ["cat-file", "blob", blob], { encoding: "latin1" }), "latin1");
  return { path, isUsers: false, bytes };
}
