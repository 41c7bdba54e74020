import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { after, test } from "node:test";
import { callTool } from "../../lib/work/gate/permit.ts";
import { READ_ONLY_LANE } from "../../lib/work/gate/prompt.ts";
import { appFiles, installApp, SERVE_APP, startApp } from "../../test/support/app.ts";
import { selfSigned } from "../../test/support/certificate.ts";
import { devSession } from "../../test/support/dev.ts";
import { rpcPi, WITH_PACKAGE } from "../../test/support/pi.ts";
import { browsersOf, pages, probeSession, probeWorld, sizesIn } from "../../test/support/probe.ts";
import { serve } from "../../test/support/server.ts";
import { callFrom, openFlow } from "../../test/support/workflow.ts";
import { alive, call, until } from "../../test/support/world.ts";
import { withBrowser } from "./browser.ts";

const [local, staging] = await Promise.all([startApp(), startApp({ staging: true })]);
after(() => Promise.all([local.stop(), staging.stop()]));
const entry = { local: { url: local.url }, staging: { url: staging.url } };
const LATE = "<script>setTimeout(() => { throw new Error('late') }, 700)</script>";
const fileIn = ({ text }) => readFileSync(text.match(/In full: (.*)/)[1], "utf8");

test("the running dev server is local, and a broken page tells all: body, mapped stack and server log [quick]", async (t) => {
  const world = await probeWorld(t, { committed: appFiles() });
  installApp(world.cwd);
  const pi = await devSession(t, { world, features: ["dev", "probe"] });
  const snap = () => pi.tool("probe", { action: "snap", route: "orders" });
  assert.match((await snap()).text, /no dev server listens in this worktree. Start the app/);
  await pi.dev("start", { name: "web", command: `${SERVE_APP} --configLoader native` });
  const result = await snap();
  const line =
    appFiles()
      ["src/pages.jsx"].split("\n")
      .findIndex((it) => it.includes("orders.lines")) + 1;
  assert.deepEqual([sizesIn(result), result.isError], [["1280x800"], false]);
  assert.match(
    result.text,
    /\/orders \(status 200\): 1 uncaught exception, 1 failed request, 1 dev server error, 1 console/,
  );
  assert.match(result.text, new RegExp(`TypeError: .*\\n +at sumUp \\(src/pages.jsx:${line}:`));
  assert.match(result.text, /GET \S+\/api\/orders answered 500\n\{"error":"the orders table is missing"/);
  assert.match(result.text, /\[dev server error\] web: Error: relation orders does not exist/);
  assert.match(result.text, /Could not load orders: 500\n +at src\/pages.jsx:/);
  assert.match((await pi.tool("probe", { action: "errors" })).text, /\/ \(status 200\): no errors\.$/);
});

test("what a call captures", async (t) => {
  const pi = await probeSession(t, { entry });
  await t.test("errors has no picture, and names a missing chunk", async () => {
    const result = await pi.probe("errors", "/reports");
    assert.deepEqual(sizesIn(result), []);
    assert.match(result.text, /chart-4f2a.js answered 404/);
    assert.match(result.text, /Failed to fetch dynamically imported module/);
  });
  const browser = browsersOf();
  await t.test("5,000 console errors stay under 8 KB, and the file has them all", async () => {
    const result = await pi.probe("errors", "/flood");
    assert.ok(Buffer.byteLength(result.text) < 8000);
    assert.match(result.text, /5,000 console errors.*2,500 times with other numbers\] Row 1 has no key/s);
    assert.equal(fileIn(result).match(/^\[console error\]/gm).length, 5000);
  });
  await t.test("a page that never rests is captured", async () => {
    assert.match((await pi.probe("snap", "/busy")).text, /no errors.\nStill waiting for: \S+\/api\/poll/);
  });
  await t.test("viewport, fullPage and selector shape the picture", async () => {
    const [header] = sizesIn(await pi.probe("snap", "/", { viewport: " Mobile", selector: "header" }));
    assert.match(header, /^390x\d\d$/);
    assert.ok(sizesIn(await pi.probe("snap", "/tall", { fullPage: true })).length > 2);
    const missed = await pi.probe("snap", "/", { selector: "#none", viewport: "500x400" });
    assert.deepEqual([missed.isError, sizesIn(missed)], [true, ["500x400"]]);
  });
  await t.test("steps reach React, and a failed one still shows the page", async () => {
    const fill = (value) => ({ action: "fill", selector: "#item", value });
    const steps = [
      fill("Oar"),
      { action: "click", selector: "text=Add" },
      fill("Net"),
      { action: "press", value: "Enter" },
    ];
    assert.equal((await pi.probe("snap", "/", { steps, waitFor: "li:text('Oar') + li:text('Net')" })).isError, false);
    const failed = await pi.probe("snap", "/", { steps: [{ action: "fill", selector: "h1", value: "x" }] });
    assert.deepEqual([failed.isError, sizesIn(failed).length], [true, 1]);
    assert.match(failed.text, /Step 1 \(fill h1\) failed: Element is not an <input>/);
  });
  await t.test("parity gives three pictures, the share, and each side's own errors", async () => {
    const result = await callTool(pi.dock, "probe", { action: "parity" });
    assert.equal(sizesIn(result).length, 3);
    assert.ok(result.data.difference.share > 0 && result.data.difference.share < 0.01);
    assert.deepEqual(
      result.data.pages.map(({ url }) => url),
      [`${local.url}/`, `${staging.url}/`],
    );
    const { text } = await pi.probe("parity", `${staging.url}/orders`);
    assert.match(
      text,
      /Difference: 0% .*Only on local: 1 failed request\..*500.*Only on staging: 1 failed request\..*503/s,
    );
  });
  await t.test("a map in a file is followed, and a long body is cut", async (t) => {
    const { url } = await serve(
      t,
      pages({
        "/": '<script src="/a.js"></script>',
        "/a.js": 'fetch("/big");throw new Error("x")\n//# sourceMappingURL=a.map',
        "/a.map": JSON.stringify({ version: 3, sources: ["webpack://shop/./src/a.ts"], names: [], mappings: "AAEA" }),
        "/big": (_, response) => response.writeHead(422).end(`${"a".repeat(9000)}</page>END`),
      }),
    );
    const result = await pi.probe("errors", url);
    assert.match(result.text, /at src\/a.ts:3:1\n.*answered 422\na{600,700}…\n/);
    assert.match(fileIn(result), /a{9000}<\/page>END/);
  });
  await t.test("placeholders are filled, a thrown object is spelt out, and an alert holds nothing", async (t) => {
    const code = "alert(1); console.error('%cBad %s', 'color: red', 'key', { a: 1 }); Promise.reject({ code: 7 })";
    const { text } = await pi.probe("errors", (await serve(t, pages({ "/": `<script>${code}</script>` }))).url);
    assert.match(text, /1 uncaught exception, 1 console error.*\] \{code: 7\}\n.*\] Bad key \{a: 1\}/s);
  });
  const look = async (t, html, rest) =>
    (await pi.probe("snap", (await serve(t, pages({ "/": html, "/late": LATE }))).url, rest)).text;
  await t.test("an error soon after load is caught, in a frame too", async (t) => {
    for (const html of [LATE, '<iframe src="/late"></iframe>']) assert.match(await look(t, html), /Error: late/);
  });
  await t.test("fill picks an option, and a question that a step raises is told", async (t) => {
    const html = '<select onchange="confirm(value)"><option>Small<option value="xl">Large</select>';
    const steps = ["Large", "Huge"].map((value) => ({ action: "fill", selector: "select", value }));
    assert.match(await look(t, html, { steps }), /Step 2 .* options are Small, Large.*Cancel:\n<page>\nconfirm: xl/s);
  });
  await t.test("fullPage says when the page scrolls inside a pane", async (t) => {
    const pane = (height) => `<main style="height:90vh;overflow:auto"><p style="height:${height}px"></main>`;
    assert.match(await look(t, pane(3000), { fullPage: true }), /scrolls inside an element/);
    assert.match(await look(t, pane(100), { fullPage: true }), /no errors.\s*$/);
  });
  assert.deepEqual([browser.length, browsersOf()], [1, browser]);
});

test("each way to fail has its own message, and the next call works", async (t) => {
  const pi = await probeSession(t);
  const gone = await serve(t, pages({}));
  gone.close();
  assert.match((await pi.probe("snap", gone.url)).text, /refused the connection. Start the server/);

  const tls = (handler) => createServer(selfSigned(), handler);
  const secure = (await serve(t, pages({ "/": "hi" }), tls)).url.replace("http", "https");
  assert.match((await pi.probe("snap", secure)).text, /bad certificate.*ignoreHttpsErrors/);
  pi.configure({ local: { url: secure, ignoreHttpsErrors: true } });
  assert.match((await pi.probe("errors")).text, /status 200/);

  const end = (kind) => () => {
    for (const pid of browsersOf(process.pid, kind)) process.kill(pid, "SIGKILL");
  };
  const { url } = await serve(
    t,
    pages({
      "/crash": '<img src="/renderer">',
      "/renderer": end(/--type=renderer/),
      "/quit": end(),
      "/stop": () => void pi.session.abort(),
      "/empty": (_, response) => response.writeHead(502).end(),
    }),
  );
  assert.match((await pi.probe("snap", `${url}/crash`)).text, /crashed. It may have run out of memory/);
  assert.match((await pi.probe("snap", `${url}/quit`)).text, /The browser quit/);
  assert.match((await pi.probe("snap", `${url}/stop`)).text, /Stopped/);
  assert.match(
    (await pi.probe("snap", `${url}/empty`)).text,
    /\/empty \(status 502\): 1 failed request.*502\n<\/page>/s,
  );
});

test("a tab opened in advance is not used once it has died, or the login or the size has changed", async (t) => {
  const pi = await probeSession(t);
  const site = await serve(t, (request, response) =>
    response.writeHead(200, request.url === "/in" ? { "set-cookie": "sid=new" } : {}).end("hi"),
  );
  const sizes = async (viewport) => sizesIn(await pi.probe("snap", `${site.url}/page`, { viewport }));
  assert.deepEqual([await sizes("300x200"), await sizes("400x200")], [["300x200"], ["400x200"]]);
  const other = await probeSession(t, { world: pi.world });
  await other.probe("errors", `${site.url}/in`);
  await other.close();
  await sizes("400x200");
  assert.equal(site.seen.findLast(({ url }) => url === "/page").headers.cookie, "sid=new");
  const context = await withBrowser(pi.dock, async (browser) => {
    const isBlank = (it) => it.pages()[0]?.url() === "about:blank";
    return until(() => browser.contexts().length === 1 && browser.contexts().find(isBlank));
  });
  await context.pages()[0].close();
  assert.deepEqual(await sizes("400x200"), ["400x200"]);
});

test("a read-only lane may look, and not act", async (t) => {
  const flow = await openFlow(t, callFrom, { features: ["workflow", "probe"] });
  const route = (await serve(t, pages({ "/": "<script>console.error('seen')</script>" }))).url;
  const calls = [[], [{ action: "press", value: "Enter" }]].map((steps) =>
    JSON.stringify(["probe", { action: "errors", route, steps }]),
  );
  const { result } = await flow.run(
    `return Promise.all(${JSON.stringify(calls)}.map((it) => agent(it, { tools: ["probe"] })))`,
  );
  assert.match(result[0], /\[console error\] seen/);
  assert.equal(result[1], READ_ONLY_LANE);
});

test("the browser closes when idle, and with the conversation", async (t) => {
  const pi = await probeSession(t, { entry });
  await pi.probe("errors");
  assert.equal(browsersOf().length, 1);
  pi.dock.settings.probe.idleMinutes = 0.001;
  await pi.probe("errors");
  await until(() => browsersOf().length === 0);
  pi.dock.settings.probe.idleMinutes = 5;
  assert.match((await pi.probe("errors")).text, /no errors/);
  await pi.close();
  assert.deepEqual(browsersOf(), []);
});

test("even a hung browser dies when the real pi is killed", async (t) => {
  const script = ({ turn }) => (turn === 0 ? call("probe", { action: "parity" }) : "ok");
  const world = await probeWorld(t, { entry, script });
  const pi = rpcPi(world, { args: [...WITH_PACKAGE, "--tools", "+probe"] });
  await pi.prompt("go");
  assert.match(JSON.stringify(world.requests.at(-1).messages), /Difference: 0\.\d+%/);
  const all = browsersOf(pi.pid, /chrom/);
  process.kill(browsersOf(pi.pid)[0], "SIGSTOP");
  await pi.kill();
  await until(() => !all.some(alive));
});
