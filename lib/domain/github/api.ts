// GitHub's REST API for one repository, through `gh api`. Paths start below `repos/OWNER/REPO/`.

import { count } from "../../base/text.ts";
import type { Dock } from "../../session/dock.ts";
import { git, tryGit } from "../../work/git/git.ts";
import { repoRoot } from "../../work/git/repo.ts";
import { faultOf, ghError } from "./faults.ts";
import { type Gh, type GhCall, runGh } from "./gh.ts";

const PAGE_SIZE = 100;
const MAX_PAGES = 30;
/** The order in which gh prefers remotes. */
const REMOTES = ["origin", "github", "upstream"];

/** The repository around a folder, as gh sees it. It asks GitHub nothing. */
export async function openGitHub(dock: Dock, folder: string, signal?: AbortSignal): Promise<Gh> {
  const gh = { dock, cwd: await repoRoot(folder), signal };
  if (process.env.GH_HOST || process.env.GH_REPO) return gh;
  const listed = await git(gh.cwd, ["remote", "--verbose"]);
  if (!listed) throw ghError("no-remote");
  for (const host of hostsIn(listed)) {
    if (host === "github.com" || (await hasLogin(gh, host))) return { ...gh, host };
  }
  return gh;
}

/** Every host that gh might ask about this folder. */
export async function possibleHosts(folder: string): Promise<string[]> {
  const { GH_HOST, GH_REPO = "" } = process.env;
  const { stdout } = await tryGit(folder, ["remote", "--verbose"]);
  const hosts = [GH_HOST, GH_REPO.split("/").at(-3), ...hostsIn(stdout)].filter((it) => it !== undefined);
  return hosts.length > 0 ? hosts : ["github.com"];
}

/** The hosts in the output of `git remote --verbose`, in the order that gh prefers. */
function hostsIn(listed: string): Set<string> {
  const remotes = [...listed.matchAll(/^(\S+)\t(?:[\w+]+:\/\/)?(?:[^@/\s]+@)?(\w[\w.-]*)[:/].*\(fetch\)/gm)];
  remotes.sort(([, a = ""], [, b = ""]) => REMOTES.indexOf(b) - REMOTES.indexOf(a));
  return new Set(remotes.map(([, , name = ""]) => name.toLowerCase()));
}

async function hasLogin(gh: Gh, host: string): Promise<boolean> {
  const reply = await runGh(gh, { args: ["config", "get", "user", "--host", host] }).catch((error) => {
    if (faultOf(error) !== "refused") throw error;
  });
  return Boolean(reply?.stdout.trim());
}

/** A tag for a path with values in it: each stays one segment, or one value of the query. */
export function apiPath(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw({ raw: parts }, ...values.map(encodeURIComponent));
}

/**
 * Every call's arguments are made here. gh fills in `{branch}` and `:repo` wherever they stand in a path, so those marks
 * are escaped. It does the same in `-F`, which also reads `@file`, so a body goes to its stdin as JSON.
 */
function apiArgs({ host, repo }: Gh, path: string): string[] {
  const literal = path && `/${path.replace(/[:{}]/g, encodeURIComponent)}`;
  const where = repo ? apiPath`${repo.owner}/${repo.name}` : "{owner}/{repo}";
  return ["api", "--include", ...(host ? ["--hostname", host] : []), `repos/${where}${literal}`];
}

function parse<T>(text: string): T {
  try {
    // A current gh spells the escape character out, which would leave colour codes behind as text.
    return JSON.parse(text.replace(/\^\[\[[\d;]*[A-Za-z]/g, ""));
  } catch (cause) {
    throw Object.assign(ghError("unreachable", "the reply was not JSON"), { cause });
  }
}

export async function get<T>(gh: Gh, path: string): Promise<T> {
  return parse((await runGh(gh, { args: apiArgs(gh, path) })).stdout);
}

/** Gives nothing if the reply still has this `etag`. GitHub does not count such a request. */
export async function getIfChanged<T>(
  gh: Gh,
  path: string,
  etag: string,
): Promise<{ body: T; etag: string } | undefined> {
  const condition = etag ? ["--header", `If-None-Match: ${etag}`] : [];
  const { stdout, headers } = await runGh(gh, { args: [...apiArgs(gh, path), ...condition] });
  return etag && !stdout.trim() ? undefined : { body: parse(stdout), etag: headers.get("etag") ?? "" };
}

export async function post(gh: Gh, path: string): Promise<void> {
  await runGh(gh, { args: [...apiArgs(gh, path), "--method", "POST"], writes: true });
}

/** A write with a JSON body, and GitHub's reply. */
export async function send<T>(gh: Gh, method: "POST" | "PATCH", path: string, body: object): Promise<T> {
  const args = [...apiArgs(gh, path), "--method", method, "--input", "-"];
  return parse((await runGh(gh, { args, input: JSON.stringify(body), writes: true })).stdout);
}

/** One page of a list. `key` names the list where the reply is an object. */
export async function page<T>(gh: Gh, path: string, key?: string): Promise<{ items: T[]; more: boolean }> {
  const { stdout, headers } = await runGh(gh, { args: apiArgs(gh, path) });
  const body = parse<Record<string, unknown> | null>(stdout);
  const items = key ? body?.[key] : body;
  if (!Array.isArray(items)) throw ghError("unreachable", "the reply held no list");
  return { items, more: /rel="next"/.test(headers.get("link") ?? "") };
}

/** Every page of a list. A list over the limit throws, since a partial list of runs could hide a failure. */
export async function list<T>(gh: Gh, path: string, key?: string): Promise<T[]> {
  const all: T[] = [];
  const first = `${path}${path.includes("?") ? "&" : "?"}per_page=${PAGE_SIZE}`;
  for (let number = 1; number <= MAX_PAGES; number++) {
    const { items, more } = await page<T>(gh, `${first}&page=${number}`, key);
    all.push(...items);
    if (!more) return all;
  }
  throw ghError("refused", `${path} has more than the limit of ${count(MAX_PAGES * PAGE_SIZE, "entry", "entries")}`);
}

/** Streams a body that may hold colour codes. A current gh wants a flag for that, which an old one rejects. */
export async function download(gh: Gh, path: string, call: Omit<GhCall, "args">): Promise<void> {
  const args = apiArgs(gh, path);
  await runGh(gh, { ...call, args: [...args, "--allow-escape-sequences"] }).catch((error) => {
    if (faultOf(error) !== "unknown-flag") throw error;
    return runGh(gh, { ...call, args });
  });
}
