// Follows a task runner's task through all that it needs.

import { dirname, resolve } from "node:path";
import { oneOf } from "../../../../lib/base/shell/options.ts";
import { commandLine } from "../../../../lib/base/shell/quote.ts";
import { programAskRule } from "../always-ask.ts";
import type { Use, Where } from "../types.ts";
import { namesShipping, SHIPPING } from "./names.ts";
import { nearest, running, type Script } from "./project.ts";
import { RUNNER_ROWS } from "./task-rows.ts";

const MAX_TASKS = 100;
const runners = RUNNER_ROWS.map((runner) => ({ runner, starts: oneOf(runner.starts) }));

export function taskUse(words: string[], where: Where): Use | undefined {
  const head = words.slice(0, 2).join(" ");
  const found = runners.filter(({ starts }) => starts.test(head)).at(words[1] === "exec" ? -1 : 0);
  if (!found || programAskRule(words.slice(0, 2))) return undefined;
  const { runner, starts } = found;
  const [name = "", ...rest] = words.slice(starts.exec(head)?.[0].trim().split(" ").length);
  const end = rest.includes("--") ? rest.indexOf("--") : rest.length;
  const more = runner.several ? rest.slice(0, end) : [];
  const args = runner.several ? rest.slice(end + 1) : rest.filter((word, at) => at > 0 || word !== "--");
  if (name.startsWith("-")) return rest.some(namesShipping) ? SHIPPING : undefined;
  const file = nearest(runner.files, where.folder, where);
  const first = file ? runner.task(file, name, args, where) : undefined;
  if (!first && runner.orProgram && name && !namesShipping(name))
    return running([{ command: commandLine(name, ...rest), cwd: where.folder }], !file);
  const names = new Set([name, ...more]);
  if (!file || !first) return [...names].some(namesShipping) ? SHIPPING : undefined;
  const scripts: Script[] = [];
  let unsure = false;
  for (const each of names) {
    if (namesShipping(each)) return SHIPPING;
    if (names.size > MAX_TASKS) return { kind: "floor", reason: "hidden_command", rule: "too-complex" };
    const task = each === name ? first : runner.task(file, each, runner.several ? args : [], where);
    // A task may hand its arguments to the tasks that it names, which are read without them.
    unsure ||= !task || task.unsure === true || (task.commands.length === 0 && args.length > 0);
    const cwd = resolve(dirname(file), task?.folder ?? ".");
    scripts.push(...(task?.commands ?? []).map((command) => ({ command, cwd })));
    for (const needed of task?.needs ?? []) names.add(needed);
  }
  return running(scripts, unsure);
}
