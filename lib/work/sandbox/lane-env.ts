// pi may have been started with the checkout's virtual environment active. A lane must use its own copy of that.
import { delimiter, isAbsolute, join, relative } from "node:path";
import { isInside, realPath, tryLstat } from "../../base/paths.ts";
import { mainCheckoutOf } from "./lane-folders.ts";
import { projectOf } from "./project.ts";

const PATH_LISTS = ["PATH", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "PYTHONPATH", "NODE_PATH", "BUNDLE_GEMFILE"];

/** The environment, with each search path into the user's checkout turned to the worktree, if that has the same. */
export function laneEnv(env: NodeJS.ProcessEnv, laneRoot: string): NodeJS.ProcessEnv {
  const worktree = projectOf(laneRoot);
  const checkout = mainCheckoutOf(worktree);
  if (!checkout) return env;
  const moved = (path: string): string => {
    const inCheckout = isAbsolute(path) && [path, realPath(path)].find((it) => isInside(checkout, it));
    const own = inCheckout && join(worktree, relative(checkout, inCheckout));
    return own && tryLstat(own) ? own : path;
  };
  const lists = PATH_LISTS.filter((name) => env[name]);
  return {
    ...env,
    ...Object.fromEntries(lists.map((name) => [name, env[name]?.split(delimiter).map(moved).join(delimiter)])),
  };
}
