// Every simple command in a bash script, wherever it stands, and the folder that it would run in.
import { homedir } from "node:os";
import { basename, resolve } from "node:path";
import { type Command, forEachChild, parse, type Redirect, type SyntaxNode } from "unbash";
import { type Arg, argsOf, programName } from "./expand.ts";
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
}

/** Syntax whose effect the commands alone do not tell. */
export type Construct =
  "background" | "substitution" | "here_document" | "variable" | "function" | "arithmetic" | "loop";

export interface Walk {
  /** `sudo`, `find`, `eval` and `bash -c` are listed, and so is what they run. */
  commands: SimpleCommand[];
  /** False on a parse error, past a limit, or when a command's name cannot be known. */
  complete: boolean;
  redirects: { target: Arg; writes: boolean; truncates: boolean; folders: Folders }[];
  /** Variables that the shell itself sets. */
  assigned: string[];
  constructs: Set<Construct>;
}

const MAX_LENGTH = 1 << 20;
const MAX_DEPTH = 200;
const MAX_SCRIPTS = 8;
const MAX_FOLDERS = 16;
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

type RunContext = Pick<SimpleCommand, "folders" | "wrappers" | "fed">;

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
  readonly walk: Walk = { commands: [], complete: true, redirects: [], assigned: [], constructs: new Set() };
  private depth = 0;
  private scripts = 0;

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
    if (construct) this.walk.constructs.add(construct);
    this.depth++;
    const outcome = this.enter(node, folders);
    this.depth--;
    return outcome;
  }

  private enter(node: SyntaxNode, folders: Folders): Outcome {
    switch (node.type) {
      case "Command":
        return this.command(node, folders);
      case "AndOr":
        return node.commands.reduce((before, command, at): Outcome => {
          if (at === 0) return this.visit(command, folders);
          const and = node.operators[at - 1] === "&&";
          const { ok, failed } = this.visit(command, and ? before.ok : before.failed);
          return and
            ? { ok, failed: unionOfFolders(failed, before.failed) }
            : { ok: unionOfFolders(before.ok, ok), failed };
        }, unchangedFolders(folders));
      case "Pipeline": {
        const [only, ...more] = node.commands.map((command) => this.visit(command, folders));
        return unchangedFolders(only && more.length === 0 ? unionOfFolders(only.ok, only.failed) : folders);
      }
      case "Statement":
        if (!node.background) return this.visit(node.command, folders);
        this.walk.constructs.add("background");
        this.visit(node.command, folders);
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
        if ("name" in node) this.walk.assigned.push(node.name.value);
        const { ok } = this.children(node, folders);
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
        this.walk.assigned.push(node.name);
        if (node.index) this.walk.constructs.add("arithmetic");
        break;
      case "TestUnary":
      case "TestBinary":
        // These evaluate their operands, which can run a command.
        if (/^-(v|eq|ne|lt|le|gt|ge)$/.test(node.operator)) this.walk.constructs.add("arithmetic");
        break;
      case "Word":
        if (node.parts && argsOf(node, folders[0]).some((arg) => !arg.known)) this.walk.constructs.add("variable");
        break;
    }
    return this.children(node, folders);
  }

  private children(node: SyntaxNode, folders: Folders): Outcome {
    let now = folders;
    forEachChild(node, (child) => {
      const { ok, failed } = this.visit(child, now);
      // A branch may be skipped; a statement of a list never is.
      now = child.type === "Statement" ? unionOfFolders(ok, failed) : unionOfFolders(unionOfFolders(ok, failed), now);
    });
    return unchangedFolders(now);
  }

  private redirect({ operator, target, descriptor }: Redirect, folders: Folders): void {
    if (descriptor?.type === "FileDescriptorVariable") this.walk.assigned.push(descriptor.name);
    if (!target || (operator.endsWith("&") && /^(\d+-?|-)$/.test(target.value))) return;
    for (const arg of argsOf(target, folders.length === 1 ? folders[0] : undefined)) {
      const [writes, truncates] = [operator.includes(">"), /^(>[|&]?|&>)$/.test(operator)];
      this.walk.redirects.push({ target: arg, writes, truncates, folders });
    }
  }

  private command(node: Command, folders: Folders): Outcome {
    this.children(node, folders);
    if (!node.name) return unchangedFolders(folders);
    const pwd = folders.length === 1 ? folders[0] : undefined;
    const args = [node.name, ...node.args].flatMap((word) =>
      word.type === "Word" ? argsOf(word, pwd) : [{ text: word.text, known: true }],
    );
    if (args.some((arg) => !arg.known)) this.walk.constructs.add("variable");
    return this.run(args, { folders, wrappers: [], fed: false }, inputOf(node, pwd));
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
      if (rest.slice(0, -inner.length).some((arg) => arg.glob)) this.giveUp();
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
      const outcome = script && this.script(script.map((arg) => arg.text).join(" "), folders);
      if (outcome && program === "eval") return outcome;
    }
    return unchangedFolders(folders);
  }
}

/** The text that a here-document or here-string gives the command. */
function inputOf({ redirects }: Command, pwd: string | undefined): Arg[] | undefined {
  const here = redirects.findLast((it) => it.type !== "Redirect");
  if (here?.type === "HereDoc") return [{ text: here.body.text, known: true }];
  return here?.target && argsOf(here.target, pwd);
}

function markPlaceholders(args: Arg[], placeholder: string | undefined): Arg[] {
  return placeholder ? args.map((arg) => (arg.text.includes(placeholder) ? { ...arg, known: false } : arg)) : args;
}

export function commandsOf(shell: { command: string; cwd: string }): Walk {
  const walker = new Walker();
  walker.script(shell.command, [shell.cwd]);
  return walker.walk;
}
