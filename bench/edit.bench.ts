// Our edit beside pi's own, each from the arguments to the written file and its diff.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createEditTool } from "@earendil-works/pi-coding-agent";
import type { EditRequest } from "../extensions/edit/arguments.ts";
import { runEdit } from "../extensions/edit/run.ts";
import { alternate, type Figure, median, ratio } from "./support/figure.ts";

/** Ten times the size may take twice as long a byte, which leaves room for caches. Quadratic would be 100. */
const GROWTH_LIMIT = 20;

function source(mb: number): string {
  const rows = Array.from({ length: mb * 11_500 }, (_, n) => `  const value${n} = compute(${n}, "name");\n`).join("");
  return `${rows}  say(“target”);  \n  done();\n${rows}`;
}

const KINDS = [
  { name: "Exact", oldText: "say(“target”);", applies: true, limit: 1 },
  { name: "Loose", oldText: 'say("target");\n  done();', applies: true },
  { name: "Not found", oldText: "say(“absent”);\n  done();", applies: false },
];

export default async function edit(): Promise<Figure[]> {
  const cwd = mkdtempSync(join(tmpdir(), "drydock-edit-"));
  // The lock is kept in DATA, which must not be the real one.
  const outerAgentDir = process.env.PI_CODING_AGENT_DIR;
  process.env.PI_CODING_AGENT_DIR = join(cwd, "data");
  const builtIn = createEditTool(cwd);
  type Run = (request: EditRequest) => Promise<unknown>;
  const ours: Run = (request) => runEdit(request, cwd);
  const pis: Run = (request) => builtIn.execute("id", request);
  const timed = (run: Run, text: string, oldText: string, applies: boolean) => async (): Promise<number> => {
    writeFileSync(join(cwd, "file"), text);
    const start = performance.now();
    const [{ status }] = await Promise.allSettled([run({ path: "file", edits: [{ oldText, newText: "changed();" }] })]);
    if ((status === "fulfilled") !== applies) throw new Error(`The edit of ${oldText.slice(0, 40)} was ${status}.`);
    return performance.now() - start;
  };
  const figures: Figure[] = [];
  try {
    for (const { name, oldText, applies, limit } of KINDS) {
      const subjects = [source(1), source(10)].flatMap((text) =>
        [ours, pis].map((run) => timed(run, text, oldText, applies)),
      );
      const [small = 0, piSmall = 0, large = 0, piLarge = 0] = (await alternate(7, ...subjects)).map(median);
      figures.push(
        ratio(`${name}, 1 MB, against pi`, small, piSmall, "ms", limit),
        ratio(`${name}, 10 MB, against pi`, large, piLarge, "ms", limit),
        ratio(`${name}, 10 MB against 1 MB`, large, small, "ms", GROWTH_LIMIT),
      );
    }
    // The worst case of a plain search: oldText grows with the file, and nearly matches everywhere.
    const repetitive = [1, 10].map((mb) =>
      timed(ours, "a".repeat(mb * 1e6), `${"a".repeat(mb * 1e3)}b${"a".repeat(mb * 1e3)}`, false),
    );
    const [small = 0, large = 0] = (await alternate(3, ...repetitive)).map(median);
    return [...figures, ratio("One repetitive line, 10 MB against 1 MB", large, small, "ms", GROWTH_LIMIT)];
  } finally {
    if (outerAgentDir === undefined) delete process.env.PI_CODING_AGENT_DIR;
    else process.env.PI_CODING_AGENT_DIR = outerAgentDir;
    rmSync(cwd, { recursive: true });
  }
}
