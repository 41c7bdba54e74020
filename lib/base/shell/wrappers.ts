// Programs whose job is to run the command in their arguments.
import type { Arg } from "./expand.ts";

interface Wrapper {
  /** Options that stand alone, and options that take a value. Any other one hides where the command begins. */
  flags?: RegExp;
  valued?: RegExp;
  /** Operands of its own ahead of the command. */
  operands?: number;
  assigns?: true;
  /** It does something itself, so it is listed as a command beside the one that it runs. */
  listed?: true;
}

const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    env: { flags: /^(-[i0v]*|--ignore-environment|--null)$/, valued: /^(-[uC]|--unset|--chdir)$/, assigns: true },
    command: { flags: /^-p$/ },
    builtin: {},
    exec: { flags: /^-[cl]+$/ },
    nohup: {},
    time: { flags: /^(-[pvlq]+|--verbose|--portability)$/, valued: /^(-f|--format)$/ },
    nice: { flags: /^--?\d+$/, valued: /^(-n|--adjustment)$/ },
    timeout: {
      flags: /^(-v|--verbose|--foreground|--preserve-status)$/,
      valued: /^(-[ks]|--kill-after|--signal)$/,
      operands: 1,
    },
    stdbuf: { valued: /^(-[ioe]|--input|--output|--error)$/ },
    xargs: {
      flags: /^(-[0rtx]+|--null|--no-run-if-empty|--verbose)$/,
      valued: /^(-[nPILsdE]|--max-args|--max-procs|--max-chars|--delimiter)$/,
    },
    "uv run": {
      flags:
        /^(-q|--(quiet|frozen|locked|offline|no-sync|no-project|(no-)?dev|all-(extras|groups|packages)|no-default-groups|active))$/,
      valued: /^(-p|--(python|extra|group|package|with))$/,
      listed: true,
    },
    sudo: { flags: /^-[EHnSk]+$/, valued: /^(-[ug]|--user|--group)$/, assigns: true, listed: true },
    doas: { flags: /^-n$/, valued: /^-u$/, listed: true },
    setsid: { flags: /^(-[fwc]+|--fork|--wait)$/, listed: true },
  } satisfies Record<string, Wrapper>),
);

export interface Wrapping {
  name: string;
  options: Map<string, string>;
  operands: string[];
  /** Each as `A=value`. */
  settings: string[];
  listed: boolean;
}

/**
 * Separates a wrapper from the command that it runs. Returns undefined if the program is not a wrapper or is given no
 * command, and "unreadable" if it has an option that we do not know.
 */
export function unwrap(program: string, args: Arg[]): { wrapping: Wrapping; inner: Arg[] } | "unreadable" | undefined {
  const name = program === "uv" && args[0]?.text === "run" ? "uv run" : program;
  const wrapper = WRAPPERS.get(name);
  if (
    !wrapper ||
    /^(-[vV]|--version|--help)$/.test(name === "command" || args.length === 1 ? (args[0]?.text ?? "") : "")
  ) {
    return undefined;
  }
  const textAt = (index: number): string => args[index]?.text ?? "";
  const wrapping: Wrapping = { name, options: new Map(), operands: [], settings: [], listed: wrapper.listed === true };
  let at = name === program ? 0 : 1;
  while (textAt(at).startsWith("-")) {
    const text = textAt(at++);
    if (text === "--") break;
    const [, option = "", value] = /^(--[^=]+)(?:=(.*))?$/s.exec(text) ?? /^(-.)(.+)?$/s.exec(text) ?? [];
    if (wrapper.flags?.test(text)) wrapping.options.set(text, "");
    else if (wrapper.valued?.test(option)) wrapping.options.set(option, value ?? textAt(at++));
    else return "unreadable";
  }
  while (wrapper.assigns && textAt(at).includes("=")) wrapping.settings.push(textAt(at++));
  while (wrapping.operands.length < (wrapper.operands ?? 0)) wrapping.operands.push(textAt(at++));
  return at < args.length ? { wrapping, inner: args.slice(at) } : undefined;
}

/** Separates the commands of `-exec`, `-execdir`, `-ok` and `-okdir` from the arguments of `find` itself. */
export function splitFind(args: Arg[]): { own: Arg[]; runs: { inner: Arg[]; elsewhere: boolean }[] } {
  const own: Arg[] = [];
  const runs: { inner: Arg[]; elsewhere: boolean }[] = [];
  let inner: Arg[] | undefined;
  for (const arg of args) {
    if (inner && (arg.text === ";" || (arg.text === "+" && inner.at(-1)?.text === "{}"))) inner = undefined;
    else if (inner) inner.push(arg);
    else if (/^-(exec|ok)(dir)?$/.test(arg.text)) {
      inner = [];
      runs.push({ inner, elsewhere: arg.text.endsWith("dir") });
    } else own.push(arg);
  }
  return { own, runs };
}

const SHELLS = /^(bash|sh|zsh|dash|ksh|ash)$/;

/** The words that `eval` or a shell would run as a script. `input` is the command's here-document or here-string. */
export function scriptOf(program: string, args: Arg[], input?: Arg[]): Arg[] | undefined {
  if (program === "eval") return args;
  if (!SHELLS.test(program)) return undefined;
  let inline = false;
  for (let at = 0; at < args.length; at++) {
    const text = args[at]?.text ?? "";
    if (!/^[-+]/.test(text)) return inline ? args.slice(at, at + 1) : undefined;
    inline ||= /^-[a-zA-Z]*c/.test(text);
    if (!inline && /^-[a-zA-Z]*s/.test(text)) return input;
    if (/^[-+][a-zA-Z]*[oO]$/.test(text)) at++;
  }
  return inline ? undefined : input;
}
