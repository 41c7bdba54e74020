// What every test starts from: a throwaway home, a scripted model, and a project folder.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { identify } from "../../lib/work/process/tree.mjs";
import { makeHome, makeRepo, sampleGit, writeFiles } from "../../scripts/scripted/home.ts";
import { startModel } from "../../scripts/scripted/model.ts";

export { makeRepo, PACKAGE, PI, sampleGit, writeFiles } from "../../scripts/scripted/home.ts";
export { call } from "../../scripts/scripted/model.ts";
export { angleOf, candidatesOf, roleOf, verdicts } from "../../scripts/scripted/roles.ts";

/** The environment that the tests were started with, for the few that need the package registry. */
export const OUTER_ENV = { ...process.env, PATH: process.env.PATH };

/**
 * Makes the home this process's too, so tests that use a world must not run concurrently within a file.
 * `world.script` may be replaced at any time. With `committed: null` the project is no repository.
 */
export async function makeWorld(t, { script, settings, committed = { "a.js": "one\n" }, changed, env, folder } = {}) {
  const cleanups = [];
  const world = { checks: [], script: script ?? (() => "ok"), cleanup: (step) => cleanups.unshift(step) };
  const model = await startModel((request) => world.script(request));
  const home = makeHome(model.url, { retry: { maxRetries: 1, baseDelayMs: 5 }, ...settings });
  const cwd = join(home.path, folder ?? "project");
  if (committed) makeRepo(cwd, committed, changed);
  else writeFiles(cwd, changed ?? { "a.js": "one\n" });
  const fullEnv = { ...home.env, PATH: OUTER_ENV.PATH, ...env };
  for (const key of Object.keys(process.env)) if (!key.startsWith("NODE_TEST")) delete process.env[key];
  Object.assign(process.env, fullEnv);
  t.after(async () => {
    for (const step of cleanups) await step();
    model.close();
    home.remove();
    // Last, so that one that fails leaves nothing running.
    for (const check of world.checks) check();
  });
  return Object.assign(world, {
    cwd,
    home: home.path,
    agentDir: home.agentDir,
    env: fullEnv,
    modelUrl: model.url,
    requests: model.requests,
    data: (...parts) => join(home.path, ".pi", ...parts),
    git: (...args) => sampleGit(cwd, ...args),
    read: (path) => readFileSync(join(cwd, path), "utf8"),
    write: (files) => writeFiles(cwd, files),
  });
}

/** Waits for `check` to give something truthy, and gives that. */
export async function until(check, what = check, ms = 30_000) {
  for (const deadline = Date.now() + ms; Date.now() < deadline; await sleep(20)) {
    const value = await check();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for: ${what}`);
}

export const alive = (pid) => identify(Number(pid)) !== undefined;

/** Waits until a command has written its process id to a file. */
export function pidIn(path) {
  return until(() => {
    try {
      return Number(readFileSync(path, "utf8"));
    } catch {
      return 0;
    }
  }, path);
}
