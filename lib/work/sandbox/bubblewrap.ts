import { basename, dirname, join } from "node:path";
import { isInside, realPath, tryLstat } from "../../base/paths.ts";
import { accessTo, type Layer, layersOf, type Policy, pinnedFolders } from "./policy.ts";

/**
 * The arguments ahead of the command. There is no `--new-session`: the supervisor finds a tree by its session, which
 * already has no terminal. There is no `--die-with-parent`: it would end what a command leaves in the background.
 */
export function bubblewrapArguments(policy: Policy, cwd: string): string[] {
  const layers = layersOf(policy);
  const pins = pinnedFolders(layers).filter((pin) => !layers.some(({ path }) => path === pin));
  const sockets = [...new Set(policy.sockets.map((it) => realPath(it)))].filter(
    (it) => accessTo(layers, it) !== "none",
  );
  const mounts = [
    ...layers,
    ...pins.map((path): Layer => ({ path, access: "write" })),
    ...sockets.map((path): Layer => ({ path, access: "none" })),
  ]
    .filter(({ path }) => tryLstat(path))
    .sort((a, b) => a.path.length - b.path.length);
  const emptied = mounts.filter(({ path, access }) => access === "none" && tryLstat(path)?.isDirectory());
  const mount = (layer: Layer): string[] => {
    const { path, access } = layer;
    if (emptied.includes(layer)) return ["--tmpfs", path];
    if (access === "none") return ["--ro-bind", "/dev/null", path];
    // Another program may remove the path before the command starts.
    return [access === "write" ? "--bind-try" : "--ro-bind-try", path, path];
  };
  return [
    ...["--ro-bind", "/", "/"],
    ...mounts.filter(({ path }) => path === "/").flatMap(mount),
    ...["--dev", "/dev", "--proc", "/proc"],
    ...mounts.filter(({ path }) => path !== "/").flatMap(mount),
    ...symlinkArguments(policy, layers),
    ...emptied.flatMap(({ path }) => (path === policy.scratch ? [] : ["--remount-ro", path])),
    // Root keeps its capabilities otherwise, and with them could undo the mounts.
    ...["--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL"],
    ...(policy.network ? [] : ["--unshare-net"]),
    ...["--chdir", realPath(cwd), "--"],
  ];
}

/** A readable path such as `~/.gitconfig` may be a link, which is hidden with its folder and has to be made again. */
function symlinkArguments({ readable }: Policy, layers: Layer[]): string[] {
  const placeOf = (path: string): string | undefined =>
    [path, join(realPath(dirname(path)), basename(path))].find((it) => accessTo(layers, it) === "none");
  const links = [...new Set(readable.flatMap((path) => placeOf(path) ?? []))].filter((it) => realPath(it) !== it);
  return links
    .filter((path) => !links.some((other) => other !== path && isInside(other, path)))
    .flatMap((path) => ["--symlink", realPath(path), path]);
}
