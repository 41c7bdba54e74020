// The places outside a project that the modes treat specially.
import { mkdirSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { getPackageDir } from "@earendil-works/pi-coding-agent";
import { isInside, realPath, tryLstat } from "../../base/paths.ts";
import { dataPath } from "../../host/data-path.ts";
import { installedResourceDirs } from "../../host/folders.ts";
import { searchPath } from "../../host/programs.ts";
import { accessTo, layersOf, type Policy } from "./policy.ts";

/** Where a tool keeps credentials beside its programs, only the programs' folders are named. */
const TOOLCHAINS = `.nvm .volta .fnm .bun .deno .asdf .pyenv .rbenv .rvm .rustup .sdkman .ghcup .opam .nix-profile
  .cargo/bin .cargo/registry .cargo/git .m2/repository .gradle/caches .gradle/wrapper .dotnet .nuget/packages go
  miniconda3 miniforge3 anaconda3 micromamba .local/lib .local/pipx .local/share/fnm .local/share/mise
  .local/share/pnpm .local/share/pipx .local/share/uv/python .local/share/uv/tools .cache/node .cache/ms-playwright
  Library/pnpm .tool-versions`.split(/\s+/);
const PREFERENCES = `.gitconfig .gitignore_global .config/git/config .config/git/ignore .config/git/attributes
  .agents/skills`.split(/\s+/);

/** Where Docker Desktop, Colima, Lima, OrbStack, Rancher Desktop and Podman keep their sockets in home. */
const ENGINES = [
  ...[".docker/run", ".docker/desktop", "Library/Containers/com.docker.docker", ".colima", ".config/colima", ".lima"],
  ...[".orbstack/run", ".rd/docker.sock", "Library/Application Support/rancher-desktop/lima"],
  ...[".local/share/rancher-desktop/lima", ".local/share/containers/podman/machine"],
];
const GPG_SOCKETS = ["S.gpg-agent", "S.gpg-agent.ssh", "S.gpg-agent.extra", "S.gpg-agent.browser", "S.dirmngr"];

/** These tools fail outright when their cache in home is read-only. */
const CACHES = ["npm_config_cache", "YARN_CACHE_FOLDER", "BUN_INSTALL_CACHE_DIR", "UV_CACHE_DIR", "GOCACHE"];

/** What `strict` shows of home: toolchains, PATH, and what pi sends the model to read. */
export function toolchains(): string[] {
  const preferences = PREFERENCES.map((name) => join(realPath(homedir()), name));
  const forModel = [...installedResourceDirs(), getPackageDir(), dataPath("job-logs")];
  return [...programFolders(), ...[...preferences, ...forModel].filter(mayBeShown)];
}

/** The toolchains in home, PATH, and Node's own folders. */
export function programFolders(): string[] {
  const home = realPath(homedir());
  const onPath = searchPath().split(delimiter).filter(isAbsolute);
  const node = dirname(dirname(process.execPath));
  return [
    ...TOOLCHAINS.map((name) => join(home, name)),
    ...onPath.map((path) => resolve(path)),
    ...["bin", "lib", "include"].map((name) => join(node, name)),
  ].filter(mayBeShown);
}

function mayBeShown(path: string): boolean {
  return tryLstat(path) !== undefined && !isInside(realPath(path), realPath(homedir()));
}

/** Sockets whose servers run commands for whoever connects. With no network, also those that reach out or sign. */
export function serviceSockets(network: boolean): string[] {
  const { XDG_RUNTIME_DIR: runtime = `/run/user/${process.getuid?.()}`, TMUX, SSH_AUTH_SOCK } = process.env;
  const { DOCKER_HOST, CONTAINER_HOST, COLIMA_HOME, LIMA_HOME, GNUPGHOME = join(homedir(), ".gnupg") } = process.env;
  const runners = [
    ...ENGINES.map((name) => join(homedir(), name)),
    ...[DOCKER_HOST, CONTAINER_HOST].map((address) => address?.match(/^unix:\/\/(.+)/)?.[1]),
    ...[COLIMA_HOME, LIMA_HOME, join(tmpdir(), "podman")],
    ...["/var/run/docker.sock", "/run/podman", "/run/containerd", "/run/dbus", "/run/systemd/private"],
    ...["bus", "systemd", "docker.sock", "podman"].map((name) => join(runtime, name)),
    `/tmp/tmux-${process.getuid?.()}`,
    TMUX?.split(",")[0],
  ];
  const others = [SSH_AUTH_SOCK, join(runtime, "gnupg"), "/run/systemd/resolve", "/run/nscd", "/tmp/.X11-unix"];
  others.push(...GPG_SOCKETS.map((name) => join(GNUPGHOME, name)));
  return [...runners, ...(network ? [] : others)].filter(
    (path): path is string => path !== undefined && isAbsolute(path) && !isInside(path, homedir()),
  );
}

/** Points package caches at a temporary folder. The real ones stay read-only: unconfined programs run what they hold. */
export function cacheVariables(policy: Policy, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const folder = join(tmpdir(), `drydock-cache-${process.getuid?.()}`);
  if (!tryLstat(folder)) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const entry = tryLstat(folder);
  if (!entry?.isDirectory() || entry.uid !== process.getuid?.()) {
    throw new Error(`${folder} is not a folder of yours. Remove it, or set TMPDIR to another folder.`);
  }
  const layers = layersOf(policy);
  const moved = CACHES.filter((name) => !env[name] || accessTo(layers, realPath(resolve(env[name]))) !== "write");
  return Object.fromEntries(moved.map((name) => [name, join(folder, name.toLowerCase())]));
}
