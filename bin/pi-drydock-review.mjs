#!/usr/bin/env node
import { leaveCheckoutOut } from "../review/environment.mjs";
import { keepStdoutForReport } from "../review/streams.mjs";
import { launch } from "./launch.mjs";

// 0 and 1 are verdicts. However else the process ends, there was none.
let exitCode = 2;
process.on("exit", () => {
  process.exitCode = exitCode;
});

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];
const stop = () => {
  console.error("pi-drydock-review: Stopped before the review began.");
  process.exit();
};
for (const name of SIGNALS) process.on(name, stop);

keepStdoutForReport();
leaveCheckoutOut();
/** @type {import("../review/main.ts").Launcher} */
const launcher = {
  releaseSignals() {
    for (const name of SIGNALS) process.off(name, stop);
  },
  exit(code) {
    exitCode = code;
    process.exit();
  },
};
await launch("review/main.ts", [], launcher);
