// Gathers what `/drydock` says.
import { basename, dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { VERSION } from "@earendil-works/pi-coding-agent";
import { isInside, realPath, shortPath } from "../../lib/base/paths.ts";
import { messageOf } from "../../lib/base/text.ts";
import { dataPath } from "../../lib/host/data-path.ts";
import { manifest, PACKAGE } from "../../lib/host/package.ts";
import { ON_WINDOWS, onWindows } from "../../lib/host/windows.ts";
import type { Dock, Feature, Need } from "../../lib/session/dock.ts";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";
import { type Job, jobsOf } from "./jobs.ts";

const CHECK_SECONDS = 15;

export interface Section {
  heading: string;
  items: string[];
  /** The full listing says "none" for it when it is empty. */
  saysNone?: boolean;
}

export interface Facts {
  versions: string;
  data: string;
  /** What needs attention, worst first. */
  attention: Section[];
  jobs: Job[];
  optional: FeatureNeed[];
  /** Checks that gave no answer, as when there is no network. */
  unchecked: string[];
  off: string[];
  windowsLimits: string[];
}

interface FeatureNeed extends Need {
  feature: string;
}

export function describeNeed({ feature, what, fix }: FeatureNeed): string {
  return `${feature} needs ${what}. ${fix}`;
}

export async function gatherFacts(dock: Dock): Promise<Facts> {
  const checks = await Promise.all([...dock.features.values()].map((feature) => check(dock, feature)));
  const needs = checks.flatMap((it) => it.needs);
  const limits = onWindows() ? ON_WINDOWS : {};
  const taken = [...toolsOf(dock).lostNames(), ...sharedCommands(dock)];
  return {
    versions: `${manifest.version} on pi ${VERSION}`,
    data: shortPath(dataPath()),
    attention: [
      { heading: "Guards not in force, so every change asks", items: dock.guardFaults },
      { heading: "Needs attention", items: needs.filter((it) => !it.optional).map(describeNeed) },
      { heading: "Settings and start-up errors", items: dock.problems, saysNone: true },
      { heading: "Names taken by other packages", items: taken, saysNone: true },
    ],
    jobs: jobsOf(dock),
    optional: needs.filter((it) => it.optional),
    unchecked: checks.flatMap((it) => it.failure ?? []),
    off: manifest.pi.extensions
      .map((entry) => basename(dirname(entry)))
      .filter((name) => !dock.features.has(name) && !limits[name]),
    windowsLimits: Object.entries(limits).map(([name, limit]) => `${name}: ${limit}`),
  };
}

async function check(dock: Dock, { name, needs }: Feature): Promise<{ needs: FeatureNeed[]; failure?: string }> {
  if (!needs) return { needs: [] };
  const answered = new AbortController();
  try {
    const found = await Promise.race([needs(dock), sleep(CHECK_SECONDS * 1000, undefined, answered)]);
    if (!found) throw new Error(`No answer within ${CHECK_SECONDS} seconds.`);
    return { needs: joinedByRemedy(found).map((need) => ({ ...need, feature: name })) };
  } catch (error) {
    return { needs: [], failure: `${name} could not be checked: ${messageOf(error)}` };
  } finally {
    answered.abort();
  }
}

function joinedByRemedy(needs: Need[]): Need[] {
  const groups = Map.groupBy(needs, ({ fix, optional }) => `${Boolean(optional)} ${fix}`);
  return [...groups.values()].flatMap((group) =>
    group.slice(0, 1).map((first) => ({ ...first, what: group.map(({ what }) => what).join(" and ") })),
  );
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
