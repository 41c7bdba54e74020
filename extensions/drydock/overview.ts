import { basename, dirname } from "node:path";
import { type ExtensionContext, VERSION } from "@earendil-works/pi-coding-agent";
import { isInside, realPath, shortPath } from "../../lib/base/paths.ts";
import { messageOf } from "../../lib/base/text.ts";
import { dataPath } from "../../lib/host/data-path.ts";
import { manifest, PACKAGE } from "../../lib/host/package.ts";
import { ON_WINDOWS, onWindows } from "../../lib/host/windows.ts";
import type { Dock, Feature } from "../../lib/session/dock.ts";
import { say } from "../../lib/ui/presenter.ts";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";

export async function showOverview(dock: Dock, ctx: ExtensionContext): Promise<void> {
  const on = [...dock.features.values()];
  const width = Math.max(...on.map(({ name }) => name.length));
  const needs = await Promise.all(on.map((feature) => needsOf(dock, feature)));
  const limits = onWindows() ? ON_WINDOWS : {};
  const off = manifest.pi.extensions
    .map((entry) => basename(dirname(entry)))
    .filter((name) => !dock.features.has(name) && !limits[name]);
  const list = (heading: string, items: string[]): string =>
    items.length > 0 ? `${heading}:\n${items.map((item) => `  ${item}`).join("\n")}` : `${heading}: none`;
  const blocks = [
    `pi-drydock ${manifest.version} on pi ${VERSION}. Data: ${shortPath(dataPath())}`,
    list(
      "Features on",
      on.map(({ name, summary }) => `${name.padEnd(width)} ${summary}`),
    ),
    off.length > 0 && `Features off (see \`pi config\`): ${off.join(", ")}`,
    onWindows() &&
      list(
        "On Windows (WSL has none of these limits)",
        Object.entries(limits).map(([name, limit]) => `${name}: ${limit}`),
      ),
    // The list is taller than a small terminal, so what asks for action comes after it.
    list("Still to set up", needs.flat()),
    dock.guardFaults.length > 0 && list("Guards not in force, so every change asks", dock.guardFaults),
    list("Settings and start-up errors", dock.problems),
    list("Names taken by other packages", [...toolsOf(dock).lostNames(), ...sharedCommands(dock)]),
  ];
  await say(ctx, blocks.filter(Boolean).join("\n"));
}

async function needsOf(dock: Dock, { name, needs }: Feature): Promise<string[]> {
  try {
    return ((await needs?.(dock)) ?? []).map(({ what, fix }) => `${name} needs ${what}. ${fix}`);
  } catch (error) {
    return [`${name} could not be checked: ${messageOf(error)}`];
  }
}

/** pi keeps both commands of one name, as `/x:1` and `/x:2`. */
function sharedCommands(dock: Dock): string[] {
  const numbered = dock.pi.getCommands().filter(({ name, source }) => source === "extension" && /:\d+$/.test(name));
  return [...Map.groupBy(numbered, ({ name }) => name.replace(/:\d+$/, ""))].flatMap(([name, commands]) => {
    const ours = commands.find(({ sourceInfo }) => isInside(PACKAGE, realPath(sourceInfo.path)));
    const others = commands.filter((command) => command !== ours).map(({ sourceInfo }) => sourceInfo.path);
    return ours ? [`The command /${name} is also in ${others.join(", ")}. Ours is /${ours.name}.`] : [];
  });
}
