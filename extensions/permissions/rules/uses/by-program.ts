// Hands a command to the table or module that knows its program.
import { programName } from "../../../../lib/base/shell/expand.ts";
import { oneOf } from "../../../../lib/base/shell/options.ts";
import { commandLine } from "../../../../lib/base/shell/quote.ts";
import { fileUseOf } from "../../../../lib/base/shell/reads.ts";
import { programAskRule } from "../always-ask.ts";
import type { Use, UseFinder, Where } from "../types.ts";
import { cleaningUse, fileUse, toolAt } from "./files.ts";
import { forgeUse } from "./forge.ts";
import { gitUse } from "./git.ts";
import { activate, concurrently, passing, preparing, runsShipping, uvRun } from "./launchers.ts";
import { curlUse } from "./loopback.ts";
import { makeUse } from "./make.ts";
import { namesShipping, SHIPPING } from "./names.ts";
import { managerUse, monorepoUse, npxUse, runAllUse } from "./packages.ts";
import { running } from "./project.ts";
import { queryUse } from "./queries.ts";
import { taskUse } from "./tasks.ts";
import { OPEN_ENDED, REMOVERS } from "./tool-rows.ts";
import { toolUse } from "./tools.ts";
import { isGiven, knownOptions, valuesOf } from "./words.ts";

/** An interpreter is judged by the module or file that it is given. */
function interpreter(flags: string, valued = "", shell = false): UseFinder {
  return async ([name = "", ...words], where) => {
    const module = /^python/.test(name) ? words.indexOf("-m") : -1;
    if (module >= 0 && knownOptions(words.slice(0, module), flags, valued)?.operands.length === 0) {
      const inner = words.slice(module + 1);
      if (programAskRule([name, ...words])) return queryUse(inner);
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

/** PHP's other settings can load code. */
const withoutMemoryLimit = (words: string[]): string[] =>
  words[1] === "-d" && /^memory_limit=\S+$/.test(words[2] ?? "") ? words.toSpliced(1, 2) : words;

function floorOf(words: string[]): Use | undefined {
  const floor = programAskRule(words);
  return floor && { kind: "floor", ...floor };
}

const FINDERS = Object.entries<UseFinder>({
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
  valgrind: passing("-q -s -v --quiet", "--leak-check --show-leak-kinds --track-origins --error-exitcode"),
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
  php: (words, where) => interpreter("-l")(withoutMemoryLimit(words), where),
  "bash sh zsh": interpreter("-e -u -x -n", "", true),
}).map(([names, find]) => ({ names: oneOf(names), find }));

/** A Python module is only ever a Python tool, whatever other program has its name. */
async function named(words: string[], where: Where, module = false): Promise<Use | undefined> {
  const [name = ""] = words;
  if (!/^\S+$/.test(name)) return undefined;
  const finder = module && name !== "coverage" ? undefined : FINDERS.find(({ names }) => names.test(name));
  return queryUse(words) ?? (await finder?.find(words, where)) ?? taskUse(words, where) ?? toolUse(words, where);
}

export async function useOf([path = "", ...args]: string[], where: Where): Promise<Use | undefined> {
  const name = programName(path);
  if (!name.includes("/") && !/\.(sh|py)$/.test(name)) return named([name, ...args], where);
  const tool = toolAt(name, where);
  return tool ? named([tool, ...args], where) : fileUse([name, ...args], where);
}
