import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PACKAGE } from "../../../test/support/world.ts";
import { stripControls } from "../../base/text.ts";
import { StandingErrors } from "./standing-errors.ts";

/** The places of what is news after each piece of a log. */
function news(...pieces) {
  const errors = new StandingErrors();
  return pieces.map((piece) => {
    errors.read(piece.split("\n"));
    const places = [...errors.untold.values()].map(({ file, line }) => `${file}:${line}`);
    errors.untold.clear();
    return places.join(" ");
  });
}

const TSC = "1:02:03 PM - File change detected. Starting incremental compilation...\n\n";
const tsc = (...lines) =>
  `${TSC}${lines.map((line) => `src/a.ts(${line},7): error TS2322: Type 'string' is not assignable.\n`).join("")}\n1:02:04 PM - Found ${lines.length} errors. Watching for file changes.\n`;

/** For each watcher: a round that fails, the place, and a round that passes. */
const WATCHERS = {
  tsc: [tsc(3), "src/a.ts:3", tsc()],
  vite: [
    "1:02:03 PM [vite] Internal server error: /app/src/a.jsx: Unexpected token (4:2)\n  Plugin: vite:react-babel\n  File: /app/src/a.jsx:4:2\n      at parse (/app/node_modules/b/index.js:1:1)\n",
    "/app/src/a.jsx:4",
    "1:02:09 PM [vite] (client) hmr update /src/a.jsx\n",
  ],
  webpack: [
    "ERROR in ./src/a.js 3:4\nModule parse failed: Unexpected token (3:4)\n| const\n\nwebpack 5.99.0 compiled with 1 error in 20 ms\n",
    "./src/a.js:3",
    "webpack 5.99.0 compiled successfully in 9 ms\n",
  ],
  next: [" ⨯ ./app/page.tsx:6:1\nExpected '}', got '<eof>'\n", "./app/page.tsx:6", " ✓ Compiled in 80ms\n"],
  vitest: [
    " RERUN  src/a.ts x1\n\n ❯ src/a.test.ts (1 test | 1 failed) 5ms\n\n⎯⎯⎯ Failed Tests 1 ⎯⎯⎯\n\n FAIL  src/a.test.ts > adds\nAssertionError: expected 1 to be 2\n ❯ src/a.test.ts:4:13\n\n Test Files  1 failed (1)\n      Tests  1 failed (1)\n",
    "src/a.test.ts:4",
    " RERUN  src/a.ts x2\n\n      Tests  1 passed (1)\n",
  ],
  jest: [
    "FAIL src/a.test.js\n  ● adds\n\n    expect(received).toBe(expected)\n\n      at Object.toBe (src/a.test.js:4:13)\n\nTests:       1 failed, 1 total\nRan all test suites.\n",
    "src/a.test.js:4",
    "Tests:       1 passed, 1 total\nRan all test suites.\n",
  ],
  nodemon: [
    "[nodemon] restarting due to changes...\nfile:///app/a.js:2\nconst = 1\n      ^\n\nSyntaxError: Unexpected token '='\n    at wrapSafe (node:internal/modules/cjs/loader:1:1)\n\n[nodemon] app crashed - waiting for file changes before starting...\n",
    "/app/a.js:2",
    "[nodemon] restarting due to changes...\nlistening\n",
  ],
  cargo: [
    "[Running 'cargo check']\nerror[E0308]: mismatched types\n --> src/main.rs:2:18\n  |\n2 |     let a: u8 = \"\";\n\nFor more information about this error, try `rustc --explain E0308`.\nerror: could not compile `a` due to 1 previous error\n",
    "src/main.rs:2",
    "[Running 'cargo check']\n    Finished `dev` profile\n",
  ],
  python: [
    ' * Detected change in \'/app/a.py\', reloading\nTraceback (most recent call last):\n  File "/app/main.py", line 1, in <module>\n    import a\n  File "/app/a.py", line 7, in <module>\n    1 / 0\nZeroDivisionError: division by zero\n',
    "/app/a.py:7",
    " * Detected change in '/app/a.py', reloading\n * Debugger is active!\n",
  ],
  air: [
    "main.go has changed\n# app\n./main.go:7:2: undefined: foo\n",
    "./main.go:7",
    "main.go has changed\nrunning...\n",
  ],
  "go test": [
    "ok  \tapp/a\t(cached)\n--- FAIL: TestB (0.00s)\n    b_test.go:9: got 1, want 2\nFAIL\nFAIL\tapp/b\t0.002s\nok  \tapp/c\t0.1s\nFAIL\n",
    "b_test.go:9",
    "ok  \tapp/a\t(cached)\nok  \tapp/b\t0.002s\nok  \tapp/c\t(cached)\n",
  ],
  "go test that cannot build": [
    "# app/b [app/b.test]\nb/b.go:7:2: undefined: foo\nok  \tapp/a\t(cached)\nFAIL\tapp/b [build failed]\nFAIL\n",
    "b/b.go:7",
    "ok  \tapp/a\t(cached)\nok  \tapp/b\t0.002s\n",
  ],
  kotlin: [
    "e: file:///app/A.kt:3:5 Unresolved reference: a\n\nBUILD FAILED in 1s\n",
    "/app/A.kt:3",
    "BUILD SUCCESSFUL in 1s\n",
  ],
  maven: ["[INFO]\n[ERROR] /app/A.java:[3,10] ';' expected\n", "/app/A.java:3", "[INFO] BUILD SUCCESS\n"],
  rollup: [
    "bundles a.js → dist...\n[!] RollupError: Expression expected\nsrc/a.js (2:6)\n2: const = 1\n",
    "src/a.js:2",
    "bundles a.js → dist...\ncreated dist in 12ms\n",
  ],
  parcel: [
    "🚨 Build failed.\n\n@parcel/transformer-js: Unexpected token\n\n  /app/a.js:2:7\n",
    "/app/a.js:2",
    "✨ Built in 9ms\n",
  ],
  swc: [
    "  × Expression expected\n   ╭─[src/a.ts:2:1]\n 2 │ const = 1\n",
    "src/a.ts:2",
    "Successfully compiled: 1 file\n",
  ],
  sass: [
    'Error: expected ";".\n  ╷\n3 │ a\n  ╵\n  src/a.scss 3:13  root stylesheet\n',
    "src/a.scss:3",
    "Compiled src/a.scss to a.css.\n",
  ],
  eslint: [
    "/app/a.js\n  3:7  error  'a' is not defined\n\n✖ 1 problem (1 error, 0 warnings)\n",
    "/app/a.js:3",
    "✓ Clean\n",
  ],
  mix: [
    "Compiling 1 file (.ex)\n== Compilation error in file lib/a.ex ==\n** (CompileError) lib/a.ex:3: undefined function\n",
    "lib/a.ex:3",
    "Compiling 1 file (.ex)\nGenerated a app\n",
  ],
  dotnet: [
    "dotnet watch ⌚ File changed: ./A.cs.\n/app/A.cs(4,1): error CS1002: ; expected\n",
    "/app/A.cs:4",
    "dotnet watch ⌚ File changed: ./A.cs.\ndotnet watch 🔥 Hot reload succeeded.\n",
  ],
};

for (const [name, [broken, place, mended]] of Object.entries(WATCHERS)) {
  test(`${name}: an error is news once, not when it is mended, and again when it is back`, () => {
    assert.deepEqual(news(broken, broken, mended, broken), [place, "", "", place]);
    assert.deepEqual(news(broken + mended), [""]);
    assert.deepEqual(news(broken + broken), [place]);
  });
}

test("the watchers of one log are kept apart by their prefixes", () => {
  const restart = "[nodemon] restarting due to changes...\nlistening";
  for (const [web, api] of [
    ["[0] ", "[1] "],
    ["[web] ", "[api] "],
    ["web:dev: ", "@shop/api:dev: "],
    ["apps/web dev: ", "apps/api dev: "],
    ["web-1  | ", "api-1  | "],
  ]) {
    const both = (text) => `${text.replace(/^/gm, web)}\n${restart.replace(/^/gm, api)}`.replace(/ +$/gm, "");
    for (const [broken, place, mended] of [WATCHERS.tsc, WATCHERS.cargo])
      assert.deepEqual(news(...[broken, broken, mended, broken].map(both)), [place, "", "", place], web);
  }
});

test("a place is found whole, in each way to write it, and talk of errors is none", () => {
  for (const [log, place] of [
    [" ⨯ ./app/(shop)/[id]/page.tsx:6:1\nExpected '}'", "./app/(shop)/[id]/page.tsx:6"],
    ["[vite] Internal server error: src/routes/+page.svelte:3:7 Unexpected token", "src/routes/+page.svelte:3"],
    ["app/$größe.tsx(3,7): error TS2322: no", "app/$größe.tsx:3"],
    ['PHP Parse error:  unexpected token ";" in /app/a.php on line 3', "/app/a.php:3"],
    ["  File \"/app/a.py\", line 3\n    def a(\n         ^\nSyntaxError: '(' was never closed", "/app/a.py:3"],
    ["app.rb:3:in `<main>': undefined local variable or method `x' for main (NameError)", "app.rb:3"],
    ["NoMethodError (undefined method `a' for nil):\n\napp/a.rb:3:in `index'", "app/a.rb:3"],
    ["--- FAIL: TestA (0.00s)\n    a_test.go:9: got 1, want 2", "a_test.go:9"],
    ["Error: connect ECONNREFUSED db.example.com:5432", "undefined:undefined"],
    ["  ✓ shows an error (3 ms)\nwarning: unused variable: `error`\n --> src/a.rs:2:5\nmain.go:12: listening", ""],
  ])
    assert.deepEqual(news(log), [place]);
});

test("an error that has only moved is no news, and its twin at a second place is", () => {
  assert.deepEqual(news(tsc(3), tsc(5), TSC + tsc(5), tsc(5, 9)), ["src/a.ts:3", "", "", "src/a.ts:9"]);
});

test("captured logs give the project's own places", () => {
  const captured = (name) => stripControls(readFileSync(join(PACKAGE, "test/cases/dev-logs", `${name}.txt`), "utf8"));
  for (const name of ["vite", "node", "python"])
    assert.doesNotMatch(news(captured(name))[0], /^$|undefined|node_modules/);
});
