// `pi-drydock-review`: one review, for CI and git hooks.
import { mkdirSync } from "node:fs";
import { lazy } from "../lib/base/lazy.ts";
import { messageOf, stripControls } from "../lib/base/text.ts";
import { manifest } from "../lib/host/package.ts";
import { setUpProcess } from "../lib/host/process.ts";
import { handleSignalsAndCrashes } from "../lib/host/signals.ts";
import { readOptions, USAGE } from "./options.ts";
import { print } from "./print.ts";
import { exitCodeOf, type Result } from "./result.ts";
import { reviewOnce } from "./run.ts";
import { withSession } from "./session.ts";

/** What bin/pi-drydock-review.mjs lends. Unless `exit` is called, the process ends with 2. */
export interface Launcher {
  releaseSignals(): void;
  exit(code: number): void;
}

export async function main(args: string[], launcher: Launcher): Promise<void> {
  const { signal } = handleSignalsAndCrashes();
  launcher.releaseSignals();
  const code = await run(args, signal).catch(async (error) => {
    await complain(messageOf(error));
    return 2;
  });
  launcher.exit(code);
}

async function run(args: string[], signal: AbortSignal): Promise<number> {
  const options = readOptions(args);
  if (typeof options === "string") {
    await print(options === "help" ? USAGE : `${manifest.version}\n`);
    return 0;
  }
  const { request, format, failOn, out } = options;
  if (out) makeOutFolder(out);
  const result = await setUpProcess()
    .then(() => withSession(request.model, (dock) => reviewOnce(dock, request, signal)))
    .catch((error): Result => ({ text: "", error: messageOf(error) }));
  const { render, writeAllFormats } = await lazy(() => import("./output.ts"));
  await print(render(result, format));
  if (result.error) await complain(result.error);
  if (out) await writeAllFormats(result, out);
  return signal.aborted ? 2 : exitCodeOf(result, failOn);
}

/** Before the review, so that a wrong path costs no tokens. */
function makeOutFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
  } catch (cause) {
    throw new Error(`--out ${folder} cannot be made a folder (${messageOf(cause)}). Name another.`, { cause });
  }
}

function complain(problem: string): Promise<unknown> {
  return new Promise((written) => process.stderr.write(`pi-drydock-review: ${stripControls(problem)}\n`, written));
}
