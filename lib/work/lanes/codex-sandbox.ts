// Codex's commands pass no guard of ours, so its own sandbox must keep the secrets from them.
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { realPath } from "../../base/paths.ts";
import { isSecretPath } from "../../base/secrets/files.ts";
import { isSecretOnDisk } from "../../base/secrets/on-disk.ts";
import { secretsUnder } from "../../base/secrets/values.ts";
import { git, splitNul } from "../git/git.ts";
import { inCheckout } from "../sandbox/lane-folders.ts";
import { projectOf } from "../sandbox/project.ts";
import { loginFiles, probeSessionsFolder } from "../secrets/logins.ts";
import type { LaneSpec } from "./types.ts";

/** The list is one argument of the command, which has a size limit. */
const MAX_FILES = 500;

/** The arguments of `codex exec` that choose its sandbox. Only a permission profile can deny single files. */
export async function codexSandbox({ cwd, access }: LaneSpec, signal: AbortSignal): Promise<string[]> {
  const roots = new Set([projectOf(cwd), inCheckout(projectOf(cwd))]);
  const inProjects = (await Promise.all([...roots].map((root) => secretFilesIn(root, signal)))).flat();
  const files = [...loginFiles(), probeSessionsFolder(), ...inProjects].filter((path) => existsSync(path));
  if (files.length > MAX_FILES)
    throw new Error(`Codex cannot be kept from more than ${MAX_FILES} secret files. Set drydock.swarm.engine to "pi".`);
  const denied = [...new Set(files.map((path) => `${JSON.stringify(realPath(path))}="deny"`))];
  const profile = `{extends="${access === "write" ? ":workspace" : ":read-only"}",filesystem={${denied.join(",")}}}`;
  const emptied = Object.entries(process.env)
    .filter(([name, value = ""]) => /^\w+$/.test(name) && secretsUnder(name, value).length > 0)
    .map(([name]) => `shell_environment_policy.set.${name}=""`);
  const settings = denied.length > 0 ? ['default_permissions="drydock"', `permissions.drydock=${profile}`] : [];
  const mode = denied.length > 0 ? [] : ["-s", access === "write" ? "workspace-write" : "read-only"];
  return [...mode, ...[...settings, ...emptied].flatMap((setting) => ["-c", setting])];
}

/** It looks into no ignored folder, and outside git only at the folder's own files. */
export async function secretFilesIn(root: string, signal: AbortSignal): Promise<string[]> {
  const inGit = existsSync(join(root, ".git"));
  const list = async (...options: string[]): Promise<string[]> =>
    inGit ? splitNul(await git(root, ["ls-files", "-z", "--exclude-standard", ...options], { signal })) : [];
  const [tracked, ...others] = await Promise.all([
    list("--cached"),
    list("--others"),
    list("--others", "--ignored", "--directory"),
    readdir(root),
  ]);
  const names = new Set([...tracked.filter(isSecretPath), ...others.flat()]);
  return [...names].filter((name) => isSecretOnDisk(name, join(root, name))).map((name) => join(root, name));
}
