// Takes stdin and stdout away from the rest of this process, so that nothing that an extension prints or spawns can
// reach the editor or eat its messages. Node cannot move a descriptor, so two `cat`s hold the real ones.
import { spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { Writable } from "node:stream";

/** When our side closes, even by SIGKILL, the second `cat` passes on what is left, and the group ends. */
const RELAY = "exec 5<&0; cat <&5 >&3 & exec 3>&-; cat <&4; kill 0";

/** @returns {import("../acp/serve.ts").Wire} */
export function takeStdio() {
  if (process.platform === "win32") return sharedStdio();
  const env = { PATH: `${process.env.PATH}:/usr/bin:/bin` };
  const relay = spawn("/bin/sh", ["-c", RELAY], { stdio: [0, 1, 2, "pipe", "pipe"], detached: true, env });
  // A file opens on the lowest free descriptor.
  for (const descriptor of [0, 1]) {
    closeSync(descriptor);
    openSync("/dev/null", "r+");
  }
  return {
    input: /** @type {import("node:stream").Readable} */ (relay.stdio[3]),
    output: /** @type {import("node:stream").Writable} */ (relay.stdio[4]),
    closed: new Promise((resolve) => relay.on("exit", resolve)),
  };
}

/**
 * Windows has no `sh`, so there only what is written through `process.stdout` can be kept from the editor.
 * @returns {import("../acp/serve.ts").Wire}
 */
function sharedStdio() {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  const output = new Writable({ write: (chunk, _encoding, done) => void write(chunk, done) });
  return { input: process.stdin, output, closed: new Promise((resolve) => output.on("close", resolve)) };
}
