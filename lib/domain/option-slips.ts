// Ways to type `--check`, `--budget` or `--time` that would start work without the check or the limit that was meant.
// `--check make test Fix the build` would make the check `make`, which may pass while the tests fail.

import { existsSync, globSync, readFileSync, statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { parseArguments, type Syntax } from "../base/arguments.ts";
import { oneLine } from "../base/text.ts";
import { isDuration } from "./budget.ts";

export const AS_OBJECTIVE = "To have these words as the objective, put -- before them.";

const PROGRAM = /^[\p{L}\p{N}_.~/$\\][\p{L}\p{M}\p{N}_.~/$\\:@+-]*(?<!:)$/u;
/** Programs that check nothing without a further word. */
const NEEDS_MORE =
  /^(?:p?np[mx]|yarn|bunx?|deno|node|cargo|go|dotnet|swift|zig|mix|uvx?|poetry|pipenv|pdm|hatch|bundle|composer|bazel|cabal|stack|dart|flutter|docker|turbo|nx|mise|python[\d.]*|ruby|php|(?:ba|z)?sh|cd|env|export|time|timeout|nice|sudo|exec|source|\.|test|xvfb-run)$/;
const TAKES_PATHS = /^(?:pytest|jest|vitest|mocha|rspec|phpunit|eslint|ruff|mypy|biome|playwright)$/;
/** The files that name a runner's targets, and a pattern that captures those names. */
const RUNNERS: [program: RegExp, files: string, targets: RegExp][] = [
  [/^g?make$/, "{GNUmakefile,[Mm]akefile,*.mk}", /^([^\s:=#][^:=#\n]*):(?!:?=)/gm],
  [/^just$/, "{[Jj]ustfile,.justfile,*.just}", /^(?:alias +|@)?([\w-]+)[^\n]*:/gm],
  [/^task$/, "[Tt]askfile*.{yml,yaml}", /^ {1,4}["']?([\w:-]+)["']?:(?!\S)/gm],
  [/^rake$/, "[Rr]akefile", /\btask[ (]+[:"']?([\w-]+)/g],
];
const HAS_MORE_TARGETS = /^(?:-?includes?|import|mod|require)\b|^%/m;
const USUAL_TARGET =
  /^(?:tests?|spec|check|lint|build|compile|verify|package|assemble|run|clean|ci|all|e2e|typecheck)(?:[:_-]\S+)?$/;
const ARGUMENT = /^(?:--?[a-z]|\w+=|:\w)|::/i;
const OPERATOR = /^(?:&&|\|\|?|;|\d?>\S*)$/;
const UNIT = /^(?:\$|usd|dollars?|bucks|cents|k|m|thousand|million|\d{3})$/i;
/** An option, its value as typed, and the words up to the next option. */
const TYPED =
  /(?<!\S)--(check|budget|time)(?:=|\s+)(".*?"(?!\S)|'.*?'(?!\S)|[“‘„].*?[”’“](?!\S)|\S+)(.*?)(?=\s--(?:check|budget|time|yes|plan)?(?![^\s=])|$)/gis;

function isArgument(program: string, [word = "", next = ""]: string[], cwd: string): boolean {
  if (NEEDS_MORE.test(program) || ARGUMENT.test(word)) return true;
  if (TAKES_PATHS.test(program) && existsSync(resolve(cwd, word))) return true;
  // In `./test.sh build the importer` the program is whole, and a sentence follows.
  if (/test|check|spec/.test(program) && /^(?:the|an?|up|all|our|my)$/.test(next)) return false;
  const [, files = [], targets = /$^/g] = RUNNERS.find(([name]) => name.test(program)) ?? [];
  const paths = globSync(files, { cwd }).map((name) => resolve(cwd, name));
  const text = paths
    .map((it) => (statSync(it, { throwIfNoEntry: false })?.isFile() ? readFileSync(it) : ""))
    .join("\n");
  if ([...text.matchAll(targets)].some(([, names = ""]) => names.split(/\s+/).includes(word))) return true;
  return (!text || HAS_MORE_TARGETS.test(text)) && USUAL_TARGET.test(word);
}

function isCut(check: string, typed: string, words: string[], cwd: string): boolean {
  if (OPERATOR.test(words[0] ?? "")) return true;
  if (typed === check) return !PROGRAM.test(check) || (words.length > 0 && isArgument(basename(check), words, cwd));
  // The value ended at a quote that was not meant to end it.
  return (
    /["']/.test(check.replace(/\\.|"(?:\\.|[^"\\])*"|'[^']*'/gs, "")) || /^(["'])(?:(?!\1).)*\1[,.:;]\s/s.test(typed)
  );
}

/** Throws where an option would be lost or cut short, and says how to type it. */
export function refuseSlips(typed: string, syntax: Syntax, cwd: string): void {
  const { options, text } = parseArguments(typed, syntax);
  for (const { 0: all, 1: anyCase = "", 2: raw = "", 3: after = "" } of typed.matchAll(TYPED)) {
    const [name, words] = [anyCase.toLowerCase(), after.match(/\S+/g) ?? []];
    const [word = ""] = words;
    const value = parseArguments(all, syntax).options[0]?.value;
    const own = words.slice(0, /^(?:run|exec|-m)$/.test(word) ? 2 : 1);
    // A closing option with a word too many was read as text.
    const isClosing =
      syntax.trailing &&
      (value === raw ? /^`?[\w./][\w./=-]*$/.test(raw) && own.length === words.length : OPERATOR.test(word));
    if (!value || !(isClosing || options.some((it) => it.name === name && it.value === value))) continue;
    const whole = oneLine([value, ...own].join(" "), 100);
    if (name === "check" && isCut(value, raw, words, cwd)) {
      const example = PROGRAM.test(raw) ? whole : "npm test";
      throw new Error(
        `The check would be only ${oneLine(value, 60)}. Put the whole command in quotes, with a space after them, as in --check "${example}".`,
      );
    }
    if (/\d$/.test(value) && name === "budget" && UNIT.test(word))
      throw new Error(`Give "${whole}" as one word, such as 500k for tokens or $5 for US dollars.`);
    if (name === "time" && isDuration(word)) throw new Error(`Give "${whole}" as one word, such as 1h30m.`);
  }
  // An editor may turn `--` into one long dash.
  const mended = typed.replace(/(?<!\S)(?:-|-?[–—−]-?)(?=(?:check|budget|time)[\s=])/gi, "--");
  const lost = parseArguments(mended, { ...syntax, trailing: true }).options.find(
    ({ name, value = "" }) =>
      !options.some((it) => it.name === name && (it.value ?? "") === value) &&
      // The `pass` of "make prettier --check pass" is no command.
      ((name === "check" ? /\s|^flow:/i : /\d/).test(value) || /^[-–—−]/.test(text)),
  );
  if (!lost) return;
  const rule = mended === typed ? "Options go before the objective" : "An option starts with two hyphens";
  throw new Error(`${rule}: --${lost.name} VALUE. ${syntax.separator ? AS_OBJECTIVE : "As text, put it in quotes."}`);
}
