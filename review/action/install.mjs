// Installs this package and pi in a folder of their own, where the checkout has no say.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { isOlder, oldestNode } from "../../lib/host/requirements.mjs";

const PACKAGE = fileURLToPath(new URL("../..", import.meta.url));
const PI = "@earendil-works/pi-coding-agent";
const INSTALL_MINUTES = 10;

/**
 * The Node that runs this, or else a newer one of the runner's tool cache. `actions/setup-node` would read the
 * checkout's files, and change the Node of the job's later steps.
 * @param {string} version Of the Node that runs this.
 * @param {string} [toolCache]
 * @returns {string}
 */
export function chooseNode(version, toolCache) {
  if (!isOlder(version, oldestNode())) return process.execPath;
  const folder = join(toolCache ?? "", "node");
  const cached = (toolCache && existsSync(folder) ? readdirSync(folder) : [])
    .filter((it) => /^\d+\.\d+\.\d+$/.test(it) && !isOlder(it, oldestNode()))
    .map((it) => join(folder, it, process.arch, "bin", "node"))
    .findLast((path) => existsSync(path));
  if (cached) return cached;
  throw new Error(`This runner has Node ${version}, and ${oldestNode()} or later is needed. Add actions/setup-node.`);
}

/**
 * Installs the version of pi that this package was tested with. No install script runs.
 * @param {string} folder
 * @param {string} node
 * @param {NodeJS.ProcessEnv} env
 * @returns {{ program: string, PATH: string }}
 */
export function install(folder, node, env) {
  const { name, devDependencies } = JSON.parse(readFileSync(join(PACKAGE, "package.json"), "utf8"));
  const dependencies = { [name]: `file:${PACKAGE}`, [PI]: devDependencies[PI] };
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, dependencies }));
  const PATH = [join(folder, "node_modules", ".bin"), dirname(node), env.PATH].join(delimiter);
  const options = [
    "--install-links",
    "--ignore-scripts",
    "--legacy-peer-deps",
    "--no-audit",
    "--no-fund",
    "--prefer-offline",
  ];
  const { status, stderr, error } = spawnSync("npm", ["install", "--prefix", folder, ...options], {
    cwd: folder,
    env: { ...env, PATH },
    encoding: "utf8",
    timeout: INSTALL_MINUTES * 60_000,
  });
  if (status !== 0) throw new Error(`npm could not install pi and ${name}: ${error?.message ?? stderr}`);
  return { program: join(folder, "node_modules", name, "bin", "pi-drydock-review.mjs"), PATH };
}
