// Runs all tests, or the files given: `npm test -- lib/session/store.test.ts`.
import { spawnSync } from "node:child_process";

// eval/cases is data, whatever its files are called.
const all = ["{lib,extensions,acp,test}/**/*.test.ts", "eval/*.test.ts"];
const given = process.argv.slice(2);
const files = given.some((word) => !word.startsWith("-")) ? [] : all;
const options = ["--test", "--test-concurrency=2", "--test-timeout=600000", "--test-reporter=spec"];
process.exitCode = spawnSync(process.execPath, [...options, ...given, ...files], { stdio: "inherit" }).status ?? 1;
