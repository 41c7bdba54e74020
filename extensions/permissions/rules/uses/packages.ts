// Package scripts and installed programs, as JavaScript's package managers and monorepo tools run them.

import { dirname, join, resolve } from "node:path";
import picomatch from "picomatch";
import { oneOf } from "../../../../lib/base/shell/options.ts";
import { commandLine } from "../../../../lib/base/shell/quote.ts";
import { programAskRule } from "../always-ask.ts";
import { inRoots } from "../paths.ts";
import type { Use, Where } from "../types.ts";
import { namesCheck, namesShipping, SHIPPING } from "./names.ts";
import { field, keysOf, nearest, readData, running, type Script, textsOf, UNREAD } from "./project.ts";
import { isGiven, knownOptions, valuesOf } from "./words.ts";
import { selected, workspacePackages } from "./workspaces.ts";

interface Manager {
  flags: string;
  /** Options that give the folder, that select packages, and that select all of them. */
  folder: string;
  filter: string;
  all: string;
  valued?: string;
}

const MANAGERS: Record<string, Manager> = {
  npm: {
    flags: "-s -q --silent --quiet --if-present --ignore-scripts --no --no-install --offline",
    folder: "--prefix -C",
    filter: "-w --workspace",
    all: "-ws --workspaces",
    valued: "--loglevel",
  },
  pnpm: {
    flags: "-s -w --silent --workspace-root --if-present --parallel --stream --sequential --no-bail --aggregate-output",
    folder: "-C --dir --prefix",
    filter: "-F --filter",
    all: "-r --recursive",
    valued: "--reporter --workspace-concurrency --loglevel",
  },
  yarn: {
    flags: "-s --silent -p -t -v -i --parallel --topological --topological-dev",
    folder: "--cwd",
    filter: "--workspace",
    all: "-A --all",
  },
  bun: {
    flags: "--silent --bun -b --if-present --no-install",
    folder: "--cwd",
    filter: "-F --filter",
    all: "--workspaces",
  },
};
/** Commands of the managers themselves, which win over a script of the same name. The floor knows the rest. */
const BUILT_IN = oneOf(
  "bin cache config env help import init licenses list ls node pack patch\\S* pm root set setup store version why",
);
export const DOWNLOAD: Use = { kind: "floor", reason: "network", rule: "package-runner" };

const scriptsIn = (folder: string, where: Where): unknown =>
  field(readData(join(folder, "package.json"), where), "scripts");

/** A script with its pre and post scripts, in each package that has it. */
function bodies(name: string, args: string[], folders: string[], where: Where): Script[] {
  return folders.flatMap((cwd) => {
    const scripts = scriptsIn(cwd, where);
    const [before, own, after] = [`pre${name}`, name, `post${name}`].map((it) => textsOf(field(scripts, it))[0]);
    if (own === undefined) return [];
    return textsOf([before, `${own} ${commandLine(...args)}`, after]).map((command) => ({ command, cwd }));
  });
}

function scriptUse(names: string[], args: string[], folders: string[], where: Where, unsure = false): Use {
  if (names.some(namesShipping)) return SHIPPING;
  const scripts = names.flatMap((name) => bodies(name, args, folders, where));
  const unread = folders.some((at) => readData(join(at, "package.json"), where) === undefined);
  return scripts.length > 0 ? running(scripts, unsure || unread) : UNREAD;
}

function isInstalled(program: string, folders: string[], where: Where): boolean {
  return (
    /^\w[\w.-]*$/.test(program) &&
    folders.length > 0 &&
    folders.every((at) => nearest(`node_modules/.bin/${program}`, at, where))
  );
}

function installedUse(words: string[], folders: string[], where: Where): Use {
  if (!isInstalled(words[0] ?? "", folders, where)) return DOWNLOAD;
  return running(folders.map((cwd) => ({ command: commandLine(...words), cwd })));
}

function packageOf(folder: string, where: Where): string[] {
  return textsOf(nearest("package.json", folder, where)).map((path) => dirname(path));
}

/** Yarn's workspace commands, as the options that the other managers have. */
function yarnWords(words: string[]): string[] {
  if (words[0] === "workspace") return ["--workspace", ...words.slice(1)];
  return words[0] === "workspaces" && /^(run|foreach)$/.test(words[1] ?? "") ? ["--all", ...words.slice(2)] : words;
}

export function managerUse([name = "", ...written]: string[], where: Where): Use | undefined {
  const manager = MANAGERS[name];
  if (!manager) return undefined;
  const words = name === "yarn" ? yarnWords(written) : written;
  const [flags, valued] = [
    `${manager.flags} ${manager.all}`,
    `${manager.folder} ${manager.filter} ${manager.valued ?? ""}`,
  ];
  // npm takes its options from anywhere ahead of `--`. The others pass on all that follows the script's name.
  const first = knownOptions(words, flags, valued, name !== "npm");
  const [verb = "", ...rest] = first?.operands ?? [];
  const explicit = /^(run|run-script|exec|x)$/.test(verb);
  const second =
    explicit && name !== "npm"
      ? knownOptions(rest, flags, valued, true)
      : { operands: explicit ? rest : [verb, ...rest], given: [] };
  if (!first || !second) {
    const own = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
    // An option that we do not know hides nothing from the floor: the command is read again without it.
    const unknown = own.findIndex((word) => word.startsWith("-") && !knownOptions([word], flags, valued));
    if (unknown < 0 || words.length > 64 || programAskRule([name, ...written])) return undefined;
    const use = managerUse([name, ...words.toSpliced(unknown, 1)], where);
    return use?.kind === "scripts" ? running(use.scripts, true) : use;
  }
  const parsed = { operands: second.operands, given: [...first.given, ...second.given] };
  const [target = "", ...given] = parsed.operands;
  const args = given[0] === "--" ? given.slice(1) : given;
  const folder = resolve(where.folder, valuesOf(parsed, manager.folder).at(-1) ?? ".");
  if (!inRoots(folder, where.context)) return { kind: "floor", reason: "outside_roots", rule: "path-write" };
  const filters = valuesOf(parsed, manager.filter);
  const many = filters.length > 0 || isGiven(parsed, manager.all);
  const atRoot = name === "pnpm" && isGiven(parsed, "-w --workspace-root");
  const root = atRoot ? textsOf(nearest("pnpm-workspace.yaml", folder, where)).map((path) => dirname(path)) : undefined;
  const folders = many ? [...selected(filters, folder, where), ...(root ?? [])] : (root ?? packageOf(folder, where));

  if (/^(exec|x)$/.test(verb)) {
    if (verb === "x" && name !== "npm" && name !== "bun") return undefined;
    return installedUse(parsed.operands, many || root ? folders : [folder], where);
  }
  if (!explicit) {
    if (programAskRule([name, ...parsed.operands]) && !namesShipping(verb)) return undefined;
    if (!verb || BUILT_IN.test(verb) || (name === "bun" && !many && /^(test|build)$/.test(verb))) return undefined;
    if (name === "npm" && !/^(t|test|start|stop)$/.test(verb)) return undefined;
  }
  const script = !explicit && target === "t" ? "test" : target;
  if (name !== "npm" && bodies(script, [], folders, where).length === 0 && !namesShipping(script)) {
    return isInstalled(script, folders, where) ? installedUse(parsed.operands, folders, where) : undefined;
  }
  return scriptUse([script], args, folders, where);
}

export function npxUse([, ...words]: string[], where: Where): Use | undefined {
  const parsed = knownOptions(words, "-y --yes --no --no-install --offline -q --quiet --bun", "", true);
  return parsed && installedUse(parsed.operands, [where.folder], where);
}

/** `npm-run-all` and its short forms. `node --run` takes one name, which is the same case. */
export function runAllUse([, ...words]: string[], where: Where): Use | undefined {
  const parsed = knownOptions(
    words,
    "-s -p -l -n -c --serial --sequential --parallel --print-label --silent --continue-on-error --run",
  );
  if (!parsed || words.includes("--")) return undefined;
  const folders = packageOf(where.folder, where);
  const all = folders.flatMap((at) => keysOf(scriptsIn(at, where)));
  const path = (name: string): string => name.replaceAll(":", "/");
  const names = parsed.operands.map((it) => all.filter((name) => it && picomatch.isMatch(path(name), path(it))));
  if (parsed.operands.some(namesShipping)) return SHIPPING;
  return scriptUse(
    names.flat(),
    [],
    folders,
    where,
    names.some((found) => found.length === 0),
  );
}

const MONOREPO_FLAGS =
  "--force --continue --no-cache --parallel --stream --affected --all --skip-nx-cache --no-bail --only --verbose";
const MONOREPO_VALUED =
  "-F --filter --scope --concurrency --output-logs --log-order -t --target --targets -p --projects --base --head";

/** Turbo, Nx and Lerna. A task counts in every package, with the tasks that it depends on. */
export function monorepoUse([name = "", ...words]: string[], where: Where): Use | undefined {
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  const own = words.slice(0, end);
  const parsed = knownOptions(own, MONOREPO_FLAGS, MONOREPO_VALUED);
  const operands = parsed?.operands ?? own.filter((word) => !word.startsWith("-"));
  if (name === "lerna" && operands[0] !== "run") return undefined;
  let named = operands.filter((word, at) => at > 0 || !/^(run|run-many|affected)$/.test(word));
  if (name === "nx" && operands[0] === "run") named = named.map((it) => it.split(":")[1] ?? "");
  else if (name === "nx" && named.length === operands.length) named = named.slice(0, 1);
  const tasks = new Set(
    [...named, ...(parsed ? valuesOf(parsed, "-t --target --targets") : [])].flatMap((it) => it.split(",")),
  );
  const checks = [...tasks].every(namesCheck);
  const config = readData(nearest(name === "turbo" ? "turbo.json turbo.jsonc" : "nx.json", where.folder, where), where);
  const graph = field(config, "tasks") ?? field(config, "pipeline") ?? field(config, "targetDefaults");
  const folders = workspacePackages(where.folder, where);
  const projects = folders.map((at) => field(readData(join(at, "project.json"), where), "targets"));
  const bare = (task: string): string => task.replace(/^\^|^.*#/, "");
  for (const task of tasks) {
    for (const table of [graph, ...projects]) {
      for (const key of keysOf(table).filter((it) => bare(it) === task))
        for (const needed of textsOf(field(table, key, "dependsOn"))) tasks.add(bare(needed));
    }
  }
  const use = scriptUse([...tasks], words.slice(end + 1), folders, where, !parsed || !checks);
  if (use.kind === "floor") return use;
  const rootTasks = [...tasks].filter((task) => field(graph, `//#${task}`));
  const commands = projects.flatMap((targets) =>
    [...tasks].flatMap((task) =>
      [["command"], ["options", "command"], ["options", "commands"]].flatMap((path) =>
        textsOf(field(targets, task, ...path)),
      ),
    ),
  );
  const more = [
    ...rootTasks.flatMap((task) => bodies(task, [], packageOf(where.folder, where), where)),
    ...commands.map((command) => ({ command, cwd: where.folder })),
  ];
  if (use.kind === "scripts") return { ...use, scripts: [...use.scripts, ...more] };
  return running(more, more.length === 0 || !parsed || !checks);
}
