import assert from "node:assert/strict";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { allServers } from "../../lib/domain/dev/servers.ts";
import { appFiles, installApp, SERVE_APP } from "../../test/support/app.ts";
import { devSession, get, SERVE, urlIn } from "../../test/support/dev.ts";
import { githubToken } from "../../test/support/secrets.ts";
import { openSession } from "../../test/support/session.ts";
import { PACKAGE, until } from "../../test/support/world.ts";
import { updatedModules } from "./vite-updates.ts";

const next = async (pi) => (await pi.tool("read", { path: "server.cjs", limit: 1 })).text;
const logged = (path, pattern) => until(() => pattern.test(readFileSync(path, "utf8")));

test("a server's new error joins the next result once, masked, in every conversation of its project", async (t) => {
  const pi = await devSession(t);
  const url = urlIn(await pi.dev("start", { command: SERVE }));
  const [{ log }] = await allServers();
  const fail = (name) => get(url + name).then(() => logged(log, new RegExp(`${name}[^]*node:.*\\n`)));
  await fail("old");
  assert.doesNotMatch((await pi.dev("logs")).text, /new error/);
  const later = await openSession(t, { features: ["dev"], world: pi.world });
  const elsewhere = await openSession(t, { features: ["dev"], world: pi.world, cwd: pi.home });
  for (const it of [pi, later, elsewhere]) assert.doesNotMatch(await next(it), /new error/);

  await fail(`boom-${githubToken(2)}`);
  for (const it of [pi, later]) {
    const text = await next(it);
    assert.match(text, /1 new error .*data.*<log>\n\S+server.cjs:3\nError: boom/s);
    assert.ok(!text.includes(githubToken(2)));
    assert.doesNotMatch(await next(it), /new error/);
  }
  assert.doesNotMatch(await next(elsewhere), /new error/);

  appendFileSync(
    log,
    Array.from({ length: 500 }, (_, at) => `a${at}.ts(1,1): error TS1: ${"x ".repeat(99)}\n`).join(""),
  );
  const flood = await next(pi);
  assert.ok(/500 new errors/.test(flood) && flood.length < 3000, flood);
});

test("a real Vite with no page open: the syntax error of a change joins the next result", async (t) => {
  const pi = await devSession(t, { committed: { ...appFiles(), "server.cjs": "" } });
  installApp(pi.cwd);
  const url = urlIn(await pi.dev("start", { command: `${SERVE_APP} --configLoader native` }));
  for (const path of ["", "src/main.jsx", "src/pages.jsx"]) await get(url + path);
  const [{ log }] = await allServers();
  pi.write({ "src/pages.jsx": "export const Home = () => <h1></h2>;\n" });
  await logged(log, /closing tag.*Plugin/s);
  assert.match(await next(pi), /1 new error.*src\/pages.jsx:1.*closing tag/s);
});

test("only the server's own modules are asked for", () => {
  const others = ["index.html", "//host/a.js", "../a.js", "http://host/a.js", "a/../../b.js", "/logout"];
  const lines = [
    "[vite] (client) hmr update /src/App.jsx, /src/a.css?direct, /src/App.jsx (x2)",
    "[vite] (ssr) page reload src/db.ts",
    ...["src/my page.ts", ...others].map((it) => `[vite] (client) page reload ${it}`),
  ];
  assert.deepEqual(updatedModules(lines.join("\n")), ["src/App.jsx", "src/a.css", "src/my page.ts"]);
});

test("a real tsc --watch job: the error comes with its place, but not on the edit that mends it", async (t) => {
  const tsconfig = JSON.stringify({ compilerOptions: { noEmit: true, lib: ["es5"], types: [] }, files: ["a.ts"] });
  const committed = { "server.cjs": "", "a.ts": "const a: number = 1;\n", "tsconfig.json": tsconfig };
  const pi = await openSession(t, { features: ["bash", "edit"], committed });
  const command = `${join(PACKAGE, "node_modules/.bin/tsc")} --watch`;
  const { jobId } = (await pi.tool("bash", { command, yield_time_ms: 250 })).details;
  const log = pi.data("job-logs", `${jobId}.stdout.log`);
  const change = async (text, pattern) => {
    if (text) writeFileSync(join(pi.cwd, "a.ts"), text);
    await logged(log, pattern);
  };
  await change("", /Found 0 errors/);
  await change('const a: number = "x";\n', /Found 1 error/);
  assert.match(await next(pi), /1 new error in the log of job-.*a\.ts\(1,7\): error TS2322/s);
  await change("const a: number = missing;\n", /missing.*Found 1 error/s);
  const edit = await pi.tool("edit", { path: "a.ts", edits: [{ oldText: "missing", newText: "2" }] });
  await change("", /missing.*Found 0 errors/s);
  assert.doesNotMatch(edit.text + (await next(pi)), /new error/);
});

test("a job that will end keeps its errors for its result", async (t) => {
  const pi = await openSession(t, { features: ["bash"], committed: { "server.cjs": "" } });
  const command = "until [ -e go ]; do sleep 0.05; done; echo 'a.ts(1,1): error TS1: no'; sleep 600";
  const { jobId } = (await pi.tool("bash", { command, yield_time_ms: 250 })).details;
  writeFileSync(join(pi.cwd, "go"), "");
  await logged(pi.data("job-logs", `${jobId}.stdout.log`), /TS1/);
  assert.doesNotMatch(await next(pi), /new error/);
});
