// Matches one command against the tables in programs.ts. A match is a "floor" rule: the call always asks, and neither a
// remembered approval nor the model can allow it.
import { basename } from "node:path";
import type { Arg } from "../../../lib/base/shell/expand.ts";
import { gitCall, isReadOnlyGit } from "../../../lib/base/shell/git.ts";
import { hasOption, oneOf, parseOptions, subcommands } from "../../../lib/base/shell/options.ts";
import type { Wrapping } from "../../../lib/base/shell/wrappers.ts";
import {
  GIT,
  GIT_VERBS,
  INTERPRETERS,
  type Interpreter,
  NETWORK_MODULES,
  PROGRAMS,
  PROJECT_CODE,
  type Row,
  RUNNERS,
} from "./programs.ts";
import type { RuleMatch } from "./types.ts";
import { TOOLS } from "./uses/tool-rows.ts";
import { DIVERTING_VARIABLES, ENV_PROGRAM_VARIABLES, PROGRAM_VARIABLES } from "./variable-names.ts";

const MAX_TIMEOUT_S = 300;
const SECONDS: Record<string, number> = { "": 1, s: 1, m: 60, h: 3600, d: 86_400 };
const MAX_RUNNERS = 8;
const INLINE: RuleMatch = { reason: "hidden_command", rule: "inline-code" };
const VARIABLE: RuleMatch = { reason: "hidden_command", rule: "program-variable" };

function table(rows: Row[]): (name: string, words: string[]) => RuleMatch | undefined {
  const compiled = rows.map((row) => ({
    row,
    names: oneOf(row.names),
    verbs: row.verbs && oneOf(row.verbs),
    exceptVerbs: row.exceptVerbs ? oneOf(row.exceptVerbs) : undefined,
  }));
  return (name, words) => {
    const found = compiled.find(
      ({ row, names, verbs, exceptVerbs }) =>
        names.test(name) &&
        (!verbs || subcommands(words).some((verb) => verbs.test(verb))) &&
        !exceptVerbs?.test(subcommands(words)[0] ?? "") &&
        (!row.options || hasOption(words, row.options, row.valued)) &&
        !hasOption(words, row.exceptOptions, row.valued) &&
        row.line?.test(words.join(" ")) !== false,
    );
    return found && { reason: found.row.reason, rule: found.row.rule };
  };
}

const byProgram = table(PROGRAMS);
const byGitVerb = table(GIT);
const gitVerbs = oneOf([GIT_VERBS, ...GIT.map((row) => row.names)].join(" "));
const withSubcommands = oneOf(
  ["g?make just task", ...PROGRAMS.flatMap((row) => (row.verbs ? row.names : []))].join(" "),
);
const interpreters = INTERPRETERS.map((it) => ({ ...it, pattern: oneOf(it.names) }));
const [networkModules, projectCode, runners] = [
  oneOf(NETWORK_MODULES),
  oneOf([PROJECT_CODE, ...TOOLS.flatMap((tool) => (tool.onlyReads ? [] : tool.names))].join(" ")),
  oneOf(RUNNERS),
];

function interpreterAskRule({ inline, valued, standalone }: Interpreter, words: string[]): RuleMatch | undefined {
  // Its own options end at the file or module; the rest belong to that.
  for (let end = 1; end <= words.length; end++) {
    const own = words.slice(0, end);
    if (hasOption(own.slice(-1), inline, valued)) return INLINE;
    const { operands, values } = parseOptions(own, valued);
    const module = values.find(({ option, value }) => option === "-m" && value)?.value;
    if (module)
      return networkModules.test(module.toLowerCase()) ? { reason: "network", rule: "python-module" } : undefined;
    if (operands.some((file) => /^(-$|\/dev\/|\/proc\/|<\()/.test(file))) return INLINE;
    // After a long option the operand may be its value.
    if (operands.length > 0 && (end === words.length || !own.slice(-2).some((word) => word.startsWith("--"))))
      return undefined;
  }
  return parseOptions(words, valued).operands.length > 0 || hasOption(words, standalone) ? undefined : INLINE;
}

/** The floor rule that a command meets by its words alone. It is not for commands that only read. */
export function programAskRule([path = "", ...words]: string[], depth = 0): RuleMatch | undefined {
  const name = basename(path).toLowerCase();
  if (name === "git") {
    const call = gitCall(words);
    if (call.redirected) return { reason: "hidden_command", rule: "git-global-option" };
    const isOwn = !call.verb || gitVerbs.test(call.verb) || isReadOnlyGit({ ...call, words: [] });
    return byGitVerb(call.verb, call.words) ?? (isOwn ? undefined : { reason: "hidden_command", rule: "git-alias" });
  }
  if (runners.test(`${name} ${words[0]}`)) {
    return depth < MAX_RUNNERS
      ? programAskRule(words.slice(1), depth + 1)
      : { reason: "hidden_command", rule: "launcher" };
  }
  if (name === "mix" && words[0] === "do") {
    const tasks = words
      .slice(1)
      .join(" ")
      .split(/ \+ |, /);
    return tasks.map((task) => byProgram(name, task.split(" "))).find(Boolean);
  }
  if (/^(export|declare|typeset|local|readonly|read|unset)$/.test(name)) {
    if (variableAskRule(words.map((word) => word.replace(/\+?=.*/s, "")))) return VARIABLE;
  }
  if (/^[gm]?awk$/.test(name) && !hasOption(words, "-f --file", "-F -v")) return INLINE;
  const interpreter = interpreters.find(({ pattern }) => pattern.test(name));
  // A framework's command file has the framework's rules.
  const framework = interpreter && /(^|\/)(manage\.py|setup\.py|artisan|console|rails|rake)$/.test(words[0] ?? "");
  const byFramework = framework ? byProgram(basename(words[0] ?? ""), words.slice(1)) : undefined;
  if (byFramework) return byFramework;
  return byProgram(name, words) ?? (interpreter && interpreterAskRule(interpreter, words.slice(0, 200)));
}

/** Whether a word that is settled only at run time decides if the command meets a floor rule. */
export function hidesSubcommand([name, ...args]: Arg[]): boolean {
  const isOpen = (arg: Arg | undefined): boolean => arg?.known === false && /^[-$`]/.test(arg.text);
  if (!args.some(isOpen)) return false;
  const program = basename(name?.text ?? "");
  if (program !== "git") return isOpen(args[0]) && !args[0]?.text.startsWith("-") && withSubcommands.test(program);
  const { verb, verbAt } = gitCall(args.map(({ text }) => text));
  if (args[verbAt]?.known === false) return true;
  return /^(reset|checkout|switch|stash)$/.test(verb) && isOpen(args[verbAt + 1]);
}

/** The rows that hold even for a command that only reads. */
export function readerAskRule([path = "", ...words]: string[]): RuleMatch | undefined {
  const name = basename(path);
  if (name === "jq") return byProgram(name, words);
  const call = name === "git" ? gitCall(words) : undefined;
  const showsLogin = call?.verb === "config" && /extraheader|token|passw/i.test(call.words.join(" "));
  return showsLogin ? { reason: "secrets", rule: "git-credential" } : undefined;
}

export function runsProjectCode(program: string): boolean {
  const name = program.toLowerCase();
  return name.includes("/") || projectCode.test(name) || interpreters.some(({ pattern }) => pattern.test(name));
}

export function variableAskRule(names: string[]): RuleMatch | undefined {
  return names.some((name) => PROGRAM_VARIABLES.test(name) || DIVERTING_VARIABLES.test(name)) ? VARIABLE : undefined;
}

export function wrapperAskRule({ name, options, operands, settings }: Wrapping): RuleMatch | undefined {
  if (name === "timeout" && !options.has("--foreground")) {
    // `timeout` leaves the process group, so nothing but its own limit would end the command.
    const [, count, unit = ""] = /^(\d*\.?\d+)([smhd]?)$/.exec(operands[0] ?? "") ?? [];
    const seconds = Number(count) * (SECONDS[unit] ?? 1);
    if (!(seconds > 0 && seconds <= MAX_TIMEOUT_S)) return { reason: "persistence", rule: "long-timeout" };
  }
  const assigned = settings.map((setting) => setting.replace(/=.*/s, ""));
  return assigned.some((variable) => ENV_PROGRAM_VARIABLES.test(variable)) ? VARIABLE : variableAskRule(assigned);
}
