// What `/drydock` reports as missing: gh, a login, or a login that GitHub still accepts.

import { openGitHub } from "../../lib/domain/github/api.ts";
import { faultOf, INSTALL_GH } from "../../lib/domain/github/faults.ts";
import { type Gh, runGh } from "../../lib/domain/github/gh.ts";
import type { Dock, Need } from "../../lib/session/dock.ts";

const SECONDS = 5;

export async function needs(dock: Dock): Promise<Need[]> {
  const { cwd } = dock.ctx;
  // Outside a repository on GitHub, gh's default host is the one that counts.
  const gh = await openGitHub(dock, cwd).catch((): Gh => ({ dock, cwd }));
  const optional = !(gh.host || process.env.GH_HOST || process.env.GH_REPO);
  const login = `\`gh auth login${gh.host && gh.host !== "github.com" ? ` --hostname ${gh.host}` : ""}\``;
  try {
    await ask(gh, "auth", "token");
  } catch (error) {
    if (faultOf(error) === "no-gh") return [{ what: "the GitHub CLI, gh", fix: INSTALL_GH, optional }];
    if (faultOf(error) !== "no-login") throw error;
    return [{ what: "a GitHub login", fix: `Run ${login}.`, optional }];
  }
  if (await isAccepted(gh)) return [];
  // A token in the environment wins over any login.
  const variable = tokenVariables(gh.host ?? process.env.GH_HOST).find((name) => process.env[name]);
  const fix = variable ? `Renew ${variable}, or unset it and run ${login}.` : `Run ${login}.`;
  return [{ what: "a new GitHub login: yours has expired or was revoked", fix }];
}

/** Only a 401 speaks against a login. An app's token may not read `user`, and a rate limit is counted by login. */
async function isAccepted(gh: Gh): Promise<boolean> {
  try {
    await ask(gh, "api", "user");
    return true;
  } catch (cause) {
    if (faultOf(cause) === "unreachable") throw new Error("GitHub did not answer. Are you offline?", { cause });
    if (!faultOf(cause)) throw cause;
    return faultOf(cause) !== "no-login";
  }
}

/** The output may be the token, and the sink discards it. */
function ask(gh: Gh, ...words: string[]): Promise<unknown> {
  const args = [...words, ...(gh.host ? ["--hostname", gh.host] : [])];
  return runGh(gh, { args, seconds: SECONDS, sink: () => () => {} });
}

function tokenVariables(host = "github.com"): string[] {
  const isCloud = host === "github.com" || host.endsWith(".ghe.com");
  return isCloud ? ["GH_TOKEN", "GITHUB_TOKEN"] : ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];
}
