import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { type Home, writeFiles } from "../../scripts/scripted/home.ts";

type Files = Record<string, string>;

/** Packed, as a clone is. `git add` would write an object file for each, and start a `git gc` that disturbs the figures. */
export function makeLargeRepo({ env }: Home, cwd: string, committed: Files, changed: Files): string {
  const git = (args: string[], input?: string): unknown => execFileSync("git", args, { cwd, env, input });
  const entries = Object.entries(committed).map(
    ([path, text]) => `M 100644 inline ${path}\ndata ${Buffer.byteLength(text)}\n${text}\n`,
  );
  mkdirSync(cwd, { recursive: true });
  git(["init", "--quiet", "--initial-branch=main"]);
  const header = "commit refs/heads/main\ncommitter Sample <sample@example.com> 0 +0000\ndata 5\nStart\n";
  git(["fast-import", "--quiet"], header + entries.join(""));
  git(["reset", "--quiet", "--hard"]);
  writeFiles(cwd, changed);
  return cwd;
}
