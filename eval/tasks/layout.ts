// Terminal-Bench's fixed folders, /app, /tests and /logs, lie in the trial's own folder here.
import { isUtf8 } from "node:buffer";
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isRecord } from "../../lib/base/schema.ts";
import { oneLine } from "../../lib/base/text.ts";
import { filesIn, readText } from "../files.ts";
import type { Task } from "./cases.ts";

/** At the start of a path, so not in `"$HOME"/app`. */
const FIXED_PATH = /(?<=^|[\s"'`=<>(]|:-)(?<!(?:\$\w+|[)}])")\/(?=(?:app|tests|logs)(?![\w-]|\.\w))/gm;

const commandsOf = ({ script }: Task): string => script.replace(/^\s*#.*/gm, "");

/** Only a task whose test.sh names one of the folders is taken to mean them: in another, /app may be a page's path. */
export function relocate(task: Task, text: string, scratch: string): string {
  if (commandsOf(task).search(FIXED_PATH) < 0) return text;
  if (/[^\w./-]/.test(scratch))
    throw new Error(`${scratch} would need quoting in test.sh. Set TMPDIR to a plainer path`);
  return text.replace(FIXED_PATH, `${scratch}/`);
}

export function layOutTests(task: Task, scratch: string): Record<"tests" | "logs" | "temporary", string> {
  const folders = { tests: join(scratch, "tests"), logs: join(scratch, "logs"), temporary: join(scratch, "tmp") };
  mkdirSync(join(folders.logs, "verifier"), { recursive: true });
  mkdirSync(folders.temporary);
  cpSync(join(task.folder, "tests"), folders.tests, { recursive: true, dereference: true });
  for (const path of filesIn(folders.tests)) {
    const entry = statSync(path);
    if (!entry.isFile()) continue;
    const bytes = readFileSync(path);
    if (!isUtf8(bytes)) continue;
    const text = relocate(task, path === join(folders.tests, "test.sh") ? task.script : `${bytes}`, scratch);
    if (text === `${bytes}`) continue;
    // It may be read-only, or a link to the task's own file.
    rmSync(path);
    writeFileSync(path, text, { mode: entry.mode });
  }
  return folders;
}

/** Why the tests failed, if they did. A script that writes a reward exits with 0 either way, so the reward decides. */
export function failureOf(task: Task, logs: string, code: number | null): string | undefined {
  const file = ["reward.txt", "reward.json"].map((name) => join(logs, "verifier", name)).find(existsSync);
  if (file) {
    const reward = rewardIn(readText(file));
    return reward >= 1 ? undefined : `the reward was ${reward}`;
  }
  if (code !== 0) return `the tests exited with ${code}`;
  if (/\breward\.(txt|json)\b/.test(commandsOf(task))) throw new Error("tests/test.sh wrote no reward file");
  return undefined;
}

/** A number, or an object of them, in which `reward` decides, or else the lowest. */
function rewardIn(text: string): number {
  try {
    const data = JSON.parse(text);
    const values = isRecord(data) ? Object.values("reward" in data ? [data.reward] : data) : [data];
    if (values.length > 0 && values.every((it) => typeof it === "number")) return Math.min(...values);
  } catch {}
  throw new Error(`the reward file holds "${oneLine(text, 80)}", and no number`);
}
