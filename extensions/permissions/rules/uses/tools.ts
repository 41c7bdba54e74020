// Matches a command against the table of tools.
import { basename } from "node:path";
import { hasOption, oneOf } from "../../../../lib/base/shell/options.ts";
import { fileUseOf } from "../../../../lib/base/shell/reads.ts";
import { programAskRule } from "../always-ask.ts";
import type { Use, Where } from "../types.ts";
import { namesCheck, namesShipping, SHIPPING } from "./names.ts";
import { clearingUse, replacedFiles } from "./outputs.ts";
import { nearest, readText, running } from "./project.ts";
import { TASK_BODIES } from "./task-bodies.ts";
import { OPEN_ENDED, TOOLS, type Tool } from "./tool-rows.ts";

const REMOTE = /\b[a-z]+:\/\/(?!(localhost|127\.0\.0\.1)([:/]|$))/;
const PLAIN_TASK = /^(all|clean|docs?|mypy|ruff|flake8|(py|pypy)[\d.]*(-\w+)*)$/;

const compiled = TOOLS.map((tool) => ({ tool, names: oneOf(tool.names) }));

/** Operands up to `--`, and the values of the options that name tasks. */
function split(tool: Tool, words: string[]): { operands: string[]; tasks: string[] } {
  const { valued = "", tasksIn = "" } = tool;
  const [operands, tasks]: [string[], string[]] = [[], []];
  const naming = tasksIn.split(" ").filter(Boolean);
  for (let at = 0; at < words.length && words[at] !== "--"; at++) {
    const word = words[at] ?? "";
    const joined = naming.find(
      (option) => word.startsWith(option.length > 2 ? `${option}=` : option) && word !== option,
    );
    if (joined) tasks.push(word.slice(joined.length).replace(/^=/, ""));
    else if (naming.includes(word)) tasks.push(words[++at] ?? "");
    else if (word && valued.split(" ").includes(word)) at++;
    else if (!/^(-|\+(stable|beta|nightly|\d))/.test(word))
      (tasks.length > 0 && !tool.verbs && !tool.goals ? tasks : operands).push(word);
  }
  return { operands, tasks: tasks.flatMap((task) => task.split(",")) };
}

function fits(tool: Tool, operands: string[]): boolean {
  const line = operands.join(" ");
  if (tool.exceptVerbs && oneOf(tool.exceptVerbs).test(line)) return false;
  if (!tool.verbs && !tool.goals) return true;
  if (operands.length === 0) return tool.bare === true;
  const allowed = oneOf(tool.verbs ?? tool.goals ?? "");
  return tool.verbs ? allowed.test(line) : operands.every((goal) => allowed.test(goal) && !goal.includes(";"));
}

/** A single-dash word of several letters is one option for some tools, so only the first letter is taken as short. */
function gives(words: string[], options: string | undefined): boolean {
  const listed = options?.split(" ") ?? [];
  return words.some((word) =>
    word.startsWith("--")
      ? hasOption([word], options) || listed.includes(word.slice(1).replace(/=.*/s, ""))
      : listed.includes(word.replace(/=.*/s, "")) || listed.includes(word.slice(0, 2)),
  );
}

/** The files that a test runner is told to run before the tests. */
function loadedFiles(words: string[]): string[] {
  return [...words.join(" ").matchAll(/(?:^| )--(?:require|import|preload|bootstrap|\w*setup\w*)[= ](\S+)/gi)].map(
    ([, file = ""]) => file,
  );
}

function isStandardUse(tool: Tool, words: string[], where: Where): boolean {
  if (/^--(version|help)$/.test(words.join(" "))) return true;
  const { operands, tasks } = split(tool, words);
  if (!fits(tool, operands) || gives(words, tool.except) || gives(words, tool.runs)) return false;
  if (words.some((word) => OPEN_ENDED.test(word) || REMOTE.test(word))) return false;
  if (!tasks.every((task) => namesCheck(task) || PLAIN_TASK.test(task))) return false;
  if (!tool.tasksFile || tasks.length > 0) return true;
  const text = readText(nearest(tool.tasksFile, where.folder, where), where);
  return text !== undefined && !/deploy|publish|release|upload/i.test(text);
}

export async function toolUse([name = "", ...words]: string[], where: Where): Promise<Use | undefined> {
  const rows = compiled.filter(({ names }) => names.test(name));
  if (rows.length === 0 || programAskRule([name, ...words])) return undefined;
  if (loadedFiles(words).some((file) => namesShipping(basename(file)))) return SHIPPING;
  const cleared = await clearingUse(name, words, where);
  if (cleared) return cleared;
  for (const { tool } of rows) {
    const { operands, tasks } = split(tool, words);
    const exact = words.filter(
      (word) =>
        !word.startsWith("--") ||
        tool.runs?.split(" ").some((it) => word.replace(/^-+|=.*/gs, "") === it.replace(/^-+/, "")),
    );
    if (gives(exact, tool.runs)) return { kind: "floor", reason: "hidden_command", rule: "tool-program" };
    const named = tool.goals ? [...tasks, ...operands.filter((goal) => !goal.includes("="))] : tasks;
    if (named.flatMap((task) => task.split(";")).some(namesShipping)) return SHIPPING;
    const asked = tool.goals || tool.tasksIn ? named : operands.slice(0, 1);
    const scripts = asked
      .flatMap((task) => TASK_BODIES[name]?.(task, where) ?? [])
      .map((command) => ({ command, cwd: where.folder }));
    if (!isStandardUse(tool, words, where)) {
      if (scripts.length > 0) return running(scripts, true);
      continue;
    }
    const files = fileUseOf([name, ...words]).files.filter((file) => !tool.notPaths?.test(file));
    const use = scripts.length > 0 ? running(scripts) : ({ kind: "proven", rule: "project-tool" } as const);
    if (tool.onlyReads) return { ...use, reads: files };
    return { ...use, writes: [".", ...files], replaces: await replacedFiles(words, where.folder) };
  }
  return undefined;
}
