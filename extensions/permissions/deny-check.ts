// Names, at start, each deny pattern that would not refuse what it was meant to.

import { resolve } from "node:path";
import type { ToolInfo } from "@earendil-works/pi-coding-agent";
import { tryLstat } from "../../lib/base/paths.ts";
import { oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";
import { hostIn } from "./host-patterns.ts";
import { pathFault } from "./path-patterns.ts";
import { matchesWords, namesTool, type Pattern, readPatterns } from "./patterns.ts";

const FILE_TOOLS = ["read", "grep", "find", "ls", "edit", "write"];
const NO_PATTERN = "it is no pattern. Write a tool's name, or one such as bash(git push *) or read(.env*)";
/** The parameters of our tools that give a command, a path or a host. */
const SUBJECT_PARAMETER = /command|path|file|repos|url|route/;

/** Ways to write a command's pattern that would be matched letter for letter, and so deny nothing. */
const COMMAND_FAULTS: [form: RegExp, fault: string][] = [
  [/^\^|^\/.*\.\*.*\/$|^(git|gh|npm|docker|kubectl) [a-z-]+\.[*+]/, "it is a regular expression. Write * for any text"],
  [/ (\.\.\.|…|<[\w-]+>)( |$)/, "it has a placeholder. Write * for any text"],
  [/(^| )(\([\w -]+(\|[\w -]+)+\)|\{[\w-]+(,[\w-]+)+\})( |$)/, "it has alternatives. Write one pattern for each"],
  [/ [–—]-?\w/, "an option starts with a long dash. Write - or --"],
  [/^(\$ |prefix:)/, "it does not start with a program. Write one such as bash(git push *)"],
];

export function checkDeny(dock: Dock): void {
  const all = dock.pi.getAllTools();
  const about = (text: string): string => `drydock.permissions.deny has "${oneLine(text, 60)}"`;
  for (const entry of dock.settings.permissions.deny) {
    const patterns = readPatterns(entry);
    if (!patterns) dock.guardFaults.push(`${about(entry)}, which denies nothing: ${NO_PATTERN}.`);
    for (const pattern of patterns ?? []) {
      const tools = all.filter(({ name }) => namesTool(pattern, name));
      const faults = pattern.items.map((item) => itemFault(dock, pattern, item, tools));
      const fault = faults.find(Boolean);
      if (fault) dock.guardFaults.push(`${about(pattern.text)}, which cannot be applied: ${fault}.`);
      const [name = ""] = pattern.tools;
      if (tools.length > 0 || name.includes("*") || ["bash", ...FILE_TOOLS].some((it) => namesTool(pattern, it)))
        continue;
      const notice = `${about(pattern.text)}, but there is no tool named ${name} now. Check its spelling; a command is written bash(${name} *).`;
      dock.problems.push(notice);
    }
  }
}

function itemFault(dock: Dock, pattern: Pattern, item: string, tools: ToolInfo[]): string | undefined {
  if (/^\*+$/.test(item)) return undefined;
  if (namesTool(pattern, "bash")) return COMMAND_FAULTS.find(([form]) => form.test(item))?.[1];
  if (FILE_TOOLS.some((tool) => namesTool(pattern, tool))) return pathFault(item) ?? missingComma(item, dock.ctx.cwd);
  if (namesTool(pattern, "fetch_url"))
    return hostIn(item) ? undefined : "it names no host. Write one such as *.example.com";
  const faults = tools.map((tool) => subjectFault(dock, tool, item));
  return faults.every(Boolean) ? faults[0] : undefined;
}

/** A name may hold a space, so this is a fault only where the words are files or globs and the whole is no file. */
function missingComma(item: string, cwd: string): string | undefined {
  const words = item.split(/\s+/);
  const exists = (path: string): boolean => tryLstat(resolve(cwd, path)) !== undefined;
  const isList = words.length > 1 && !exists(item) && words.every((word) => /\*[./]|\/\*/.test(word) || exists(word));
  return isList ? "it names one path with a space in it. Put commas between paths" : undefined;
}

function subjectFault(dock: Dock, { name, parameters }: ToolInfo, item: string): string | undefined {
  const { properties = {} } = parameters as { properties?: Record<string, { enum?: unknown[] }> };
  const actions = properties.action?.enum?.map(String);
  if (properties.action && (actions?.some((it) => matchesWords(item.toLowerCase(), it.toLowerCase())) ?? true)) {
    return undefined;
  }
  const takesMore = toolsOf(dock).own(name) && Object.keys(properties).some((key) => SUBJECT_PARAMETER.test(key));
  const looksLikeAction = actions && /^(?!localhost$)[\w-]+$/.test(item);
  if (takesMore && !looksLikeAction) return undefined;
  return actions
    ? `${name} has no action "${oneLine(item, 40)}". It has ${actions.join(", ")}`
    : `${name} has no action, command, path or host to match. Write ${name} alone`;
}
