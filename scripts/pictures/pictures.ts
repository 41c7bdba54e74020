// Writes docs/images/*.svg: it follows the tutorial in the real pi, and takes each picture where the page shows it.
import { tmpdir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { openTutorial } from "../demo/tutorial-sample.ts";
import { PACKAGE, writeFiles } from "../scripted/home.ts";
import { type Run, readScreen } from "./ansi.ts";
import { COLUMNS, followTutorial } from "./follow.ts";
import { drawScreen } from "./svg.ts";

/** The widget of a run that has just ended takes a moment to go. */
const SETTLE_MS = 1500;

/** A picture starts `above` the last row that matches `from`, which leaves out what earlier steps printed. */
const PICTURES: Record<string, { title: string; from: RegExp; above?: number }> = {
  review: { title: "/swarm review", from: /^ Review: / },
  picker: { title: "/swarm", from: /^ 2\. high/ },
  diff: { title: "/diff", from: /changed 2 files/ },
  approval: { title: "An approval in Auto", from: /^ Run the tests/, above: 1 },
  ship: { title: "/ship", from: /^ Shipped / },
};

function crop(runs: Run[], from: RegExp, above = 0): Run[] {
  const lines: string[] = [];
  for (const { row, text } of runs) lines[row] = (lines[row] ?? "") + text;
  const top = lines.findLastIndex((line) => from.test(line)) - above;
  if (top < 0) throw new Error(`No row matches ${from}. Bring PICTURES up to this screen:\n${lines.join("\n")}`);
  const shown = lines.slice(top).join("\n");
  if ([tmpdir(), PACKAGE, "drydock-home-"].some((path) => shown.includes(path))) {
    throw new Error(`A picture must show no path of this machine:\n${shown}`);
  }
  return runs.filter(({ row }) => row >= top).map((run) => ({ ...run, row: run.row - top }));
}

const files: Record<string, string> = {};
const tutorial = await openTutorial({ theme: "dark" });
try {
  await followTutorial(tutorial, async ({ kind, text: name }, terminal) => {
    if (kind !== "picture") return;
    const picture = PICTURES[name];
    if (!picture) throw new Error(`The tutorial shows ${name}.svg. Add it to PICTURES.`);
    await sleep(SETTLE_MS);
    const runs = crop(readScreen(terminal.capture()), picture.from, picture.above);
    files[`docs/images/${name}.svg`] = drawScreen(runs, COLUMNS, `${picture.title} · real screen, scripted model`);
  });
} finally {
  tutorial.close();
}
writeFiles(PACKAGE, files);
console.log(`Wrote ${Object.keys(files).join(", ")}.`);
