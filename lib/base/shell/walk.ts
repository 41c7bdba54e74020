// Every simple command in a bash script, wherever it stands, and the folder that it would run in.
import { constants } from "node:fs";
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
import { type Arg, argsOf } from "./expand.ts";
import { type Folders, type Outcome, unchangedFolders, unionOfFolders } from "./folders.ts";
import { followCommand, MAX_DEPTH, type ScriptWalker } from "./follow-command.ts";
import { expandGlob } from "./globs.ts";
import { isLocalName, TEXT, type Value, Values } from "./values.ts";
import type { Construct, Walk } from "./walk-result.ts";

const MAX_LENGTH = 1 << 20;
const MAX_SCRIPTS = 8;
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

class Walker implements ScriptWalker {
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

  innerScript(source: string, folders: Folders): Outcome {
    // Another shell does not get this one's variables.
    this.values?.forget();
    return this.branch(() => this.script(source, folders));
  }

  giveUp(): Outcome {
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
    const outcome = followCommand(this, args, setting, inputOf(node, pwd));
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
}

const isUnexplained = (arg: Arg): boolean => !arg.known && !arg.output;

/** The text that a here-document or here-string gives the command. */
function inputOf({ redirects }: Command, pwd: string | undefined): Arg[] | undefined {
  const here = redirects.findLast((it) => it.type !== "Redirect");
  if (here?.type === "HereDoc") return [{ text: here.body.text, known: true }];
  return here?.target && argsOf(here.target, pwd);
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
