// Which table or reader knows a program, and the readers of programs that only start another.

import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { realPath } from "../../../../lib/base/paths.ts";
import { programName } from "../../../../lib/base/shell/expand.ts";
import { oneOf } from "../../../../lib/base/shell/options.ts";
import { commandLine } from "../../../../lib/base/shell/quote.ts";
import { fileUseOf } from "../../../../lib/base/shell/reads.ts";
import { unwrap } from "../../../../lib/base/shell/wrappers.ts";
import { programAskRule } from "../always-ask.ts";
import type { Use, Where } from "../types.ts";
import { cleaningUse, fileUse, toolAt } from "./files.ts";
import { forgeUse } from "./forge.ts";
import { gitUse } from "./git.ts";
import { curlUse } from "./loopback.ts";
import { makeUse } from "./make.ts";
import { namesShipping, SHIPPING } from "./names.ts";
import { managerUse, monorepoUse, npxUse, runAllUse } from "./packages.ts";
import { nearest, readText, running } from "./project.ts";
import { queryUse } from "./queries.ts";
import { taskUse } from "./tasks.ts";
import { OPEN_ENDED, REMOVERS } from "./tool-rows.ts";
import { toolUse } from "./tools.ts";
import { isGiven, knownOptions, valuesOf } from "./words.ts";

type Reader = (words: string[], where: Where) => Use | undefined | Promise<Use | undefined>;

/** An interpreter is judged by the module or file that it is given. */
function interpreter(flags: string, valued = "", shell = false): Reader {
  return async ([name = "", ...words], where) => {
    const module = /^python/.test(name) ? words.indexOf("-m") : -1;
    if (module >= 0 && knownOptions(words.slice(0, module), flags, valued)?.operands.length === 0) {
      const inner = words.slice(module + 1);
      if (programAskRule([name, ...words])) return undefined;
      return (await named(inner, where, true)) ?? (namesShipping(inner[0] ?? "") ? SHIPPING : floorOf(inner));
    }
    if (name === "node" && words[0] === "--run") return runAllUse([name, ...words], where);
    const parsed = knownOptions(words, flags, valued, true);
    if (programAskRule([name, ...words])) return undefined;
    if (!parsed) return runsShipping(words);
    if (!valuesOf(parsed, "-r --require --import --loader").every((it) => /^\w[\w/-]*$/.test(it)))
      return runsShipping(words);
    if (isGiven(parsed, "--test --check -l -n")) {
      const writes = [".", ...fileUseOf([name, ...words]).files];
      return words.some((word) => OPEN_ENDED.test(word)) ? undefined : { kind: "proven", rule: "project-tool", writes };
    }
    const [file = "", ...args] = parsed.operands;
    const tool = toolAt(file, where);
    if (tool) return (await named([tool, ...args], where)) ?? floorOf([tool, ...args]);
    return file ? fileUse(parsed.operands, where, shell) : undefined;
  };
}

/** For words that cannot be read in full: whether the program or file that they start is named for shipping. */
function runsShipping(words: string[]): Use | undefined {
  return startsOf(words).some((at) => namesShipping(basename(words[at] ?? ""))) ? SHIPPING : undefined;
}

/** Each place at which the command may start, when it is not known which options take a value. */
function startsOf(words: string[]): number[] {
  const operands = [...words.keys()].filter((at) => !words[at]?.startsWith("-"));
  const sure = operands.findIndex((at) => !/^-(?!-$)[^=]*$/.test(words[at - 1] ?? ""));
  return sure < 0 ? operands : operands.slice(0, sure + 1);
}

/** A program that prepares an environment which we cannot see. The command behind it can only meet a floor rule. */
const preparing: Reader = (all, { folder }) => {
  if (programAskRule(all)) return undefined;
  const words = all.slice(/^(run|exec|x)$/.test(all[1] ?? "") ? 2 : 1);
  const starts = [...startsOf(words), ...(words.includes("--") ? [words.indexOf("--") + 1] : [])];
  const scripts = starts.map((at) => ({ command: commandLine(...words.slice(at)), cwd: folder }));
  return { ...running(scripts, true), writes: fileUseOf(all).files };
};

function floorOf(words: string[]): Use | undefined {
  const floor = programAskRule(words);
  return floor && { kind: "floor", ...floor };
}

/** A program that runs the command after its own options. */
function passing(flags: string, valued = "", verb?: string): Reader {
  return ([, ...words], { folder }) => {
    const parsed = verb && words[0] !== verb ? undefined : knownOptions(words.slice(verb ? 1 : 0), flags, valued, true);
    if (!parsed?.operands.length) return undefined;
    const python = verb ? ["python", ...(isGiven(parsed, "-m") ? ["-m"] : [])] : [];
    return running([{ command: commandLine(...python, ...parsed.operands), cwd: folder }]);
  };
}

const concurrently: Reader = ([, ...words], { folder }) => {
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

/** The walker judges the command behind `uv run`. What is left is uv's own part. */
const uvRun: Reader = (words, where) => {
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
  return nearest("pyproject.toml", where.folder, where) ? { kind: "proven", rule: "project-tool" } : undefined;
};

/** A virtual environment's own script only puts its programs first on PATH. */
const activate: Reader = ([, file = "", ...more], where) => {
  const path = resolve(where.folder, file);
  const isOwn =
    more.length === 0 && toolAt(file, where) === "activate" && existsSync(resolve(path, "../../pyvenv.cfg"));
  return isOwn && !where.changed(path) && !where.context.history?.wrote(realPath(path))
    ? { kind: "proven", rule: "project-tool" }
    : undefined;
};

const READERS = Object.entries<Reader>({
  git: gitUse,
  "gh glab": forgeUse,
  curl: curlUse,
  "npm pnpm yarn bun": managerUse,
  "npx bunx": npxUse,
  "npm-run-all2? run-[sp]": runAllUse,
  "turbo nx lerna": monorepoUse,
  "g?make": makeUse,
  uv: uvRun,
  "dotenvx? env-cmd xvfb-run devbox pixi infisical": preparing,
  mise: (words, where) => (/^(exec|x)$/.test(words[1] ?? "") ? preparing(words, where) : undefined),
  "go cargo dotnet swift mix": ([, verb, ...words]) => (verb === "run" ? runsShipping(words) : undefined),
  concurrently,
  "source \\.": activate,
  fvm: passing(""),
  "cross-env": ([, ...words], { folder }) => running([{ command: commandLine("env", ...words), cwd: folder }]),
  shx: passing(""),
  "c8 nyc": passing("--all --check-coverage", "-r --reporter"),
  coverage: passing("-m -a -p --branch --append", "--source --include --omit", "run"),
  [REMOVERS]: cleaningUse,
  "python[\\d.]*": interpreter("-u -B -b -O -q -s -E -I", "-W -X"),
  "node tsx ts-node": interpreter(
    "--test --check --no-warnings --enable-source-maps --experimental-strip-types --experimental-vm-modules --experimental-test-coverage --test-only --transpile-only",
    "-r --require --import --loader --test-name-pattern --test-reporter --test-concurrency --test-timeout --max-old-space-size",
  ),
  ruby: interpreter("-w", "-I"),
  php: interpreter("-l"),
  "bash sh zsh": interpreter("-e -u -x -n", "", true),
}).map(([names, read]) => ({ names: oneOf(names), read }));

/** A Python module is only ever a Python tool, whatever other program has its name. */
async function named(words: string[], where: Where, module = false): Promise<Use | undefined> {
  const [name = ""] = words;
  if (!/^\S+$/.test(name)) return undefined;
  const reader = module && name !== "coverage" ? undefined : READERS.find(({ names }) => names.test(name));
  return queryUse(words) ?? (await reader?.read(words, where)) ?? taskUse(words, where) ?? toolUse(words, where);
}

export async function useOf([path = "", ...args]: string[], where: Where): Promise<Use | undefined> {
  const name = programName(path);
  if (!name.includes("/") && !/\.(sh|py)$/.test(name)) return named([name, ...args], where);
  const tool = toolAt(name, where);
  return tool ? named([tool, ...args], where) : fileUse([name, ...args], where);
}
