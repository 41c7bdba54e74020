// Plain JavaScript, because the keeper of a detached process runs it without pi's TypeScript loader.

/** @import { Readable } from "node:stream" */

/** How long a silence ends the reading: before any output has come after the exit, and once some has. */
const SILENCE_MS = { first: 100, later: 300 };
export const MAX_DRAIN_MS = 5000;

/**
 * Call it when a process has exited. Something that it started may still hold its pipes: a filter such as
 * `exec > >(tee log)`, whose output is wanted, or a server, which never ends. So this waits while output flows.
 * @param {Readable[]} pipes They must have a `data` listener.
 * @param {() => boolean} isWanted Once it says no, more output does not prolong the wait.
 * @returns {Promise<"closed" | "silent" | "flowing">} The state of the pipes when the wait ended.
 */
export function drain(pipes, isWanted = () => true) {
  if (pipes.every((pipe) => pipe.closed)) return Promise.resolve("closed");
  const deadline = Date.now() + MAX_DRAIN_MS;
  return new Promise((resolve) => {
    let chunks = 0;
    let timer = waitForSilence(SILENCE_MS.first);
    for (const pipe of pipes) pipe.on("data", onData).on("close", onClose);

    /**
     * @param {number} ms
     * @returns {NodeJS.Timeout}
     */
    function waitForSilence(ms) {
      const before = chunks;
      // The immediate lets one more round of reads through if the timer fired late on a busy event loop.
      return setTimeout(() => setImmediate(() => chunks === before && finish("silent")), ms);
    }
    /** @returns {void} */
    function onData() {
      if (!isWanted()) return;
      chunks++;
      clearTimeout(timer);
      if (Date.now() < deadline) timer = waitForSilence(SILENCE_MS.later);
      else finish("flowing");
    }
    /** @returns {void} */
    function onClose() {
      if (pipes.every((pipe) => pipe.closed)) finish("closed");
    }
    /**
     * @param {"closed" | "silent" | "flowing"} state
     * @returns {void}
     */
    function finish(state) {
      clearTimeout(timer);
      for (const pipe of pipes) pipe.off("data", onData).off("close", onClose);
      resolve(state);
    }
  });
}
