// From a mode and a project to a policy.

import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { CONFIG_DIR_NAME } from "@earendil-works/pi-coding-agent";
import { isInside, realPath, tryLstat } from "../../base/paths.ts";
import { dataPath } from "../../host/data-path.ts";
import type { Dock } from "../../session/dock.ts";
import { type GitConfigEntry, pathSetting, readGitConfig } from "../git/read-config.ts";
import { restoreGitLink } from "./git-link.ts";
import { isUntrustedRoot, mainCheckoutOf, worktreeFolders } from "./lane-folders.ts";
import { serviceSockets, toolchains } from "./places.ts";
import { accessTo, layersOf, type Mode, type Policy } from "./policy.ts";
import { gitFoldersOf, projectOf, submoduleFolders, temporaryFolders } from "./project.ts";
import { sandboxOf } from "./state.ts";
import { untrustedPolicy } from "./untrusted.ts";

export interface Plan {
  mode: Exclude<Mode, "off">;
  root: string;
  isLane: boolean;
  policy: Policy;
  /** Read-only paths that a command must not create either, by how that is prevented. */
  reserved: { folders: string[]; files: string[]; absent: string[] };
}

export interface PlanRequest {
  mode: Plan["mode"];
  hidden: string[];
  project: string;
  cwd: string;
  laneRoot?: string;
  /** What may be written besides temporary folders, in place of what the mode allows. */
  own?: string[];
  /** git's configuration. It is needed to protect the folder that `core.hooksPath` names, which husky sets. */
  settings: GitConfigEntry[];
}

/** The limits of the conversation's calls, or of a fix lane's. Nothing when there are none. */
export async function planFor(dock: Dock, laneRoot?: string): Promise<Plan | undefined> {
  if (laneRoot && isUntrustedRoot(laneRoot)) {
    const policy = await untrustedPolicy(dock, laneRoot);
    return { mode: "strict", root: laneRoot, isLane: true, policy, reserved: { folders: [], files: [], absent: [] } };
  }
  const state = sandboxOf(dock);
  const mode = state.mode === "off" && laneRoot ? "workspace" : state.mode;
  if (mode === "off") return undefined;
  const project = dock.service("sandbox-project", () => projectOf(dock.ctx.cwd));
  // No confined command can change git's settings. Without git there are none.
  const settings = laneRoot ? [] : await dock.service("sandbox-git", () => readGitConfig(project).catch(() => []));
  return planOf({ mode, hidden: state.hidden, project, cwd: dock.ctx.cwd, laneRoot, settings });
}

export function planOf(request: PlanRequest): Plan {
  const { mode, hidden, project, cwd, laneRoot, settings } = request;
  const root = laneRoot ?? project;
  restoreGitLink(root);
  const git = gitFoldersOf(root);
  const gitFolders = git ? [git.common, git.own] : [];
  const own = request.own ?? (mode === "read-only" ? [] : [root, ...(laneRoot ? [] : gitFolders)]);
  const writable = [...temporaryFolders(), ...own];
  // A home folder or a checkout inside a temporary folder must not become writable along with it.
  const kept = [realPath(homedir()), realPath(dataPath()), project, root, ...gitFolders];
  if (git?.common.endsWith("/.git")) kept.push(dirname(git.common));
  if (laneRoot) kept.push(dirname(laneRoot));
  const checkout = laneRoot && mainCheckoutOf(projectOf(laneRoot));
  if (checkout) kept.push(checkout, ...worktreeFolders(checkout).filter(tryLstat));
  const foreign = kept.filter((path) => !writable.includes(path));
  const network = mode !== "strict";
  const policy: Policy = { writable, readable: [], hidden: [], sockets: serviceSockets(network), network };
  if (mode === "strict") {
    policy.hidden = [homedir(), dataPath()].filter((path) => !own.includes(realPath(path)));
    const layers = layersOf(policy);
    // Both the path as written and its real path are checked, so that a link in the project, such as node_modules/.bin,
    // cannot make its target readable.
    const isFixed = (path: string): boolean => !isInside(project, path) && accessTo(layers, path) !== "write";
    const tools = toolchains().filter((it) => [it, realPath(it)].every(isFixed));
    const shown = tools.filter((it) => [it, realPath(it)].some((path) => accessTo(layers, path) === "none"));
    policy.readable = [...shown, ...[project, root, ...gitFolders].filter((path) => !writable.includes(path))];
  }

  const folders = [...new Set([root, laneRoot ?? realPath(cwd)])].map((it) => join(it, CONFIG_DIR_NAME));
  const reserved: Plan["reserved"] = { folders, files: [], absent: [] };
  const guarded = git?.own === realPath(join(root, ".git")) ? [] : [join(root, ".git")];
  if (git) {
    const submodules = !laneRoot && own.includes(git.own) ? submoduleFolders(git.own) : [];
    writable.push(...submodules);
    for (const repository of [git.common, ...submodules]) {
      folders.push(join(repository, "hooks"));
      reserved.files.push(join(repository, "config.worktree"));
      reserved.absent.push(join(repository, "commondir"));
      guarded.push(...["config", "modules", "worktrees"].map((name) => join(repository, name)));
    }
    if (git.own !== git.common) {
      reserved.files.push(join(git.own, "config.worktree"));
      guarded.push(join(git.own, "modules"));
    }
    guarded.push(join(git.own, "commondir"), join(git.own, "gitdir"));
    const hooks = laneRoot ? undefined : pathSetting(settings, "core.hookspath", root);
    if (hooks && !isInside(hooks, root)) guarded.push(hooks);
  }
  // Only paths that are writable now are made read-only. One of these may be a link to something hidden, which must not
  // become readable.
  for (const group of [foreign, [...guarded, ...Object.values(reserved).flat()]]) {
    const layers = layersOf(policy);
    const isWritable = (path: string): boolean => accessTo(layers, realPath(path)) === "write";
    policy.readable.push(...group.filter(isWritable).map((path) => realPath(path)));
    if (group === foreign) continue;
    for (const kind of ["folders", "files", "absent"] as const) reserved[kind] = reserved[kind].filter(isWritable);
  }
  const isShown = (path: string): boolean => !hidden.some((it) => isInside(realPath(it), realPath(path)));
  // The project stays in view inside a hidden folder, also for a lane, whose worktree needs its repository.
  const wanted = (path: string): boolean => isShown(path) || [root, project].some((it) => isInside(it, realPath(path)));
  policy.readable = policy.readable.filter(wanted);
  policy.hidden.push(...hidden);
  return { mode, root, isLane: laneRoot !== undefined, policy, reserved };
}
