// The one project setting that counts: the deny patterns, as the change's base has them.
import { CONFIG_DIR_NAME } from "@earendil-works/pi-coding-agent";
import type { Change } from "../extensions/swarm/review/change.ts";
import { lazy } from "../lib/base/lazy.ts";
import type { Dock } from "../lib/session/dock.ts";
import { git, revParse } from "../lib/work/git/git.ts";

/** Adds them to the user's, and says whether any was new. */
export async function addDenialsOfBase(dock: Dock, { repos }: Change): Promise<boolean> {
  const { permissions } = dock.settings;
  const before = permissions.deny.length;
  for (const { root, from } of repos) {
    const path = `${from}:${CONFIG_DIR_NAME}/settings.json`;
    const blob = await revParse(root, path);
    if (!blob) continue;
    const bytes = Buffer.from(await git(root, ["cat-file", "blob", blob], { encoding: "latin1" }), "latin1");
    const { readSettings } = await lazy(() => import("../lib/session/settings/read.ts"));
    const { settings, guardFaults } = readSettings([{ path, isUsers: false, bytes }]);
    if (guardFaults.length > 0)
      throw new Error(`The base's settings may deny more than can be read: ${guardFaults[0]}`);
    permissions.deny = [...new Set([...permissions.deny, ...settings.permissions.deny])];
  }
  return permissions.deny.length > before;
}
