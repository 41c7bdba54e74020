// What the variables and substitutions of one command line hold, as far as the line itself tells.
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import type { ArithmeticExpression, Command, ParsedScript, WordPart } from "unbash";
import { realPath, tryLstat } from "../paths.ts";

/**
 * An exact text, or the output of commands that the walk lists. `computed` is left off a text that is only another way
 * to spell a literal or a well-known folder.
 */
export type Value = { text: string; computed?: true } | { output: "number" | "text" };

export const TEXT: Value = { output: "text" };
const NUMBER: Value = { output: "number" };
const NUMBERS = /^([?$#]|RANDOM|SECONDS|LINENO|E?UID|PPID|PIPESTATUS)$/;
const PUBLIC =
  /^(HOME|PWD|USER|LOGNAME|SHELL|PATH|LANG|TERM|HOSTNAME|OSTYPE|CI|TMPDIR|NODE_ENV|VIRTUAL_ENV|PYTHONPATH|GOPATH|JAVA_HOME)$/;
/** Bash acts on these when they are set, or sets them itself. */
const SPECIAL =
  /^(_|HOME|PWD|OLDPWD|TMPDIR|S?RANDOM|SECONDS|LINENO|OPT\w+|HIST\w+|BASH\w*|COMP\w+|MAIL\w*|EPOCH\w+|\w+IGNORE|POSIXLY_CORRECT|TMOUT|FUNC\w+|PIPESTATUS|DIRSTACK|GROUPS|E?UID|PPID|PS\d|PI_\w+)$/;

/** Whether setting this variable, without exporting it, changes nothing but its own expansions. */
export const isLocalName = (name: string): boolean => !SPECIAL.test(name) && !(name in process.env);

/** The commands of a script that is one pipeline of simple commands. */
function pipelineOf(script: ParsedScript | undefined): Command[] {
  const [only, ...more] = script?.commands ?? [];
  if (!only || only.background || more.length > 0) return [];
  const parts = only.command.type === "Pipeline" ? only.command.commands : [only.command];
  return parts.every((part) => part.type === "Command") ? [...parts] : [];
}

function checkoutAround(folder: string): string | undefined {
  if (tryLstat(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : checkoutAround(dirname(folder));
}

function outputOf(script: ParsedScript | undefined, pwd: string | undefined): Value {
  const commands = pipelineOf(script);
  const last = commands.at(-1);
  if (!last?.name || last.prefix.length > 0) return TEXT;
  const line = [last.name, ...last.args].map((word) => word.text).join(" ");
  const [here, ...others] = last.redirects;
  if (line === "cat" && here?.type === "HereDoc" && here.operator === "<<" && !here.descriptor && others.length === 0) {
    const isLiteral = here.delimiter?.quoted || !/[$`\\]/.test(here.body.text);
    return isLiteral ? { text: here.body.text.replace(/\n+$/, "") } : TEXT;
  }
  if (here) return TEXT;
  if (/^(date( -u)? \+%s|wc -[lcw])$/.test(line)) return NUMBER;
  if (line === "nproc") return { text: `${availableParallelism()}` };
  // A commit's id or a branch's name can be neither an option nor a hidden file's name, so any commit stands for it.
  if (/^git (merge-base( \w[\w./~^-]*){2}|rev-parse( --short| --abbrev-ref)? HEAD|branch --show-current)$/.test(line))
    return { text: "HEAD", computed: true };
  const folder =
    line === "pwd" ? pwd : line === "git rev-parse --show-toplevel" && pwd && checkoutAround(realPath(pwd));
  return folder ? { text: folder } : TEXT;
}

export class Values {
  /** A name without a value was set to something that cannot be known. */
  private held = new Map<string, Value | undefined>();

  set(name: string, value: Value | undefined): void {
    this.held.set(name, value && "text" in value ? { text: value.text, computed: true } : value);
  }

  /** Whether the variable can only come from the environment. */
  isInherited(name: string): boolean {
    return !this.held.has(name);
  }

  forget(): void {
    for (const name of this.held.keys()) this.held.set(name, undefined);
  }

  /** For code that may not run, or runs in a subshell: afterwards, what it set is not known. */
  branch<T>(visit: () => T): T {
    if (this.held.size === 0) {
      const result = visit();
      this.forget();
      return result;
    }
    const before = new Map(this.held);
    const result = visit();
    for (const [name, value] of this.held) if (before.get(name) !== value) this.held.set(name, undefined);
    return result;
  }

  of(part: WordPart, pwd: string | undefined): Value | undefined {
    switch (part.type) {
      case "SimpleExpansion":
        return this.variable(part.text.slice(1));
      case "ParameterExpansion": {
        const { parameter, prefix, index, operation } = part;
        if (prefix === "!" || (index && !(parameter === "PIPESTATUS" && /^\d$/.test(index.text)))) return undefined;
        const value = this.variable(parameter);
        if (!value || (!prefix && !operation)) return value;
        if (!operation) return NUMBER;
        return /^(Remove|Replace|CaseModification)$/.test(operation.type) || operation.operator === ":-"
          ? TEXT
          : undefined;
      }
      case "CommandExpansion":
        return outputOf(part.script, pwd);
      case "ProcessSubstitution":
        return part.operator === "<" ? { text: "/dev/fd/0", computed: true } : undefined;
      case "ArithmeticExpansion":
        return part.expression && this.isSum(part.expression) ? NUMBER : undefined;
      default:
        return undefined;
    }
  }

  private variable(name: string): Value | undefined {
    if (this.held.has(name)) return this.held.get(name);
    if (name === "TMPDIR" && process.env.TMPDIR) return { text: process.env.TMPDIR };
    return NUMBERS.test(name) ? NUMBER : PUBLIC.test(name) ? TEXT : undefined;
  }

  /** Bash evaluates any other operand as an expression, which can run a command. */
  private isSum(node: ArithmeticExpression): boolean {
    switch (node.type) {
      case "ArithmeticBinary":
        return /^[-+*/%]$/.test(node.operator) && this.isSum(node.left) && this.isSum(node.right);
      case "ArithmeticGroup":
        return this.isSum(node.expression);
      case "ArithmeticCommandExpansion":
        return outputOf(node.script, undefined) === NUMBER;
      case "ArithmeticWord": {
        const value = /^\d+$/.test(node.value) ? NUMBER : this.variable(node.value.replace(/^\$(?=.)/, ""));
        return value !== undefined && ("text" in value ? /^\d+$/.test(value.text) : value.output === "number");
      }
      default:
        return false;
    }
  }
}
