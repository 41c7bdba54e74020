// A throwaway home folder in which pi knows only the scripted model, and sample repositories inside it.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

export const PACKAGE = resolve(import.meta.dirname, "../..");
export const PI = join(PACKAGE, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js");

export type Files = Record<string, string | Uint8Array>;

export interface Home {
  path: string;
  agentDir: string;
  /** A whole environment: none of the caller's keys or pi variables is in it. */
  env: Record<string, string>;
  remove(): void;
}

const COST = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };

/** Samples name github.com as their remote and hold a made-up token, and neither may lead a fetch or `/usage` there. */
const OFFLINE = { PI_OFFLINE: "1", GIT_ALLOW_PROTOCOL: "file", DRYDOCK_GITHUB_API_URL: "offline:" };

export function writeFiles(folder: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

export function makeHome(modelUrl: string, settings: object = {}): Home {
  const path = realpathSync(mkdtempSync(join(tmpdir(), "drydock-home-")));
  const agentDir = join(path, ".pi", "agent");
  const models = [
    { id: "model", cost: COST, contextWindow: 200_000 },
    { id: "other", cost: COST, contextWindow: 200_000, reasoning: true },
    { id: "small", cost: COST, contextWindow: 40_000 },
  ];
  const scripted = { baseUrl: modelUrl, api: "openai-completions", apiKey: "scripted", models };
  writeFiles(agentDir, {
    "models.json": JSON.stringify({ providers: { scripted } }),
    "settings.json": JSON.stringify({ defaultProvider: "scripted", defaultModel: "model", ...settings }),
  });
  const { PATH = "", TERM = "xterm-256color" } = process.env;
  const env = { PATH, TERM, HOME: path, TMPDIR: tmpdir(), LANG: "C.UTF-8", GIT_CONFIG_NOSYSTEM: "1", ...OFFLINE };
  if (process.platform === "win32") Object.assign(env, windowsVariables(path));
  return { path, agentDir, env, remove: () => rmSync(path, { recursive: true, force: true, maxRetries: 5 }) };
}

/** Makes the next start in the terminal a later one, without the three lines of the first. */
export function skipWelcome(home: string): void {
  mkdirSync(join(home, ".pi", "drydock"), { recursive: true, mode: 0o700 });
  writeFileSync(join(home, ".pi", "drydock", "welcomed"), "");
}

/** Windows has another name for the home, and finds programs by the rest. */
function windowsVariables(home: string): NodeJS.ProcessEnv {
  const { SystemRoot, ProgramFiles, PATHEXT, ComSpec } = process.env;
  return { USERPROFILE: home, TEMP: tmpdir(), SystemRoot, ProgramFiles, PATHEXT, ComSpec };
}

/** Runs git as a sample user, with none of the caller's git configuration. */
export function sampleGit(cwd: string, ...args: string[]): string {
  // Without HOME git has no global file. Naming /dev/null as that file would let `config --global` replace it, as root.
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  const identity = ["-c", "user.name=Sample", "-c", "user.email=sample@example.com"];
  return execFileSync("git", [...identity, ...args], { cwd, env, encoding: "utf8", stdio: "pipe" }).trimEnd();
}

/** A repository on `main` with one commit of `committed`, and `changed` written over it. */
export function makeRepo(folder: string, committed: Files, changed: Files = {}): string {
  mkdirSync(folder, { recursive: true });
  writeFiles(folder, committed);
  sampleGit(folder, "init", "--quiet", "--initial-branch=main");
  sampleGit(folder, "add", "--all");
  sampleGit(folder, "commit", "--quiet", "--allow-empty", "-m", "Start");
  writeFiles(folder, changed);
  return folder;
}
