// This runs before every prompt in a repository, so it loads and starts as little as it can.
import { type BeforeAgentStartEventResult, type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { loader } from "../../lib/base/lazy.ts";
import { realPath } from "../../lib/base/real-path.mjs";
import { dataPath } from "../../lib/host/data-path.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { type GitOptions, git, NO_FETCH } from "../../lib/work/git/git.ts";
import { hasUsualConfig } from "../../lib/work/git/own-config.mjs";
import { mayHoldSecret } from "../../lib/work/secrets/may-hold-secret.mjs";
import { describe, type Status } from "./prompt.ts";

const load = loader<{
  "../../lib/work/secrets/guard": typeof import("../../lib/work/secrets/guard.ts");
  filters: typeof import("./filters.ts");
}>(import.meta.url);

const TYPE = "drydock:git";
const MAX_FILES = 20;
const DEADLINE_MS = 2000;
/** A repository that is too slow twice running is left alone this long, so that it does not hold up every prompt. */
const PAUSE_MS = 5 * 60_000;
/** Looking into a submodule would obey that submodule's own configuration. */
const STATUS = ["status", "--porcelain=v2", "--branch", "--ahead-behind", "--no-renames", "--ignore-submodules=dirty"];
const LOG = ["log", "-3", "--no-show-signature", "--no-color", "--encoding=UTF-8", "--format=%h %s"];
const ENV = { ...NO_FETCH, DRYDOCK_EMPTY: "" };
/** By a porcelain line's first character: the fields ahead of its path. */
const PATH_AT: Record<string, number> = { 1: 8, u: 10, "?": 1 };

interface StatusCache {
  head?: string;
  commits: string[];
  timeouts: number;
  restUntil: number;
}

/**
 * Gives the git status as a message, unless the model already has the same one. It is appended, so the cached prefix
 * stays valid.
 */
export async function statusMessageIfChanged(
  dock: Dock,
  ctx: ExtensionContext,
): Promise<BeforeAgentStartEventResult | undefined> {
  const memory = dock.service<StatusCache>("git-status", () => ({ commits: [], timeouts: 0, restUntil: 0 }));
  if (Date.now() < memory.restUntil) return undefined;
  const deadline = AbortSignal.timeout(DEADLINE_MS);
  const options = { env: ENV, signal: AbortSignal.any([deadline, dock.closing]) };
  const status = await read(dock, ctx.cwd, memory, options).catch(() => undefined);
  memory.timeouts = !status && deadline.aborted ? memory.timeouts + 1 : 0;
  if (memory.timeouts >= 2) memory.restUntil = Date.now() + PAUSE_MS;
  if (!status) return undefined;
  // The last status is looked up in the messages that the model will get, so this stays right after compaction, /tree
  // and resume.
  const { messages } = ctx.sessionManager.buildSessionProjection();
  const last = messages.findLast((it) => it.role === "custom" && it.customType === TYPE);
  const sent = last?.role === "custom" && last.content;
  const unmasked = describe(status);
  if (unmasked === sent) return undefined;
  const guard = needsGuard(dock, ctx.cwd, status) && (await load("../../lib/work/secrets/guard")).secretGuard(dock);
  const content = guard ? describe(guard.maskAll(status)) : unmasked;
  return content === sent ? undefined : { message: { customType: TYPE, content, display: false } };
}

/** A guard that is in use already may know other projects' values too. */
function needsGuard(dock: Dock, cwd: string, { branch, upstream, files, commits }: Status): boolean {
  const text = [branch, upstream, ...files.map(({ path }) => path), ...commits].join("\n");
  const folders = { cwd: realPath(cwd), data: dataPath(), agent: getAgentDir() };
  return dock.find("secrets") !== undefined || mayHoldSecret(text, folders);
}

async function read(dock: Dock, cwd: string, memory: StatusCache, options: GitOptions): Promise<Status> {
  const guards = hasUsualConfig(realPath(cwd)) ? [] : await (await load("filters")).filterGuards(dock, cwd, options);
  const log = async (commit: string): Promise<string[]> =>
    (await git(cwd, [...LOG, commit, "--"], options)).split("\n");
  // Started together, two processes cost pi less than one after the other: each fork write-protects all its memory.
  const [status, early] = await Promise.all([
    git(cwd, [...guards, "-c", "status.relativePaths=true", ...STATUS], options),
    memory.head === undefined ? log("HEAD").catch(() => undefined) : undefined,
  ]);
  const lines = status.split("\n");
  const header = (name: string): string | undefined =>
    lines
      .find((line) => line.startsWith(`# branch.${name} `))
      ?.split(" ")
      .slice(2)
      .join(" ");
  const [head = "", branch, distance] = [header("oid"), header("head"), header("ab")?.match(/\d+/g)];
  if (head !== memory.head) {
    // A commit may have been made between the two commands.
    if (early?.[0] && head.startsWith(early[0].replace(/ .*/s, ""))) memory.commits = early;
    else memory.commits = head === "(initial)" ? [] : await log(head);
    memory.head = head;
  }
  // Conflicts come first, so that the limit never hides one behind plain changes.
  const changes = ["u", "1", "?"].flatMap((kind) => lines.filter((line) => line[0] === kind));
  return {
    branch: branch === "(detached)" ? undefined : branch,
    upstream: header("upstream"),
    distance: distance ? { ahead: Number(distance[0]), behind: Number(distance[1]) } : undefined,
    files: changes.slice(0, MAX_FILES).map(fileOf),
    changed: changes.length,
    commits: memory.commits,
    unfiltered: guards.length > 0,
  };
}

/** git has quoted any path that holds a control character. */
function fileOf(line: string): Status["files"][number] {
  const [kind = "", code = ""] = line.split(" ", 2);
  const path = line.split(" ").slice(PATH_AT[kind]).join(" ");
  return { code: kind === "?" ? "??" : code.replaceAll(".", " "), path };
}
