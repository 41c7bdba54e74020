// Which files a git command would write in the work tree, worked out before it runs.
import { existsSync, readFileSync } from "node:fs";

/**
 * @typedef {object} Call
 * @property {(...args: string[]) => string | undefined} git Its output, or nothing if it failed.
 * @property {string[]} flags Options, with groups such as `-fq` taken apart.
 * @property {Map<string, string>} values Of the options that take one.
 * @property {string[]} words What is no option, up to `--`.
 * @property {string[]} paths What follows `--`.
 * @property {string[]} within Pathspecs of the protected paths. An answer may name other files too.
 */

/** @typedef {(call: Call) => string[]} Predictor */

const NAMES = ["--name-only", "-z", "--no-renames", "--no-relative"];

/** @type {(output: string | undefined) => string[]} */
export const fields = (output) => (output ?? "").split("\0").filter(Boolean);

/** @type {(call: Call, ...names: string[]) => boolean} */
const has = ({ flags }, ...names) => names.some((name) => flags.includes(name));

/** @type {(call: Call, sides: string[], paths?: string[]) => string[]} */
const diff = ({ git, within }, sides, paths = []) =>
  fields(git("diff", ...NAMES, ...sides, "--", ...(paths.length > 0 ? paths : within)));

/** @type {(call: Call, ...revisions: string[]) => string[]} */
const touchedBy = ({ git, within }, ...revisions) =>
  fields(git("log", "--format=", "--no-show-signature", "--full-history", ...NAMES, ...revisions, "--", ...within));

/** @type {(call: Call, name: string) => string} */
function stateFile({ git }, name) {
  const path = git("rev-parse", "--git-path", name)?.trim();
  return path && existsSync(path) ? readFileSync(path, "utf8").trim() : "";
}

/** @type {(call: Call, word?: string) => string | undefined} */
function revision({ git }, word) {
  if (!word) return undefined;
  const [left, right] = word.split("...");
  if (right !== undefined) return git("merge-base", left || "HEAD", right || "HEAD")?.trim();
  return git("rev-parse", "--quiet", "--verify", "--end-of-options", word === "-" ? "@{-1}" : word)?.trim();
}

/** @type {(call: Call, word?: string) => string | undefined} A name that only a remote has counts too. */
const branch = (call, word) =>
  revision(call, word) ??
  (word && call.git("for-each-ref", "--count=1", "--format=%(objectname)", `refs/remotes/*/${word}`)?.trim());

/** @type {(call: Call, target?: string) => string[]} */
function moveTo(call, target) {
  if (has(call, "-f", "--force", "--discard-changes", "--hard")) return diff(call, [target || "HEAD"]);
  return target ? diff(call, ["HEAD", target]) : [];
}

/** @type {(call: Call, others: string[]) => string[]} */
const merging = (call, others) =>
  others.flatMap((other) => {
    const base = call.git("merge-base", "HEAD", other)?.trim();
    const theirs = base ? diff(call, [base, other]) : diff(call, ["--diff-filter=d", "HEAD", other]);
    return diff(call, ["HEAD", other]).filter((path) => theirs.includes(path));
  });

/** @type {(call: Call, upstream: string, onto?: string, tip?: string) => string[]} */
function rebasing(call, upstream, onto = upstream, tip = "HEAD") {
  const isInPlace = call.git("merge-base", onto, tip)?.trim() === revision(call, onto) && onto === upstream;
  const rewrites = has(call, "-i", "--interactive", "-f", "--force-rebase", "--no-ff", "--exec", "-x", "--signoff");
  if (isInPlace && !rewrites) return diff(call, ["HEAD", tip]);
  return [...diff(call, ["HEAD", onto]), ...touchedBy(call, `${upstream}..${tip}`)];
}

/** @type {(call: Call) => string[]} */
function autostashed(call) {
  const isSet = call.git("config", "--type=bool", "--get-regexp", "^(merge|rebase)\\.autostash$")?.includes(" true");
  return has(call, "--autostash") || (isSet && !has(call, "--no-autostash")) ? diff(call, ["HEAD"]) : [];
}

/** @type {(call: Call, start: string, todo: string) => string[] | undefined} For a command that was interrupted. */
function resuming(call, start, todo) {
  if (has(call, "--abort")) return diff(call, [start || "HEAD"]);
  if (has(call, "--quit", "--edit-todo", "--show-current-patch")) return [];
  if (!has(call, "--continue", "--skip")) return undefined;
  const commits = todo.match(/(?<=^\w+ (-[cC] )?)[0-9a-f]{4,}\b/gm) ?? [];
  return commits.length > 0 ? touchedBy(call, "--no-walk", ...commits) : [];
}

/** @type {Predictor} */
const picking = (call) =>
  resuming(call, stateFile(call, "sequencer/head"), stateFile(call, "sequencer/todo").replace(/.*/, "")) ??
  touchedBy(call, "--no-walk", "--diff-merges=first-parent", ...call.words.map((it) => (it === "-" ? "@{-1}" : it)));

/** @type {(call: Call, paths: string[], ...options: string[]) => string[]} */
const untracked = ({ git, within }, paths, ...options) =>
  fields(git("ls-files", "-z", "--full-name", "--others", ...options, "--", ...(paths.length > 0 ? paths : within)));

/** @type {Predictor} */
function stashing(call) {
  const [action = "push", ...rest] = call.words;
  if (["pop", "apply", "branch"].includes(action)) {
    const name = rest[action === "branch" ? 1 : 0] ?? "0";
    const stash = /^\d+$/.test(name) ? `stash@{${name}}` : name;
    const moved = action === "branch" ? diff(call, ["HEAD", `${stash}^`]) : [];
    return [...moved, ...diff(call, [`${stash}^`, stash]), ...touchedBy(call, "--root", `${stash}^3`)];
  }
  if (action !== "push" && action !== "save") return [];
  const paths = action === "push" ? [...rest, ...call.paths] : [];
  const changed = diff(call, has(call, "-S", "--staged") ? ["--cached"] : ["HEAD"], paths);
  if (has(call, "-a", "--all")) return [...changed, ...untracked(call, paths, "--directory")];
  return has(call, "-u", "--include-untracked")
    ? [...changed, ...untracked(call, paths, "--exclude-standard")]
    : changed;
}

/** @type {Predictor} */
function pulling(call) {
  const depth = call.values.has("--depth") ? [`--depth=${call.values.get("--depth")}`] : [];
  // If this fails, the pull fails in the same way, and says why.
  if (has(call, "--dry-run") || call.git("fetch", "--quiet", ...depth, ...call.words) === undefined) return [];
  const heads = stateFile(call, "FETCH_HEAD").match(/^[0-9a-f]+(?=\t\t)/gm) ?? [];
  const current = call.git("branch", "--show-current")?.trim();
  const setting = call.git("config", `branch.${current}.rebase`) ?? call.git("config", "pull.rebase");
  const chosen = has(call, "--no-rebase", "--ff-only") ? "false" : call.values.get("--rebase");
  const rebases = !/^(false|no|off|0)\b/.test(chosen ?? (has(call, "-r", "--rebase") ? "true" : (setting ?? "false")));
  return [...autostashed(call), ...(rebases ? heads.flatMap((it) => rebasing(call, it)) : merging(call, heads))];
}

/** @type {Predictor} A patch on stdin cannot be read ahead of git. */
function patching(call) {
  const onlyShows = has(call, "--check", "--stat", "--numstat", "--summary") && !has(call, "--apply");
  if (call.words.length === 0 || has(call, "--cached") || onlyShows) return [];
  return fields(call.git("apply", "--numstat", "-z", ...call.words)).map((row) => row.replace(/^\S+\t\S+\t/, ""));
}

const MERGE_VALUES = "-s -X --strategy --strategy-option";

/**
 * For each subcommand, its options that take the next word as their value, and what it would write.
 * @type {Record<string, [valued: string, predict: Predictor]>}
 */
export const VERBS = {
  switch: [
    "-c -C --create --force-create --orphan",
    (call) =>
      has(call, "--orphan")
        ? fields(call.git("ls-files", "-z", "--full-name", "--", ...call.within))
        : moveTo(call, branch(call, call.words[0])),
  ],
  checkout: [
    "-b -B --orphan",
    (call) => {
      const target = branch(call, call.words[0]);
      const paths = [...call.words.slice(target ? 1 : 0), ...call.paths];
      if (paths.length === 0) return moveTo(call, target);
      return diff(call, target ? ["--diff-filter=a", target] : [], paths);
    },
  ],
  restore: [
    "-s --source",
    (call) => {
      const staged = has(call, "-S", "--staged");
      if (staged && !has(call, "-W", "--worktree")) return [];
      const source = call.values.get("-s") ?? call.values.get("--source") ?? (staged ? "HEAD" : undefined);
      return diff(call, source ? [source] : [], [...call.words, ...call.paths]);
    },
  ],
  reset: ["", (call) => (has(call, "--hard", "--merge", "--keep") ? moveTo(call, revision(call, call.words[0])) : [])],
  merge: [
    `-m -F --message --file --into-name ${MERGE_VALUES}`,
    (call) => {
      if (has(call, "--abort")) return diff(call, ["--cached"]);
      if (has(call, "--continue", "--quit")) return [];
      const others = (call.words.length > 0 ? call.words : ["@{upstream}"]).flatMap((it) => revision(call, it) ?? []);
      return [...autostashed(call), ...merging(call, others)];
    },
  ],
  rebase: [
    `--onto -x --exec ${MERGE_VALUES}`,
    (call) => {
      const start = stateFile(call, "rebase-merge/orig-head") || stateFile(call, "rebase-apply/orig-head");
      const resumed = resuming(call, start, stateFile(call, "rebase-merge/git-rebase-todo"));
      if (resumed) return resumed;
      if (has(call, "--root")) return touchedBy(call, "--root", call.words[0] ?? "HEAD");
      const upstream = revision(call, call.words[0] ?? "@{upstream}");
      const onto = revision(call, call.values.get("--onto"));
      return upstream ? [...autostashed(call), ...rebasing(call, upstream, onto, call.words[1])] : [];
    },
  ],
  pull: [`--depth ${MERGE_VALUES}`, pulling],
  "cherry-pick": ["-m --mainline -X --strategy --strategy-option", picking],
  revert: ["-m --mainline -X --strategy --strategy-option", picking],
  stash: ["-m --message", stashing],
  am: ["", patching],
  apply: ["", patching],
};
