import { execFile } from "node:child_process";
import { oneLine } from "../../base/text.ts";
import type { Listener } from "./listener.ts";

const TIMEOUT_MS = 15_000;

/** Both programs exit with 1 and no complaint when nothing matches. */
function run(program: string, args: string[]): Promise<string> {
  const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
  return new Promise((resolve, reject) => {
    execFile(program, args, { env, timeout: TIMEOUT_MS, maxBuffer: 64 << 20 }, (error, stdout, stderr) => {
      if (!error || (error.code === 1 && stderr === "")) resolve(stdout);
      else if (error.code === "ENOENT")
        reject(new Error(`${program} is not installed. Install it to list ports.`, { cause: error }));
      else reject(new Error(`${program} could not list ports: ${oneLine(stderr || error.message)}`, { cause: error }));
    });
  });
}

/** The files in `lsof -F ptn` output. Each line is one field, named by its first letter. */
function files(output: string): { pid: number; type: string; name: string }[] {
  let pid = 0;
  let type = "";
  return output.split("\n").flatMap((line) => {
    if (line[0] === "p") pid = Number(line.slice(1));
    if (line[0] === "t") type = line.slice(1);
    return line[0] === "n" ? [{ pid, type, name: line.slice(1) }] : [];
  });
}

export function parseLsof(output: string): Listener[] {
  const found = files(output).flatMap(({ pid, type, name }) => {
    const [, host, port] = name.match(/^\[?(.*?)\]?:(\d+)$/) ?? [];
    if (!host) return [];
    const everywhere = type === "IPv6" ? "::" : "0.0.0.0";
    return [{ port: Number(port), address: host === "*" ? everywhere : host, pid }];
  });
  return [...new Map(found.map((it) => [JSON.stringify(it), it])).values()];
}

export async function fromLsof(pids?: number[]): Promise<Listener[]> {
  const all = parseLsof(await run("lsof", ["-nPw", "-iTCP", "-sTCP:LISTEN", "-Fptn"]));
  const found = all.filter(({ pid }) => !pids || pids.includes(pid as number));
  if (found.length === 0) return [];
  const list = [...new Set(found.map(({ pid }) => pid))].join(",");
  const [folders, table] = await Promise.all([
    run("lsof", ["-nPw", "-a", "-p", list, "-d", "cwd", "-Fpn"]).then(files),
    run("ps", ["-ww", "-o", "pid=,command=", "-p", list]),
  ]);
  const commands = new Map([...table.matchAll(/^ *(\d+) +(.*)/gm)].map(([, pid, command]) => [Number(pid), command]));
  return found.map((it) => ({
    ...it,
    command: commands.get(it.pid as number),
    cwd: folders.find(({ pid }) => pid === it.pid)?.name,
  }));
}
