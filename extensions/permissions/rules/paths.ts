// Which paths Auto asks about.
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import picomatch from "picomatch";
import { isInside, realPath, withSlashes } from "../../../lib/base/paths.ts";
import { foldPath, isHomeSecret, isSecretPath } from "../../../lib/base/secrets/files.ts";
import { dataPath } from "../../../lib/host/data-path.ts";
import { AGENT_SECRETS, AT_ANY_DEPTH, COMPONENTS, IN_HOME } from "./protected.ts";
import type { Reason, RuleContext } from "./types.ts";

type Matcher = (path: string) => boolean;

/** What follows `folder/` in a folded path. */
function below(folder: string, path: string): string | undefined {
  const prefix = folder.endsWith("/") ? folder : `${folder}/`;
  return `${path}/`.startsWith(prefix) ? path.slice(prefix.length) : undefined;
}

/** Matches what the globs name, all that is in it, and the parents that they spell out, such as `.github`. */
function matcher(globs: string[], roots: string[]): Matcher {
  const patterns = globs.flatMap((given) => {
    const glob = withSlashes(given.trim())
      .replace(/^~(?=\/|$)/, () => withSlashes(homedir()))
      .replace(/^\.\//, "")
      .replace(/(?<=.)(\/\*{0,2})+$/, "");
    if (!glob) return [];
    const { base, glob: rest } = picomatch.scan(glob);
    const anchored = isAbsolute(glob);
    const folder = foldPath(anchored ? realPath(base || "/") : base);
    const literal = (path: string): string => (anchored ? "" : "**/") + path.replace(/[()[\]{}*?!+@|]/g, "\\$&");
    const parents = folder
      .split("/")
      .map((_, at, all) => all.slice(0, at + 1).join("/"))
      .filter((parent) => parent && (!anchored || roots.some((root) => below(root, parent))));
    const whole = [anchored ? "" : "**/", foldPath(anchored ? join(realPath(base || "/"), rest) : glob)].join("");
    return [whole, `${whole}/**`, ...(rest ? [] : [`${literal(folder)}/**`]), ...parents.map(literal)];
  });
  return patterns.length > 0 ? picomatch(patterns, { dot: true }) : (): boolean => false;
}

const BUILT_IN = new RegExp(
  AT_ANY_DEPTH.map((path) => path.replaceAll(".", "\\."))
    .map((path) => `/${path}(/|$)|/${path.split("/")[0]}$`)
    .join("|"),
);

/** Whether the path, after its links, lies in the project or an extra root. */
export function inRoots(path: string, { project, extraRoots }: RuleContext): boolean {
  if (path === project) return true;
  const real = realPath(path);
  return [project, ...extraRoots].some((root) => isInside(root, real));
}

export type PathJudge = (path: string, access: "read" | "write") => Reason | undefined;

/** For several paths of one call: what they share is looked up once, and only when it is needed. */
export function pathJudge(context: RuleContext): PathJudge {
  let homes: { home: string; agent: string } | undefined;
  let isProtected: Matcher | undefined;

  function protection(home: string, agent: string): Matcher {
    const project = foldPath(context.project);
    const roots = [project, ...context.extraRoots.map(foldPath)];
    const users = matcher(context.protected, roots);
    const folders = [agent, foldPath(realPath(join(homedir(), ".config")))];
    const homeIsRoot = roots.some((root) => below(root, home) !== undefined);
    return (path) => {
      const inProject = below(project, path);
      const own = inProject === undefined ? path : `/${inProject}`;
      return (
        COMPONENTS.test(path) ||
        BUILT_IN.test(own) ||
        folders.some((folder) => below(folder, path) !== undefined) ||
        (homeIsRoot && IN_HOME.test(below(home, path) ?? "")) ||
        (inProject !== "" && users(path))
      );
    };
  }

  return (path, access) => {
    homes ??= { home: foldPath(realPath(homedir())), agent: foldPath(realPath(resolve(getAgentDir()))) };
    const { home, agent } = homes;
    const folded = foldPath(path);
    if (isSecretPath(path) || isHomeSecret(path, home) || AGENT_SECRETS.test(below(agent, folded) ?? ""))
      return "secrets";
    const login = folded.match(/\/((probe|jira)\.json)$/)?.[1];
    if (login && folded === foldPath(realPath(dataPath(login)))) return "secrets";
    if (access === "read") return undefined;
    isProtected ??= protection(home, agent);
    if (isProtected(folded)) return "protected_path";
    return [context.project, ...context.extraRoots].some((root) => isInside(root, path)) ? undefined : "outside_roots";
  };
}

/** Why a call that reads or writes this real path must ask. For a read only secrets count. */
export function pathReason(path: string, access: "read" | "write", context: RuleContext): Reason | undefined {
  return pathJudge(context)(path, access);
}
