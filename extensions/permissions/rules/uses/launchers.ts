// Programs that only start another, or prepare its environment.
import { existsSync } from "node:fs";
import { basename, delimiter, join, resolve } from "node:path";
import { realPath } from "../../../../lib/base/paths.ts";
import { commandLine } from "../../../../lib/base/shell/quote.ts";
import { fileUseOf } from "../../../../lib/base/shell/reads.ts";
import { unwrap } from "../../../../lib/base/shell/wrappers.ts";
import { programAskRule, runsProjectCode } from "../always-ask.ts";
import type { Use, UseFinder, Where } from "../types.ts";
import { toolAt } from "./files.ts";
import { namesShipping, SHIPPING } from "./names.ts";
import { DOWNLOAD } from "./packages.ts";
import { field, nearest, readData, readText, running } from "./project.ts";
import { isGiven, knownOptions } from "./words.ts";

/** For words that cannot be read in full: whether the program or file that they start is named for shipping. */
export function runsShipping(words: string[]): Use | undefined {
  return startsOf(words).some((at) => namesShipping(basename(words[at] ?? ""))) ? SHIPPING : undefined;
}

/** Each place at which the command may start, when it is not known which options take a value. */
function startsOf(words: string[]): number[] {
  const operands = [...words.keys()].filter((at) => !/^(-|\.$)/.test(words[at] ?? ""));
  const sure = operands.findIndex((at) => !/^-(?!-$)[^=]*$/.test(words[at - 1] ?? ""));
  return sure < 0 ? operands : operands.slice(0, sure + 1);
}

/** A program that prepares an environment which we cannot see. The command behind it can only meet a floor rule. */
export const preparing: UseFinder = (all, { folder }) => {
  if (programAskRule(all)) return undefined;
  const words = all.slice(/^(run|exec|x)$/.test(all[1] ?? "") ? 2 : 1);
  const starts = [...startsOf(words), ...(words.includes("--") ? [words.indexOf("--") + 1] : [])];
  const scripts = starts.map((at) => ({ command: commandLine(...words.slice(at)), cwd: folder }));
  return { ...running(scripts, true), writes: fileUseOf(all).files };
};

/** A program that runs the command after its own options. */
export function passing(flags: string, valued = "", verb?: string): UseFinder {
  return ([, ...words], { folder }) => {
    const parsed = verb && words[0] !== verb ? undefined : knownOptions(words.slice(verb ? 1 : 0), flags, valued, true);
    if (!parsed?.operands.length) return undefined;
    const python = verb ? ["python", ...(isGiven(parsed, "-m") ? ["-m"] : [])] : [];
    return running([{ command: commandLine(...python, ...parsed.operands), cwd: folder }]);
  };
}

export const concurrently: UseFinder = ([, ...words], { folder }) => {
  const parsed = knownOptions(
    words,
    "-k -r -g --kill-others --kill-others-on-fail --raw --group",
    "-n -c --names --prefix-colors",
  );
  return (
    parsed &&
    running(parsed.operands.map((it) => ({ command: it.replace(/^(npm|pnpm|yarn|bun):/, "$1 run "), cwd: folder })))
  );
};

/** Whether the tables, the project or this machine have the program, so that uv need not look for it. */
function isAtHand(program: string, where: Where): boolean {
  const own = field(readData(nearest("pyproject.toml", where.folder, where), where), "project", "scripts", program);
  return (
    runsProjectCode(program) ||
    program.endsWith(".py") ||
    own !== undefined ||
    nearest(`.venv/bin/${program}`, where.folder, where) !== undefined ||
    (process.env.PATH ?? "").split(delimiter).some((folder) => existsSync(join(folder, program)))
  );
}

/** The walker judges the command behind `uv run`. What is left is uv's own part. */
export const uvRun: UseFinder = (words, where) => {
  if (programAskRule(words)) return undefined;
  const found = unwrap(
    "uv",
    words.slice(1).map((text) => ({ text, known: true })),
  );
  // A script can list packages of its own, which uv then downloads.
  const file = words.slice(2).find((word) => !word.startsWith("-"));
  const text = file?.endsWith(".py") ? readText(resolve(where.folder, file), where) : undefined;
  if (/^# dependencies *= *\[(?!\])/m.test(text ?? "")) return { kind: "floor", reason: "network", rule: "uv-with" };
  if (found === "unreadable") return preparing(words, where);
  if (typeof found !== "object" || [...found.wrapping.options.keys()].some((it) => /^(-p|--python|--with)$/.test(it)))
    return undefined;
  if (!isAtHand(found.inner[0]?.text ?? "", where)) return DOWNLOAD;
  return nearest("pyproject.toml", where.folder, where) ? { kind: "proven", rule: "project-tool" } : undefined;
};

/** A virtual environment's own script only puts its programs first on PATH. */
export const activate: UseFinder = ([, file = "", ...more], where) => {
  const path = resolve(where.folder, file);
  const isOwn =
    more.length === 0 && toolAt(file, where) === "activate" && existsSync(resolve(path, "../../pyvenv.cfg"));
  return isOwn && !where.changed(path) && !where.context.history?.wrote(realPath(path))
    ? { kind: "proven", rule: "project-tool" }
    : undefined;
};
