// Runs inside the sandbox, in git's place. git goes on when it cannot write a file, and may exit with 0, so a command
// that would write a protected one is refused before it starts. The mounts protect the files; this keeps the tree whole.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { constants, homedir, tmpdir } from "node:os";
import { join, relative } from "node:path";
import { fields, VERBS } from "./changes.mjs";

/** @import { Call } from "./changes.mjs" */

// With this, a standalone pi that a hook starts would be plain Bun.
delete process.env.BUN_BE_BUN;

const GLOBAL_VALUES = ["-c", "-C", "--git-dir", "--work-tree", "--namespace", "--config-env"];
const MAX_ALIAS_DEPTH = 10;
const MAX_NAMED = 10;
const MAX_OUTPUT = 128 << 20;
const NEXT = "Do not work around it. Ask the user to run this git command themselves, with ! before it.";

const args = process.argv.slice(2);
let verbAt = 0;
while (args[verbAt]?.startsWith("-")) verbAt += GLOBAL_VALUES.includes(`${args[verbAt]}`) ? 2 : 1;
const globals = args.slice(0, verbAt);

/** @type {Call["git"]} */
function git(...words) {
  const { status, stdout } = spawnSync("git", [...globals, "--no-literal-pathspecs", ...words], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "ignore"],
    maxBuffer: MAX_OUTPUT,
  });
  return status === 0 ? stdout : undefined;
}

/** @type {(words: string[], depth?: number) => string[]} */
function withoutAlias([verb = "", ...rest], depth = 0) {
  const alias = Object.hasOwn(VERBS, verb) || depth > MAX_ALIAS_DEPTH ? undefined : git("config", `alias.${verb}`);
  return alias ? withoutAlias([...alias.trim().split(/\s+/), ...rest], depth + 1) : [verb, ...rest];
}

/** @type {(given: string[], valued: string[]) => Omit<Call, "git" | "within">} */
function parse(given, valued) {
  /** @type {Omit<Call, "git" | "within">} */
  const call = { flags: [], values: new Map(), words: [], paths: [] };
  const rest = [...given];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === "--") call.paths = rest.splice(0);
    else if (!/^-./.test(word)) call.words.push(word);
    else {
      const [, name = "", attached] = word.match(/^(--[^=]+|-.)=?(.+)?/s) ?? [];
      call.flags.push(name);
      if (attached && !name.startsWith("--") && !valued.includes(name)) rest.unshift(`-${attached}`);
      else if (attached || valued.includes(name)) call.values.set(name, attached ?? rest.shift() ?? "");
    }
  }
  return call;
}

/** @type {(before: string, files: string[], after: string) => never} */
function fail(before, files, after) {
  const names = [...new Set(files)];
  const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : "";
  console.error(
    `pi-drydock: ${before} ${names.slice(0, MAX_NAMED).join(", ")}${more}, which the sandbox protects. ${after}`,
  );
  process.exit(1);
}

/** @type {(...settings: string[]) => number} */
function run(...settings) {
  const { status, signal, error } = spawnSync("git", [...globals, ...settings, ...args.slice(verbAt)], {
    stdio: "inherit",
  });
  if (error) console.error(`git did not start: ${error.message}`);
  return status ?? (signal ? 128 + constants.signals[signal] : 127);
}

/** @type {(paths: string[]) => number} git removes empty folders with untracked files, and stops halfway if it cannot. */
function runIgnoring(paths) {
  const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git", "ignore");
  const own = git("config", "--type=path", "core.excludesFile")?.trim() ?? usual;
  const folder = mkdtempSync(join(tmpdir(), "drydock-ignore-"));
  const patterns = paths.map((path) => `/${path.replace(/[\\*?[ ]/g, "\\$&")}`);
  writeFileSync(join(folder, "ignore"), [existsSync(own) ? readFileSync(own, "utf8") : "", ...patterns].join("\n"));
  const code = run("-c", `core.excludesFile=${join(folder, "ignore")}`);
  rmSync(folder, { recursive: true });
  return code;
}

const top = git("rev-parse", "--show-toplevel")?.replace(/\n$/, "");
const guarded = /** @type {string[]} */ (JSON.parse(process.env.DRYDOCK_PROTECTED ?? "[]"))
  .filter((path) => top && path.startsWith(`${top}/`))
  .map((path) => relative(`${top}`, path));
if (guarded.length === 0) process.exit(run());

const within = guarded.map((path) => `:(top,literal)${path}`);
/** @type {(file: string) => boolean} */
const isGuarded = (file) => guarded.some((path) => `${file}/`.startsWith(`${path}/`));
/** @type {() => string[]} The protected files that are not as the index has them. */
const differing = () => fields(git("diff", "--name-only", "-z", "--no-relative", "--", ...within));

const [verb = "", ...rest] = withoutAlias(args.slice(verbAt));
const [valued = "", predict] = (Object.hasOwn(VERBS, verb) && VERBS[verb]) || [];
const call = { ...parse(rest, valued.split(" ")), git, within };
const before = differing();
const blocked =
  predict && !call.flags.some((it) => it === "-h" || it === "--help") ? predict(call).filter(isGuarded) : [];
if (blocked.length > 0) fail(`git ${verb} was not run, and no file has changed. It would write`, blocked, NEXT);

const head = git("rev-parse", "HEAD");
// `clean -X` removes just what is ignored.
const code = verb === "stash" || (verb === "clean" && !call.flags.includes("-X")) ? runIgnoring(guarded) : run();
// For what could not be foreseen, such as a shell alias or a step of bisect. A plain reset leaves files behind on purpose.
const left =
  verb === "reset" || git("rev-parse", "HEAD") === head ? [] : differing().filter((it) => !before.includes(it));
if (left.length > 0) {
  const next = "The other files have moved on. Ask the user to run `!git restore` on those named here.";
  fail("git moved HEAD, but could not write", left, next);
}
process.exit(code);
