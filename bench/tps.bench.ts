// What the live speed meter adds to a long stream. Runs that follow each other differ by three times the limit, so
// pis with and without the meter get the same tokens at the same moments, and a control shows what noise is left.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Home, makeHome, PACKAGE, PI, skipWelcome } from "../scripts/scripted/home.ts";
import { excess, type Figure, ratio } from "./support/figure.ts";

const TOKENS = 20_000;
/** A real model's pace. The meter works by the clock, so a rushed stream would hide most of its cost. */
const TOKENS_A_SECOND = 200;
/** Of each kind. Processes differ by a little, however alike they are started. */
const COPIES = 2;
/** With more noise than the limit itself, the run cannot tell. */
const MAX_NOISE_PERCENT = 5;

interface Cpu {
  before: number;
  stream: number;
}

interface Pi {
  shown(): string;
  stop(): unknown;
}

/** Starts pi on one prompt. */
type Start = (home: Home, args: string[]) => Pi;

export default async function tps(): Promise<Figure[]> {
  return [...(await compare("in the terminal", inTerminal)), ...(await compare("over RPC", overRpc))];
}

async function compare(where: string, start: Start): Promise<Figure[]> {
  const metered = Array.from({ length: 2 * COPIES }, (_, at) => at % 2 === 0);
  const runs = await sideBySide(start, metered);
  const [live, plain] = [runs.filter((_, at) => metered[at]), runs.filter((_, at) => !metered[at])];
  const mean = (some: Cpu[], part: keyof Cpu): number => some.reduce((sum, cpu) => sum + cpu[part], 0) / some.length;
  const spread = (some: Cpu[]): number => {
    const times = some.map(({ stream }) => stream);
    return 100 * (Math.max(...times) / Math.min(...times) - 1);
  };
  const listed = (some: Cpu[]): string => some.map(({ stream }) => stream.toFixed(0)).join(", ");
  return [
    ratio(`CPU of a 20,000-token stream ${where}`, mean(live, "stream"), mean(plain, "stream"), "ms", 1.05),
    {
      what: `Noise between like processes ${where}`,
      value: Math.max(spread(live), spread(plain)),
      unit: "%",
      limit: MAX_NOISE_PERCENT,
      from: `${listed(live)} ms with the meter; ${listed(plain)} ms without`,
    },
    excess(`Loading the meter at the first prompt ${where}`, mean(live, "before"), mean(plain, "before"), "ms"),
  ];
}

async function sideBySide(start: Start, metered: boolean[]): Promise<Cpu[]> {
  const waiting: ServerResponse[] = [];
  const server = createServer((request, response) => request.resume().on("end", () => waiting.push(response)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  // All have the dock, as a user with any other feature has.
  const without = [PI, "-e", join(import.meta.dirname, "support/run-cpu.mjs"), "-e", entry("usage"), "--no-session"];
  const runs = metered.map((meter) => {
    const home = makeHome(url);
    const file = join(home.path, "cpu");
    home.env.RUN_CPU_FILE = file;
    return { meter, home, file, pi: start(home, meter ? [...without, "-e", entry("tps")] : without) };
  });
  try {
    await waitFor(() => waiting.length === runs.length, "send its request");
    await stream(waiting, () => {
      if (runs.some(({ meter, pi }) => meter !== /~\S+ tok\/s/.test(pi.shown()))) {
        throw new Error("The live estimate must show in each pi with the meter, and in no other.");
      }
    });
    await waitFor(() => runs.every(({ file }) => existsSync(file)), "finish the stream");
    return runs.map(({ file }) => JSON.parse(readFileSync(file, "utf8")));
  } finally {
    for (const { pi } of runs) await pi.stop();
    server.close().closeAllConnections();
    for (const { home } of runs) home.remove();
  }
}

function entry(feature: string): string {
  return join(PACKAGE, "extensions", feature, "index.ts");
}

async function waitFor(check: () => boolean, what: string): Promise<void> {
  for (const deadline = Date.now() + 180_000; !check(); await sleep(50)) {
    if (Date.now() > deadline) throw new Error(`pi did not ${what} in three minutes.`);
  }
}

async function stream(responses: ServerResponse[], halfway: () => void): Promise<void> {
  const send = (choice: object, usage?: object): void => {
    const event = `data: ${JSON.stringify({ choices: [{ index: 0, ...choice }], usage })}\n\n`;
    // Whoever is woken first runs on a colder core, so they take turns.
    responses.push(responses.shift() as ServerResponse);
    for (const response of responses) response.write(event);
  };
  for (const response of responses) response.writeHead(200, { "content-type": "text/event-stream" });
  const start = performance.now();
  for (let token = 1; token <= TOKENS; token++) {
    const early = start + (token * 1000) / TOKENS_A_SECOND - performance.now();
    if (early > 0) await sleep(early);
    send({ delta: { content: token % 80 === 0 ? ".\n\n" : " the" } });
    if (token === TOKENS / 2) halfway();
  }
  send({ delta: {}, finish_reason: "stop" }, { prompt_tokens: 10, completion_tokens: TOKENS });
  for (const response of responses) response.end("data: [DONE]\n\n");
}

function inTerminal({ path, env }: Home, args: string[]): Pi {
  const tmux = (...words: string[]): string =>
    execFileSync("tmux", ["-S", join(path, "tmux"), "-f", "/dev/null", ...words], { env, encoding: "utf8" });
  skipWelcome(path);
  tmux("new-session", "-d", "-x", "80", "-y", "24", "-c", path, process.execPath, ...args, "go");
  return { shown: () => tmux("capture-pane", "-p"), stop: () => tmux("kill-server") };
}

function overRpc({ path, env }: Home, args: string[]): Pi {
  const pi = spawn(process.execPath, [...args, "--mode", "rpc"], { cwd: path, env });
  let status = "";
  pi.stdout.setEncoding("utf8").on("data", (text: string) => {
    status = text.match(/"statusText":"[^"]*"/)?.[0] ?? status;
  });
  pi.stdin.write(`${JSON.stringify({ type: "prompt", message: "go" })}\n`);
  return { shown: () => status, stop: () => pi.kill("SIGKILL") };
}
