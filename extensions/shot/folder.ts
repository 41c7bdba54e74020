// Where the system saves screenshots, and the latest ones there.
import { readdir, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { shortPath, toolPath } from "../../lib/base/paths.ts";
import { messageOf } from "../../lib/base/text.ts";
import { programOutput, type System, thisSystem, windowsPaths } from "../../lib/domain/images/desktop.ts";
import { IMAGE_NAME } from "../../lib/domain/images/format.ts";

const SET_IT = "Set PI_SHOT_DIR to the folder that your screenshots go to.";

/** Desktops name the folder in the user's language. */
const SCREENSHOTS =
  /^(screenshots|bildschirmfotos|captur[ae]s d.*|schermate|schermafdrukken|zrzuty ekranu|skärmbilder|снимки экрана|スクリーンショット|스크린샷|截图|屏幕截图|螢幕快照)$/i;

export interface Shot {
  name: string;
  path: string;
  takenAt: number;
}

export async function shotFolder(cwd: string, system: System = thisSystem()): Promise<string> {
  const chosen = process.env.PI_SHOT_DIR?.trim();
  if (chosen && system === "wsl" && /^[a-z]:[\\/]/i.test(chosen))
    return (await programOutput("wslpath", "-u", chosen)) ?? chosen;
  if (chosen) return toolPath(chosen, cwd);
  if (system === "darwin") {
    return toolPath(
      (await programOutput("defaults", "read", "com.apple.screencapture", "location")) || "~/Desktop",
      homedir(),
    );
  }
  const pictures = await picturesFolder(system);
  const names = await readdir(pictures).catch(() => []);
  const folders = await statAll(
    pictures,
    names.filter((name) => SCREENSHOTS.test(name.normalize())),
  );
  return folders.findLast(({ isFile }) => !isFile)?.path ?? pictures;
}

/** At least one and at most `n`, oldest first. */
export async function latestShots(folder: string, n: number): Promise<Shot[]> {
  const names = await readdir(folder).catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === "ENOENT" ? "does not exist" : `cannot be read (${messageOf(error)})`;
    throw new Error(`The screenshot folder ${shortPath(folder)} ${cause}. ${SET_IT}`, { cause: error });
  });
  // macOS writes a screenshot under a hidden name first.
  const images = names.filter((name) => IMAGE_NAME.test(name) && !name.startsWith("."));
  const shots = (await statAll(folder, images)).filter(({ isFile }) => isFile);
  if (shots.length === 0) throw new Error(`There are no screenshots in ${shortPath(folder)}. ${SET_IT}`);
  return shots.slice(-n);
}

async function picturesFolder(system: System): Promise<string> {
  if (system === "win32" || system === "wsl") {
    const [pictures] = await windowsPaths("[Environment]::GetFolderPath('MyPictures')", system);
    if (!pictures) throw new Error(`powershell.exe did not name the Pictures folder. ${SET_IT}`);
    return pictures;
  }
  const pictures = await programOutput("xdg-user-dir", "PICTURES");
  // It names the home folder when none is configured.
  return pictures && toolPath(pictures, "/") !== homedir() ? pictures : join(homedir(), "Pictures");
}

/** Oldest first, without dangling links. */
async function statAll(folder: string, names: string[]): Promise<(Shot & { isFile: boolean })[]> {
  const found = await Promise.all(
    names.map(async (name) => {
      const path = join(folder, name);
      const entry = await stat(path).catch(() => undefined);
      return entry ? [{ name, path, takenAt: entry.mtimeMs, isFile: entry.isFile() }] : [];
    }),
  );
  return found.flat().sort((a, b) => a.takenAt - b.takenAt || a.name.localeCompare(b.name, "en", { numeric: true }));
}
