// Puts a whole git process in the sandbox, so that it does not matter which setting names a program, or where.
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { CONFIG_DIR_NAME } from "@earendil-works/pi-coding-agent";
import { realPath, tryLstat } from "../../base/paths.ts";
import { gitCall } from "../../base/shell/git.ts";
import type { GitCommand } from "../process/git.ts";
import { findBackend } from "../sandbox/backend.ts";
import { wrapInSandbox } from "../sandbox/confine.ts";
import { mainCheckoutOf } from "../sandbox/lane-folders.ts";
import { planOf } from "../sandbox/plan.ts";
import type { SandboxState } from "../sandbox/policy.ts";
import { type GitFolders, gitFoldersOf, projectOf } from "../sandbox/project.ts";
import { type GitConfigEntry, pathSetting, readGitConfig } from "./read-config.ts";
import { startsNoProgram } from "./starts-no-program.ts";

export interface GitLimits extends SandboxState {
  laneRoot?: string;
  writes: string[];
}

export interface PreparedGit extends GitCommand {
  /** Call it when git has ended. */
  sweep?(): void;
}

/** The folders in which git keeps its own state. Any other holds objects, or is a filter's store, such as `lfs`. */
const STATE = /^(refs|reftable|logs|hooks|info|modules|worktrees|branches|remotes|rebase-.*|sequencer|rr-cache)$/;

/** Gives the command back as it is where this machine has no sandbox: the model's commands are not confined either. */
export async function confineGit(cwd: string, command: GitCommand, limits: GitLimits): Promise<PreparedGit> {
  const { args, env } = command;
  // No protocol has this name, so a partial clone cannot start a transport for an object that it lacks.
  if (startsNoProgram(args)) return { ...command, env: { ...env, GIT_ALLOW_PROTOCOL: "none" } };
  const [backend, settings] = await Promise.all([findBackend(), readGitConfig(cwd, env)]);
  if ("fix" in backend) return command;
  const { laneRoot, writes } = limits;
  const root = laneRoot ?? projectOf(cwd);
  const project = (laneRoot && mainCheckoutOf(laneRoot)) ?? root;
  const git = gitFoldersOf(root);
  const borrowed = env.GIT_DIR ? gitFoldersOf(dirname(env.GIT_DIR)) : undefined;
  const gitFolders = git ? [git.own, git.common] : [];
  // A lane may have written the filter's script, and lanes may not move branches.
  const gitData = laneRoot && git ? [git.own, ...storesOf(git)] : gitFolders;
  const own = [...gitData, ...(borrowed ? storesOf(borrowed) : []), ...writes.map((it) => realPath(it))];
  const shown = [root, project, ...gitFolders];
  const mode = limits.mode === "off" ? "workspace" : limits.mode;
  const hidden = limits.hidden.filter((it) => !shown.includes(realPath(it)));
  const plan = planOf({ mode, hidden, project, cwd: root, laneRoot, own, settings });
  // The checkout that fills a new worktree must write the files that the project tracks in `.pi`.
  if (laneRoot && own.includes(laneRoot) && gitCall(args).verb === "read-tree") {
    const settingsFolder = join(laneRoot, CONFIG_DIR_NAME);
    plan.policy.readable = plan.policy.readable.filter((it) => it !== settingsFolder);
    plan.reserved.folders = plan.reserved.folders.filter((it) => it !== settingsFolder);
  }
  plan.policy.readable.push(...shown.filter((it) => !plan.policy.writable.includes(it)), ...userFiles(settings, root));
  // Filters need not be required for `status`: it stores none of their output, and its caller may have switched them
  // off.
  const required = gitCall(args).verb === "status" ? {} : requireFilters(settings, env);
  // git gets the real path, because a link that leads to the folder may be hidden in the sandbox.
  const real = args.with(args.indexOf("-C") + 1, realPath(cwd));
  const wrapped = wrapInSandbox(backend, plan, {
    program: command.program,
    args: real,
    cwd: "/",
    env: { ...env, ...required },
  });
  return { ...wrapped.command, confined: true, sweep: wrapped.sweep };
}

function storesOf({ common }: GitFolders): string[] {
  const entries = readdirSync(common, { withFileTypes: true });
  const stores = entries.filter((it) => (it.isDirectory() || it.name === "objects") && !STATE.test(it.name));
  return stores.map(({ name }) => join(common, name));
}

/**
 * The user's own git configuration files, which must stay readable. git silently skips a hidden one, and would then
 * stage files that the user ignores.
 */
function userFiles(settings: GitConfigEntry[], root: string): string[] {
  const own = settings.filter(({ scope }) => scope === "global" || scope === "system");
  const named = ["core.excludesfile", "core.attributesfile"].map((key) => pathSetting(own, key, root));
  const paths = new Set([...own.map(({ file }) => file), ...named]);
  return [...paths].filter((path): path is string => path !== undefined && tryLstat(realPath(path))?.isFile() === true);
}

/**
 * git goes on with the unfiltered text when a filter that is not `required` fails, and the sandbox can make one fail.
 * These variables make each filter required. That needs a program for both directions, so a missing one is `cat`.
 */
function requireFilters(settings: GitConfigEntry[], env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const values = new Map(settings.map(({ key, value }) => [key, value]));
  const programs = [...values].filter(([key, value]) => value && /^filter\..+\.(clean|smudge|process)$/s.test(key));
  const added: NodeJS.ProcessEnv = {};
  let count = Number(env.GIT_CONFIG_COUNT ?? 0);
  const set = (key: string, value: string): void => {
    added[`GIT_CONFIG_KEY_${count}`] = key;
    added[`GIT_CONFIG_VALUE_${count}`] = value;
    added.GIT_CONFIG_COUNT = `${++count}`;
  };
  for (const filter of new Set(programs.map(([key]) => key.slice(0, key.lastIndexOf("."))))) {
    if (values.get(`${filter}.required`) === "true") continue;
    set(`${filter}.required`, "true");
    for (const key of [`${filter}.clean`, `${filter}.smudge`]) if (!values.get(key)) set(key, "cat");
  }
  return added;
}
