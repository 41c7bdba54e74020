// Asking the desktop's own programs where things are.
import { execFile } from "node:child_process";
import { release } from "node:os";

const TIMEOUT_MS = 5000;

export type System = NodeJS.Platform | "wsl";

export function thisSystem(): System {
  const wsl = process.platform === "linux" && (process.env.WSL_DISTRO_NAME || /microsoft/i.test(release()));
  return wsl ? "wsl" : process.platform;
}

/** A program's output, or nothing if it is missing, fails or hangs: each caller has somewhere else to look. */
export function programOutput(program: string, ...args: string[]): Promise<string | undefined> {
  return new Promise((done) => {
    // WSL cannot start a Windows program from a deep folder.
    const child = execFile(program, args, { cwd: "/", timeout: TIMEOUT_MS, windowsHide: true }, (error, output) =>
      done(error ? undefined : output.trim()),
    );
    child.stdin?.end();
  });
}

/** The paths that a PowerShell expression gives, as this process names them. */
export async function windowsPaths(expression: string, system: System): Promise<string[]> {
  const script = `[Console]::OutputEncoding = [Text.Encoding]::UTF8; ${expression}`;
  const output = await programOutput("powershell.exe", "-NoProfile", "-NonInteractive", "-Command", script);
  const paths = output ? output.split(/\r?\n/) : [];
  if (system !== "wsl") return paths;
  const found: string[] = [];
  for (const path of paths) found.push((await programOutput("wslpath", "-u", path)) ?? path);
  return found;
}
