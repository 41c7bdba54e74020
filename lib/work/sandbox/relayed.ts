// A way in to a confined server that has no network. The two halves are lib/work/process/relay-*.mjs.
import { readFileSync } from "node:fs";
import { singleQuoted } from "../../base/shell/quote.ts";
import { scriptRunnerWords } from "../../host/runtime.ts";

/** Only the relay gets the keeper's channel, and it takes none of the server's options for Node. */
const START = `NODE_OPTIONS= ${scriptRunnerWords().map(singleQuoted).join(" ")} --input-type=module --eval "$1" </dev/null &
unset NODE_CHANNEL_FD NODE_CHANNEL_SERIALIZATION_MODE; shift; exec "$@" 3>&-`;

/** The words of a command that has the relay beside it. The relay goes in as text, because the sandbox may hide this package. */
export function withRelay(words: string[]): string[] {
  const relay = readFileSync(new URL("../process/relay-inside.mjs", import.meta.url), "utf8");
  return ["/bin/sh", "-c", START, "sh", relay, ...words];
}
