// A snap in the real pi, from the model's call to its next request, beside a plain Playwright script.
import { execFile, execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { QUIET } from "../extensions/probe/browser.ts";
import { candidates } from "../extensions/probe/find-browser.ts";
import { findProgram } from "../lib/host/programs.ts";
import { withDescendants } from "../lib/work/process/tree.mjs";
import { makeRepo } from "../scripts/scripted/home.ts";
import { call, type Script } from "../scripts/scripted/model.ts";
import { startApp } from "../test/support/app.ts";
import { type Figure, median, ratio } from "./support/figure.ts";
import { measurePi, withHomes } from "./support/pi.ts";

const ROUNDS = 7;
const THINK_MS = 1500;
const SNAPS = { few: 10, many: 50 };

/** The resident memory of the browser below this process, in MB. */
function browserMemory(): number {
  const pids = withDescendants(({ pid }) => pid === process.pid).map(({ pid }) => pid);
  const rows = execFileSync("ps", ["-o", "rss=,args=", "-p", pids.join(",")], { encoding: "utf8" }).split("\n");
  return rows.filter((row) => /chrom|edge/i.test(row)).reduce((sum, row) => sum + Number.parseInt(row, 10), 0) / 1024;
}

export default async function probe(): Promise<Figure[]> {
  const installed = await Promise.all(candidates(process.platform, process.env, homedir()).map(findProgram));
  const browser = installed.find(Boolean);
  if (!browser) throw new Error("This benchmark needs Chrome, Chromium or Edge.");
  const app = await startApp();
  const plainScript = [join(import.meta.dirname, "support/plain-playwright.mjs"), browser, app.url, ...QUIET];
  let plan = { snaps: 0, route: "/", after: (_snap: number, _ms: number, _text: string): unknown => undefined };
  let calledAt = 0;
  const script: Script = async ({ turn, messages }) => {
    const text = messages.findLast(({ role }) => role === "tool")?.text ?? "";
    if (turn > 0 && !text.includes("(status 200)")) throw new Error(text);
    if (turn > 0) await plan.after(turn, performance.now() - calledAt, text);
    calledAt = performance.now();
    return turn < plan.snaps ? call("probe", { action: "snap", route: app.url + plan.route }) : "ok";
  };
  return withHomes(script, async ({ ours }) => {
    const cwd = makeRepo(join(ours.path, "project"), {});
    const models = JSON.parse(readFileSync(join(ours.agentDir, "models.json"), "utf8"));
    models.providers.scripted.models[0].input = ["text", "image"];
    writeFileSync(join(ours.agentDir, "models.json"), JSON.stringify(models));
    const run = (next: typeof plan, env = {}): Promise<unknown> => {
      plan = next;
      return measurePi({ ...ours, env: { ...ours.env, ...env } }, cwd, "--tools", "+probe", "go");
    };

    const [warm, plain]: [number[], number[]] = [[], []];
    const timeBoth = async (_snap: number, ms: number): Promise<void> => {
      warm.push(ms);
      // As while a model thinks. Opening the next tab must not slow the baseline.
      await sleep(THINK_MS);
      const start = performance.now();
      await promisify(execFile)(process.execPath, plainScript, { env: ours.env });
      plain.push(performance.now() - start);
    };
    await run({ snaps: ROUNDS + 1, route: "/", after: timeBoth });

    let bytes = 0;
    await run({ snaps: 1, route: "/flood", after: (_snap, _ms, text) => (bytes = Buffer.byteLength(text)) });

    const resident: number[] = [];
    const liveHeap = async (snaps: number): Promise<number> => {
      const NODE_OPTIONS = `--expose-gc --import "${join(import.meta.dirname, "support/live-heap.mjs")}"`;
      await run({ snaps, route: "/", after: (snap) => (resident[snap] = browserMemory()) }, { NODE_OPTIONS });
      return Number(readFileSync(join(cwd, "live-heap"), "utf8"));
    };
    const [few, many] = [await liveHeap(SNAPS.few), await liveHeap(SNAPS.many)];
    const around = (snap: number): number => median(resident.slice(snap - 4, snap + 1));
    return [
      ratio("A warm snap against a plain script", median(warm.slice(1)), median(plain.slice(1)), "ms", 0.6),
      ratio("The first snap against a plain script", warm[0] ?? 0, median(plain.slice(1)), "ms"),
      ratio("pi's live heap at 50 snaps against 10", many, few, "MB", 1.15),
      ratio("The browser's memory at 50 snaps against 10", around(SNAPS.many), around(SNAPS.few), "MB", 1.15),
      { what: "Text for 5,000 console errors", value: bytes / 1000, unit: " KB", limit: 8, from: `${bytes} bytes` },
    ];
  }).finally(app.stop);
}
