// `--check make test Fix the build` would make the check `make`, which may pass while the tests fail.

import { existsSync, globSync, readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import type { Option } from "../base/arguments.ts";
import { oneLine } from "../base/text.ts";

/** Programs that check nothing without a further word. */
const NEEDS_MORE =
  /^(?:npm|npx|pnpm|pnpx|yarn|bunx?|deno|node|cargo|go|dotnet|swift|zig|mix|uvx?|poetry|pipenv|pdm|hatch|bundle|composer|bazel|cabal|stack|dart|flutter|docker|turbo|nx|mise|python[\d.]*|ruby|php|(?:ba|z)?sh)$/;
/** Runners that also work alone: the files that name their targets, and a pattern that captures those names. */
const RUNNERS: [program: RegExp, files: string, targets: RegExp][] = [
  [/^g?make$/, "{GNUmakefile,[Mm]akefile,*.mk}", /^([^\s:=#][^:=#\n]*):(?!:?=)/gm],
  [/^just$/, "{[Jj]ustfile,.justfile,*.just}", /^(?:alias +|@)?([\w-]+)[^\n]*:/gm],
  [/^task$/, "[Tt]askfile*.{yml,yaml}", /^ {1,4}["']?([\w:-]+)["']?:(?!\S)/gm],
  [/^rake$/, "[Rr]akefile", /\btask[ (]+[:"']?([\w-]+)/g],
  [/^(?:gradlew?|mvnw?|sbt|ninja|tox|nox)$/, "", /$^/g],
];
/** Taken for targets where the files do not list them all. */
const USUAL_TARGET = /^(?:tests?|spec|check|lint|build|compile|verify|clean|ci|all|e2e|typecheck)(?:[:_-]\S+)?$/;
const HAS_MORE_TARGETS = /^(?:-?includes?|import|mod|require)\b|^%/m;
const TAKES_PATHS = /^(?:pytest|jest|vitest|mocha|rspec|phpunit|eslint|ruff|mypy|biome|playwright)$/;
const UNQUOTED = /(?<!\S)--check(?:=|\s+)(\S+)(?=\s+(\S+)(.*))/gis;
const OWN_OPTION = /^--(?:$|(?:check|budget|time|yes|plan)(?:=|$))/i;

function isTarget(program: string, word: string, cwd: string): boolean {
  const [, files, targets] = RUNNERS.find(([name]) => name.test(program)) ?? [];
  if (!targets) return false;
  const found = files ? globSync(files, { cwd, withFileTypes: true }).filter((it) => !it.isDirectory()) : [];
  const paths = found.map(({ name }) => resolve(cwd, name)).filter(existsSync);
  const text = paths.map((path) => readFileSync(path, "utf8")).join("\n");
  if ([...text.matchAll(targets)].some(([, names = ""]) => names.split(/\s+/).includes(word))) return true;
  return (text === "" || HAS_MORE_TARGETS.test(text)) && USUAL_TARGET.test(word);
}

function goesOn(command: string, word: string, cwd: string): boolean {
  const program = basename(command);
  if (OWN_OPTION.test(word)) return false;
  if (NEEDS_MORE.test(program) || /^(?:-[a-z]|&&$|\|\|?$)/i.test(word)) return true;
  if (TAKES_PATHS.test(program)) return /^(?:run|check|test)$/.test(word) || existsSync(resolve(cwd, word));
  return isTarget(program, word, cwd);
}

/** Throws where the word after an unquoted check belongs to its command. With `trailing`, options may end the text. */
export function requireQuotedCheck(typed: string, options: Option[], cwd: string, { trailing = false } = {}): void {
  for (const [, command = "", word = "", rest = ""] of typed.matchAll(UNQUOTED)) {
    const script = /^(?:run|exec|-m)$/.test(word) ? (rest.match(/^\s+\S+/)?.[0] ?? "") : "";
    const isOption = options.some(({ name, value }) => name === "check" && value === command);
    const next = rest.slice(script.length).trim().split(/\s/, 1)[0] ?? "";
    const isLast = trailing && /^[\w./-]+$/.test(command) && (next === "" || OWN_OPTION.test(next));
    if (!(isOption || isLast) || !goesOn(command, word, cwd)) continue;
    const whole = oneLine(`${command} ${word}${script}`, 100);
    throw new Error(
      `The check would be only "${oneLine(command, 40)}". Put its whole command in quotes, as in --check "${whole}".`,
    );
  }
}
