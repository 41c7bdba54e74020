// A world with the demo's shop, its stand-ins and its scripted model, for /ship.
import { globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { openShop } from "../../scripts/demo/journey-sample.ts";
import { jobOf, journeyScript } from "../../scripts/demo/journey-script.ts";
import { GH } from "../../scripts/scripted/github.ts";
import { openSession } from "./session.ts";
import { makeWorld, OUTER_ENV, sampleGit, until } from "./world.ts";

export { CRITERIA, KEY } from "../../scripts/demo/journey-sample.ts";
export { cart, FILE, FINDING, jobOf } from "../../scripts/demo/journey-script.ts";

export const BRANCH = "APP-7-discount-codes";
/** Leaves the dev server out, and so the browser. */
const NO_PAGES = { "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }\n' };

/** `jobs` replaces the model's answers, by job: `(step, request)` gives a reply, or nothing for the usual one. */
export async function shipWorld(t, { gh = "current", flawed = false, files = NO_PAGES, jobs = {}, ...options } = {}) {
  const usual = journeyScript(flawed);
  const script = async (request) => {
    const { job, step } = jobOf(request);
    return (await world.jobs[job]?.(step, request)) ?? usual(request);
  };
  const world = await makeWorld(t, { ...options, committed: null, changed: {}, script });
  const { origin, github, jira, env, close } = await openShop(world.home, world.cwd, files);
  world.cleanup(close);
  for (const target of [world.env, process.env])
    Object.assign(target, env, { PATH: GH[gh] + delimiter + OUTER_ENV.PATH });
  // The sample's own `node --test` would take itself for a part of this run, and never fail.
  delete process.env.NODE_TEST_CONTEXT;
  return Object.assign(world, {
    jobs,
    origin,
    github,
    jira,
    start: world.git("rev-parse", "HEAD"),
    remote: (...args) => sampleGit(origin, ...args),
    branches: () => sampleGit(origin, "branch", "--format=%(refname:short)").split("\n"),
    asked: (job) => world.requests.filter((request) => jobOf(request).job === job && jobOf(request).step === 0),
    jiraWrites: () => jira.requests.filter(({ method }) => method !== "GET"),
    saved: () => globSync(world.data("ship/*.json")).map((path) => JSON.parse(readFileSync(path, "utf8")).journey)[0],
  });
}

/** Has a journey stop at its push. Gives the function that lets pushes through again. */
export function refusePushes(world) {
  const hook = join(world.origin, "hooks/pre-receive");
  mkdirSync(dirname(hook), { recursive: true });
  writeFileSync(hook, "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  return () => rmSync(hook);
}

/** A session in this process whose user agrees to everything, and whose CI is polled quickly. */
export async function shipSession(t, options = {}) {
  const pi = await openSession(t, { ...options, world: options.world ?? (await shipWorld(t, options)) });
  const { waitsOf } = await import("../../extensions/ci/wait.ts");
  Object.assign(waitsOf(pi.dock).pace, { firstPauseMs: 20, firstRunMs: 100, firstCheckMs: 100 });
  pi.screen.answer = ({ kind, body }) => (kind === "confirm" ? true : body[0]);
  const said = () => [
    ...pi.session.messages.filter(({ customType }) => customType === "ship").map(({ content }) => content),
    ...pi.screen.notices.filter(({ level }) => level === "error").map(({ text }) => text),
  ];
  /** Types /ship, and gives the summary or the error that it ends with. */
  pi.ship = async (words = "") => {
    const before = said();
    await pi.session.prompt(`/ship ${words}`.trim());
    await until(() => !pi.dock.service("ship").busy, "the end of /ship", 240_000);
    return said().find((text, at) => text !== before[at]);
  };
  return pi;
}
