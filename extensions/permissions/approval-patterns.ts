// "Calls like this": the patterns that the user may allow. A later call runs when its own patterns were all allowed.
import { dirname } from "node:path";
import { isInside, realPath, relativeWithSlashes, shortPath } from "../../lib/base/paths.ts";
import { commandLine } from "../../lib/base/shell/quote.ts";
import { onlyReads } from "../../lib/base/shell/reads.ts";
import { commandsOf } from "../../lib/base/shell/walk.ts";
import type { SimpleCommand } from "../../lib/base/shell/walk-result.ts";
import type { Facts, ShellCall } from "../../lib/work/gate/call.ts";

/** More would not fit the dialog's line. */
const MAX_PATTERNS = 3;
const MAX_LENGTH = 120;
/** Subcommands such as `run` in `npm run test`, after which the next word names what is run. */
const RUNNER_VERBS = /^(run|run-script|exec|x|compose|workspace|tool)$/;

/** Gives no patterns if they could not describe everything that the call does. */
export function approvalPatternsFor({ tool, input, shell, writes: [path] }: Facts, project: string): string[] {
  let subjects = [typeof input.action === "string" ? input.action : ""];
  if (shell) subjects = commandSubjects(shell, project);
  else if (path) subjects = [pathSubject(path, project)];
  const patterns = [...new Set(subjects)].map((subject) => (subject ? `${tool}(${subject})` : tool));
  const showable = patterns.every((it) => it.length <= MAX_LENGTH && !/\p{C}/u.test(it));
  return showable && patterns.length <= MAX_PATTERNS ? patterns : [];
}

function pathSubject(path: string, project: string): string {
  if (!isInside(project, path)) return `${shortPath(dirname(path))}/*`;
  const [top, ...below] = relativeWithSlashes(project, path).split("/");
  return below.length > 0 ? `${top}/**` : "*";
}

function commandSubjects(shell: ShellCall, project: string): string[] {
  const { commands, complete, constructs, assigned, redirects } = commandsOf(shell);
  const isPlain = ({ args, folders, fed }: SimpleCommand): boolean =>
    !fed && args.every(({ known }) => known) && folders.every((it) => it && isInside(project, realPath(it)));
  const writesFile = redirects.some(
    ({ writes, target }) => writes && !/^\/dev\/(null|stdout|stderr)$/.test(target.text),
  );
  if (!complete || constructs.size + assigned.length > 0 || writesFile || !commands.every(isPlain)) return [];
  const moving = commands.filter(({ words }) => words[0] !== "cd");
  const acting = moving.filter(({ words }) => !onlyReads(commandLine(...words)));
  if (acting.length > 0) return acting.map(({ words }) => patternUpToVerb(words));
  return moving.map(({ words }) =>
    words[0] === "git" ? patternUpToVerb(words) : `${commandLine(...words.slice(0, 1))} *`,
  );
}

function patternUpToVerb(words: string[]): string {
  if (/^(gh|glab) (?!api )[a-z-]+ [a-z][a-z-]*$/.test(words.slice(0, 3).join(" ")))
    return `${words.slice(0, 3).join(" ")} *`;
  const verb = words.findIndex((word, at) => at > 0 && !word.startsWith("-") && !RUNNER_VERBS.test(word));
  return verb < 0 ? commandLine(...words) : `${commandLine(...words.slice(0, verb + 1))} *`;
}
