// A world whose project is pushed to the stand-in GitHub, and whose gh can reach nothing else.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { GH, markPushed, startGitHub } from "../../scripts/scripted/github.ts";
import { sampleGit } from "../../scripts/scripted/home.ts";
import { makeOrigin } from "../../scripts/scripted/origin.ts";
import { makeWorld, OUTER_ENV } from "./world.ts";

/** Options beyond those of `makeWorld`: `gh` (`current` or `debian`). */
export async function githubWorld(t, { gh = "current", ...options } = {}) {
  if (!existsSync(join(GH[gh], "gh"))) throw new Error(`${GH[gh]} has no gh. Run the tests with \`npm test\`.`);
  const github = await startGitHub();
  t.after(github.close);
  const world = await makeWorld(t, {
    committed: { ".github/workflows/ci.yml": "on: push\n" },
    ...options,
    env: { ...github.env, PATH: `${GH[gh]}${delimiter}${OUTER_ENV.PATH}`, ...options.env },
  });
  return Object.assign(world, { github, commit: markPushed(world.cwd) });
}

/**
 * A world whose origin is a bare repository that the stand-in GitHub knows as o/r. Commit a change, then call
 * `openPull` of scripts/scripted/github-pull-refs.ts.
 */
export async function pullWorld(t, { env, ...options } = {}) {
  const world = await githubWorld(t, { ...options, env: { GH_REPO: "o/r", ...env } });
  sampleGit(world.cwd, "remote", "remove", "origin");
  return Object.assign(world, { origin: makeOrigin(world.cwd, world.github, "--version") });
}
