// `pi-drydock-eval`: measures what a model does with our prompts.

import { messageOf, stripControls } from "../lib/base/text.ts";
import { setUpProcess } from "../lib/host/process.ts";
import { handleSignalsAndCrashes } from "../lib/host/signals.ts";
import { evaluate } from "./evaluate.ts";
import { describeMined, mine } from "./mine/mine.ts";
import { readOptions, USAGE } from "./options.ts";

/** Exits with 0 when every trial was scored, 1 when some are left or no case was mined, and 2 when nothing could start. */
export async function main(args: string[]): Promise<void> {
  const stopper = handleSignalsAndCrashes();
  const { signal } = stopper;
  // The run also stops when its output is closed, as by `| head` or a closed terminal.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => stopper.abort());
  try {
    const options = readOptions(args);
    if (!options) return console.log(USAGE);
    if (options.suite === "mine") {
      const mined = await mine(options, signal, process.stderr);
      console.log(stripControls(describeMined(mined, options.out)));
      process.exitCode = mined.cases.length > 0 ? 0 : 1;
      return;
    }
    await setUpProcess();
    const { report, markdown, folder } = await evaluate(options, signal, process.stderr);
    console.log(`${markdown}\nSaved in ${folder}: report.json, report.md`);
    process.exitCode = report.complete ? 0 : 1;
  } catch (error) {
    console.error(`pi-drydock-eval: ${stripControls(messageOf(error))}`);
    process.exitCode = 2;
  }
}
