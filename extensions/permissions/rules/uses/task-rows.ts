// Task runners: where each keeps its tasks, and how one task is read.
import { commandLine } from "../../../../lib/base/shell/quote.ts";
import type { Where } from "../types.ts";
import { field, keysOf, listOf, readData, readText, textsOf } from "./project.ts";

export interface Task {
  commands: string[];
  /** Other tasks that it runs. */
  needs: string[];
  /** From the folder of the tasks' file. */
  folder?: string;
  /** It has settings that were not read. */
  unsure?: boolean;
}

export interface Runner {
  /** The words ahead of the task's name; see `oneOf`. */
  starts: string;
  files: string;
  /** A name that is no task is a program of the project's environment. */
  orProgram?: true;
  /** Further operands are tasks too, and only what follows `--` is an argument. */
  several?: true;
  /** The name is empty for the default task. */
  task(file: string, name: string, args: string[], where: Where): Task | undefined;
}

const hasOther = (entry: unknown, known: string): boolean =>
  !Array.isArray(entry) && keysOf(entry).some((key) => !known.split(" ").includes(key));
const appended = (commands: string[], args: string[]): string[] =>
  commands.map((it) => `${it} ${commandLine(...args)}`);

/** A task that is a command, a list of them, or a table with the commands and the needed tasks under these keys. */
function tabled(
  path: string,
  commands: string,
  needs: string,
  hooks: (name: string) => string[] = () => [],
): Runner["task"] {
  return (file, name, args, where) => {
    const tasks = field(readData(file, where), ...path.split("."));
    const entry = field(tasks, name);
    if (entry === undefined) return undefined;
    const under = (keys: string): unknown[] => keys.split(" ").flatMap((key) => listOf(field(entry, key)));
    const all = [...textsOf(entry), ...under(commands)];
    // A list holds commands for some runners and the names of tasks for others.
    const isTask = (it: string): boolean => it !== name && field(tasks, it) !== undefined;
    const lines = Array.isArray(field(entry, "cmd")) ? [commandLine(...textsOf(all))] : textsOf(all);
    return {
      commands: appended(
        lines.filter((it) => !isTask(it)),
        args,
      ).map((it) => it.replace(/\{args(:[^}]*)?\}/g, "")),
      needs: [...textsOf(under(needs)), ...lines.filter(isTask), ...hooks(name).filter(isTask)],
      unsure:
        hasOther(entry, `${commands} ${needs} help description sources outputs alias`) ||
        [...listOf(Array.isArray(entry) ? entry : undefined), ...all, ...under(needs)].some(
          (it) => typeof it !== "string",
        ) ||
        lines.join().includes("{{"),
    };
  };
}

const composer: Runner["task"] = (file, name, args, where) => {
  const scripts = field(readData(file, where), "scripts");
  const lines = textsOf(field(scripts, name)).filter((line) => !line.endsWith("::disableProcessTimeout"));
  if (lines.length === 0) return undefined;
  const refers = (line: string): boolean => /^@(?!php |composer )\S+$/.test(line);
  return {
    commands: appended(
      lines
        .filter((line) => !refers(line))
        .map((line) => line.replace(/^@(?=php |composer )/, "").replace(/^@/, "composer run ")),
      args,
    ),
    needs: [
      ...lines.filter(refers).map((line) => line.slice(1)),
      ...[`pre-${name}`, `post-${name}`].filter((it) => field(scripts, it)),
    ],
  };
};

const taskfile: Runner["task"] = (file, name, args, where) => {
  const data = readData(file, where);
  const entry = field(data, "tasks", name || "default");
  if (entry === undefined) return undefined;
  const steps =
    typeof entry === "string" || Array.isArray(entry)
      ? listOf(entry)
      : ["cmds", "cmd", "status"].flatMap((key) => listOf(field(entry, key)));
  const needed = listOf(field(entry, "deps"));
  const value = (whole: string, key: string): string =>
    key === "CLI_ARGS"
      ? commandLine(...args)
      : (textsOf(field(entry, "vars", key) ?? field(data, "vars", key))[0] ?? whole);
  const commands = steps
    .flatMap((step) => textsOf(field(step, "cmd") ?? field(step, "defer") ?? step))
    .map((line) => line.replace(/\{\{\s*\.(\w+)\s*\}\}/g, value));
  const computed = [data, entry].flatMap((at) =>
    ["vars", "env"].flatMap((kind) => keysOf(field(at, kind)).flatMap((key) => textsOf(field(at, kind, key, "sh")))),
  );
  return {
    commands: [...computed, ...commands],
    needs: [...textsOf(needed), ...[...needed, ...steps].flatMap((step) => textsOf(field(step, "task")))],
    folder: textsOf(field(entry, "dir"))[0],
    unsure:
      hasOther(entry, "cmds cmd status deps desc summary dir vars sources generates silent aliases") ||
      [...needed, ...steps].some((step) => hasOther(step, "cmd task silent")) ||
      commands.join().includes("{{"),
  };
};

const justfile: Runner["task"] = (file, name, args, where) => {
  const text = readText(file, where)?.replace(/\\\n\s*/g, " ") ?? "";
  const recipes = [...text.matchAll(/^@?([\w-]+)([^:\n]*):(?!=)(.*)((?:\n[ \t].*|\n(?=\n))*)/gm)].filter(
    ([, it]) => !/^(set|alias|export)$/.test(it ?? ""),
  );
  const real = [...text.matchAll(/^alias (\S+) *:= *(\S+)/gm)].find(([, alias]) => alias === name)?.[2] ?? name;
  const matching = real ? recipes.filter(([, it]) => it === real) : recipes.slice(0, 1);
  const [, own = "", parameters = "", needs = ""] = matching[0] ?? [];
  if (!own) return undefined;
  const values = new Map(
    [...text.matchAll(/^(?:export )?([\w-]+) *:= *(["'])([^"'\n]*)\2 *$/gm)].map(([, key, , value]) => [key, value]),
  );
  const rest = [...args];
  for (const [, many, key, , initial] of parameters.matchAll(/([*+]?)\$?([\w-]+)(?:=(["'])(.*?)\3)?/g)) {
    values.set(key, rest.splice(0, many ? rest.length : 1).join(" ") || (initial ?? ""));
  }
  const body = matching
    .map((it) => it[4])
    .join("\n")
    .replace(/\{\{\s*([\w-]+)\s*\}\}/g, (whole, key: string) => values.get(key) ?? whole)
    .trim();
  const computed = [...text.matchAll(/^\S.*?`([^`\n]+)`/gm)].flatMap(([line, command]) =>
    line.startsWith("#") ? [] : (command ?? []),
  );
  const other = /^#!(?!.*\b(ba)?sh\b)/.test(body);
  const lines = body.startsWith("#!") ? [body] : body.split("\n").map((line) => line.replace(/^[\s@-]+/, ""));
  return {
    commands: [...computed, ...(other ? [] : lines)],
    // Arguments that no parameter takes are further recipes.
    needs: [...(needs.replace(/#.*|(["']).*?\1/g, "").match(/[\w-]+/g) ?? []), ...rest, ...(own === name ? [] : [own])],
    unsure:
      other ||
      needs.includes("(") ||
      /\{\{/.test(body) ||
      /^(import|set working-d|set shell(?!.*"(ba|z)?sh")|\[.*(script|working-d|no-cd))|\bshell\(|```/m.test(text),
  };
};

export const RUNNER_ROWS: Runner[] = [
  { starts: "just", files: "justfile Justfile .justfile", task: justfile },
  {
    starts: "task go-task",
    files: "Taskfile.yml Taskfile.yaml taskfile.yml taskfile.yaml",
    several: true,
    task: taskfile,
  },
  { starts: "mise_(run|r)", files: "mise.toml .mise.toml", task: tabled("tasks", "run", "depends depends_post") },
  { starts: "poe", files: "pyproject.toml", task: tabled("tool.poe.tasks", "cmd shell sequence", "deps ref") },
  { starts: "deno_task", files: "deno.json deno.jsonc", task: tabled("tasks", "command", "dependencies") },
  { starts: "composer_run(-script)? composer", files: "composer.json", task: composer },
  {
    starts: "pdm_run",
    files: "pyproject.toml",
    orProgram: true,
    task: tabled("tool.pdm.scripts", "cmd shell composite", "", (name) => [`pre_${name}`, `post_${name}`]),
  },
  {
    starts: "hatch_run",
    files: "pyproject.toml",
    orProgram: true,
    task: tabled("tool.hatch.envs.default.scripts", "", ""),
  },
  { starts: "rye_run", files: "pyproject.toml", orProgram: true, task: tabled("tool.rye.scripts", "cmd chain", "") },
  { starts: "pipenv_run", files: "Pipfile", orProgram: true, task: tabled("scripts", "cmd", "") },
  { starts: "poetry_run", files: "pyproject.toml", orProgram: true, task: () => undefined },
  { starts: "bundler?_exec", files: "Gemfile", orProgram: true, task: () => undefined },
  { starts: "composer_exec", files: "composer.json", orProgram: true, task: () => undefined },
];
