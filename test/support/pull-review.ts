// A fork's pull request on the stand-in GitHub, and reviews of it.
import { rmSync } from "node:fs";
import { openPull, pushToPull } from "../../scripts/scripted/github-pull-refs.ts";
import { pullWorld } from "./github.ts";
import { openSession } from "./session.ts";
import { finds, savedReport } from "./swarm.ts";
import { sampleGit, writeFiles } from "./world.ts";

/** Forty lines, of which `changes` replaces some by their number. */
export const sourceWith = (changes = {}) =>
  `${Array.from({ length: 40 }, (_, at) => changes[at + 1] ?? `const v${at + 1} = ${at + 1};`).join("\n")}\n`;
/** The pull request's two hunks are lines 1 to 5 and 27 to 33. */
export const CHANGES = { 2: "const v2 = 200;", 30: "const v30 = 0;" };

/** `pull` has fields of the pull request, and `files` more of its files. The others are those of `openSession`. */
export async function reviewedPull(t, { pull: fields, files, ui = false, ...options } = {}) {
  const world = await pullWorld(t, { committed: { "src/a.js": sourceWith() }, ...options });
  const commit = (changed) => {
    writeFiles(world.cwd, changed);
    sampleGit(world.cwd, "add", "--all");
    sampleGit(world.cwd, "commit", "--quiet", "--allow-empty", "-m", "Theirs");
  };
  sampleGit(world.cwd, "switch", "--quiet", "--create", "theirs");
  commit({ "src/a.js": sourceWith(CHANGES), ...files });
  const pull = openPull(world.cwd, world.github, { head: "eve:fix", ...fields });
  const state = Object.assign(world.github.reviews, { author: "eve" });
  const pi = await openSession(t, { world, ui, features: ["swarm"] });
  const push = (changed) => {
    commit(changed);
    return pushToPull(world.cwd, pull);
  };
  /** Each runs as on a new machine, unless it `remembers`. `lanes` is a script, or what the finder reports. */
  const review = async (lanes, { remembers, ...request } = {}) => {
    if (!remembers) rmSync(world.data("swarm"), { recursive: true, force: true });
    world.script = Array.isArray(lanes) ? finds(...lanes) : lanes;
    const result = await pi.tool("swarm", { action: "review", target: "#1", comment: true, ...request });
    const { runId } = result.details ?? {};
    return { ...result, report: runId && savedReport(world, runId) };
  };
  return { world, pi, github: world.github, state, pull, push, review };
}
