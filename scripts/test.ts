// Runs all tests, the files given (`npm test -- lib/session/store.test.ts`), or with `--quick` those marked so.
import { spawnSync } from "node:child_process";
import { globSync, readFileSync } from "node:fs";

// eval/cases is data, whatever its files are called.
const ALL = ["{lib,extensions,acp,review,test}/**/*.test.ts", "eval/*.test.ts"];
const OPTIONS = ["--test", "--test-concurrency=2", "--test-timeout=600000", "--test-reporter=spec"];

function selection(given: string[]): string[] {
  if (!given.includes("--quick")) return given.some((word) => !word.startsWith("-")) ? given : [...given, ...ALL];
  // Each file costs a second to load, so those without a marked test are left out.
  const files = globSync(ALL).filter((path) => readFileSync(path, "utf8").includes(' [quick]", '));
  return [String.raw`--test-name-pattern=\[quick\]$`, ...files];
}

const { status } = spawnSync(process.execPath, [...OPTIONS, ...selection(process.argv.slice(2))], { stdio: "inherit" });
process.exitCode = status ?? 1;
