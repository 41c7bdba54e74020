// Sets the checkout up, then runs a command in it: `node scripts/setup.mjs [--programs] COMMAND...`.
// Plain JavaScript, because it has to run on the old Node that it replaces. All but Debian's packages goes into ignored folders.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { isOlder, oldestNode } from "../lib/host/requirements.mjs";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const TOOLS = join(ROOT, ".tools");
const CODEX = "@openai/codex@0.177.3";
/** Older builds cannot run pi. */
const BUN = "bun@1.5.0";
const GH_CURRENT = "gh>=2.102";
/** Debian 12's version, for a system without apt. */
const GH_DEBIAN = "gh=2.23";
/** What the tests run, each with its conda-forge package. */
const PROGRAMS = {
  tmux: "tmux",
  ps: "procps-ng",
  rg: "ripgrep",
  fd: "fd-find",
  actionlint: "actionlint",
  ...(process.platform === "linux" && { bwrap: "bubblewrap" }),
};

/** What comes from the system, by Debian package. Any one of a package's programs will do. */
const DEBIAN = {
  chromium: ["chromium", "google-chrome"],
  xvfb: ["Xvfb"],
  xclip: ["xclip"],
  "git-crypt": ["git-crypt"],
  "git-lfs": ["git-lfs"],
  // The review cases' proofs. Minimal systems have a perl without Test::More and a cc without headers.
  bash: ["bash"],
  python3: ["python3"],
  perl: ["prove"],
  gcc: ["cc"],
  "libc6-dev": ["gencat"],
};

const folders = ["node_modules/.bin", ".tools/node/bin", ".tools/programs/bin", ".tools/codex/node_modules/.bin"];
process.env.PATH = [...folders.map((folder) => join(ROOT, folder)), process.env.PATH].join(delimiter);

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`Set-up failed: ${message}`);
  process.exit(1);
}

/**
 * @param {string} program
 * @returns {boolean}
 */
function has(program) {
  return (process.env.PATH ?? "").split(delimiter).some((folder) => existsSync(join(folder, program)));
}

/**
 * @param {string} what
 * @param {string} program
 * @param {string[]} args
 * @returns {void}
 */
function install(what, program, args) {
  console.error(`Installing ${what}...`);
  const { status } = spawnSync(program, args, { cwd: ROOT, stdio: ["ignore", 2, 2] });
  if (status !== 0) fail(`\`${program} ${args.join(" ")}\` did not succeed. Its output is above.`);
}

/**
 * @param {string} folder
 * @param {string[]} packages
 * @param {string} byHand
 * @returns {void}
 */
function conda(folder, packages, byHand) {
  if (!has("micromamba")) fail(`${byHand}, or install micromamba (https://mamba.readthedocs.io), and run this again.`);
  const prefix = join(TOOLS, folder);
  const verb = existsSync(join(prefix, "conda-meta")) ? "install" : "create";
  const args = [verb, "--yes", "--quiet", "--prefix", prefix, "--override-channels", "-c", "conda-forge", ...packages];
  install(`${packages.join(", ")} into .tools/${folder}`, "micromamba", args);
}

/** @returns {void} */
function ensureNode() {
  const version = spawnSync("node", ["--version"], { encoding: "utf8" }).stdout?.trim().slice(1) || "0";
  if (!isOlder(version, oldestNode())) return;
  conda(
    "node",
    ["nodejs=24"],
    `Node ${version} is too old. Install Node ${oldestNode()} or newer (https://nodejs.org)`,
  );
}

/** @returns {void} */
function ensurePackages() {
  const stamp = join(ROOT, "node_modules", ".installed-from");
  const lock = createHash("sha256")
    .update(readFileSync(join(ROOT, "package-lock.json")))
    .digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === lock) return;
  install("npm packages", "npm", ["ci", "--include=dev", "--no-audit", "--no-fund", "--loglevel=error"]);
  writeFileSync(stamp, lock);
}

/**
 * Refreshes apt's lists.
 * @param {string} names What to install by hand where that fails.
 * @returns {[string, string[]]} apt-get as root: the program and its first arguments.
 */
function freshApt(names) {
  const sudo = process.getuid?.() === 0 ? [] : ["sudo", "--non-interactive"];
  const [program = "", ...apt] = [...sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"];
  if (!has("apt-get") || spawnSync(program, [...apt, "update"], { stdio: ["ignore", 2, 2] }).status !== 0) {
    fail(`The tests need more programs. Install ${names} with your package manager, and run this again.`);
  }
  return [program, apt];
}

/** @returns {void} */
function ensureDebianPackages() {
  const missing = Object.entries(DEBIAN).flatMap(([name, programs]) => (programs.some(has) ? [] : [name]));
  if (process.platform !== "linux" || missing.length === 0) return;
  const [program, apt] = freshApt(missing.join(", "));
  install(missing.join(", "), program, [...apt, "install", "--yes", "--no-install-recommends", ...missing]);
}

/** @returns {string | undefined} The oldest gh in apt's lists: the distribution's, also beside GitHub's own source. */
function oldestGh() {
  const listed = spawnSync("apt-cache", ["madison", "gh"], { encoding: "utf8" }).stdout;
  return [...listed.matchAll(/\| *(\S+) *\|.* Packages$/gm)].at(-1)?.[1];
}

/**
 * The tests run a current gh and the distribution's. /usr/bin/gh may be either, so each gets a folder off PATH.
 * @returns {void}
 */
function ensureGh() {
  const [current, old] = [join(TOOLS, "gh/bin/gh"), join(TOOLS, "gh-debian/bin/gh")];
  if (!existsSync(current)) conda("gh", [GH_CURRENT], `The tests need a current gh. Put one at ${current}`);
  if (existsSync(old)) return;
  if (!has("apt-get")) {
    conda("gh-debian", [GH_DEBIAN], `The tests need ${GH_DEBIAN}. Put it at ${old}`);
    return;
  }
  if (!oldestGh()) freshApt("gh");
  const version = oldestGh() ?? fail(`apt knows no gh. Put ${GH_DEBIAN} at ${old}, and run this again.`);
  const unpacked = join(TOOLS, `gh-debian/unpacked-${process.pid}`);
  for (const folder of [unpacked, join(old, "..")]) mkdirSync(folder, { recursive: true });
  const script = 'cd "$1" && apt-get -qq download "gh=$2" && dpkg-deb --extract gh_*.deb .';
  install(`gh ${version} into .tools/gh-debian`, "sh", ["-c", script, "sh", unpacked, version]);
  renameSync(join(unpacked, "usr/bin/gh"), old);
  rmSync(unpacked, { recursive: true });
}

/** @returns {void} */
function ensurePrograms() {
  ensureDebianPackages();
  ensureGh();
  const missing = Object.entries(PROGRAMS).flatMap(([program, name]) => (has(program) ? [] : [name]));
  if (missing.length > 0) conda("programs", missing, `The tests need more programs. Install ${missing.join(", ")}`);
  ensureNpmProgram("codex", CODEX);
  ensureNpmProgram("bun", BUN);
}

/**
 * These take hundreds of megabytes, so they are no devDependencies that `npm start` would wait for.
 * @param {string} program
 * @param {string} spec
 * @returns {void}
 */
function ensureNpmProgram(program, spec) {
  const prefix = join(TOOLS, program);
  if (existsSync(join(prefix, "node_modules/.bin", program))) return;
  install(spec, "npm", ["install", "--prefix", prefix, "--no-audit", "--no-fund", "--loglevel=error", spec]);
}

const words = process.argv.slice(2);
const forTests = words[0] === "--programs";
const [command, ...args] = words.slice(forTests ? 1 : 0);
if (!has("git")) fail("git is missing. Install git 2.38 or newer, and run this again.");
ensureNode();
ensurePackages();
if (forTests) ensurePrograms();
if (command) {
  // Ctrl+C is for the command, which gets it from the terminal too.
  process.on("SIGINT", () => {});
  const { status, error } = spawnSync(command, args, { stdio: "inherit" });
  if (error) fail(`${command} did not start: ${error.message}`);
  process.exit(status ?? 1);
}
