// Programs that are files of the project, interpreters that are given one, and the helpers that scripts use.

import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { relativeWithSlashes, tryLstat } from "../../../../lib/base/paths.ts";
import { oneOf } from "../../../../lib/base/shell/options.ts";
import { commandLine } from "../../../../lib/base/shell/quote.ts";
import { fileUseOf } from "../../../../lib/base/shell/reads.ts";
import { tryGit } from "../../../../lib/work/git/git.ts";
import { inRoots } from "../paths.ts";
import type { Use, Where } from "../types.ts";
import { namesCheck, namesShipping, SHIPPING } from "./names.ts";
import { readText, running } from "./project.ts";
import { BUILD_OUTPUT, OPEN_ENDED } from "./tool-rows.ts";
import { isGiven, knownOptions } from "./words.ts";

const buildOutput = oneOf(BUILD_OUTPUT);
/** Paths at which a project keeps a tool that the tables know by its name. */
const TOOL_PATH =
  /(^|\/)((node_modules\/\.bin|vendor\/bin|\.?v?env[\w.-]*\/bin)\/[\w.-]+|bin\/(rails|rake|rspec|rubocop|bundle|phpunit|console)|gradlew|mvnw|manage\.py|setup\.py|artisan)$/;
/** Calls and commands with which a script reaches beyond a test or a build. */
export const REACHES_OUT =
  /\b(git["', ]+push|(npm|pnpm|yarn|cargo)["', ]+publish|twine|kubectl|terraform|smtplib|boto3|aws-sdk|drop (table|database)|(requests|httpx|axios)\.(post|put|patch|delete))\b/i;

/** The tool's name, if the path is one of the project's own copies of a tool. */
export function toolAt(path: string, where: Where): string | undefined {
  const full = resolve(where.folder, path);
  // The file itself may be a link to the system's interpreter or to a package store.
  return TOOL_PATH.test(path) && existsSync(full) && inRoots(dirname(full), where.context) ? basename(path) : undefined;
}

async function isCommitted(path: string): Promise<boolean> {
  const args = [
    "--literal-pathspecs",
    "status",
    "--porcelain",
    "--ignored",
    "--untracked-files=all",
    "--",
    basename(path),
  ];
  const { code, stdout } = await tryGit(dirname(path), args);
  return code === 0 && stdout === "";
}

/** A shell script is judged by its body. Other code runs only if it is a committed test or build script. */
export async function fileUse([file = "", ...args]: string[], where: Where, shell = false): Promise<Use | undefined> {
  const path = resolve(where.folder, file);
  const name = basename(file).replace(/\.\w+$/, "");
  const inTests = /(^|\/)(tests?|spec|__tests__)\//.test(relativeWithSlashes(where.context.project, path));
  if (
    namesShipping(name) ||
    (!inTests &&
      !namesCheck(name) &&
      /^[\w:-]+$/.test(args[0] ?? "") &&
      !args[0]?.startsWith("-") &&
      namesShipping(args[0] ?? ""))
  )
    return SHIPPING;
  const text = readText(path, where);
  if (text === undefined) return undefined;
  const writes = [".", ...fileUseOf([file, ...args]).files];
  if (shell || /^#!.*\b(ba|z|da)?sh\b/.test(text.slice(0, 100).split("\n")[0] ?? "")) {
    // The arguments are put where the script passes all of them on, so that they count.
    const command = text.replace(/(?<=\s)("\$@"|\$@|"\$\{@\}")(?=\s|$)/g, () => commandLine(...args));
    return { ...running([{ command, cwd: where.folder }]), reads: [file], writes };
  }
  if (
    !namesCheck(basename(file)) ||
    REACHES_OUT.test(text) ||
    args.some((arg) => OPEN_ENDED.test(arg) || arg.includes("://"))
  )
    return undefined;
  return (await isCommitted(path)) ? { kind: "proven", rule: "project-check-file", reads: [file], writes } : undefined;
}

/** What git would list is tracked, or is new work that it does not ignore. */
export async function holdsNoWork(paths: string[], folder: string): Promise<boolean> {
  const { code, stdout } = await tryGit(folder, [
    "ls-files",
    "--cached",
    "--others",
    "--exclude-standard",
    "--",
    ...paths,
  ]);
  return code === 0 && stdout === "";
}

/** A script's removal of build output that git ignores. */
export async function cleaningUse([name, ...words]: string[], where: Where): Promise<Use | undefined> {
  const parsed = knownOptions(words, "-r -R -f -v -g --recursive --force --glob");
  const paths = parsed?.operands ?? [];
  // A linked program can have any name, and is missing until it is built.
  const isProgram = (full: string): boolean => {
    if (name !== "rm" || !parsed || isGiven(parsed, "-r -R --recursive") || /[*?[]/.test(full)) return false;
    const entry = tryLstat(full);
    return !where.changed(full) && (!entry || (entry.isFile() && (entry.mode & 0o100) > 0));
  };
  const isOutput = (path: string): boolean => {
    const full = resolve(where.folder, path);
    return (
      !/\.\.|[$`{]/.test(path) &&
      inRoots(full, where.context) &&
      (relativeWithSlashes(where.folder, full)
        .split("/")
        .some((part) => buildOutput.test(part)) ||
        isProgram(full))
    );
  };
  if (where.depth === 0 || paths.length === 0 || !paths.every(isOutput)) return undefined;
  return (await holdsNoWork(paths, where.folder)) ? { kind: "proven", rule: "build-output", writes: paths } : undefined;
}
