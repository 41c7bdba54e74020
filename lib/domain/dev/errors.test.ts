import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { PACKAGE } from "../../../test/support/world.ts";
import { foldErrors } from "./errors.ts";
import { readLog } from "./log.ts";
import { chooseAddress } from "./url.ts";

const captured = async (name) => (await readLog({ log: join(PACKAGE, "test/cases/dev-logs", `${name}.txt`) })).lines;
const fold = (...texts) => foldErrors(texts.map((text, at) => ({ text, end: at + 1 })));
const counts = (errors) => errors.map(({ positions }) => positions.length);

test("Vite's errors keep their code frames and fold across times and stack depths", async () => {
  const errors = foldErrors(await captured("vite"));
  assert.deepEqual(counts(errors), [1, 2]);
  assert.match(errors[0].lines.join("\n"), /Transform failed.*PARSE_ERROR.*const a: number.*File: \/app\/src\/bad.ts/s);
  assert.match(errors[1].lines[0], /^\S+\sPM \[vite\] Internal server error: Failed to resolve import/);
  assert.match(errors[1].lines.at(-1), /at async viteTransformMiddleware/);
});

test("Node's errors keep their cause, properties and source line", async () => {
  const errors = foldErrors(await captured("node"));
  assert.deepEqual(counts(errors), [3, 1, 1]);
  assert.match(errors[1].lines.join("\n"), /^Error: config failed.*\[cause\].*path: 'nope'\n {2}}\n}$/s);
  assert.match(errors[2].lines.join("\n"), /^\/app\/app.cjs:5\n.*RangeError: fatal boom.*processTimers[^\n]*$/s);
});

test("a chain of Python tracebacks is one error that ends with its exception", async () => {
  const errors = foldErrors(await captured("python"));
  assert.deepEqual(counts(errors), [2, 1]);
  assert.deepEqual(
    errors.map(({ lines }) => lines.at(-1)),
    ["ValueError: bad request", "ZeroDivisionError: division by zero"],
  );
});

test("a line is an error by what it says, not by a path or a zero count", () => {
  const fine = [
    "Found 0 errors.",
    "GET /error 200",
    "hmr update /src/ErrorPage.tsx",
    "5 passed, 0 failed",
    "built error.js",
    "{ error: null }",
  ];
  const bad = [
    "npm ERR! missing script",
    '{"level":50,"msg":"x"}',
    "GET /a 500 3ms",
    "a.ts(1,2): error TS2322: no",
    "bash: vite: command not found",
  ];
  assert.deepEqual(
    [...fine, ...bad].filter((line) => fold(line).length > 0),
    bad,
  );
});

test("one message from two places is two errors", () => {
  assert.deepEqual(counts(fold("Error: x", "  at a (/a.js:1:1)", "Error: x", "  at b (/b.js:1:1)")), [1, 1]);
});

test("the URL is the printed one whose port is really open, never the debugger's", async () => {
  const open = (...ports) => ports.map((port) => ({ port, address: "0.0.0.0" }));
  const url = async (...args) => (await chooseAddress(...args))?.url;
  const output = ["proxy to http://localhost:8080", "Local: https://localhost:5174/app/."];
  assert.equal(await url(open(3000, 5174), output, 5173), "https://localhost:5174/app/");
  assert.equal(await url(open(3000, 5174), output, 3000), "http://localhost:3000/");
  assert.equal(await url(open(8000), ["Serving (http://0.0.0.0:8000/) ..."]), "http://localhost:8000/");
  for (const line of ["Server running on port 4000", "Listening on :4000", "Tomcat started on port(s): 4000 (http)"]) {
    const lines = ["metrics at http://localhost:9090/metrics", line];
    assert.equal(await url(open(35729, 9090, 4000), lines), "http://localhost:4000/");
  }
  assert.equal(await url(open(3000), ["│Local: http://localhost:3000/app/│"]), "http://localhost:3000/app/");
  assert.equal(await url(open(9229), ["Debugger listening on ws://127.0.0.1:9229/a"]), undefined);
  assert.equal(await url([{ port: 81, address: "::1" }], ["http://127.0.0.1:81"]), "http://[::1]:81/");
});
