// Keeps the reviewed checkout from choosing the programs that review it. Plain JavaScript, since it runs before pi is found.
import { existsSync, realpathSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, sep } from "node:path";

/** A hook sets these, some as relative paths. They would mislead gh and git in any other folder. */
const SET_BY_HOOKS = ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX"];

/** @type {(path: string, folder: string) => boolean} */
const liesIn = (path, folder) => `${path}${sep}`.startsWith(`${folder}${sep}`);

/** @type {(folder: string) => string | undefined} */
function checkoutAround(folder) {
  if (existsSync(join(folder, ".git"))) return folder;
  return folder === dirname(folder) ? undefined : checkoutAround(dirname(folder));
}

/** Takes the checkout's folders, such as `node_modules/.bin`, off the PATH, and forgets a hook's variables. */
export function leaveCheckoutOut() {
  for (const name of SET_BY_HOOKS) delete process.env[name];
  const checkout = checkoutAround(process.cwd());
  // Whoever starts this program from within the checkout has trusted that already.
  if (!checkout || liesIn(import.meta.dirname, checkout)) return;
  const folders = (process.env.PATH ?? "").split(delimiter).filter((it) => isAbsolute(it) && existsSync(it));
  process.env.PATH = folders
    .filter((it) => !liesIn(it, checkout) && !liesIn(realpathSync(it), checkout))
    .join(delimiter);
}
