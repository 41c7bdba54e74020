// Auto's verdict on a bash command. It is safe only if every part is. If any part matches a floor rule, that decides,
// even if other parts are unproven.
import { homedir } from "node:os";
import { isAbsolute, resolve } from "node:path";
import { isInside, realPath, tryLstat } from "../../../lib/base/paths.ts";
import { type Arg, programName } from "../../../lib/base/shell/expand.ts";
import { gitCall } from "../../../lib/base/shell/git.ts";
import { expandGlob } from "../../../lib/base/shell/globs.ts";
import { oneOf } from "../../../lib/base/shell/options.ts";
import { fileUseOf, HARMLESS_DEVICES, isSafeWithAnyOperands } from "../../../lib/base/shell/reads.ts";
import { commandsOf, type SimpleCommand, type Walk } from "../../../lib/base/shell/walk.ts";
import { splitFind } from "../../../lib/base/shell/wrappers.ts";
import { configNamesProgram } from "../../../lib/work/git/config-programs.ts";
import { programAskRule, readerAskRule, runsProjectCode, variableAskRule, wrapperAskRule } from "./always-ask.ts";
import { type PathJudge, pathJudge } from "./paths.ts";
import { PLAIN_VARIABLES, VERSIONED, VERSIONED_BY_PROJECT } from "./programs.ts";
import type { Reason, RuleContext, RuleMatch, Use } from "./types.ts";
import { provenUse } from "./uses/index.ts";

export type ShellVerdict =
  { kind: "floor" | "unproven"; reason: Reason; rule: string } | { kind: "safe"; rule: string };

const MAX_COMMAND_LENGTH = 100_000;
const MAX_PATH_LENGTH = 4096;
const MAX_PATHS = 10_000;
const MAX_SCRIPT_DEPTH = 6;
const MAX_SCRIPTS = 200;
const UNREADABLE: ShellVerdict = { kind: "floor", reason: "hidden_command", rule: "too-complex" };
const [versioned, versionedByProject] = [oneOf(VERSIONED), oneOf(VERSIONED_BY_PROJECT)];

const known = (text: string): Arg => ({ text, known: true });

/** Joined without folding `..`, which the system takes only after following links. */
const from = (folder: string, path: string): string => (isAbsolute(path) ? path : `${folder}/${path}`);

/** Each method gives the floor rule that it met, and notes in `doubt` what it could not prove. */
class Judge {
  doubt: string | undefined;
  /** The first rule that proved more than a read. */
  proof: string | undefined;
  private paths = 0;
  private depth = 0;
  private scripts = 0;
  private readonly context: RuleContext;
  private readonly reasonOf: PathJudge;

  constructor(context: RuleContext) {
    this.context = context;
    this.reasonOf = pathJudge(context);
  }

  async script({ commands, complete, redirects, assigned, constructs }: Walk): Promise<RuleMatch | undefined> {
    if (!complete) this.doubt = "unreadable";
    this.doubt ??= [...constructs][0]?.replace("_", "-");
    for (const command of commands) {
      for (const folder of command.folders) {
        const finding = await this.command(command, folder);
        if (finding) return finding;
      }
    }
    for (const { target, writes, folders } of redirects) {
      if (writes && !HARMLESS_DEVICES.test(target.text)) this.doubt ??= "redirect";
      for (const folder of folders) {
        const finding = this.files(this.expanded([target], folder), writes ? "write" : "read", folder);
        if (finding) return finding;
      }
    }
    if (constructs.has("background")) return { reason: "persistence", rule: "background" };
    this.variables(assigned);
    return variableAskRule(assigned);
  }

  private variables(names: string[]): void {
    if (!names.every((name) => PLAIN_VARIABLES.test(name))) this.doubt ??= "assignment";
  }

  private async command(command: SimpleCommand, folder: string | undefined): Promise<RuleMatch | undefined> {
    for (const wrapping of command.wrappers) {
      this.variables(wrapping.assigned);
      const finding = wrapperAskRule(wrapping);
      if (finding) return finding;
    }
    if (folder === undefined) this.doubt ??= "unknown-folder";
    const program = programName(command.words[0] ?? "");
    const args = program === "find" ? splitFind(command.args).own : command.args;
    const words = this.expanded(args, folder);
    const trusted = (at: string | undefined): boolean => this.context.vouched && (!at || this.inRoots(at));
    if (!command.fed && asksVersion(words, versioned)) return undefined;
    if (!command.fed && asksVersion(words, versionedByProject) && trusted(folder)) return undefined;

    const { reads, files } = fileUseOf(words);
    if (!reads && folder) {
      const { context, depth } = this;
      const where = { folder, context, trusted: trusted(folder), fed: command.fed, depth, changed: () => false };
      const use = await provenUse(words, where);
      if (use) return this.use(use, folder);
    }
    if (!reads) this.doubt ??= "not-read-only";
    else if (command.fed && !isSafeWithAnyOperands(words) && !searchesFound(command)) this.doubt ??= "unseen-operands";
    // A pattern that matches nothing is passed as it is, and `expanded` may have matched more than bash will.
    const written = args.some((arg) => arg.glob) ? args.map((arg) => arg.text) : undefined;
    const asWritten = written && fileUseOf(written);
    if (asWritten?.reads === false || (program === "find" && splitFind(words.map(known)).runs.length > 0))
      this.doubt ??= "not-read-only";
    // A command such as `du *` does not print the content of files, so a secret among its glob's matches does not count
    // as read.
    const matched = asWritten && reads && isSafeWithAnyOperands(words) ? [] : files;

    const git = program === "git" ? gitCall(words.slice(1)) : undefined;
    const at = folder && git ? git.folders.reduce(from, folder) : folder;
    const access = reads ? "read" : "write";
    const finding =
      (reads ? readerAskRule(words) : (programAskRule(words) ?? (written && programAskRule(written)))) ??
      this.files([...matched, ...(asWritten?.files ?? [])], access, at) ??
      (!reads || at !== folder ? this.files(["."], access, at) : undefined);
    if (finding) return finding;
    if (git?.verb === "checkout" && at && files.some((file) => tryLstat(from(at, file))?.isFile())) {
      return { reason: "destructive", rule: "git-checkout-paths" };
    }
    if (git && !trusted(at) && (!at || (await configNamesProgram(at)))) {
      return { reason: "untrusted_project_code", rule: "git-config-program" };
    }
    if (!reads && !this.context.vouched && runsProjectCode(program))
      return { reason: "untrusted_project_code", rule: "project-code" };
    return undefined;
  }

  private async use(use: Use, folder: string): Promise<RuleMatch | undefined> {
    if (use.kind === "floor") return { reason: use.reason, rule: use.rule };
    if (use.kind === "model") this.doubt ??= use.rule;
    else this.proof ??= use.rule;
    let finding = this.files(use.reads ?? [], "read", folder) ?? this.files(use.writes ?? [], "write", folder);
    for (const script of use.kind === "scripts" ? use.scripts : []) {
      if (this.depth >= MAX_SCRIPT_DEPTH || ++this.scripts > MAX_SCRIPTS)
        return { reason: "hidden_command", rule: "too-complex" };
      this.depth++;
      finding ??= await this.script(commandsOf(script));
      this.depth--;
    }
    return finding;
  }

  private inRoots(folder: string): boolean {
    const { project, extraRoots } = this.context;
    return folder === project || [project, ...extraRoots].some((root) => isInside(root, realPath(folder)));
  }

  /** The words as the program would get them, so that a file named like an option is seen as one. */
  private expanded(args: Arg[], folder: string | undefined): string[] {
    return args.flatMap(({ text, glob }) => {
      const found = glob && folder ? expandGlob(glob, folder) : [];
      if (!found) this.doubt ??= "wide-glob";
      return found?.length ? found : [text];
    });
  }

  private files(files: string[], access: "read" | "write", folder: string | undefined): RuleMatch | undefined {
    for (const file of new Set(files)) {
      if (!file || file.length > MAX_PATH_LENGTH || HARMLESS_DEVICES.test(file)) continue;
      if (++this.paths > MAX_PATHS) return { reason: "hidden_command", rule: "too-complex" };
      const path = from(folder ?? this.context.project, file.replace(/^~(?=\/|$)/, homedir));
      const [named, real] = [resolve(path), realPath(path)];
      if (/^\/dev\/(tcp|udp)\//.test(named)) return { reason: "network", rule: "socket-file" };
      if (/^\/(dev|proc\/(kmsg|kcore|.*\/(fd|mem)))(\/|$)/.test(named) || real.startsWith("/dev/"))
        this.doubt ??= "device";
      // A link counts by where it leads, and by its own name too.
      const byName = named === real ? undefined : this.reasonOf(named, access);
      const reason = this.reasonOf(real, access) ?? (byName === "outside_roots" ? undefined : byName);
      if (reason) return { reason, rule: `path-${access}` };
    }
    return undefined;
  }
}

function asksVersion([name = "", ...words]: string[], programs: RegExp): boolean {
  const program = programName(name);
  const asking =
    program === "go"
      ? /^version$/
      : /^(node|npm|yarn|pnpm|tsc)$/.test(program)
        ? /^(-v|--version)$/
        : /^java/.test(program)
          ? /^--?version$/
          : /^--version$/;
  return words.length === 1 && asking.test(words[0] ?? "") && !program.includes(" ") && programs.test(program);
}

/** `find -exec grep` is a recursive search by another name. */
function searchesFound({ words, wrappers }: SimpleCommand): boolean {
  return /^[ef]?grep$/.test(words[0] ?? "") && !wrappers.some(({ name }) => name === "xargs");
}

export async function judgeShell(shell: { command: string; cwd: string }, context: RuleContext): Promise<ShellVerdict> {
  if (shell.command.length > MAX_COMMAND_LENGTH) return UNREADABLE;
  const judge = new Judge(context);
  try {
    const finding = await judge.script(commandsOf(shell));
    if (finding) return { kind: "floor", ...finding };
  } catch {
    // The check failed, for example on a loop of links. The unchecked rest could match a floor rule, so the user is
    // asked and not the model.
    return { ...UNREADABLE, rule: "check-failed" };
  }
  return judge.doubt
    ? { kind: "unproven", reason: "unproven", rule: judge.doubt }
    : { kind: "safe", rule: judge.proof ?? "read-only" };
}
