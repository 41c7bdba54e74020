// What a checkpoint adds to a command and to an edit, what it stores, and how that grows with the repository.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { RpcClient } from "@earendil-works/pi-coding-agent";
import { type Home, makeRepo } from "../scripts/scripted/home.ts";
import { call, type ModelRequest, type Reply } from "../scripts/scripted/model.ts";
import { alternate, type Figure, median, ratio } from "./support/figure.ts";
import { measurePi, withHomes, withOpenPi } from "./support/pi.ts";

const DIRTY = 50;
const ROUNDS = 31;
const TEXT = "export const value = compute(1, 2);\n".repeat(100);

const pathOf = (at: number): string => `src/${Math.floor(at / 100)}/${Math.floor(at / 10) % 10}/${at}.js`;
const files = (n: number, first: string): Record<string, string> =>
  Object.fromEntries(Array.from({ length: n }, (_, at) => [pathOf(at), `${first} ${at}\n${at < 1000 ? TEXT : ""}`]));

interface Timed {
  /** What the model's latest call took, from its answer to its next request. */
  ms: number;
  model(request: ModelRequest): Reply;
}

/** Each call changes a file that was clean, which is the dearer case: its content has to come out of git. */
function timedModel(): Timed {
  let [asked, next] = [0, DIRTY];
  const timed: Timed = {
    ms: 0,
    model({ last }) {
      timed.ms = performance.now() - asked;
      asked = performance.now();
      if (last === "nothing") return call("bash", { command: "true" });
      if (last === "command") return call("bash", { command: `echo x >> ${pathOf(next++)}` });
      if (last === "edit") return call("edit", { path: pathOf(next++), edits: [{ oldText: "one", newText: "two" }] });
      return { text: "ok" };
    },
  };
  return timed;
}

function storedBytes({ path }: Home): number {
  const folder = join(path, ".pi/checkpoints/v1/contents");
  return existsSync(folder) ? readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0) : 0;
}

async function checkpointEntries(pi: RpcClient): Promise<number> {
  const { entries } = await pi.getEntries();
  return entries.filter((entry) => entry.type === "custom" && entry.customType === "drydock:checkpoint").length;
}

type Measures = Record<"command" | "status" | "edit" | "editOff" | "first" | "memory" | "stored" | "idle", number>;

function measure(size: number, rounds: number): Promise<Measures> {
  const timed = timedModel();
  return withHomes(timed.model, async ({ ours, stock: off }) => {
    const settings = (home: Home): string => join(home.path, ".pi/agent/settings.json");
    const same = JSON.parse(readFileSync(settings(ours), "utf8"));
    writeFileSync(settings(off), JSON.stringify({ ...same, drydock: { undo: { enabled: false } } }));
    const cwd = makeRepo(join(ours.path, "project"), files(size, "one"), files(DIRTY, "dirty"));
    const status = async (): Promise<number> => {
      const start = performance.now();
      execFileSync("git", ["status"], { cwd, env: ours.env });
      return performance.now() - start;
    };
    const run = (pi: RpcClient, prompt: string) => async (): Promise<number> => {
      await pi.promptAndWait(prompt, undefined, 300_000);
      return timed.ms;
    };
    const times = await withOpenPi(ours, cwd, (on) =>
      withOpenPi(off, cwd, async (without) => {
        const first = (await run(on, "nothing")()) - (await run(without, "nothing")());
        const idle = await checkpointEntries(on);
        // Apart, so that the pi with checkpoints has no change of the other's to take in before its command.
        const commands = await alternate(rounds, run(on, "command"), run(without, "nothing"), status);
        const stored = storedBytes(ours);
        const edits = await alternate(rounds, run(on, "edit"), run(without, "edit"));
        if ((await checkpointEntries(on)) !== 2 * (rounds + 1)) throw new Error("Some changes were not recorded.");
        const [command = 0, bare = 0, plain = 0, edit = 0, editOff = 0] = [...commands, ...edits].map(median);
        return { command: command - bare, status: plain, edit, editOff, first, stored, idle };
      }),
    );
    const peaks = [await measurePi(ours, cwd, "command"), await measurePi(off, cwd, "command")];
    return { ...times, memory: (peaks[0]?.memoryMb ?? 0) - (peaks[1]?.memoryMb ?? 0) };
  });
}

export default async function checkpoint(): Promise<Figure[]> {
  const [small, large] = [await measure(10_000, ROUNDS), await measure(100_000, ROUNDS)];
  const changed = (DIRTY + 2 * (ROUNDS + 1)) * TEXT.length;
  return [
    { what: "Checkpoints of a run that changes nothing", value: small.idle, unit: "", limit: 0, from: "`true`" },
    ratio("Added to a command in 10,000 files, against `git status`", small.command, small.status, "ms", 2.5),
    ratio("An edit, against one with checkpoints off", small.edit, small.editOff, "ms", 1.5),
    ratio("Added to a conversation's first command, against `git status`", small.first, small.status, "ms"),
    ratio("Stored, against the changed files before and after", small.stored / 1024, changed / 1024, "KB", 1.1),
    ratio("Stored, 100,000 files against 10,000", large.stored / 1024, small.stored / 1024, "KB", 1.1),
    ratio("Added to a command, 100,000 files against 10,000", large.command, small.command, "ms", 10),
    ratio("Added to the first command, 100,000 files against 10,000", large.first, small.first, "ms", 10),
    ratio("Added peak memory, 100,000 files against 10,000", large.memory, small.memory, "MB", 10),
  ];
}
