// Every simple command in a bash script, wherever it stands, and the folder that it would run in.
import { constants } from "node:fs";
import { homedir } from "node:os";
import { basename, resolve } from "node:path";
import {
  type AndOr,
  type Assignment,
  type Command,
  type For,
  forEachChild,
  parse,
  type Redirect,
  type SyntaxNode,
  type Word,
} from "unbash";
import { mayAccess } from "../paths.ts";
import { type Arg, argsOf, programName } from "./expand.ts";
import { expandGlob } from "./globs.ts";
import { isLocalName, TEXT, type Value, Values } from "./values.ts";
import { scriptOf, splitFind, unwrap, type Wrapping } from "./wrappers.ts";

/**
 * The folders that the shell may be in. The first is right if every `cd` worked; `undefined` is a folder that cannot be
 * known.
 */
export type Folders = (string | undefined)[];

export interface SimpleCommand {
  /** Program and arguments, without quotes, leading assignments or wrappers. Never empty. */
  words: string[];
  /** The same words, with what is known of each. */
  args: Arg[];
  cwd: string | undefined;
  folders: Folders;
  /** What it runs under, outermost first. */
  wrappers: Wrapping[];
  /** `xargs` or `find` hands it more operands. */
  fed: boolean;
  /** The text of its here-document or here-string, if the words in it are taken as they stand. */
  input?: string;
}

/** Syntax whose effect the commands alone do not tell. */
export type Construct =
  | "background"
  | "substitution"
  | "here_document"
  | "variable"
  | "function"
  | "arithmetic"
  | "loop"
  /** Only from `resolvedCommandsOf`: a loop over the files that match now, and one whose rounds are not known. */
  | "glob_loop"
  | "open_loop";

export interface Walk {
  /** `sudo`, `find`, `eval` and `bash -c` are listed, and so is what they run. */
  commands: SimpleCommand[];
  /** False on a parse error, past a limit, or when a command's name cannot be known. */
  complete: boolean;
  /** `before` is the place in `commands` of the first command that starts after it. With `empties` nothing is written. */
  redirects: { target: Arg; writes: boolean; truncates: boolean; folders: Folders; before: number; empties?: true }[];
  /** Variables that the shell itself sets. */
  assigned: string[];
  constructs: Set<Construct>;
  /** Only from `resolvedCommandsOf`: those of `assigned` that a program or bash itself may act on, as `A=value` where known. */
  exported: string[];
  /** Only from `resolvedCommandsOf`: the variables of the environment whose value is used, other than in a test. */
  inherited: string[];
}

const MAX_LENGTH = 1 << 20;
const MAX_DEPTH = 200;
const MAX_SCRIPTS = 8;
const MAX_FOLDERS = 16;
const MAX_ROUNDS = 500;
/** These run always, and in the shell itself, when what holds them does. */
const IN_LINE = /^(Script|Statement|CompoundList|BraceGroup|Command|AndOr|Assignment|Word)$/;
const PRINTS_NOTHING = /^(|:|true|echo( -n)?|printf|cat \/dev\/null)\s*$/;
const SETS_VARIABLES = /^(read|unset|declare|typeset|local|readonly|let|getopts|mapfile|readarray|eval|source|\.)$/;
const CONSTRUCTS: Partial<Record<SyntaxNode["type"], Construct>> = {
  CommandExpansion: "substitution",
  ProcessSubstitution: "substitution",
  HereDoc: "here_document",
  Function: "function",
  While: "loop",
  Select: "loop",
  Coproc: "background",
  ArithmeticExpansion: "arithmetic",
  ArithmeticCommand: "arithmetic",
  ArithmeticFor: "arithmetic",
};

/** Where the shell is after a command that succeeded, and after one that failed. */
interface Outcome {
  ok: Folders;
  failed: Folders;
}

type RunContext = Pick<SimpleCommand, "folders" | "wrappers" | "fed" | "input">;

const unchangedFolders = (folders: Folders): Outcome => ({ ok: folders, failed: folders });

function unionOfFolders(a: Folders, b: Folders): Folders {
  if (a === b) return a;
  const all = [...new Set([...a, ...b])];
  return all.length > MAX_FOLDERS ? [all[0], undefined] : all;
}

function foldersAfterCd(folders: Folders, target: Arg | undefined): Folders {
  if (!target?.known || target.glob || /^[-+]/.test(target.text)) return [undefined];
  if (target.text.startsWith("/")) return [resolve(target.text)];
  return folders.map((folder) => folder && resolve(folder, target.text));
}

class Walker {
  readonly walk: Walk = {
    commands: [],
    complete: true,
    redirects: [],
    assigned: [],
    constructs: new Set(),
    exported: [],
    inherited: [],
  };
  private readonly values: Values | undefined;
  private rounds = 0;
  private testing = false;
  private depth = 0;
  private scripts = 0;

  constructor(values?: Values) {
    this.values = values;
  }

  script(source: string, folders: Folders): Outcome {
    if (source.length > MAX_LENGTH || this.scripts > MAX_SCRIPTS) return this.giveUp();
    this.scripts++;
    const outcome = this.visit(parse(source), folders);
    this.scripts--;
    return outcome;
  }

  private giveUp(): Outcome {
    this.walk.complete = false;
    return unchangedFolders([undefined]);
  }

  private visit(node: SyntaxNode, folders: Folders): Outcome {
    if (this.depth > MAX_DEPTH) return this.giveUp();
    const construct = CONSTRUCTS[node.type];
    const isSum = node.type === "ArithmeticExpansion" && this.values?.of(node, undefined);
    if (construct && !isSum) this.walk.constructs.add(construct);
    this.depth++;
    const { testing } = this;
    if (node.type === "Command") this.testing = /^(test|\[)$/.test(node.name?.text ?? "");
    else if (node.type === "TestCommand") this.testing = true;
    const outcome = IN_LINE.test(node.type) ? this.enter(node, folders) : this.branch(() => this.enter(node, folders));
    this.testing = testing;
    this.depth--;
    return outcome;
  }

  private branch<T>(visit: () => T): T {
    return this.values ? this.values.branch(visit) : visit();
  }

  private argsOf(word: Word, folders: Folders): Arg[] {
    return argsOf(word, folders.length === 1 ? folders[0] : undefined, this.values);
  }

  private enter(node: SyntaxNode, folders: Folders): Outcome {
    switch (node.type) {
      case "Command":
        return this.command(node, folders);
      case "AndOr":
        return this.andOr(node, folders);
      case "Pipeline": {
        const [only, ...more] = node.commands.map((command) => this.branch(() => this.visit(command, folders)));
        return unchangedFolders(only && more.length === 0 ? unionOfFolders(only.ok, only.failed) : folders);
      }
      case "Statement":
        if (!node.background) return this.visit(node.command, folders);
        this.walk.constructs.add("background");
        this.branch(() => this.visit(node.command, folders));
        return unchangedFolders(folders);
      case "Subshell":
      case "CommandExpansion":
      case "ProcessSubstitution":
      case "ArithmeticCommandExpansion":
        if ("script" in node && !node.script) this.giveUp();
        this.children(node, folders);
        return unchangedFolders(folders);
      case "Redirected":
        for (const redirect of node.redirects) this.visit(redirect, folders);
        return this.visit(node.command, folders);
      case "For":
      case "Select":
      case "While":
      case "ArithmeticFor": {
        if ("name" in node) this.assign(node.name.value, true);
        const ok = (node.type === "For" && this.unrolled(node, folders)) || this.anyRound(node, folders);
        if (ok.every((folder) => folders.includes(folder))) return unchangedFolders(folders);
        // The loop changes folder, so each iteration may start in a different one.
        for (const it of [...this.walk.commands, ...this.walk.redirects])
          it.folders = unionOfFolders(it.folders, [undefined]);
        return unchangedFolders([undefined]);
      }
      case "Script":
        if (node.errors?.length) this.giveUp();
        break;
      case "Redirect":
        this.redirect(node, folders);
        break;
      case "Assignment":
        if (node.index || (this.values && node.value.type !== "Word")) this.walk.constructs.add("arithmetic");
        break;
      case "SimpleExpansion":
      case "ParameterExpansion": {
        const name = node.type === "SimpleExpansion" ? node.text.slice(1) : node.parameter;
        const hidesValue =
          node.type === "ParameterExpansion" && (node.prefix || node.operation?.operator.endsWith("+"));
        if (!this.testing && !hidesValue && this.values?.isInherited(name)) this.walk.inherited.push(name);
        break;
      }
      case "HereDocBody":
        if (this.values && node.parts?.some((part) => part.type !== "Literal" && !this.values?.of(part, undefined)))
          this.walk.constructs.add("variable");
        break;
      case "TestUnary":
      case "TestBinary":
        // These evaluate their operands, which can run a command.
        if (/^-(v|eq|ne|lt|le|gt|ge)$/.test(node.operator)) this.walk.constructs.add("arithmetic");
        break;
      case "Word":
        if (node.parts && argsOf(node, folders[0], this.values).some(isUnexplained))
          this.walk.constructs.add("variable");
        break;
    }
    return this.children(node, folders);
  }

  private andOr({ commands, operators }: AndOr, folders: Folders): Outcome {
    const [first, ...rest] = commands;
    const start = first ? this.visit(first, folders) : unchangedFolders(folders);
    // In a chain of `&&`, each command runs only after all those before it.
    const isChain = operators.every((operator) => operator === "&&");
    return this.branch(() =>
      rest.reduce((before, command, at): Outcome => {
        const and = operators[at] === "&&";
        const visit = (): Outcome => this.visit(command, and ? before.ok : before.failed);
        const { ok, failed } = isChain ? visit() : this.branch(visit);
        return and
          ? { ok, failed: unionOfFolders(failed, before.failed) }
          : { ok: unionOfFolders(before.ok, ok), failed };
      }, start),
    );
  }

  /** Walks the body once for each word of the list. Undefined if the words cannot be known. */
  private unrolled({ name, wordlist, body }: For, folders: Folders): Folders | undefined {
    const [folder] = folders;
    if (!this.values || !wordlist || !folder || folders.length > 1) return undefined;
    const items: string[] = [];
    for (const { text, known, glob } of wordlist.flatMap((word) => this.argsOf(word, folders))) {
      const found = glob ? expandGlob(glob, folder) : [];
      if (!known || !found) return undefined;
      items.push(...(found.length > 0 ? found : [text]));
    }
    this.rounds += items.length;
    if (items.length === 0 || this.rounds > MAX_ROUNDS) return undefined;
    if (wordlist.some((word) => /[*?[]/.test(word.text) || word.parts)) this.walk.constructs.add("glob_loop");
    for (const word of wordlist) this.visit(word, folders);
    return items.reduce((all, text) => {
      this.values?.set(name.value, { text });
      return unionOfFolders(all, this.branch(() => this.visit(body, folders)).ok);
    }, folders);
  }

  /** Walks a loop once, for all of its rounds. A later round may meet what an earlier one set. */
  private anyRound(node: SyntaxNode, folders: Folders): Folders {
    if (!this.values) return this.children(node, folders).ok;
    this.walk.constructs.add("open_loop");
    this.values.forget();
    if (node.type === "For") this.values.set(node.name.value, node.wordlist && TEXT);
    return this.children(node, folders).ok;
  }

  private assign(name: string, local: boolean, value?: Value): void {
    this.walk.assigned.push(name);
    if (this.values && !(local && isLocalName(name)))
      this.walk.exported.push(value && "text" in value ? `${name}=${value.text}` : name);
  }

  private valueOf({ value, append, index }: Assignment, folders: Folders): Value | undefined {
    if (value.type !== "Word" || append || index || /[:=]~/.test(value.text)) return undefined;
    const [part, ...parts] = value.parts ?? [];
    const whole = part && parts.length === 0 && this.values?.of(part, folders.length === 1 ? folders[0] : undefined);
    const [arg, ...more] = this.argsOf(value, folders);
    if (arg?.known && more.length === 0) return { text: arg.text };
    return whole || (arg?.output && TEXT);
  }

  private children(node: SyntaxNode, folders: Folders): Outcome {
    let now = folders;
    forEachChild(node, (child) => {
      const visit = (): Outcome => this.visit(child, now);
      const { ok, failed } = node.type === "If" ? this.branch(visit) : visit();
      if (child.type === "Assignment" && node.type === "Command") {
        const value = this.values && this.valueOf(child, folders);
        this.assign(child.name, !node.name, value);
        // Ahead of a command, it holds only for that command.
        if (!node.name) this.values?.set(child.name, value);
      }
      // A branch may be skipped; a statement of a list never is.
      now = child.type === "Statement" ? unionOfFolders(ok, failed) : unionOfFolders(unionOfFolders(ok, failed), now);
    });
    return unchangedFolders(now);
  }

  private redirect({ operator, target, descriptor }: Redirect, folders: Folders): void {
    if (descriptor?.type === "FileDescriptorVariable") this.assign(descriptor.name, false);
    if (!target || (operator.endsWith("&") && /^(\d+-?|-)$/.test(target.value))) return;
    for (const arg of this.argsOf(target, folders)) {
      const [writes, truncates] = [operator.includes(">"), /^(>[|&]?|&>)$/.test(operator)];
      this.walk.redirects.push({ target: arg, writes, truncates, folders, before: this.walk.commands.length });
    }
  }

  private command(node: Command, folders: Folders): Outcome {
    const first = this.walk.redirects.length;
    this.children(node, folders);
    if (
      PRINTS_NOTHING.test([node.name, ...node.args].map((word) => (word?.type === "Word" ? word.value : "")).join(" "))
    )
      for (const redirect of this.walk.redirects.slice(first)) redirect.empties = true;
    if (!node.name) return unchangedFolders(folders);
    const pwd = folders.length === 1 ? folders[0] : undefined;
    const args = [node.name, ...node.args].flatMap((word) =>
      word.type === "Word" ? this.argsOf(word, folders) : [{ text: word.text, known: true }],
    );
    if (args.some(isUnexplained)) this.walk.constructs.add("variable");
    const here = node.redirects.findLast((it) => it.type !== "Redirect");
    const isLiteral = here?.type === "HereDoc" && (here.delimiter?.quoted || !/[$`\\]/.test(here.body.text));
    const input =
      isLiteral && !here.descriptor && !node.redirects.some((it) => it !== here && it.operator.startsWith("<"));
    const setting = { folders, wrappers: [], fed: false, ...(input && { input: here.body.text }) };
    const outcome = this.run(args, setting, inputOf(node, pwd));
    if (!this.values) return outcome;
    for (const word of node.args) if (word.type === "Assignment") this.values.set(word.name, undefined);
    if (SETS_VARIABLES.test(args[0]?.text ?? "")) this.values.forget();
    const isPlainCd = args.length === 2 && args[0]?.text === "cd" && node.redirects.length === 0;
    return isPlainCd && this.canEnter(outcome.ok) ? unchangedFolders(outcome.ok) : outcome;
  }

  /** Whether the folders exist, and no command so far can have taken them away. */
  private canEnter(folders: Folders): boolean {
    return (
      folders.every((folder) => folder && mayAccess(`${folder}/.`, constants.X_OK)) &&
      !this.walk.commands.some(({ words }) => /(^|\/)(mv|rm|rmdir|git|chmod)$/.test(words[0] ?? ""))
    );
  }

  private run(args: Arg[], setting: RunContext, input?: Arg[]): Outcome {
    const { folders, wrappers, fed } = setting;
    const [name, ...rest] = args;
    if (!name || wrappers.length > MAX_DEPTH) return this.giveUp();
    if (!name.known || name.glob) this.giveUp();
    const program = basename(name.text);
    const wrapped = unwrap(program, rest);
    if (typeof wrapped !== "object" || wrapped.wrapping.listed || programName(name.text) !== program) {
      this.walk.commands.push({ words: args.map((arg) => arg.text), args, cwd: folders[0], ...setting });
    }
    if (wrapped === "unreadable") this.giveUp();
    else if (wrapped) {
      const { wrapping, inner } = wrapped;
      if (rest.slice(0, -inner.length).some((arg) => arg.glob || arg.output)) this.giveUp();
      const chdir = wrapping.options.get("-C") ?? wrapping.options.get("--chdir");
      const outcome = this.run(
        markPlaceholders(inner, wrapping.options.get("-I")),
        {
          // Unlike the shell's `cd`, this one follows links before it takes `..`.
          folders:
            chdir === undefined ? folders : foldersAfterCd(folders, { text: chdir, known: !chdir.includes("..") }),
          wrappers: [...wrappers, wrapping],
          fed: fed || program === "xargs",
        },
        input,
      );
      if (/^(command|builtin)$/.test(name.text)) return outcome;
    } else if (program === "find") {
      for (const { inner, elsewhere } of splitFind(rest).runs) {
        this.run(markPlaceholders(inner, "{}"), { folders: elsewhere ? [undefined] : folders, wrappers, fed: true });
      }
    } else if (/^(cd|pushd|popd)$/.test(name.text)) {
      const operands = rest.filter((arg) => arg.text !== "--" && arg.text !== "-L");
      const target = operands[0] ?? (program === "cd" ? { text: homedir(), known: true } : undefined);
      const searched = process.env.CDPATH && !/^\.{0,2}(\/|$)/.test(target?.text ?? "");
      return { ok: foldersAfterCd(folders, searched ? undefined : target), failed: folders };
    } else {
      const script = scriptOf(program, rest, input);
      if (script?.some((arg) => !arg.known)) this.giveUp();
      // Another shell does not get this one's variables.
      if (script) this.values?.forget();
      const outcome = script && this.branch(() => this.script(script.map((arg) => arg.text).join(" "), folders));
      if (outcome && program === "eval") return outcome;
    }
    return unchangedFolders(folders);
  }
}

const isUnexplained = (arg: Arg): boolean => !arg.known && !arg.output;

/** The text that a here-document or here-string gives the command. */
function inputOf({ redirects }: Command, pwd: string | undefined): Arg[] | undefined {
  const here = redirects.findLast((it) => it.type !== "Redirect");
  if (here?.type === "HereDoc") return [{ text: here.body.text, known: true }];
  return here?.target && argsOf(here.target, pwd);
}

function markPlaceholders(args: Arg[], placeholder: string | undefined): Arg[] {
  return placeholder
    ? args.map((arg) => (arg.text.includes(placeholder) ? { ...arg, known: false, output: undefined } : arg))
    : args;
}

export function commandsOf(shell: { command: string; cwd: string }): Walk {
  const walker = new Walker();
  walker.script(shell.command, [shell.cwd]);
  return walker.walk;
}

/**
 * The same, with what the line itself and the disk tell: its variables are put in, a loop over known words is walked
 * once for each, and a `cd` to a folder that exists is taken to work.
 */
export function resolvedCommandsOf(shell: { command: string; cwd: string }): Walk {
  const walker = new Walker(new Values());
  walker.script(shell.command, [shell.cwd]);
  return walker.walk;
}
