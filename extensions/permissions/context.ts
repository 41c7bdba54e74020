// Builds the context in which the rules judge a call, and checks what they assume about this machine.

import { homedir } from "node:os";
import { basename, delimiter, isAbsolute } from "node:path";
import { realPath, toolPath, tryLstat } from "../../lib/base/paths.ts";
import { oneLine } from "../../lib/base/text.ts";
import { onWindows } from "../../lib/host/windows.ts";
import type { Dock } from "../../lib/session/dock.ts";
import type { Facts } from "../../lib/work/gate/call.ts";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";
import { shellFor } from "../../lib/work/process/shell.ts";
import { isTrustedByUser } from "../../lib/work/trust/trusted.ts";
import type { RuleContext } from "./rules/types.ts";
import { historyOf } from "./unsaved-work.ts";

const isAnchored = (path: string): boolean => isAbsolute(path) || /^~(\/|$)/.test(path);

export function ruleContextOf(dock: Dock, facts: Facts): RuleContext {
  const { extraRoots, protected: globs } = dock.settings.permissions;
  const roots = extraRoots.map((root) => root.trim()).filter(isAnchored);
  let vouched: boolean | undefined;
  const context: RuleContext = {
    project: facts.lane?.writeRoot ?? realPath(dock.ctx.cwd),
    extraRoots: roots.map((root) => realPath(toolPath(root, "/"))),
    protected: globs,
    // Most calls never need it, and it reads pi's trust store.
    get vouched(): boolean {
      vouched ??= isTrustedByUser(dock);
      return vouched;
    },
    history: historyOf(dock, facts, () => context.vouched),
  };
  return context;
}

/** Why the rules cannot be relied on here, with the fix, if that is so. */
export function contextProblem(dock: Dock, { project }: RuleContext): string | undefined {
  const { extraRoots, protected: globs } = dock.settings.permissions;
  if (!tryLstat(project)?.isDirectory()) return "the project folder is gone. Start pi in one that exists";
  if (!isAbsolute(homedir())) return "HOME is not an absolute path. Set it to one";
  const loose = extraRoots.find((it) => !isAnchored(it.trim())) ?? globs.find((it) => /^\s*\.\.?(\/|$)/.test(it));
  if (loose !== undefined) return `"${oneLine(loose, 60)}" in drydock.permissions is not absolute. Write it in full`;
  // On Windows every command asks anyway, and there may be no bash.
  const ofShell = onWindows() ? undefined : shellProblem(dock, project);
  if (ofShell) return ofShell;
  if (dock.guardFaults.length > 0) return "a guard is not in force. /drydock says why";
  const stranger = dock.pi
    .getAllTools()
    .find(
      ({ name, sourceInfo }) =>
        /^(bash|edit|write)$/.test(name) && sourceInfo.source !== "builtin" && !toolsOf(dock).own(name),
    );
  return stranger && `the tool ${stranger.name} is another package's. Turn that off with \`pi config\``;
}

function shellProblem(dock: Dock, project: string): string | undefined {
  const folder = (process.env.PATH ?? "").split(delimiter).find((it) => !isAbsolute(it));
  if (folder !== undefined) return `PATH has the relative entry "${oneLine(folder, 60)}". Take it out`;
  const shell = basename(shellFor(dock, "", project).program);
  return shell === "bash" ? undefined : `the shell is ${shell}. Set pi's shellPath to bash`;
}
