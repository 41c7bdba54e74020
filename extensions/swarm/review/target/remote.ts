// Brings commits from one of the user's remotes. Only objects arrive: no ref, tag or FETCH_HEAD is written.

import { lazy } from "../../../../lib/base/lazy.ts";
import { messageOf, oneLine } from "../../../../lib/base/text.ts";
import type { Dock } from "../../../../lib/session/dock.ts";
import { git, revParse, tryGit } from "../../../../lib/work/git/git.ts";
import { remotesOf, repoRoot, stripUrlCredentials } from "../../../../lib/work/git/repo.ts";
import { sandboxOf } from "../../../../lib/work/sandbox/state.ts";
import { HOW_TO_TRUST, NOT_TRUSTED } from "../../../../lib/work/trust/words.ts";

export interface Site {
  dock: Dock;
  root: string;
  signal?: AbortSignal;
}

export interface Remote extends Site {
  name: string;
}

const SECONDS = { "ls-remote": 20, fetch: 300 };
const FETCH = [
  ...["--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head"],
  ...["--no-auto-gc", "--no-write-commit-graph", "--refmap="],
];

export async function siteAt(dock: Dock, folder: string, signal?: AbortSignal): Promise<Site> {
  return { dock, root: await repoRoot(folder), signal: AbortSignal.any([dock.closing, ...(signal ? [signal] : [])]) };
}

/** `origin` first, then `upstream`. */
export async function remotesAt(site: Site): Promise<Remote[]> {
  const rank = (name: string): number => ["upstream", "origin"].indexOf(name);
  return (await remotesOf(site.root)).sort((a, b) => rank(b) - rank(a)).map((name) => ({ ...site, name }));
}

export async function isShallow(root: string): Promise<boolean> {
  return (await git(root, ["rev-parse", "--is-shallow-repository"])) === "true";
}

export async function commitOf(root: string, name: string): Promise<string | undefined> {
  // After `:/` the suffix would be part of the text that is searched for.
  const object = name.includes(":") ? await revParse(root, name) : name;
  return object && !object.startsWith("^") ? revParse(root, `${object}^{commit}`) : undefined;
}

export async function hasBranch(remote: Remote, name: string): Promise<boolean> {
  const ref = `refs/heads/${name}`;
  return (await overNetwork(remote, "ls-remote", [], [ref])).split("\n").some((line) => line.endsWith(`\t${ref}`));
}

/** The commit at which the remote has the first of these refs that it has at all, fetched if it is not here. */
export async function fetchRef(
  remote: Remote,
  ...refs: string[]
): Promise<{ commit: string; ref: string } | undefined> {
  const listed = await overNetwork(remote, "ls-remote", ["--symref"], refs);
  const lines = listed.split("\n").map((line) => line.split("\t"));
  for (const ref of refs) {
    const values = lines.flatMap(([value = "", name]) => (name === ref ? [value] : []));
    const id = values.find((value) => !value.startsWith("ref: "));
    if (!id) continue;
    const commit = await fetchCommit(remote, id, ref);
    return { commit, ref: values.find((value) => value !== id)?.slice("ref: ".length) ?? ref };
  }
  return undefined;
}

/** `ref` leads to it on the remote. A shallow checkout gets that one commit, and none of its history. */
export async function fetchCommit(remote: Remote, id: string, ref = id): Promise<string> {
  const here = await commitOf(remote.root, id);
  if (here) return here;
  await overNetwork(remote, "fetch", [...FETCH, ...((await isShallow(remote.root)) ? ["--depth=1"] : [])], [ref]);
  const fetched = await commitOf(remote.root, id);
  if (fetched) return fetched;
  throw new Error(`${oneLine(ref, 80)} on ${remote.name} is no longer at ${id.slice(0, 8)}. Try again.`);
}

/**
 * In a partial clone git would fetch each file that a search reads by itself, so they are fetched here at once. If that
 * fails, it still can.
 */
export async function fetchMissingFiles(site: Site, commit: string): Promise<void> {
  const { stdout } = await tryGit(site.root, ["config", "--get-regexp", "^remote\\..*\\.promisor$", "true"]);
  const name = stdout.match(/^remote\.(.+)\.promisor /)?.[1];
  if (!name) return;
  const list = ["rev-list", "--objects", "--no-walk", "--quiet", "--missing=print", commit, "--"];
  const input = (await git(site.root, list, { signal: site.signal })).replaceAll("?", "");
  if (!input) return;
  const options = [...FETCH, "--filter=blob:none", "--stdin"];
  await overNetwork({ ...site, name }, "fetch", options, [], `${input}\n`).catch(() => site.signal?.throwIfAborted());
}

/** Fetches this many more generations behind these commits. */
export async function deepen(remote: Remote, commits: string[], by: number): Promise<void> {
  await overNetwork(remote, "fetch", [...FETCH, `--deepen=${by}`], commits);
}

async function overNetwork(
  { root, name, signal, dock }: Remote,
  verb: keyof typeof SECONDS,
  options: string[],
  refs: string[],
  objects?: string,
): Promise<string> {
  const advice = `Run \`git fetch ${name} ${oneLine(refs[0] ?? "", 200)}\`, then try again.`;
  const { mayRunGit } = await lazy(() => import("../../../../lib/work/git/unconfined.ts"));
  if (sandboxOf(dock).mode === "off" && !(await mayRunGit(dock, root)))
    throw new Error(
      `${NOT_TRUSTED}, and its git settings name programs, so nothing is fetched. ${advice} ${HOW_TO_TRUST}`,
    );
  const deadline = AbortSignal.timeout(SECONDS[verb] * 1000);
  // Nothing may ask, on the terminal that pi is drawing or in a window. In CI an askpass program supplies the login.
  const askpass = (variable: string): string => (!dock.ctx.hasUI && process.env[variable]) || "false";
  const env = {
    SSH_ASKPASS_REQUIRE: "force",
    SSH_ASKPASS: askpass("SSH_ASKPASS"),
    GIT_ASKPASS: askpass("GIT_ASKPASS"),
    GCM_INTERACTIVE: "never",
  };
  try {
    const stop = AbortSignal.any([deadline, ...(signal ? [signal] : [])]);
    // Told of the commits that are here, a remote would take their files to be here too.
    const config = objects ? ["-c", "fetch.negotiationAlgorithm=noop"] : [];
    return await git(root, [...config, verb, ...options, "--", name, ...refs], { env, input: objects, signal: stop });
  } catch (error) {
    signal?.throwIfAborted();
    // The error is not kept as the cause, because git's output may hold a token in the remote's address.
    const why = deadline.aborted ? `no end within ${SECONDS[verb]} seconds` : stripUrlCredentials(messageOf(error));
    throw new Error(`Could not fetch from ${name} (${why}). ${advice}`);
  }
}
