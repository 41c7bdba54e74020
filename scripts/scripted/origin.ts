// A real git remote in a folder, whose commits the stand-in GitHub checks by running a command on each.
import { spawnSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { dirname, join } from "node:path";
import { type GitHub, type Run, stamped } from "./github.ts";
import { postingRoutes } from "./github-posting.ts";
import { addReviews } from "./github-reviews.ts";
import { sampleGit } from "./home.ts";

/** Makes a bare repository beside `cwd` its origin, and gives the path. `step` is a script for Node. */
export function makeOrigin(cwd: string, github: GitHub, step: string): string {
  const origin = join(dirname(cwd), "origin.git");
  sampleGit(cwd, "clone", "--quiet", "--bare", ".", origin);
  sampleGit(origin, "config", "core.logAllRefUpdates", "always");
  sampleGit(cwd, "remote", "add", "--fetch", "origin", origin);
  sampleGit(cwd, "remote", "set-head", "origin", "main");
  github.reviews = addReviews(github, origin);
  github.routes.push(...postingRoutes(github, github.reviews, origin));
  github.beforeAnswer = ({ url }) => {
    const commit = url.searchParams.get("head_sha");
    if (!commit || github.runs.some((run) => run.commit === commit)) return;
    const branch = sampleGit(origin, "branch", "--format=%(refname:short)", "--points-at", commit);
    if (branch) github.runs.push({ ...outcome(origin, commit, step, github.runs.length + 1), commit, branch });
  };
  return origin;
}

function outcome(origin: string, commit: string, step: string, id: number): Omit<Run, "commit" | "branch"> {
  const cwd = mkdtempSync(join(dirname(origin), "runner-"));
  sampleGit(origin, `--work-tree=${cwd}`, "restore", "--source", commit, "--", ":/");
  const { status, stdout, stderr } = spawnSync(process.execPath, [step], { cwd, encoding: "utf8", env: {} });
  const state = status === 0 ? "success" : "failure";
  const ending = status === 0 ? [] : [`##[error]Process completed with exit code ${status}.`];
  const log = stamped([`##[group]Run node ${step}`, "##[endgroup]", ...(stdout + stderr).split("\n"), ...ending]);
  return { id, name: "CI", state, jobs: [{ id, name: "check", state, log, steps: [{ name: `node ${step}`, state }] }] };
}
