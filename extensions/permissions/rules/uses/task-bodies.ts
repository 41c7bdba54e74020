// Tools whose tasks are code or aliases: the commands that a task spells out. What else its code does is not seen.
import { commandLine } from "../../../../lib/base/shell/quote.ts";
import type { Where } from "../types.ts";
import { field, nearest, readData, readText, textsOf } from "./project.ts";

type BodyReader = (task: string, where: Where) => string[];

const textOf = (names: string, where: Where): string => readText(nearest(names, where.folder, where), where) ?? "";
const firstGroups = (text: string, pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, it = ""]) => it);
const stringsIn = (code: string): string[] => firstGroups(code, /("[^"\n]*"|'[^'\n]*')/g).map((it) => it.slice(1, -1));

/** The text under each heading that has this name. The pattern's groups are `name` and `body`. */
function sections(text: string, pattern: RegExp, name: string): string {
  return [...text.matchAll(pattern)].flatMap(({ groups }) => (groups?.name === name ? groups.body : [])).join("\n");
}

/** One string is a command line, and several are the words of a command. */
function commandsCalled(code: string, calls: RegExp): string[] {
  return firstGroups(code, calls)
    .map((call) => stringsIn(call.replace(/\b\w+(=|: ).*/s, (rest) => (/^\w+(=["'{TF]|: )/.test(rest) ? "" : rest))))
    .map((strings) => (strings.length === 1 ? (strings[0] ?? "") : commandLine(...strings)));
}

const tox: BodyReader = (task, where) => {
  const text = textOf("tox.ini", where).replace(/\\\n/g, " ");
  const [own = [], shared = []] = [`testenv:${task}`, "testenv"].map((name) =>
    firstGroups(
      sections(text, /^\[(?<name>.*)\](?<body>(\n(?!\[).*)*)/gm, name),
      /^commands(?:_pre|_post)? *=(.*(?:\n[ \t].*)*)/gm,
    ),
  );
  return (own.length > 0 ? own : shared)
    .flatMap((lines) => lines.split("\n"))
    .map((line) => line.replace(/^\s*(- *|[\w,!{}-]+: )?/, "").replace(/\{posargs:?([^{}]*)\}/g, "$1"))
    .map((line) => line.replace(/\{env_?python\}/g, "python").replace(/\{(tox_?ini_?dir|tox_root)\}/g, "."))
    .map((line) => line.replace(/\{([^{}]*)\}/g, () => "$UNKNOWN"));
};

const nox: BodyReader = (task, where) =>
  commandsCalled(
    sections(textOf("noxfile.py", where), /^def (?<name>\w+)(?<body>.*(\n(?![^\s)]).*)*)/gm, task),
    /\bsession\.run\(([^)]*)/g,
  );

const rake: BodyReader = (task, where) =>
  commandsCalled(
    sections(textOf("Rakefile", where), /^( *)task[ (]+[:"']?(?<name>\w+)(?<body>.*(\n\1 .*|\n(?=\n))*)/gm, task),
    /\b(?:sh|system)[ (](.*)/g,
  );

/** An alias may name the task that it replaces. That of `test` prepares a database which only tests use. */
const mix: BodyReader = (task, where) => {
  const aliases = /\baliases(?: do|:)\s*\[([\s\S]*)/.exec(textOf("mix.exs", where))?.[1] ?? "";
  const steps = sections(aliases, /(?<![\w.])"?(?<name>[\w.]+)"?:\s*(?<body>\[[^\]]*\]|"[^"]*")/g, task);
  return stringsIn(task === "test" ? "" : steps)
    .filter((step) => step.split(" ")[0] !== task)
    .map((step) => (step.startsWith("cmd ") ? step.slice(4) : `mix ${step}`));
};

const cargo: BodyReader = (task, where) => {
  const config = readData(nearest(".cargo/config.toml", where.folder, where), where);
  const words = textsOf(field(config, "alias", task));
  return words.length > 0 ? [`cargo ${words.join(" ")}`] : [];
};

export const TASK_BODIES: Record<string, BodyReader> = { tox, nox, rake, mix, cargo };
