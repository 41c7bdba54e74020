// The checks of a project that names none: its tests, and the lint and type commands that its GitHub workflows run.

import { existsSync, globSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { isInside, realPath } from "../../lib/base/paths.ts";
import { isRecord } from "../../lib/base/schema.ts";
import { commandLine } from "../../lib/base/shell/quote.ts";
import { parseYaml } from "../../lib/domain/github/yaml.ts";
import { findProgram } from "../../lib/host/programs.ts";
import { scriptBody, testCommand } from "./project.ts";

const MAX_WORKFLOWS = 200;
const MAX_FROM_CI = 10;
const EVENTS = ["push", "pull_request", "merge_group", "workflow_call"];
/** One command with literal words: no variable, expression, pipe or redirection. */
const PLAIN = /^[\w./][\w ./:=,@*+'"-]{0,300}$/;
const SCRIPT = /^(?:npm run(?:-script)?|(?:pnpm|yarn)(?: run)?|bun run)(?: -s| --silent)? ([\w:-]+)/;
const TARGET = /^(?:make|just) ([\w:-]+)$/;
/** The name of a script or a target. */
const CHECKING_NAME =
  /^(?:(?:\w+[:_-])?(?:(?:es|style)?lint|type[:_-]?check|tsc|mypy|clippy|vet)(?:[:_-]\w+)?|check[:_-](?:types?|format|fmt)|(?:format|fmt|prettier)[:_-]check|test:types)$/;
const NODE_RUNNER = /^(?:npx(?: --no-install)?|pnpm(?: exec)?|yarn|bunx) /;
const OTHER_RUNNER = /^(?:(?:uv|poetry|pipenv) run|bundle exec|python3? -m) /;
const CHECKER =
  /^(?:eslint|oxlint|stylelint|biome (?:check|lint|ci)|(?:vue-)?tsc(?= .*--noEmit)|svelte-check|(?:prettier|black|isort|ruff format|cargo fmt|deno fmt|mix format)(?= .*--check)|ruff check|flake8|pylint|mypy|pyright|cargo (?:clippy|check)|go vet|golangci-lint run|staticcheck|rubocop|shellcheck|swiftlint|mix credo|deno (?:lint|check))(?: |$)/;
/** A check must leave the files as they are, and come to an end. */
const CHANGES_FILES =
  /(?<!--no)[:_-](?:fix|write|apply|auto-?correct|watch)\b|(?<!--no-)\b(?:install|setup|update)\b(?!\.)|rubocop .*-[aA]\b| -w\b/;

/** One command line that passes only if each does. A `cd` or a `;` in one does not reach the others. */
export function allOf(commands: string[]): string | undefined {
  const distinct = [...new Set(commands)];
  if (distinct.length < 2) return distinct[0];
  const apart = (it: string): string => (/[#\n]/.test(it) ? `( ${it}\n)` : `( ${it} )`);
  return distinct.map((it) => (/[;&|#\n]|^(cd|exit|exec|export|source|\.) /.test(it) ? apart(it) : it)).join(" && ");
}

export async function defaultCheck(cwd: string, root: string): Promise<string | undefined> {
  const fromCi: string[] = [];
  for (const { line, folder } of commandsInCi(root)) {
    if (!(await isCheckHere(line, folder, root))) continue;
    fromCi.push(folder === realPath(cwd) ? line : `${commandLine("cd", folder)} && ${line}`);
  }
  const tests = testCommand(cwd, root);
  return allOf([...(tests ? [tests] : []), ...[...new Set(fromCi)].slice(0, MAX_FROM_CI)]);
}

function commandsInCi(root: string): { line: string; folder: string }[] {
  const paths = globSync(".github/workflows/*.{yml,yaml}", { cwd: root }).sort().slice(0, MAX_WORKFLOWS);
  const mustPass = (all: unknown): Record<string, unknown>[] =>
    Object.values(all ?? {})
      .filter(isRecord)
      .filter((it) => !it["continue-on-error"]);
  return paths.flatMap((path) => {
    const file = parseYaml(new TextDecoder().decode(readFileSync(join(root, path))));
    if (!isRecord(file)) return [];
    const events = isRecord(file.on) ? Object.keys(file.on) : [file.on].flat();
    if (!EVENTS.some((it) => events.includes(it))) return [];
    return mustPass(file.jobs).flatMap((job) =>
      mustPass(job.steps).flatMap((step) => {
        const folder = resolve(
          root,
          `${step["working-directory"] ?? defaultFolder(job) ?? defaultFolder(file) ?? "."}`,
        );
        const lines = `${step.run ?? ""}`
          .replace(/\s*\\\n\s*/g, " ")
          .split(/\n|&&/)
          .map((it) => it.trim());
        // After a `cd`, or within an `if`, a line does not mean what it says alone.
        const end = lines.findIndex((it) => /^\(?\s*(cd|pushd|if|for|while|case|cat)\b/.test(it));
        return isInside(root, folder)
          ? lines.slice(0, end < 0 ? undefined : end).map((line) => ({ line, folder }))
          : [];
      }),
    );
  });
}

function defaultFolder({ defaults }: Record<string, unknown>): unknown {
  return isRecord(defaults) && isRecord(defaults.run) ? defaults.run["working-directory"] : undefined;
}

/** CI installs tools that this machine may lack. Such a command could never pass, or would download a program. */
async function isCheckHere(line: string, folder: string, root: string): Promise<boolean> {
  if (!PLAIN.test(line) || CHANGES_FILES.test(line) || !existsSync(folder)) return false;
  const script = line.match(SCRIPT)?.[1];
  const body = script && scriptBody(folder, script);
  const inModules = (program: string): boolean =>
    [folder, root].some((it) => existsSync(join(it, "node_modules/.bin", basename(program))));
  const tool = line.replace(NODE_RUNNER, "");
  // A bare `tsc` is a check only where its settings keep it from writing.
  const settings = join(folder, "tsconfig.json");
  const onlyChecks =
    existsSync(settings) && /^(?!\s*\/\/).*"noEmit"\s*:\s*true/m.test(readFileSync(settings, "latin1"));
  const isChecker = (it: string): boolean => PLAIN.test(it) && (CHECKER.test(it) || (it === "tsc" && onlyChecks));
  let fits: boolean;
  if (body) fits = (CHECKING_NAME.test(script) || isChecker(body)) && !CHANGES_FILES.test(body);
  else if (tool !== line) fits = isChecker(tool) && inModules(tool.replace(/ .*/, ""));
  else fits = CHECKING_NAME.test(line.match(TARGET)?.[1] ?? "") || isChecker(line.replace(OTHER_RUNNER, ""));
  return fits && (await findProgram(line.replace(/^python3? -m /, "").replace(/ .*/, ""))) !== undefined;
}
