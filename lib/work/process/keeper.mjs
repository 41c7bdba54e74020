// Runs one detached command, keeps its log capped and records its end, with no pi running. It leads the session
// that the command runs in. Plain JavaScript, because Node strips no types under node_modules.
import { spawn } from "node:child_process";
import { renameSync, statSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { drain } from "./drain.mjs";
import { Hider } from "./hide.mjs";
import { CappedLog } from "./log.mjs";
import { relayPorts } from "./relay-outside.mjs";
import { endTrees, identify, isAlive, processes, SERVER_GRACE_MS } from "./tree.mjs";

/** @import { ChildProcessWithoutNullStreams } from "node:child_process" */
/** @import { KeeperInput, Status } from "./detached.ts" */

const POLL_MS = 1000;
/** Node may report the command's exit ahead of the TERM that ended it and reached the keeper at the same moment. */
const SIGNAL_LAG_MS = 100;

const {
  program,
  args,
  cwd,
  env,
  log: logPath,
  cap,
  secrets,
  mask,
  relay,
  status: statusPath,
} = /** @type {KeeperInput} */ (await json(process.stdin));
const log = new CappedLog(logPath, cap);
/** @type {Status} */
const status = { dropped: 0 };
let written = 0;

/** @returns {void} */
function save() {
  try {
    writeFileSync(`${statusPath}.new`, JSON.stringify(status), { mode: 0o600 });
    renameSync(`${statusPath}.new`, statusPath);
  } catch {
    // A full disk or a removed folder must not end the command.
  }
}

/**
 * @param {Buffer} chunk
 * @returns {void}
 */
function appendToLog(chunk) {
  if (status.logFailure) return;
  log.write(chunk);
  written += chunk.length;
  const size = written > cap ? statSync(logPath, { throwIfNoEntry: false })?.size : undefined;
  if (log.failure) status.logFailure = log.failure.message;
  else if (size !== undefined && written - size !== status.dropped) status.dropped = written - size;
  else return;
  save();
}

/** @returns {number[]} What the command left running. */
function leftovers() {
  return processes()
    .filter((it) => it.session === process.pid && it.pid !== process.pid && isAlive(it))
    .map(({ pid }) => pid);
}

// These signals go to the whole group. The keeper ignores them so that it can log the command's last output, and exits
// after the command.
let stopping = false;
for (const name of ["SIGINT", "SIGHUP"]) process.on(name, () => {});
process.on("SIGTERM", () => {
  stopping = true;
});

log.write("");
const child = /** @type {ChildProcessWithoutNullStreams} */ (
  spawn(program, args, { cwd, env, stdio: ["pipe", "pipe", "pipe", relay ? "ipc" : "ignore"] })
);
if (relay) {
  status.relayed = {};
  relayPorts(child, (ports) => {
    status.relayed = ports;
    save();
  });
}
const hiders = [child.stdout, child.stderr].map((stream) => {
  const hider = new Hider(secrets, mask);
  stream.on("data", (chunk) => appendToLog(hider.take(chunk)));
  return hider;
});
status.command = child.pid === undefined ? undefined : identify(child.pid);
save();

/** @type {number} */
const code = await new Promise((resolve) => {
  child.once("exit", (code, signal) => resolve(code ?? 128 + constants.signals[signal ?? "SIGKILL"]));
  child.once("error", (error) => {
    appendToLog(Buffer.from(`Could not start ${program} in ${cwd}: ${error.message}\n`));
    resolve(127);
  });
});
if (code !== 0 && !stopping && leftovers().length > 0) await sleep(SIGNAL_LAG_MS);
// `server &` exits with 0 and leaves the server running, which is fine. After a failure the leftovers are ended,
// because they would only hold the port. During a stop they have had their TERM, and a second one could end their saving.
if (code !== 0 && !stopping) {
  await drain([child.stdout, child.stderr]);
  await endTrees(leftovers(), SERVER_GRACE_MS);
}
for (let wait = 20; leftovers().length > 0; wait = Math.min(wait * 2, POLL_MS)) await sleep(wait);
await drain([child.stdout, child.stderr]);
for (const hider of hiders) appendToLog(hider.rest());
status.code = code;
save();
process.exit(0);
