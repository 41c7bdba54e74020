import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { stamped } from "../../scripts/scripted/github.ts";
import { excerpt } from "./excerpt.ts";
import { Scanner } from "./scan.ts";

const EXIT = "##[error]Process completed with exit code 1.";
const lines = (n, text = "building part") => Array.from({ length: n }, (_, at) => `${text} ${at}`);
const step = (command, ...output) => [`##[group]Run ${command}`, command, "##[endgroup]", ...output.flat()];

function reduce(log, { budget = 6000, chunk = 65_536, during } = {}) {
  const scanner = new Scanner();
  for (let at = 0; at < log.length; at += chunk) scanner.write(log.slice(at, at + chunk));
  return excerpt(scanner.finish(), budget, during);
}

/** Model-labelled: how common tools word the line that matters. */
const ERRORS = [
  "src/a.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.",
  "src/a.c:3:7: fatal error: b.h: No such file or directory",
  "error[E0308]: mismatched types",
  "thread 'main' panicked at src/main.rs:2:5:",
  "--- FAIL: TestTotal (0.00s)",
  "./cart.go:12:2: undefined: total",
  "E   assert 1 == 2",
  "FAILED tests/test_cart.py::test_total",
  "ModuleNotFoundError: No module named 'cart'",
  "  ● cart › adds up",
  "not ok 7 - adds up",
  "npm error code ERESOLVE",
  "[ERROR] Failed to execute goal",
  "  12:5  error  'x' is not defined  no-undef",
  "/home/runner/x.sh: line 1: pnpm: command not found",
  "##[error]src/a.ts: broken",
];

test("each tool's error is found far from the end, among lines that only sound bad", () => {
  const noise = [...lines(200, "✓ throws Error: on case"), ...lines(200, "Error: expected in test"), "0 errors"];
  for (const error of ERRORS) {
    const log = [
      ...step("install", lines(50, "error: retrying mirror")),
      ...step("test", noise, lines(500), error, "its detail", lines(500), noise, EXIT),
      ...step("upload", "Error: nothing to upload"),
      "Post job cleanup.",
    ];
    const text = reduce(stamped(log));
    assert.ok(text.includes(`${error}\nits detail`) && text.includes(EXIT) && text.includes("Run test"), text);
    assert.doesNotMatch(text, /retrying mirror|nothing to upload/);
  }
});

test("the failed step comes before one whose failure was allowed", () => {
  const allowed = step("lint", ERRORS, lines(50), EXIT);
  const log = stamped(allowed) + stamped(step("test", "Error: the real one", lines(99), EXIT), "2025-01-02T03:09:00");
  const during = [Date.parse("2025-01-02T03:08:00Z"), Date.parse("2025-01-02T03:09:00Z")];
  assert.match(reduce(log, { budget: 500, during }), /the real one/);
});

test("a step that only reports gets the earlier step's error, and a log with no error its end", () => {
  assert.match(reduce(stamped([...step("test", "Error: cause", lines(99)), ...step("exit 1", EXIT)])), /Error: cause/);
  const quiet = stamped([...lines(99), "last words", "Post job cleanup.", ...lines(99, "cleaning")]);
  assert.match(reduce(quiet), /last words\nPost job cleanup.\n\[99 lines cut, from line 102\]$/);
  assert.equal(reduce(""), "[the log is empty]");
});

test("a progress bar leaves its last state, and a huge line its two ends", () => {
  const text = reduce(stamped(["10%\r50%\r100%", `Error: start ${"x".repeat(1e6)} end`, EXIT]));
  assert.match(text, /^100%\nError: start x+ \[… line cut …\] x+ end\n##\[error\]/);
});

test("any log fits its budget, accounts for every line, and reads alike in any chunks and with CRLF", async () => {
  const text = fc.string({ unit: "grapheme", maxLength: 60 }).map((it) => `> ${it}`);
  const line = fc.oneof(text, fc.constantFrom(...ERRORS, EXIT, "##[group]Run x", "\x1b[31mred\x1b[0m"));
  const log = fc.array(line, { minLength: 1, maxLength: 300, size: "max" });
  const property = fc.property(
    log,
    fc.integer({ min: 100, max: 5000 }),
    fc.integer({ min: 1, max: 99 }),
    (all, budget, chunk) => {
      const shown = reduce(stamped(all), { budget });
      assert.ok(Buffer.byteLength(shown) <= budget && !/2025-01-02T/.test(shown) && !shown.includes("\x1b"));
      const counted = shown.split("\n").map((it) => Number(it.match(/^\[(\d+) lines? cut/)?.[1] ?? 1));
      assert.equal(
        counted.reduce((a, b) => a + b),
        all.length,
      );
      assert.equal(reduce(`\uFEFF${stamped(all).replaceAll("\n", "\r\n")}`, { budget, chunk }), shown);
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 100 });
});
