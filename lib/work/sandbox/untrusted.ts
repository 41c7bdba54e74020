// The strict sandbox for someone else's code. It starts from nothing: a file or a variable is there only if it is named.
import { readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { isInside, realPath, tryLstat } from "../../base/paths.ts";
import { dataPath } from "../../host/data-path.ts";
import type { Dock } from "../../session/dock.ts";
import { readGitConfig } from "../git/read-config.ts";
import { backendOf } from "./backend.ts";
import { mainCheckoutOf } from "./lane-folders.ts";
import { programFolders } from "./places.ts";
import { accessTo, layersOf, type Policy } from "./policy.ts";
import { gitFoldersOf, projectOf } from "./project.ts";
import { sandboxOf } from "./state.ts";

/** The folders under `/` that stay in sight. The sandbox brings its own `dev` and `proc`. */
const SYSTEM = /^(usr|s?bin|lib\w*|etc|opt|nix|gnu|snap|sys|dev|proc)$/;
const SYSTEM_SECRETS = `shadow shadow- gshadow gshadow- ssh ssl/private environment profile.d npmrc pip.conf krb5.keytab
  apt/auth.conf apt/auth.conf.d docker kubernetes gitlab-runner buildkite-agent secrets`.split(/\s+/);
/** Variables that name a folder of logins, or the one in which a CI runner keeps tokens and command files. */
const PRIVATE_FOLDERS = `RUNNER_TEMP RUNNER_WORKSPACE GITHUB_WORKSPACE GH_CONFIG_DIR XDG_CONFIG_HOME XDG_RUNTIME_DIR
  CODEX_HOME DOCKER_CONFIG GNUPGHOME CLOUDSDK_CONFIG AZURE_CONFIG_DIR CREDENTIALS_DIRECTORY`.split(/\s+/);
/** What programs need to start, and to find their toolchain. */
export const KEPT_VARIABLES = `PATH HOME USER LOGNAME SHELL TERM LANG LANGUAGE LC_ALL LC_CTYPE TZ CI NO_COLOR
  LD_LIBRARY_PATH NODE_PATH NVM_DIR VOLTA_HOME VIRTUAL_ENV UV_PROJECT_ENVIRONMENT PYTHONPATH PYENV_ROOT CONDA_PREFIX
  GOROOT GOPATH GOMODCACHE CARGO_HOME RUSTUP_HOME JAVA_HOME DOTNET_ROOT GEM_HOME GEM_PATH BUNDLE_GEMFILE RBENV_ROOT
  ASDF_DIR ASDF_DATA_DIR`.split(/\s+/);

/** Why this machine cannot run such code, if it cannot. */
export async function whyNotUntrusted(dock: Dock): Promise<string | undefined> {
  const lead = "someone else's code runs only in the strict sandbox";
  // Seatbelt leaves the keychain and other processes' environments within reach.
  if (process.platform !== "linux") return `${lead} on Linux. Prove it there, or in CI.`;
  const backend = await backendOf(dock);
  return "fix" in backend ? `${lead}, which needs ${backend.what}. ${backend.fix}` : undefined;
}

/** Only temporary files of its own, and no variable but those that are listed. */
export function untrustedEnv(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const kept = KEPT_VARIABLES.filter((name) => env[name] !== undefined).map((name) => [name, env[name]]);
  return { ...Object.fromEntries(kept), TMPDIR: "/tmp" };
}

/** Commands see the system, the toolchains and `root`, and can write to `root` alone, less its `.git`. */
export async function untrustedPolicy(dock: Dock, root: string): Promise<Policy> {
  const checkout = mainCheckoutOf(root) ?? projectOf(dock.ctx.cwd);
  const closed = [checkout, dirname(root), ...(await credentialPlaces(checkout)), ...sandboxOf(dock).hidden];
  const others = readdirSync("/", { withFileTypes: true }).filter(
    (it) => !SYSTEM.test(it.name) && !it.isSymbolicLink(),
  );
  const hidden = [...others.map(({ name }) => `/${name}`), homedir(), getAgentDir(), dataPath()];
  const policy: Policy = { writable: [], readable: [], hidden, sockets: [], network: false, scratch: realPath("/tmp") };
  const isOpen = (path: string): boolean => !closed.some((it) => isInside(realPath(it), realPath(path)));
  const holdsLogins = (path: string): boolean => hidden.some((it) => isInside(realPath(path), realPath(it)));
  policy.readable = programFolders().filter((it) => isOpen(it) && !holdsLogins(it));
  const layers = layersOf(policy);
  hidden.push(...closed.filter((it) => realPath(it) !== "/" && accessTo(layers, realPath(it)) !== "none"));
  policy.writable.push(root);
  policy.readable.push(join(root, ".git"));
  return policy;
}

/** Where a credential may lie although its folder is in sight. git's settings hold the token of a CI checkout. */
async function credentialPlaces(checkout: string): Promise<string[]> {
  const settings = (await readGitConfig(checkout)).flatMap(({ file }) => file ?? []);
  const named = Object.entries(process.env).flatMap(([name, value = ""]) =>
    PRIVATE_FOLDERS.includes(name) ? [value] : value.split(delimiter).filter((it) => isDataFile(name, it)),
  );
  const system = [
    ...SYSTEM_SECRETS.map((name) => join("/etc", name)),
    join(dirname(dirname(process.execPath)), "etc", "npmrc"),
  ];
  const all = new Set([...settings, ...Object.values(gitFoldersOf(checkout) ?? {}), ...named, ...system]);
  // A variable that names the home folder, or one above it, must not close the toolchains in it.
  return [...all].filter((it) => isAbsolute(it) && tryLstat(it) && !isInside(realPath(it), realPath(homedir())));
}

/** A file that a dropped variable names, such as GITHUB_ENV or GOOGLE_APPLICATION_CREDENTIALS. Programs are spared. */
function isDataFile(name: string, path: string): boolean {
  if (KEPT_VARIABLES.includes(name) || name.startsWith("LD_") || !isAbsolute(path)) return false;
  try {
    const file = statSync(path);
    return file.isFile() && (file.mode & 0o111) === 0;
  } catch {
    return false;
  }
}
