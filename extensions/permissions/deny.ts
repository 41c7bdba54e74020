// `drydock.permissions.deny`: a pattern holds on every route to the thing that it names.

import { basename } from "node:path";
import { realPathOrSelf } from "../../lib/base/paths.ts";
import { commandsOf } from "../../lib/base/shell/walk.ts";
import type { Dock } from "../../lib/session/dock.ts";
import type { Facts, ShellCall } from "../../lib/work/gate/call.ts";
import type { Withholds } from "../../lib/work/gate/rule.ts";
import { matchesHost } from "./host-patterns.ts";
import { type PathTest, pathTest, rootsOf } from "./path-patterns.ts";
import { matchesWords, namesTool, type Pattern, readPatterns, subjectsOf } from "./patterns.ts";

function patternsOf(dock: Dock): Pattern[] {
  return dock.settings.permissions.deny.flatMap((entry) => readPatterns(entry) ?? []);
}

export function denyingPattern(dock: Dock, facts: Facts): string | undefined {
  const commands = facts.shell ? commandSpellings(facts.shell) : [];
  const roots = rootsOf(dock.ctx.cwd);
  return patternsOf(dock).find((pattern) => denies(pattern, facts, commands, roots))?.text;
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

function denies(pattern: Pattern, facts: Facts, commands: string[], roots: string[]): boolean {
  const { shell, reads, writes, hosts, input } = facts;
  const named = namesTool(pattern, facts.tool);
  const isFor = (...tools: string[]): boolean => named || tools.some((tool) => pattern.tools.includes(tool));
  if (!pattern.subject) return named || (isFor("bash") && shell !== undefined);
  const subjects = subjectsOf(pattern);
  const action = typeof input.action === "string" ? input.action.trim().toLowerCase() : "";
  if (named && subjects.some((subject) => matchesWords(subject.toLowerCase(), action))) return true;
  if (isFor("bash") && commandSubjects(pattern).some((it) => commands.some((line) => matchesWords(it, line))))
    return true;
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
    .flatMap((subject) => (isStart ? [subject, `${subject} *`] : subject));
}

/** The whole line, and each command in it: by its program's bare name, and with the options before its verb left out. */
function commandSpellings(shell: ShellCall): string[] {
  const inner = commandsOf(shell).commands.flatMap(({ words: [program = "", ...args] }) => {
    const starts = [0];
    for (let at = 0; at < args.length && (/^[-+]/.test(args[at] ?? "") || /^-[^=]+$/.test(args[at - 1] ?? "")); at++) {
      if (starts.length < 20) starts.push(at + 1);
    }
    return [[program, ...args], ...starts.map((at) => [basename(program), ...args.slice(at)])];
  });
  return [shell.command.trim().replace(/\s+/g, " "), ...inner.map((words) => words.join(" "))];
}
