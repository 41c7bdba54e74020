// Codex on someone else's files. It starts in an empty folder, so that it finds none of their rules, settings, skills
// or hooks, and it has no tool that acts outside its sandbox.
import { execFile } from "node:child_process";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { isInside, realPath, tryLstat } from "../../base/paths.ts";
import { messageOf, oneLine } from "../../base/text.ts";
import { accessTo, layersOf } from "../sandbox/policy.ts";
import { KEPT_VARIABLES, untrustedPolicy } from "../sandbox/untrusted.ts";
import { secretFilesIn } from "./codex-sandbox.ts";
import type { LaneHost, LaneSpec } from "./types.ts";

const FEATURES_OFF = `hooks plugins apps memories multi_agent multi_agent_v2 browser_use computer_use view_image
  image_generation shell_snapshot skill_mcp_dependency_install tool_suggest`.split(/\s+/);
const SETTINGS = [
  ...FEATURES_OFF.map((name) => `features.${name}=false`),
  "project_root_markers=[]",
  "project_doc_max_bytes=0",
  "notify=[]",
  'web_search="disabled"',
  'approval_policy="never"',
  "allow_login_shell=false",
];
const LIST_MS = 60_000;

const asOptions = (settings: string[]): string[] => settings.flatMap((setting) => ["-c", setting]);
const table = (entries: [string, string][]): string =>
  `{${entries.map(([key, value]) => `${JSON.stringify(key)}=${value}`).join(",")}}`;

/** The arguments of `codex exec` in place of those of `codexSandbox`. `start` is the empty folder. */
export async function untrustedArguments(
  program: string,
  start: string,
  spec: LaneSpec,
  host: LaneHost,
): Promise<string[]> {
  const [servers, files] = await Promise.all([
    mcpServers(program, start, host),
    fileAccess(program, start, spec, host),
  ]);
  const settings = [
    ...SETTINGS,
    `mcp_servers=${table(servers.map((name) => [name, "{enabled=false}"]))}`,
    'default_permissions="drydock-untrusted"',
    `permissions.drydock-untrusted={filesystem=${table([...files].map(([path, access]) => [path, `"${access}"`]))}}`,
    `shell_environment_policy.include_only=${JSON.stringify(KEPT_VARIABLES)}`,
  ];
  // The user's rules for commands can allow one to run outside the sandbox.
  return ["--ignore-rules", ...asOptions(settings)];
}

/** Codex has no switch for all servers, so each is switched off by its name. */
async function mcpServers(program: string, cwd: string, { signal }: LaneHost): Promise<string[]> {
  try {
    const args = ["mcp", "list", "--json", ...asOptions(SETTINGS)];
    const { stdout } = await promisify(execFile)(program, args, { cwd, signal, timeout: LIST_MS });
    return (JSON.parse(stdout) as { name: string }[]).map(({ name }) => name);
  } catch (error) {
    const cause = oneLine((error as { stderr?: string }).stderr || messageOf(error));
    throw new Error(`Codex did not list its MCP servers (${cause}). Set drydock.swarm.engine to "pi".`, {
      cause: error,
    });
  }
}

/** What our own sandbox shows of this computer, in Codex's terms. `:minimal` is the system's folders. */
async function fileAccess(
  program: string,
  start: string,
  { cwd, access }: LaneSpec,
  { dock, signal }: LaneHost,
): Promise<Map<string, string>> {
  const root = realPath(cwd);
  const policy = await untrustedPolicy(dock, root);
  const dotGit = join(root, ".git");
  const shown = [...(access === "write" ? policy.readable : []), installationOf(program)].map((it) => realPath(it));
  const open = layersOf({ ...policy, hidden: policy.hidden.filter((it) => dirname(it) === "/") });
  const inSight = policy.hidden.filter((it) => tryLstat(it) && accessTo(open, realPath(it)) !== "none");
  const secrets = access === "write" ? [] : [...(await secretFilesIn(root, signal)), dotGit];
  const denied = [...inSight, ...secrets.filter((it) => tryLstat(it)?.isSymbolicLink() === false)]
    .map((it) => realPath(it))
    .filter((it) => !isInside(it, root) && !shown.some((path) => isInside(it, path)));
  return new Map([
    ...[":minimal", ...shown].map((path): [string, string] => [path, "read"]),
    ...[root, realPath(start)].map((path): [string, string] => [path, access]),
    ...denied.map((path): [string, string] => [path, "deny"]),
  ]);
}

/** Codex starts its own program inside its sandbox. npm keeps that in a package beside the launcher's. */
function installationOf(program: string): string {
  const path = realPath(program);
  return path.match(/^(.*\/node_modules\/\.pnpm)\//)?.[1] ?? path.match(/^(.*\/node_modules\/@openai)\//)?.[1] ?? path;
}
