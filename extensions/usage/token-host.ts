// Which host GH_TOKEN and GITHUB_TOKEN were given for. They do not say so themselves.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { readUtf8 } from "../../lib/base/utf8.ts";

/** Not if a variable of gh or of Actions names another host, or if gh is signed in to other hosts only. */
export function variablesAreForGitHubCom(): boolean {
  const { GH_HOST, GH_REPO = "", GITHUB_SERVER_URL, GITHUB_API_URL } = process.env;
  const named = [GH_HOST, GH_REPO.split("/").at(-3), GITHUB_SERVER_URL, GITHUB_API_URL].flatMap(
    (it) => it?.trim() || [],
  );
  if (named.length > 0) return named.every(isGitHubCom);
  const known = hostsOfGh();
  return known.length === 0 || known.some(isGitHubCom);
}

function isGitHubCom(address: string): boolean {
  return /^(https?:\/\/)?(api\.|www\.)?github\.com\/?$/i.test(address);
}

function hostsOfGh(): string[] {
  const { GH_CONFIG_DIR, XDG_CONFIG_HOME, APPDATA } = process.env;
  const usual =
    APPDATA && process.platform === "win32" ? join(APPDATA, "GitHub CLI") : join(homedir(), ".config", "gh");
  const path = join(GH_CONFIG_DIR || (XDG_CONFIG_HOME ? join(XDG_CONFIG_HOME, "gh") : usual), "hosts.yml");
  return existsSync(path) ? (readUtf8(path).match(/(?<=^["']?)\w[\w.-]*(?=["']?:)/gm) ?? []) : [];
}
