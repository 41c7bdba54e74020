// Which settings files count, and a cheap look at whether they concern us. Loads with every pi.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CONFIG_DIR_NAME, getAgentDir } from "@earendil-works/pi-coding-agent";

export interface SettingsFile {
  path: string;
  isUsers: boolean;
  /** The file's content, or the error from reading it. */
  bytes: Buffer | Error;
}

/** Matches `drydock`, `pi-drydock`, `dry-dock`, and the name with a letter missing. */
export const OUR_NAME = /(?:(?:r[iy]|d[ry])[\s_-]?dock|dry[\s_-]?(?:do[ck]|[do]ck))/i;
const OUR_KEY = new RegExp(`${OUR_NAME.source}[^"]*"\\s*:`, "i");

/** The user's file and then a trusted project's, without those that cannot hold a setting of ours. */
export function settingsFiles(cwd: string, projectTrusted: boolean): SettingsFile[] {
  const folders = projectTrusted ? [getAgentDir(), join(cwd, CONFIG_DIR_NAME)] : [getAgentDir()];
  return folders.flatMap((folder, index): SettingsFile[] => {
    const file = { path: join(folder, "settings.json"), isUsers: index === 0 };
    try {
      const bytes = readFileSync(file.path);
      return concernsUs(searchableText(bytes)) ? [{ ...file, bytes }] : [];
    } catch (error) {
      const failure = error as NodeJS.ErrnoException;
      return failure.code === "ENOENT" || failure.code === "ENOTDIR" ? [] : [{ ...file, bytes: failure }];
    }
  });
}

/** Text in which ASCII words can be found whatever the file's encoding is. Other letters may be garbled. */
export function searchableText(bytes: Buffer): string {
  return new TextDecoder().decode(bytes).replaceAll("\0", "");
}

/**
 * Most files mention drydock only in their list of packages and can be skipped. We can be sure of that only if the file
 * is valid JSON.
 */
function concernsUs(text: string): boolean {
  if (!OUR_NAME.test(text)) return false;
  try {
    JSON.parse(text);
    return OUR_KEY.test(text);
  } catch {
    return true;
  }
}
