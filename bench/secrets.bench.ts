// What the guard for secrets costs. It cannot be switched off, so its work for a review is timed again by itself.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { SecretGuard } from "../lib/work/secrets/guard.ts";
import { makeRepo } from "../scripts/scripted/home.ts";
import { call } from "../scripts/scripted/model.ts";
import { manyFiles } from "./support/change.ts";
import { alternate, type Figure, median, ratio } from "./support/figure.ts";
import { measurePi, withHomes } from "./support/pi.ts";

/** Each is repeated on one line. All but the first start a pattern again and again, and never finish it. */
const PIECES = [
  "let a=f(b,1);",
  "a1B2",
  "token=",
  "a://b:",
  "xoxb-1-",
  "-----BEGIN PRIVATE KEY-----",
  "curl ",
  "eyJ.",
  " ",
];
const ENV = Array.from({ length: 20 }, (_, n) => `SERVICE${n}_TOKEN=made-up-${n}-7f3a9c\n`).join("");

function review(): Promise<Figure> {
  const messages = new Set<string>();
  return withHomes(
    ({ first }) => {
      messages.add(first);
      return call("submit", { findings: [] });
    },
    async ({ ours }) => {
      const cwd = makeRepo(join(ours.path, "project"), manyFiles(2000, "before"), {
        ...manyFiles(2000, "after"),
        ".env": ENV,
      });
      const file = join(ours.path, "messages.json");
      const guardAlone = async (): Promise<number> => {
        writeFileSync(file, JSON.stringify([...messages]));
        const script = join(import.meta.dirname, "support", "run-guard.ts");
        return Number(execFileSync(process.execPath, [script, cwd, file], { env: ours.env, encoding: "utf8" }));
      };
      const typing = (command: string) => async (): Promise<number> => (await measurePi(ours, cwd, command)).ms;
      const times = await alternate(5, typing("/drydock"), typing("/swarm review --fresh"), guardAlone);
      const [start = 0, whole = 0, guard = 0] = times.map(median);
      return ratio(
        "A review of 2,000 files, against it without the guard",
        whole - start,
        whole - start - guard,
        "ms",
        1.1,
      );
    },
  );
}

async function growth(): Promise<Figure> {
  const timed = (piece: string, bytes: number) => async (): Promise<number> => {
    const text = Buffer.alloc(bytes, piece).toString();
    const startedAt = performance.now();
    new SecretGuard([{ name: "A", value: "made-up-7f3a9c" }]).mask(text);
    return performance.now() - startedAt;
  };
  const figures: Figure[] = [];
  for (const piece of PIECES) {
    const [large = 0, small = 0] = (await alternate(3, timed(piece, 10 << 20), timed(piece, 1 << 20))).map(median);
    figures.push(ratio(`One line of 10 MB against 1 MB, at worst (${JSON.stringify(piece)})`, large, small, "ms", 20));
  }
  return figures.reduce((worst, it) => (it.value > worst.value ? it : worst));
}

export default async function secrets(): Promise<Figure[]> {
  return [await review(), await growth()];
}
