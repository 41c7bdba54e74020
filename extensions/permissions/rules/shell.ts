// Auto's verdict on a bash command. It is safe only if every part is. If any part matches a floor rule, that decides,
// even if other parts are unproven.
import { homedir } from "node:os";
import { resolve } from "node:path";
import { isInside, realPath, tryLstat } from "../../../lib/base/paths.ts";
import { type Arg, programName } from "../../../lib/base/shell/expand.ts";
import { type FileStep, fileStepsOf, rearranges } from "../../../lib/base/shell/file-steps.ts";
import { gitCall } from "../../../lib/base/shell/git.ts";
import { expandGlob } from "../../../lib/base/shell/globs.ts";
import { oneOf } from "../../../lib/base/shell/options.ts";
import { fileUseOf, HARMLESS_DEVICES, isSafeWithAnyOperands } from "../../../lib/base/shell/reads.ts";
import { sedCall, sedEffects } from "../../../lib/base/shell/sed.ts";
import { type Construct, resolvedCommandsOf, type SimpleCommand, type Walk } from "../../../lib/base/shell/walk.ts";
import { splitFind } from "../../../lib/base/shell/wrappers.ts";
import { configNamesProgram } from "../../../lib/work/git/config-programs.ts";
import { programAskRule, readerAskRule, runsProjectCode, variableAskRule, wrapperAskRule } from "./always-ask.ts";
import { isSecretVariable, onlySteers, takesAnyOutput } from "./arguments.ts";
import { FileChanges, from } from "./file-changes.ts";
import { printingCode } from "./inline-code.ts";
import { type PathJudge, pathJudge } from "./paths.ts";
import { PLAIN_VARIABLES, VERSIONED, VERSIONED_BY_PROJECT } from "./programs.ts";
import { isScratch, isScratchPlace, isTemporaryFolder } from "./scratch.ts";
import type { Reason, RuleContext, RuleMatch, Use } from "./types.ts";
import { provenUse } from "./uses/index.ts";

export type ShellVerdict =
  { kind: "floor" | "unproven"; reason: Reason; rule: string; losesWork?: true } | { kind: "safe"; rule: string };

const MAX_COMMAND_LENGTH = 100_000;
const MAX_PATH_LENGTH = 4096;
const MAX_PATHS = 10_000;
const MAX_SCRIPT_DEPTH = 6;
const MAX_SCRIPTS = 200;
const UNREADABLE: ShellVerdict = { kind: "floor", reason: "hidden_command", rule: "too-complex" };
/** What these do is judged where it happens. */
const FOLLOWED: Construct[] = ["substitution", "here_document", "glob_loop", "open_loop"];
const [versioned, versionedByProject] = [oneOf(VERSIONED), oneOf(VERSIONED_BY_PROJECT)];

const known = (text: string): Arg => ({ text, known: true });

/** Each method gives the floor rule that it met, and notes in `doubt` what it could not prove. */
class Judge {
  doubt: string | undefined;
  /** The first rule that proved more than a read. */
  proof: string | undefined;
  readonly changes: FileChanges;
  /** git may have put other versions of the files in place. */
  private switched = false;
  private paths = 0;
  private depth = 0;
  private scripts = 0;
  private readonly context: RuleContext;
  private readonly reasonOf: PathJudge;

  constructor(context: RuleContext) {
    this.context = context;
    this.reasonOf = pathJudge(context);
    this.changes = new FileChanges(context, this);
  }

  async script(walk: Walk): Promise<RuleMatch | undefined> {
    const { commands, complete, redirects, assigned, exported, inherited, constructs } = walk;
    if (!complete) this.doubt = "unreadable";
    this.doubt ??= [...constructs].find((it) => !FOLLOWED.includes(it))?.replace("_", "-");
    // A later round meets what an earlier one left, and a function runs wherever it is called.
    const isOutOfOrder = constructs.has("open_loop") || constructs.has("function");
    if (isOutOfOrder && commands.some(({ words }) => rearranges(words) && !fileUseOf(words).reads))
      this.changes.unsettled = true;
    const redirectsBefore = Map.groupBy(redirects, ({ before }) => before);
    for (const [at, command] of [...commands, undefined].entries()) {
      for (const redirect of redirectsBefore.get(at) ?? []) {
        const finding = await this.redirect(redirect);
        if (finding) return finding;
      }
      for (const folder of command?.folders ?? []) {
        const finding = command && (await this.command(command, folder));
        if (finding) return finding;
      }
    }
    if (constructs.has("background")) return { reason: "persistence", rule: "background" };
    if (inherited.some(isSecretVariable)) return { reason: "secrets", rule: "secret-variable" };
    if (constructs.has("glob_loop") && (this.changes.unsettled || this.changes.createdBelow("/")))
      this.doubt ??= "changed-glob";
    this.variables(exported);
    return variableAskRule(assigned);
  }

  private async redirect({
    target,
    writes,
    truncates,
    empties,
    folders,
  }: Walk["redirects"][number]): Promise<RuleMatch | undefined> {
    for (const folder of folders) {
      const paths = this.expanded([target], folder);
      if (target.known && paths.every((path) => HARMLESS_DEVICES.test(path))) continue;
      const isExact = target.known && folder !== undefined && !this.isStale([target], folder);
      if (!isExact || (writes && (target.computed || target.glob))) this.doubt ??= "redirect";
      const steps = paths.map((path): FileStep => ({ does: truncates ? "replace" : "add", path }));
      const finding =
        writes && isExact ? await this.steps(steps, folder) : this.files(paths, writes ? "write" : "read", folder);
      if (finding) return finding;
      // Emptying a file is a way to delete it.
      const path = empties && truncates && folder && realPath(from(folder, target.text));
      if (path && tryLstat(path) && !this.context.history?.made(path)) this.doubt ??= "emptied-file";
    }
    return undefined;
  }

  private async steps(steps: FileStep[], folder: string): Promise<RuleMatch | undefined> {
    this.proof ??= "file-change";
    for (const step of steps) {
      const finding = await this.changes.step(step, folder);
      if (finding) return finding;
    }
    return undefined;
  }

  /** Whether an earlier part of the line may have changed which files a pattern matches. */
  private isStale(args: Arg[], folder: string): boolean {
    return args.some(
      ({ text, glob }) =>
        glob && (this.changes.unsettled || this.changes.createdBelow(from(folder, text.replace(/[^/]*[*?[].*/s, "")))),
    );
  }

  /** What a sed script does besides editing. */
  private sed(words: string[], folder: string | undefined): RuleMatch | undefined {
    const call = sedCall(words.slice(1));
    if (!call) return undefined;
    const { complete, executes, reads, writes } = sedEffects(call.script);
    if (executes) return { reason: "hidden_command", rule: "sed-executes" };
    const isFile = call.misread && folder && tryLstat(from(folder, call.misread));
    if (!complete || isFile || reads.length + writes.length > 0) this.doubt ??= "sed-script";
    return this.files(reads, "read", folder) ?? this.files(writes, "write", folder);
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

    const [name] = args;
    if (!name?.known || name.glob) return { reason: "hidden_command", rule: "unknown-program" };
    if (name.computed) this.doubt ??= "variable";
    if (!command.fed && onlySteers(words)) return undefined;
    if (program === "export" && words.length > 1 && words.slice(1).every((word) => /^\w+=/.test(word))) {
      const names = words.slice(1).map((word) => word.replace(/=.*/s, ""));
      this.variables(names);
      return variableAskRule(names);
    }

    const { reads, files } = fileUseOf(words);
    const isKnown = args.every((arg) => arg.known);
    const isComputed = args.some((arg) => arg.computed);
    const isStale = folder !== undefined && this.isStale(args, folder);
    if (reads ? !isKnown && !takesAnyOutput(args) : !isKnown || isComputed) this.doubt ??= "variable";
    if (isStale && !(reads && isSafeWithAnyOperands(words))) this.doubt ??= "changed-glob";
    if (!reads && folder) {
      const scripted = program === "sed" ? this.sed(words, folder) : undefined;
      if (scripted) return scripted;
      // Brackets match more here than in bash.
      const isExact = isKnown && !command.fed && !isStale && !args.some((arg) => arg.glob?.includes("["));
      const steps = isExact ? fileStepsOf(words) : undefined;
      if (steps && !(isComputed && steps[0]?.does === "remove")) return this.steps(steps, folder);

      const { context, depth, switched } = this;
      const changed = (path: string): boolean => switched || this.changes.changed(path);
      const where = { folder, context, trusted: trusted(folder), fed: command.fed, depth, changed };
      const printed = isKnown && !command.fed && printingCode(words, command.input);
      const use: Use | undefined =
        printed && where.trusted
          ? { kind: "model", rule: "inline-code", reads: printed }
          : await provenUse(words, where);
      const finding = use && (await this.use(use, folder));
      if (rearranges(words)) {
        this.changes.unsettled = true;
        // A plain stash brings back the last commit, which is the project's own.
        this.switched ||= program === "git" && !/^git stash( push| -u)*$/.test(words.join(" "));
      }
      // A word that is not known may be the one that makes it risky, so it lifts no floor.
      if (finding || (use && isKnown)) return finding;
    } else if (!reads && rearranges(words)) this.changes.unsettled = true;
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
      finding ??= await this.script(resolvedCommandsOf(script));
      this.depth--;
    }
    for (const path of use.writes ?? []) this.changes.noteWritten(from(folder, path));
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

  files(files: string[], access: "read" | "write", folder: string | undefined): RuleMatch | undefined {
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
      if (reason === "outside_roots" && this.isScratch(file, named, real, folder)) continue;
      if (reason) return { reason, rule: `path-${access}` };
    }
    return undefined;
  }

  /** A path that climbs out of the project means a neighbour, even where the project lies in the temporary folder. */
  private isScratch(file: string, named: string, real: string, folder: string | undefined): boolean {
    if (!folder || /[$`]/.test(file) || (!file.startsWith("/") && this.inRoots(folder))) return false;
    if (file === ".") return isTemporaryFolder(real) || isScratchPlace(real, this.context);
    return !tryLstat(named)?.isSymbolicLink() && isScratch(real, this.context);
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
    const finding = await judge.script(resolvedCommandsOf(shell));
    if (finding) return { kind: "floor", ...finding };
  } catch {
    // The check failed, for example on a loop of links. The unchecked rest could match a floor rule, so the user is
    // asked and not the model.
    return { ...UNREADABLE, rule: "check-failed" };
  }
  return judge.doubt
    ? { kind: "unproven", reason: "unproven", rule: judge.doubt, ...(judge.changes.losesWork && { losesWork: true }) }
    : { kind: "safe", rule: judge.proof ?? "read-only" };
}
