// What `/drydock` reports as missing. GitHub is not asked, so a login that has expired shows only in use.

import { openGitHub } from "../../lib/domain/github/api.ts";
import { faultOf, INSTALL_GH } from "../../lib/domain/github/faults.ts";
import { type Gh, runGh } from "../../lib/domain/github/gh.ts";
import type { Dock, Need } from "../../lib/session/dock.ts";

export async function needs(dock: Dock): Promise<Need[]> {
  const { cwd } = dock.ctx;
  // Outside a repository on GitHub, gh's default host is the one that counts.
  const gh = await openGitHub(dock, cwd).catch((): Gh => ({ dock, cwd }));
  const host = gh.host && gh.host !== "github.com" ? ` --hostname ${gh.host}` : "";
  try {
    // gh prints the token, and the sink discards it.
    const args = ["auth", "token", ...(gh.host ? ["--hostname", gh.host] : [])];
    await runGh(gh, { args, seconds: 5, sink: () => () => {} });
    return [];
  } catch (error) {
    if (faultOf(error) === "no-gh") return [{ what: "the GitHub CLI, gh", fix: INSTALL_GH }];
    if (faultOf(error) !== "no-login") throw error;
    return [{ what: "a GitHub login", fix: `Run \`gh auth login${host}\`.` }];
  }
}
