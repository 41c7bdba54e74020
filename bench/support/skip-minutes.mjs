// Preloaded into a pi: a pause of exactly one minute ends at once, and the clock moves on by that minute.
import { syncBuiltinESMExports } from "node:module";
import timers from "node:timers/promises";

const MINUTE_MS = 60_000;
const [now, pause] = [Date.now, timers.setTimeout];
let skipped = 0;
Date.now = () => now() + skipped;
timers.setTimeout = (ms, value, options) => {
  if (ms === MINUTE_MS) skipped += ms;
  return pause(ms === MINUTE_MS ? 0 : ms, value, options);
};
syncBuiltinESMExports();
