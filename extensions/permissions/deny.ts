// `drydock.permissions.deny`: a pattern holds on every route to the thing that it names.

import { homedir } from "node:os";
import { basename } from "node:path";
import { realPathOrSelf } from "../../lib/base/paths.ts";
import type { Dock } from "../../lib/session/dock.ts";
import type { Facts, ShellCall } from "../../lib/work/gate/call.ts";
import type { Withholds } from "../../lib/work/gate/rule.ts";
import { commandsRunBy } from "./deny-commands.ts";
import { optionsTest } from "./deny-options.ts";
import { namesOf, spellingsOf } from "./deny-spellings.ts";
import { matchesHost } from "./host-patterns.ts";
import { type PathTest, pathTest, rootsOf } from "./path-patterns.ts";
import { matchesWildcard, matchesWords, namesTool, type Pattern, readPatterns, subjectsOf } from "./patterns.ts";

type CommandTest = (subject: string) => boolean;

function patternsOf(dock: Dock): Pattern[] {
  return dock.settings.permissions.deny.flatMap((entry) => readPatterns(entry) ?? []);
}

export function denyingPattern(dock: Dock, facts: Facts): string | undefined {
  const patterns = patternsOf(dock);
  const subjects = patterns
    .filter((it) => it.tools.includes("bash") || namesTool(it, facts.tool))
    .flatMap(commandSubjects);
  const runs = facts.shell && subjects.length > 0 ? commandTest(facts.shell, subjects) : () => false;
  const roots = rootsOf(dock.ctx.cwd);
  return patterns.find((pattern) => denies(pattern, facts, runs, roots))?.text;
}

export function limitsCommandsOrFiles(dock: Dock): boolean {
  const tools = ["bash", "powershell", "read", "edit", "write", "grep", "find", "ls"];
  return patternsOf(dock).some((pattern) => tools.some((tool) => namesTool(pattern, tool)));
}

/** The test for files that a pattern keeps from `read`, or from one of these tools. Nothing if no pattern does. */
export function deniedFiles(dock: Dock, ...tools: string[]): Withholds | undefined {
  const roots = rootsOf(dock.ctx.cwd);
  const tests = patternsOf(dock)
    .filter((pattern) => pattern.subject && ["read", ...tools].some((tool) => namesTool(pattern, tool)))
    .map((pattern) => ({ text: pattern.text, test: filesOf(pattern, roots) }));
  if (tests.length === 0) return undefined;
  return (path) => {
    const names = [...new Set([path, realPathOrSelf(path)])];
    const found = tests.find(({ test }) => names.some(test));
    return found && `denied by ${found.text}`;
  };
}

function denies(pattern: Pattern, facts: Facts, runs: CommandTest, roots: string[]): boolean {
  const { shell, reads, writes, hosts, input } = facts;
  const named = namesTool(pattern, facts.tool);
  const isFor = (...tools: string[]): boolean => named || tools.some((tool) => pattern.tools.includes(tool));
  if (!pattern.subject) return named || (isFor("bash") && shell !== undefined);
  const subjects = subjectsOf(pattern);
  const action = typeof input.action === "string" ? input.action.trim().toLowerCase() : "";
  if (named && subjects.some((subject) => matchesWords(subject.toLowerCase(), action))) return true;
  if (isFor("bash") && commandSubjects(pattern).some(runs)) return true;
  const sends = named || (facts.openWeb && isFor("fetch_url"));
  if (sends && subjects.some((subject) => hosts.some((host) => matchesHost(subject, host)))) return true;
  const paths = [
    ...(isFor("read") ? [...reads, ...facts.named.reads] : []),
    ...(isFor("edit", "write") ? [...writes, ...facts.named.writes] : []),
  ];
  return paths.length > 0 && paths.some(filesOf(pattern, roots));
}

function filesOf(pattern: Pattern, roots: string[]): PathTest {
  const tests = subjectsOf(pattern).map((subject) => pathTest(subject, roots));
  return (path) => tests.some((test) => test(path));
}

/** Agents that call bash by another name match the start of a command, so `shell(rm)` is read as `bash(rm *)`. */
function commandSubjects(pattern: Pattern): string[] {
  const isStart = pattern.tools.indexOf("bash") > 0;
  return subjectsOf(pattern)
    .flatMap((subject) => [subject, subject.replace(/["']/g, "")])
    .flatMap((subject) => [...new Set([subject, subject.replace(/(?<= )(~|\$HOME)(?=[/* ]|$)/g, homedir)])])
    .flatMap((subject) => (isStart ? [subject, `${subject} *`] : subject));
}

/** The test for a pattern's subject against the whole line, and against each command that it may run. */
function commandTest(shell: ShellCall, subjects: string[]): CommandTest {
  const programs = subjects
    .flatMap(stagesOf)
    .map((it) => basename(it.split(/\s|:\*$/)[0] ?? ""))
    .filter((it) => it !== "*");
  const mayStart = (word: string): boolean =>
    !/\s/.test(word) && programs.some((program) => namesOf(word).some((name) => matchesWildcard(program, name)));
  const commands = commandsRunBy(shell, mayStart).flatMap(spellingsOf);
  const lines = [shell.command.trim().replace(/\s+/g, " "), ...commands.map((words) => words.join(" "))];
  const runs: CommandTest = (subject) =>
    lines.some((line) => matchesWords(subject, line)) || commands.some(optionsTest(subject));
  return (subject) =>
    runs(subject) || (subject.includes("|") && shell.command.includes("|") && stagesOf(subject).every(runs));
}

/** The commands of a pattern such as `curl * | sh`. */
function stagesOf(subject: string): string[] {
  return subject.split(/\s*(?<!\|)\|(?!\|)\s*/);
}
