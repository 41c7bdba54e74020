// A pull request of the user's that /ship did not open, with reviewers and a base that moves.
import { join } from "node:path";
import { clockOf } from "../../extensions/ship/watch/look.ts";
import { cart, FILE, shipSession, shipWorld } from "./ship.ts";
import { call, sampleGit, writeFiles } from "./world.ts";

export const PULL = "https://github.com/o/r/pull/1";
const TASKS = { conflict: /^Merging \S+ into this branch left/m, comments: /^Reviewers have commented/m };

export const write = (path, content) => call("write", { path, content });
export const replies = (...all) =>
  `<replies>${JSON.stringify(all.map(([action, reply], at) => ({ point: at + 1, action, reply })))}</replies>`;

/** The conversation's latest task if it is one of a watch, and how often the model has answered since. */
function taskOf({ messages }) {
  const from = messages.findLastIndex(({ role, text }) => role === "user" && /Leave your changes/.test(text));
  const text = messages[from]?.text ?? "";
  const step = messages.slice(from).filter(({ role }) => role === "assistant").length;
  return { task: Object.keys(TASKS).find((it) => TASKS[it].test(text)), step, text };
}

/** `world.tasks` has the model's answers to conflicts and comments, as a list by step or a function of it. */
export async function watchWorld(t, { open = true, ...options } = {}) {
  const world = await shipWorld(t, options);
  const answer = (_step, request) => {
    const { task, step } = taskOf(request);
    const given = world.tasks[task];
    return task && ((typeof given === "function" ? given(step) : given?.[step]) ?? "Done.");
  };
  Object.assign(world.jobs, { other: answer, build: answer });
  const clone = join(world.home, "colleague");
  sampleGit(world.home, "clone", "--quiet", world.origin, clone);
  if (open) {
    world.git("switch", "-c", "codes");
    writeFiles(world.cwd, { [FILE]: cart(false) });
    world.git("commit", "-am", "Codes");
    world.git("push", "origin", "codes");
    const text = { title: "Codes", body: "By hand." };
    world.github.pulls.push({
      number: 1,
      html_url: PULL,
      state: "open",
      ...text,
      head: "codes",
      base: "main",
      draft: false,
    });
  }
  return Object.assign(world, {
    tasks: {},
    reviews: world.github.reviews,
    given: (name) => world.requests.map(taskOf).filter(({ task, step }) => task === name && step === 0),
    pushes: (branch = "codes") => world.remote("reflog", "--format=%H", branch).split("\n"),
    /** A colleague's commit. A file that is null is deleted. */
    land(files, branch = "main") {
      sampleGit(clone, "fetch", "--quiet");
      sampleGit(clone, "switch", "--quiet", "--detach", `origin/${branch}`);
      for (const [path, text] of Object.entries(files))
        if (text === null) sampleGit(clone, "rm", "--quiet", path);
        else writeFiles(clone, { [path]: text });
      sampleGit(clone, "add", "--all");
      sampleGit(clone, "commit", "--quiet", "-m", "A colleague's work");
      sampleGit(clone, "push", "--quiet", "origin", `HEAD:refs/heads/${branch}`);
    },
  });
}

/**
 * A session in which no time passes. Each time that the watch falls idle the next of `pi.whenIdle` happens, and after
 * the last the pull request is merged.
 */
export async function watchSession(t, world) {
  const pi = await shipSession(t, { world });
  let [now, handled] = [0, 0];
  pi.verdicts = () => pi.session.messages.filter((it) => it.customType === "ship-watch").map((it) => it.content);
  pi.whenIdle = [];
  Object.assign(clockOf(pi.dock), {
    now: () => now,
    async sleep(ms, signal) {
      signal.throwIfAborted();
      now += ms;
      if (ms < 60_000 || handled === pi.verdicts().length) return;
      handled = pi.verdicts().length;
      const next = pi.whenIdle.shift();
      if (next) return next();
      world.reviews.merged = true;
      world.github.pulls[0].state = "closed";
    },
  });
  return pi;
}
