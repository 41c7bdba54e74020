// What `pi-drydock-acp` does for a person at a terminal. An editor gets serve.ts.

import { shortPath } from "../lib/base/paths.ts";
import { manifest } from "../lib/host/package.ts";
import { logPath } from "./log.ts";
import { setUp } from "./setup.ts";

export async function main(args: string[]): Promise<void> {
  if (args.includes("--help") || args.includes("-h")) {
    console.log(`Usage: pi-drydock-acp [option]

pi with pi-drydock, for an editor: it speaks the Agent Client Protocol on stdin and stdout.

  --setup            Log in to a model provider, with pi's own login
  --max-turns N      Stop each prompt after N answers of the model
  --options-by-kind  Offer choices in turn, for an editor that does not show their names
  --version          Print the version
  --help             Print this

Diagnostics go to ${shortPath(logPath())}.`);
  } else if (args.includes("--setup")) await setUp();
  else console.log(manifest.version);
}
