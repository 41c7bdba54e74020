// The files, and the parts of files, that decide what a check does. It follows scripts and targets, and runs nothing.
import { basename, dirname, join, resolve } from "node:path";
import { parse } from "jsonc-parser";
import { isInside, realPath } from "../../../lib/base/paths.ts";
import { commandsOf } from "../../../lib/base/shell/walk.ts";
import { FLOWS, flowInCheck } from "../../../lib/domain/flows.ts";
import { RUNNERS } from "./runners.ts";

const MAX_COMMANDS = 500;
const PACKAGE_MANAGERS = /^(npm|pnpm|yarn|bun|composer)$/;
const INTERPRETERS = /^((ba|z|da)?sh|source|\.|node|tsx|ts-node|bun|deno|python[\d.]*|ruby|perl|php)$/;
const LAUNCHERS = /^(npx|bunx|pnpm|yarn|uv|uvx|poetry|pipenv|pdm|bundle|cross-env)$/;
const RULE_FILES: Record<string, string[]> = {
  make: ["GNUmakefile", "makefile", "Makefile"],
  just: ["justfile", "Justfile", ".justfile"],
};

export interface Source {
  matches(path: string): boolean;
  /** What the file is to the check, for people. */
  role: string;
  /** The part of the file's text that counts. */
  part(text: string): string;
}

/** `read` gives a file's text, which is empty if there is none. `root` is the project. */
export function sourcesOf(check: string, cwd: string, root: string, read: (path: string) => string): Source[] {
  const sources: Source[] = [];
  const seen = new Set<string>();
  const add = (file: string, role: string, part: Source["part"] = (text) => text): void =>
    void sources.push({ matches: (path) => path === file, role, part });

  function followLine(command: string, folder: string): void {
    for (const it of commandsOf({ command, cwd: folder }).commands) follow(it.words, it.cwd ?? folder);
  }

  function follow(words: string[], folder: string): void {
    const key = JSON.stringify([words, folder]);
    if (seen.has(key) || seen.size >= MAX_COMMANDS) return;
    seen.add(key);
    const [first = "", ...rest] = words;
    const program = basename(first);
    const operands = rest.filter((word) => !/^-|^\w+=|^(run|run-script|exec)$/.test(word));
    const file = (name: string): string => realPath(resolve(folder, name));
    if (first.includes("/")) followScript(file(first), folder);
    if (INTERPRETERS.test(program) && !rest.some((word) => /^(--test|test|-[mce])$/.test(word)) && operands[0])
      followScript(file(operands[0]), folder);
    if (LAUNCHERS.test(program) && operands[0]) follow(rest.slice(rest.indexOf(operands[0])), folder);
    if (PACKAGE_MANAGERS.test(program) || /^(run-[sp]|npm-run-all|turbo)$/.test(program)) followPackage(words, folder);
    if (Object.hasOwn(RULE_FILES, program)) followRules(program, rest, folder);
    for (const { programs, files, part } of RUNNERS) {
      if (!words.some((word) => programs.test(basename(word)))) continue;
      const matches = (path: string): boolean => files.test(path) && isInside(root, path);
      sources.push({ matches, role: "the runner's configuration", part: part ?? ((text) => text) });
    }
    const config = optionIn(rest, /^(--config|--config-file|--rcfile|-c)$/);
    if (config && !INTERPRETERS.test(program)) add(file(config), "the runner's configuration");
  }

  function followScript(path: string, folder: string): void {
    add(path, "its script");
    const text = read(path);
    if (/\.(ba)?sh$/.test(path) || /^#!.*sh\b/.test(text)) followLine(text, folder);
  }

  function followPackage([program, ...rest]: string[], from: string): void {
    const name = program === "composer" ? "composer.json" : "package.json";
    let folder = realPath(resolve(from, optionIn(rest, /^(--prefix|--cwd|--dir|-C)$/) ?? "."));
    while (!read(join(folder, name)) && folder !== root && isInside(root, folder)) folder = dirname(folder);
    const isWide =
      program === "turbo" || rest.some((it) => /^(-r|-ws?|-F|--recursive|--filter|-*workspaces?)(=|$)/.test(it));
    const named = rest.filter((word) => !word.startsWith("-")).map((word) => (word === "t" ? "test" : word));
    for (const script of named.flatMap((word) => [`pre${word}`, word, `post${word}`])) {
      const part = (text: string): string => [parse(text)?.scripts?.[script] ?? []].flat().join("\n");
      const matches = (path: string): boolean => (isWide ? basename(path) === name : path === join(folder, name));
      sources.push({ matches, role: `the script "${script}"`, part });
      followLine(part(read(join(folder, name))), folder);
    }
  }

  function followRules(program: string, rest: string[], from: string): void {
    const [directory, given] = [optionIn(rest, /^(-C|--directory)$/), optionIn(rest, /^(-f|--file|--justfile)$/)];
    const folder = realPath(resolve(from, directory ?? "."));
    const targets = rest.filter((word) => !/^-|=|^\d+$/.test(word) && word !== directory && word !== given);
    const files = (given ? [given] : (RULE_FILES[program] ?? [])).map((name) => resolve(folder, name));
    const included = files.flatMap((path) => [...read(path).matchAll(/^-?include +(\S+)/gm)]);
    for (const path of [...files, ...included.map(([, name = ""]) => resolve(folder, name))]) {
      add(path, targets[0] ? `the target "${targets.join(" ")}"` : "the first target", (text) =>
        rulesFor(targets, text),
      );
      const lines = rulesFor(targets, read(path)).split("\n");
      for (const line of lines)
        followLine(line.replace(/^\s+[@+-]*|^\w+\s*[:?+]?=/, "").replace("$(MAKE)", "make"), folder);
    }
  }

  const flow = flowInCheck(check);
  if (flow === undefined) followLine(check, cwd);
  else add(join(root, FLOWS, `${flow}.json`), "its saved flow");
  return sources;
}

function optionIn(words: string[], names: RegExp): string | undefined {
  const split = words.flatMap((word) => (word.startsWith("--") ? word.split("=") : word));
  const at = split.findIndex((word) => names.test(word));
  return at < 0 ? undefined : split[at + 1];
}

/** The rules of these targets, or of the first one, with the rules and variables that they name. */
function rulesFor(targets: string[], text: string): string {
  const blocks = text
    .replace(/^\s*#.*\n?/gm, "")
    .split(/(?<!\\)\n(?=\S)/)
    .map((block) => ({
      text: block.trimEnd(),
      names: (/^([^:=\n]+)[:=]/.exec(block)?.[1] ?? "").match(/[\w./-]+/g) ?? ([] as string[]),
      isRule: /^[^.:=\n][^:=\n]*:(?!=)/.test(block),
    }));
  const first = blocks.find(({ isRule }) => isRule)?.names ?? [];
  const wanted = new Set([...(targets.length > 0 ? targets : first), ".IGNORE", ".DEFAULT_GOAL", "SHELL"]);
  const used = new Set<string>();
  // A set's loop also visits what is added to it meanwhile.
  for (const name of wanted) {
    for (const block of blocks.filter(({ names }) => names.includes(name))) {
      used.add(block.text);
      const needs = /^[^:\n]*:(.*)/.exec(block.text)?.[1]?.match(/[\w./-]+/g) ?? [];
      for (const next of [...needs, ...(block.text.match(/(?<=\$[({]|\{\{ ?)\w+/g) ?? [])]) wanted.add(next);
    }
  }
  return [...used].join("\n");
}
