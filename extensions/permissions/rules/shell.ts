// Auto's verdict on a bash command. It is safe only if every part is. If any part matches a floor rule, that decides,
// even if other parts are unproven.
import { realPath, tryLstat } from "../../../lib/base/paths.ts";
import { type Arg, programName } from "../../../lib/base/shell/expand.ts";
import { fileStepsOf, rearranges } from "../../../lib/base/shell/file-steps.ts";
import { type GitCall, gitCall } from "../../../lib/base/shell/git.ts";
import { oneOf } from "../../../lib/base/shell/options.ts";
import { joinUnresolved } from "../../../lib/base/shell/overwrites.ts";
import { type FileUse, fileUseOf, isSafeWithAnyOperands } from "../../../lib/base/shell/reads.ts";
import { resolvedCommandsOf } from "../../../lib/base/shell/walk.ts";
import type { Construct, SimpleCommand, Walk } from "../../../lib/base/shell/walk-result.ts";
import { splitFind } from "../../../lib/base/shell/wrappers.ts";
import { configNamesProgram } from "../../../lib/work/git/config-programs.ts";
import {
  hidesSubcommand,
  programAskRule,
  readerAskRule,
  runsProjectCode,
  variableAskRule,
  wrapperAskRule,
} from "./always-ask.ts";
import { unpacksOver } from "./archives.ts";
import { isSecretVariable, onlySteers, takesAnyOutput } from "./arguments.ts";
import { FileJudge } from "./file-judge.ts";
import { printingCode } from "./inline-code.ts";
import { reachesLiveSystem } from "./live-systems.ts";
import { inRoots } from "./paths.ts";
import { VERSIONED, VERSIONED_BY_PROJECT } from "./programs.ts";
import { riskyWordsRule } from "./risky-words.ts";
import type { Reason, RuleContext, RuleMatch, Use } from "./types.ts";
import { provenUse } from "./uses/index.ts";
import { replacedFiles } from "./uses/outputs.ts";
import { PLAIN_SETTINGS, PLAIN_VARIABLES } from "./variable-names.ts";
import { writtenCodeUse } from "./written-code.ts";

export type ShellVerdict =
  { kind: "floor" | "unproven"; reason: Reason; rule: string; losesWork?: true } | { kind: "safe"; rule: string };

const MAX_COMMAND_LENGTH = 100_000;
const MAX_SCRIPT_DEPTH = 6;
const MAX_SCRIPTS = 200;
const UNREADABLE: ShellVerdict = { kind: "floor", reason: "hidden_command", rule: "too-complex" };
/** What these do is judged where it happens. */
const FOLLOWED: Construct[] = ["substitution", "here_document", "glob_loop", "open_loop"];
const [versioned, versionedByProject] = [oneOf(VERSIONED), oneOf(VERSIONED_BY_PROJECT)];

const known = (text: string): Arg => ({ text, known: true });

/** One command, with its globs expanded in one folder. */
interface Call extends FileUse {
  command: SimpleCommand;
  program: string;
  args: Arg[];
  words: string[];
}

/** A command needs no further step. Without a finding it has met no floor rule. */
type Settled = { finding?: RuleMatch };

class Judge extends FileJudge {
  /** git may have put other versions of the files in place. */
  private switched = false;
  private scripts = 0;
  /** What here-documents of this line put in files, by real path. */
  private readonly texts = new Map<string, string>();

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
        const [folder] = redirect.folders;
        if (redirect.writes && folder && command?.input)
          this.texts.set(realPath(joinUnresolved(folder, redirect.target.text)), command.input);
      }
      for (const folder of command?.folders ?? []) {
        const finding = command && (await this.command(command, folder));
        if (finding) return finding;
      }
    }
    if (constructs.has("background")) return { reason: "persistence", rule: "background" };
    if (inherited.some(isSecretVariable)) return { reason: "secrets", rule: "secret-variable" };
    if (reachesLiveSystem(walk)) return { reason: "network", rule: "live-system" };
    if (constructs.has("glob_loop") && (this.changes.unsettled || this.changes.createdBelow("/")))
      this.doubt ??= "changed-glob";
    this.variables(exported);
    return variableAskRule(assigned);
  }

  /** Each is a name, or a name with its value. */
  private variables(settings: string[]): void {
    if (!settings.every((it) => PLAIN_VARIABLES.test(it.replace(/=.*/s, "")) || PLAIN_SETTINGS.test(it)))
      this.doubt ??= "assignment";
  }

  private async command(command: SimpleCommand, folder: string | undefined): Promise<RuleMatch | undefined> {
    for (const wrapping of command.wrappers) {
      this.variables(wrapping.settings);
      const finding = wrapperAskRule(wrapping);
      if (finding) return finding;
    }
    if (folder === undefined) this.doubt ??= "unknown-folder";
    const program = programName(command.words[0] ?? "");
    const args = program === "find" ? splitFind(command.args).own : command.args;
    const words = this.expanded(args, folder);
    const call: Call = { command, program, args, words, ...fileUseOf(words) };
    const settled = this.byName(call, folder) ?? (await this.byEffect(call, folder));
    return settled ? settled.finding : this.byFloor(call, folder);
  }

  private trusts(folder: string | undefined): boolean {
    return this.context.vouched && (!folder || inRoots(folder, this.context));
  }

  /** Settles version queries, the shell's own commands, and a command whose name cannot be known. */
  private byName({ command, program, args, words }: Call, folder: string | undefined): Settled | undefined {
    if (!command.fed && asksVersion(words, versioned)) return {};
    if (!command.fed && asksVersion(words, versionedByProject) && this.trusts(folder)) return {};
    const [name] = args;
    // The project's own scripts often keep a program's name in a variable.
    if ((!name?.known || name.glob) && this.depth === 0)
      return { finding: { reason: "hidden_command", rule: "unknown-program" } };
    if (this.depth === 0 && hidesSubcommand(args))
      return { finding: { reason: "hidden_command", rule: "unknown-subcommand" } };
    if (name?.computed) this.doubt ??= "variable";
    if (!command.fed && onlySteers(words)) return {};
    const settings = words.slice(1);
    if (program !== "export" || settings.length === 0 || !settings.every((word) => /^\w+=/.test(word)))
      return undefined;
    this.variables(settings);
    return { finding: variableAskRule(settings.map((word) => word.replace(/=.*/s, ""))) };
  }

  /** Settles the file commands, and the uses that the tables know. */
  private async byEffect(call: Call, folder: string | undefined): Promise<Settled | undefined> {
    const { command, program, args, words, reads } = call;
    const isKnown = args.every((arg) => arg.known);
    const isComputed = args.some((arg) => arg.computed);
    const isStale = folder !== undefined && this.isStale(args, folder);
    if (reads ? !isKnown && !takesAnyOutput(args) : !isKnown || isComputed) this.doubt ??= "variable";
    if (isStale && !(reads && isSafeWithAnyOperands(words))) this.doubt ??= "changed-glob";
    if (reads) return undefined;
    if (!folder) {
      this.changes.unsettled ||= rearranges(words);
      return undefined;
    }
    const scripted = program === "sed" ? this.sed(words, folder) : undefined;
    if (scripted) return { finding: scripted };
    // Brackets match more here than in bash.
    const isExact = isKnown && !command.fed && !isStale && !args.some((arg) => arg.glob?.includes("["));
    // A build makes its output executable, which changes as little as `touch` does.
    const marks = this.depth > 0 && program === "chmod" && /^([uga]*\+x|0?755)$/.test(words[1] ?? "");
    const steps = isExact ? fileStepsOf(marks ? ["touch", ...words.slice(2)] : words) : undefined;
    const removes = steps?.[0]?.does === "remove";
    if (steps && !(isComputed && removes)) {
      const finding = await this.steps(steps, folder);
      // The tables may know what a script removes.
      if (!finding || !removes) return { finding };
    }
    return this.byUse(call, folder, isKnown);
  }

  private async byUse(
    { command, program, words }: Call,
    folder: string,
    isKnown: boolean,
  ): Promise<Settled | undefined> {
    const { context, depth, switched } = this;
    const changed = (path: string): boolean => switched || this.changes.changed(path);
    const first = !this.proof && !this.doubt;
    const where = { folder, context, trusted: this.trusts(folder), fed: command.fed, first, depth, changed };
    const printed = isKnown && !command.fed && where.trusted && printingCode(words, command.input);
    const use: Use | undefined = printed
      ? { kind: "model", rule: "inline-code", reads: printed }
      : await provenUse(words, where);
    const written = writtenCodeUse(words, where, this.texts);
    const inWritten = written && (await this.use(written, folder));
    if (inWritten) return { finding: inWritten };
    const finding = use && (await this.use(use, folder));
    if (rearranges(words)) {
      this.changes.unsettled = true;
      // A plain stash brings back the last commit, which is the project's own.
      this.switched ||= program === "git" && !/^git stash( push| -u)*$/.test(words.join(" "));
    }
    // A word that is not known may be the one that makes it risky, so it lifts no floor.
    return finding || (use && isKnown) ? { finding } : undefined;
  }

  /** For readers, and all that nothing has settled: the floor's tables and the paths that it names. */
  private async byFloor(call: Call, folder: string | undefined): Promise<RuleMatch | undefined> {
    const { command, program, args, words, reads, files } = call;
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
    const at = folder && git ? git.folders.reduce(joinUnresolved, folder) : folder;
    const access = reads ? "read" : "write";
    const finding =
      (reads ? readerAskRule(words) : (programAskRule(words) ?? (written && programAskRule(written)))) ??
      this.files([...matched, ...(asWritten?.files ?? [])], access, at) ??
      (!reads || at !== folder ? this.files(["."], access, at) : undefined);
    return finding ?? this.byPlace(call, git, at);
  }

  /** The floor rules that depend on what is in the folder, and on whether it is trusted. */
  private async byPlace(call: Call, git: GitCall | undefined, at: string | undefined): Promise<RuleMatch | undefined> {
    const { command, program, words, reads, files } = call;
    if (unpacksOver(words, at, (path) => this.changes.changed(path)))
      return { reason: "destructive", rule: "overwrite-unpack" };
    if (!reads && !git && at && this.trusts(at))
      for (const file of await replacedFiles(words, at))
        await this.changes.overwrite(realPath(joinUnresolved(at, file)));
    const exists = (word: string): boolean => at !== undefined && tryLstat(joinUnresolved(at, word)) !== undefined;
    const byWords = reads || git ? undefined : riskyWordsRule(words, exists);
    if (byWords) return byWords;
    const namesFile = (file: string): boolean =>
      at !== undefined && tryLstat(joinUnresolved(at, file))?.isFile() === true;
    if (git?.verb === "checkout" && (command.fed || files.some(namesFile))) {
      return { reason: "destructive", rule: "git-checkout-paths" };
    }
    if (git && !this.trusts(at) && (!at || (await configNamesProgram(at)))) {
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
    for (const file of use.replaces ?? []) await this.changes.overwrite(realPath(joinUnresolved(folder, file)));
    for (const script of use.kind === "scripts" ? use.scripts : []) {
      if (this.depth >= MAX_SCRIPT_DEPTH || ++this.scripts > MAX_SCRIPTS)
        return { reason: "hidden_command", rule: "too-complex" };
      this.depth++;
      finding ??= await this.script(resolvedCommandsOf(script));
      this.depth--;
    }
    // A tool that may write anywhere in a folder is not taken to rewrite the project's scripts.
    for (const path of use.writes ?? [])
      if (tryLstat(joinUnresolved(folder, path))?.isFile()) this.changes.noteWritten(joinUnresolved(folder, path));
    return finding;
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
