// Runs one detached command, keeps its log capped and records its end, with no pi running. It leads the session
// that the command runs in. Plain JavaScript, because Node strips no types under node_modules.
import { spawn } from "node:child_process";
import { renameSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { drain } from "./drain.mjs";
import { Hider } from "./hide.mjs";
import { CappedLog } from "./log.mjs";
import { MARKS } from "./marks.mjs";
import { Pipes, withOneStream } from "./pipes.mjs";
import { relayPorts } from "./relay-outside.mjs";
import { Screen } from "./screen.mjs";
import { endTrees, identify, isAlive, SERVER_GRACE_MS, treeMembers } from "./tree.mjs";

/** @import { KeeperInput, Status } from "./detached.ts" */

const POLL_MS = 1000;
const STATUS_BYTES = 1024;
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
  mark,
  relay,
  status: statusPath,
} = /** @type {KeeperInput} */ (await json(process.stdin));
const log = new CappedLog(logPath, cap);
/** @type {Status} */
const status = { dropped: 0 };
const hider = new Hider(secrets, mask);
// The keeper has no guard, and the log's readers would not know the rest of a token that was half overwritten.
const screen = new Screen((line) =>
  line.replace(/\w{20,}/g, (word) => (/\d/.test(word) ? "*".repeat(word.length) : word)),
);
let isSaved = false;

/** @returns {void} */
function save() {
  // The padding keeps room for a full disk, where only the file that exists can be written.
  const text = JSON.stringify(status).padEnd(STATUS_BYTES);
  isSaved =
    succeeds(() => {
      writeFileSync(`${statusPath}.new`, text, { mode: 0o600 });
      renameSync(`${statusPath}.new`, statusPath);
    }) || succeeds(() => writeFileSync(statusPath, text, { flag: "r+" }));
}

/** @type {(write: () => void) => boolean} A full disk or a removed folder must not end the command. */
function succeeds(write) {
  try {
    write();
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {Buffer | string} text
 * @returns {void}
 */
function appendToLog(text) {
  log.write(text);
  const now = { dropped: log.dropped, logFailure: log.failure?.message, logStopped: log.gap > 0 || undefined };
  if (now.dropped === status.dropped && now.logFailure === status.logFailure && now.logStopped === status.logStopped)
    return;
  Object.assign(status, now);
  save();
}

/** @type {(chunk: Buffer) => void} */
function show(chunk) {
  const { back, bytes } = screen.write(chunk);
  log.takeBack(back);
  appendToLog(bytes);
}

/** @returns {number[]} What the command left running, daemons included. */
function leftovers() {
  return treeMembers([process.pid, mark])
    .filter((it) => it.pid !== process.pid && isAlive(it))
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
setInterval(() => {
  if (log.gap > 0) appendToLog("");
  if (!isSaved) save();
}, POLL_MS);
const pipe = new Pipes(() => mark, 1).take();
const [file, words] = pipe ? [program, args] : withOneStream(program, args);
const channel = relay ? "ipc" : "ignore";
// The marks of the commands that pi itself runs under are left out, because the server outlives those too.
const child = spawn(file, words, {
  cwd,
  env: { ...env, [MARKS]: mark },
  stdio: pipe?.stdio("pipe", channel) ?? ["pipe", "pipe", "pipe", channel],
});
pipe?.release();
const streams = [pipe?.output, child.stdout, child.stderr].filter((it) => !!it);
if (relay) {
  status.relayed = {};
  relayPorts(child, (ports) => {
    status.relayed = ports;
    save();
  });
}
for (const stream of streams) stream.on("data", (chunk) => show(hider.take(chunk)));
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
  await drain(streams);
  await endTrees([...leftovers(), mark], SERVER_GRACE_MS);
}
for (let wait = 20; leftovers().length > 0; wait = Math.min(wait * 2, POLL_MS)) await sleep(wait);
await drain(streams);
show(hider.rest());
appendToLog(screen.rest());
status.code = code;
save();
process.exit(0);
