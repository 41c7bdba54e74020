// What a commit's workflow files say that GitHub's API does not: why something was skipped, and which jobs may fail.

import { isRecord } from "../../lib/base/schema.ts";
import { oneLine } from "../../lib/base/text.ts";
import { parseYaml } from "../../lib/domain/github/yaml.ts";
import { splitNul, tryGit } from "../../lib/work/git/git.ts";
import { defaultBranch } from "../../lib/work/git/repo.ts";

const MAX_FILES = 200;

export interface Workflow {
  name: string;
  /** The condition of a job asks whether the pull request is a draft. */
  skipsDrafts: boolean;
  /** It starts when a pull request leaves draft, and not when one is opened. */
  startsWhenReady: boolean;
  /** It starts on every push to a pull request into the base, whatever has changed. */
  startsAlways: boolean;
  /** A job has `continue-on-error`, or calls a workflow whose jobs might. */
  toleratesFailure: boolean;
}

/** By path. A file that is not here, or is not valid, is left out. */
export type Workflows = Map<string, Workflow>;

/** A pull request also runs the workflows of its base. */
async function treesOf(root: string, commit: string): Promise<string[]> {
  const base = await defaultBranch(root);
  return base ? [commit, base] : [commit];
}

async function pathsIn(root: string, tree: string): Promise<string[] | undefined> {
  const args = ["ls-tree", "-z", "--name-only", "--end-of-options", tree, ".github/workflows/"];
  const { code, stdout } = await tryGit(root, args);
  return code === 0 ? splitNul(stdout).filter((path) => /\.ya?ml$/i.test(path)) : undefined;
}

/** A commit that is not here may have some. */
export async function hasWorkflows(root: string, commit: string): Promise<boolean> {
  for (const tree of await treesOf(root, commit)) if ((await pathsIn(root, tree))?.length !== 0) return true;
  return false;
}

export async function readWorkflows(root: string, commit: string, base: string | undefined): Promise<Workflows> {
  const found: Workflows = new Map();
  for (const tree of await treesOf(root, commit)) {
    const paths = (await pathsIn(root, tree)) ?? [];
    for (const path of paths.filter((it) => !found.has(it)).slice(0, MAX_FILES)) {
      const { stdout } = await tryGit(root, ["cat-file", "blob", `${tree}:${path}`]);
      const file = parseYaml(stdout);
      if (isRecord(file) && file.on) found.set(path, describe(file, path, base));
    }
  }
  return found;
}

function describe({ name, on, jobs }: Record<string, unknown>, path: string, base: string | undefined): Workflow {
  const events = isRecord(on) ? on : Object.fromEntries([on].flat().map((event) => [event, null]));
  const { types = ["opened", "synchronize"], branches = base, ...filters } = { ...events.pull_request };
  const startsOn = (type: string): boolean => "pull_request" in events && [types].flat().includes(type);
  const unfiltered = [branches].flat().includes(base) && Object.keys(filters).length === 0;
  const all = Object.values(isRecord(jobs) ? jobs : {}).filter(isRecord);
  return {
    name: oneLine(typeof name === "string" ? name : path, 80),
    skipsDrafts: all.some((job) => /\bdraft\b/.test(`${job.if}`)),
    startsWhenReady: startsOn("ready_for_review") && !startsOn("opened"),
    startsAlways: startsOn("synchronize") && unfiltered,
    toleratesFailure: all.some((job) => job["continue-on-error"] || job.uses),
  };
}
