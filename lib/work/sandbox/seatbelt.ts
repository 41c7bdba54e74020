import { realPath } from "../../base/paths.ts";
import { type Access, type Layer, layersOf, type Policy, pinnedFolders } from "./policy.ts";

const RULES: Record<Access, string[]> = {
  write: ["allow file-read-data file-write*"],
  read: ["allow file-read-data", "deny file-write*"],
  // Metadata stays readable, or no path through a hidden home would resolve.
  none: ["deny file-read-data file-write*"],
};

/** The arguments of `sandbox-exec` ahead of the command. The last matching rule wins. Paths go in as parameters. */
export function seatbeltArguments(policy: Policy): string[] {
  const paths: string[] = [];
  const parameter = (path: string): string => {
    if (!paths.includes(path)) paths.push(path);
    return `(param "P${paths.indexOf(path)}")`;
  };
  const layers = layersOf(policy);
  const sockets = policy.sockets.map((path): Layer => ({ path: realPath(path), access: "read" }));
  const profile = [
    "(version 1)",
    "(allow default)",
    // These have another process act for the command.
    "(deny appleevent-send lsopen job-creation)",
    "(deny file-write*)",
    '(allow file-write-data (subpath "/dev"))',
    ...layers.flatMap(({ path, access }) => RULES[access].map((rule) => `(${rule} (subpath ${parameter(path)}))`)),
    ...pinnedFolders([...layers, ...sockets]).map((path) => `(deny file-write-unlink (literal ${parameter(path)}))`),
    // A socket that could be renamed could be reached under its new name.
    ...sockets.map(({ path }) => `(deny network-outbound file-write* (subpath ${parameter(path)}))`),
    ...(policy.network ? [] : ["(deny network*)"]),
  ];
  return ["-p", profile.join("\n"), ...paths.flatMap((path, n) => ["-D", `P${n}=${path}`]), "--"];
}
