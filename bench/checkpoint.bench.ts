// What a checkpoint adds to a command and to an edit, what it stores, and how that grows with the repository.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { RpcClient } from "@earendil-works/pi-coding-agent";
import type { Home } from "../scripts/scripted/home.ts";
import { call, type ModelRequest, type Reply } from "../scripts/scripted/model.ts";
import { alternate, type Figure, median, ratio } from "./support/figure.ts";
import { makeLargeRepo } from "./support/large-repo.ts";
import { measurePi, withHomes, withOpenPi } from "./support/pi.ts";

const DIRTY = 50;
const ROUNDS = 21;
const STARTS = 3;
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

export default function checkpoint(): Promise<Figure[]> {
  const timed = timedModel();
  return withHomes(timed.model, async ({ ours, stock: off }) => {
    const settings = (home: Home): string => join(home.path, ".pi/agent/settings.json");
    const same = JSON.parse(readFileSync(settings(ours), "utf8"));
    writeFileSync(settings(off), JSON.stringify({ ...same, drydock: { undo: { enabled: false } } }));
    const [small = "", large = ""] = [10_000, 100_000].map((size) =>
      makeLargeRepo(ours, join(ours.path, `project-${size}`), files(size, "one"), files(DIRTY, "dirty")),
    );
    const inUse = await withOpenPi(ours, small, (inSmall) =>
      withOpenPi(ours, large, (inLarge) =>
        withOpenPi(off, small, (without) => figuresInUse(timed, ours, small, { inSmall, inLarge, without })),
      ),
    );
    return [...inUse, ...(await figuresAtStart(timed, [ours, off], [small, large]))];
  });
}

type Pis = Record<"inSmall" | "inLarge" | "without", RpcClient>;

async function figuresInUse(timed: Timed, home: Home, cwd: string, pis: Pis): Promise<Figure[]> {
  const { inSmall, inLarge, without } = pis;
  const status = async (): Promise<number> => {
    const start = performance.now();
    execFileSync("git", ["status"], { cwd, env: home.env });
    return performance.now() - start;
  };
  const stored = new Map<RpcClient, number>();
  const run = (pi: RpcClient, prompt: string) => async (): Promise<number> => {
    const before = storedBytes(home);
    await pi.promptAndWait(prompt, undefined, 300_000);
    if (prompt === "command") stored.set(pi, (stored.get(pi) ?? 0) + storedBytes(home) - before);
    return timed.ms;
  };
  for (const pi of [inSmall, inLarge]) await run(pi, "nothing")();
  const [idle, firstCopy] = [await checkpointEntries(inSmall), storedBytes(home)];
  // Apart from the edits, so that the pi with checkpoints has no change of the other's to take in before its command.
  const commands = [run(inSmall, "command"), run(without, "nothing"), status, run(inLarge, "command")];
  const [command = 0, bare = 0, plain = 0, largeCommand = 0] = (await alternate(ROUNDS, ...commands)).map(median);
  const [edit = 0, editOff = 0] = (await alternate(ROUNDS, run(inSmall, "edit"), run(without, "edit"))).map(median);
  if ((await checkpointEntries(inSmall)) !== 2 * (ROUNDS + 1)) throw new Error("Some changes were not recorded.");
  const [kb = 0, largeKb = 0] = [inSmall, inLarge].map((pi) => (firstCopy + (stored.get(pi) ?? 0)) / 1024);
  const changedKb = ((DIRTY + 2 * (ROUNDS + 1)) * TEXT.length) / 1024;
  return [
    { what: "Checkpoints of a run that changes nothing", value: idle, unit: "", limit: 0, from: "`true`" },
    ratio("Added to a command in 10,000 files, against `git status`", command - bare, plain, "ms", 2.5),
    ratio("An edit, against one with checkpoints off", edit, editOff, "ms", 1.5),
    ratio("Stored, against the changed files before and after", kb, changedKb, "KB", 1.1),
    ratio("Stored, 100,000 files against 10,000", largeKb, kb, "KB", 1.1),
    ratio("Added to a command, 100,000 files against 10,000", largeCommand - bare, command - bare, "ms", 10),
  ];
}

/** A conversation's first command lists the files, and has the peak of memory. */
async function figuresAtStart(timed: Timed, homes: Home[], repositories: string[]): Promise<Figure[]> {
  const start = (home: Home, cwd: string) => async (): Promise<{ ms: number; mb: number }> => {
    const { memoryMb } = await measurePi(home, cwd, "command");
    return { ms: timed.ms, mb: memoryMb };
  };
  const rounds = await alternate(STARTS, ...repositories.flatMap((cwd) => homes.map((home) => start(home, cwd))));
  const added = (key: "ms" | "mb"): [number, number] => {
    const [small = 0, smallOff = 0, large = 0, largeOff = 0] = rounds.map((all) => median(all.map((it) => it[key])));
    return [large - largeOff, small - smallOff];
  };
  return [
    ratio("Added to the first command, 100,000 files against 10,000", ...added("ms"), "ms", 10),
    ratio("Added peak memory, 100,000 files against 10,000", ...added("mb"), "MB", 10),
  ];
}
