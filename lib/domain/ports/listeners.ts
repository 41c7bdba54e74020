// Who listens on which TCP port: from /proc on Linux, from lsof on macOS.

import { shortPath } from "../../base/paths.ts";
import { oneLine } from "../../base/text.ts";
import type { Listener } from "./listener.ts";
import { fromLsof } from "./lsof.ts";
import { fromProc } from "./proc.ts";

/** One entry for each socket and process that holds it, by port. With `pids`, only theirs. */
export async function listeners(pids?: number[]): Promise<Listener[]> {
  if (process.platform !== "linux" && process.platform !== "darwin") {
    throw new Error(`Ports can be listed on Linux and macOS, not on ${process.platform}. On Windows, use WSL.`);
  }
  if (pids?.length === 0) return [];
  const found = process.platform === "linux" ? fromProc(pids) : await fromLsof(pids);
  return found.sort((a, b) => a.port - b.port || (a.pid ?? 0) - (b.pid ?? 0));
}

export function describeOwner({ pid, command, cwd }: Listener): string {
  if (pid === undefined) return "a process of another user or container";
  return `pid ${pid} (${oneLine(command ?? "", 160)})${cwd ? ` in ${oneLine(shortPath(cwd))}` : ""}`;
}
