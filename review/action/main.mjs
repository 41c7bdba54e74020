// The one step of action.yml. Plain JavaScript, since it runs on the runner's own Node before anything is installed.
import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { withoutCommands } from "../streams.mjs";
import { argumentsFor, reasonToSkip } from "./event.mjs";
import { chooseNode, install } from "./install.mjs";

const { GITHUB_EVENT_PATH = "", GITHUB_OUTPUT = "", GITHUB_STEP_SUMMARY = "", RUNNER_TEMP = "" } = process.env;
const VERDICTS = ["", "A finding is at or above fail-on.", "The change was not reviewed, or not all of it."];

/** @type {(name: string, value: unknown) => void} */
const setOutput = (name, value) => appendFileSync(GITHUB_OUTPUT, `${name}=${value}\n`);

/** @type {(words: string) => void} */
const summarize = (words) => appendFileSync(GITHUB_STEP_SUMMARY, `## pi-drydock review\n\n${words}\n`);

/** The program's secrets. git gets the token from gh, so the checkout need not keep it on disk. */
function credentials() {
  const { INPUT_API_KEY: key, INPUT_GITHUB_TOKEN: token, GITHUB_SERVER_URL = "https://github.com" } = process.env;
  const at = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  const { host } = new URL(GITHUB_SERVER_URL);
  const forGitHub = {
    GH_TOKEN: token,
    ...(host !== "github.com" && { GH_HOST: host, GH_ENTERPRISE_TOKEN: token }),
    GIT_CONFIG_COUNT: `${at + 1}`,
    [`GIT_CONFIG_KEY_${at}`]: `credential.${GITHUB_SERVER_URL}.helper`,
    [`GIT_CONFIG_VALUE_${at}`]: "!gh auth git-credential",
  };
  return { ...(key && { DRYDOCK_API_KEY: key }), ...(token && forGitHub) };
}

/** @returns {number} The step's exit code. */
function review() {
  const event = JSON.parse(readFileSync(GITHUB_EVENT_PATH, "utf8"));
  const reason = reasonToSkip(event, process.env);
  setOutput("skipped", reason !== undefined);
  if (reason) {
    console.log(`::notice::Not reviewed. ${reason}`);
    summarize(`Not reviewed. ${reason}`);
    return 0;
  }
  const args = argumentsFor(event, process.env);
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("INPUT_")));
  const folder = mkdtempSync(join(RUNNER_TEMP, "pi-drydock-"));
  const node = chooseNode(process.versions.node, env.RUNNER_TOOL_CACHE);
  const { program, PATH } = install(join(folder, "install"), node, env);
  const { status } = spawnSync(node, [program, `--out=${folder}`, ...args], {
    cwd: env.GITHUB_WORKSPACE,
    env: { ...env, ...credentials(), PATH },
    stdio: ["ignore", "inherit", "inherit"],
  });
  const code = status === 0 || status === 1 ? status : 2;
  setOutput("exit-code", code);
  if (!existsSync(join(folder, "summary.md"))) throw new Error("pi-drydock-review gave no report.");
  appendFileSync(GITHUB_STEP_SUMMARY, readFileSync(join(folder, "summary.md")));
  setOutput("json-file", join(folder, "report.json"));
  // Uploaded, the SARIF of an unfinished review would close the alerts that it did not get to.
  if (!JSON.parse(readFileSync(join(folder, "report.json"), "utf8")).error)
    setOutput("sarif-file", join(folder, "report.sarif"));
  if (code !== 0) console.log(`::error::${VERDICTS[code]} See the job's summary.`);
  return code;
}

try {
  process.exitCode = review();
} catch (error) {
  process.exitCode = 2;
  console.error(withoutCommands(/** @type {Error} */ (error).message));
  console.log("::error::The change was not reviewed. The step's log has the cause.");
  summarize("**Failed:** The change was not reviewed. The step's log has the cause.");
}
