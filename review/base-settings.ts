// The one project setting that counts: the deny patterns, as the change's base has them.
import { CONFIG_DIR_NAME } from "@earendil-works/pi-coding-agent";
import type { Change } from "../extensions/swarm/review/change.ts";
import { settingsFileAt } from "../extensions/swarm/review/target/settings.ts";
import { lazy } from "../lib/base/lazy.ts";
import type { Dock } from "../lib/session/dock.ts";

/** Adds them to the user's, and says whether any was new. */
export async function addDenialsOfBase(dock: Dock, { repos, target, rulesTree }: Change): Promise<boolean> {
  if (rulesTree && !(await rulesTree.entries()).has(`${CONFIG_DIR_NAME}/settings.json`)) return false;
  const { permissions } = dock.settings;
  const before = permissions.deny.length;
  for (const { root, from } of repos) {
    const file = await settingsFileAt(root, target?.rulesFrom ?? from);
    if (!file) continue;
    const { readSettings } = await lazy(() => import("../lib/session/settings/read.ts"));
    const { settings, guardFaults } = readSettings([file]);
    if (guardFaults.length > 0)
      throw new Error(`The base's settings may deny more than can be read: ${guardFaults[0]}`);
    permissions.deny = [...new Set([...permissions.deny, ...settings.permissions.deny])];
  }
  return permissions.deny.length > before;
}
