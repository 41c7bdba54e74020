// What needs no browser.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as fc from "fast-check";
import { PNG } from "pngjs";
import { reachOf } from "../../lib/base/address.ts";
import { gateOf } from "../../lib/work/gate/gate.ts";
import { probeSession, probeWorld } from "../../test/support/probe.ts";
import { writeFiles } from "../../test/support/world.ts";
import { comparePictures } from "./compare.ts";
import { projectAt } from "./config.ts";
import { candidates } from "./find-browser.ts";
import { fitProblems, groupSimilar } from "./report.ts";
import { merge } from "./sessions.ts";
import { urlUnderBase } from "./target.ts";

const login = { userSelector: "#u", passwordSelector: "#p", user: "ada", password: "hunter2-secret" };

test("the longest whole-folder prefix wins, in worktrees too", async (t) => {
  const world = await probeWorld(t, { committed: { "web/a": "", "website/a": "" } });
  const other = join(world.home, "a-worktree-with-a-long-name");
  world.git("worktree", "add", "-q", other);
  const projects = {
    "~": { route: "home" },
    "~/project/": { route: "root" },
    [join(world.cwd, "web")]: { route: "web" },
  };
  writeFiles(world.data(), { "probe.json": `\ufeff${JSON.stringify({ projects })}\r\n` });
  const folders = [world.cwd, other].flatMap((root) => ["", "web", "website"].map((it) => join(root, it)));
  const routes = await Promise.all([...folders, world.agentDir].map(async (it) => (await projectAt(it)).entry.route));
  assert.deepEqual(routes, ["root", "web", "root", "root", "web", "root", "home"]);
});

test("a route stays below its base", async () => {
  const base = new URL("https://shop.test/app/");
  const paths = ["cart", "/cart?a=1", "/app/cart", "/apple", ""].map((route) =>
    urlUnderBase(base, route).href.slice(17),
  );
  assert.deepEqual(paths, ["/app/cart", "/app/cart?a=1", "/app/cart", "/app/apple", "/app/"]);
  const route = fc.string({ unit: fc.constantFrom(..."/\\@.:a#?\t") });
  await fc.assert(
    fc.property(route, (it) => urlUnderBase(new URL("https://shop.test"), it).host === "shop.test"),
    { seed: 1 },
  );
});

test("config masks secrets, and so does the error for a broken file", async (t) => {
  const pi = await probeSession(t, { entry: { staging: { url: "https://bob:hunter2@shop.test", login } } });
  const { text } = await pi.probe("config");
  assert.match(
    text,
    /staging: https:\/\/bob:\[masked secret\]@shop.test\/\n {2}login: ada, password \[masked secret\]/,
  );
  assert.doesNotMatch(text + (await pi.command("/probe")), /hunter2/);
  writeFiles(pi.data(), { "probe.json": '{"projects": {"password": hunter2}, "more": "text to quote"}' });
  assert.match((await pi.probe("config")).text, /probe.json cannot be read: it is not valid JSON. Mend it/);
});

test("bad input is refused before a browser starts", async (t) => {
  const pi = await probeSession(t, { settings: { drydock: { probe: { browser: "~/none" } } } });
  const url = "http://127.0.0.1:1";
  for (const [action, route, rest, expected] of [
    ["snap", "file:///a.html", {}, /is no route/],
    ["snap", "localhost:3000", {}, /is no route/],
    ["snap", "/", { env: "Staging" }, /no staging URL/],
    ["parity", "/", {}, /no staging URL to compare with/],
    ["parity", url, {}, /neither local nor staging/],
    ["snap", url, { viewport: "9x9" }, /is no viewport/],
    ["snap", url, { steps: { action: "click" } }, /Step 1 \(click\) needs a `selector`/],
    ["snap", url, {}, /drydock.probe.browser is ~\/none, which is no program/],
  ]) {
    assert.match((await pi.probe(action, route, rest)).text, expected);
  }
  assert.equal((await pi.dock.features.get("probe").needs(pi.dock))[0].what, "a browser");
  pi.dock.settings.probe.browser = "false";
  assert.match((await pi.probe("snap", url)).text, /did not start/);
  assert.match(await pi.command("/probe logout"), /^\/probe does not know "logout"\.\nUsage/);
});

test("steps and the stored password ask at the gate, and the strict sandbox has no browser", async (t) => {
  const pi = await probeSession(t, { features: ["probe", "permissions", "sandbox"], entry: { login } });
  await pi.command("/permissions auto");
  await pi.probe("snap", "/", { steps: [] });
  assert.equal(pi.screen.dialogs.length, 0);
  await pi.probe("snap", "/", { steps: [{ action: "press", value: "Enter" }] });
  assert.equal(pi.screen.dialogs.length, 1);
  assert.doesNotMatch((await pi.tool("read", { path: pi.data("probe.json") })).text, /hunter2/);
  await pi.command("/sandbox strict");
  assert.match((await pi.probe("errors", "/")).text, /strict sandbox/);
  assert.equal((await pi.probe("config")).isError, false);
});

test("an address is this machine's, private or public, however it is spelt", () => {
  const hosts = {
    own: "localhost LOCALHOST. shop.localhost 127.0.0.1 127.9 0.0.0.0 [::1] [::] [::ffff:127.0.0.1]",
    private:
      "10.0.0.5 0xa000005 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 [fd00::1] [fe80::1] [::ffff:10.0.0.5] nas nas. printer.local db.internal.",
    public: "example.com 127.example.com local.example.com shop.test 172.32.0.1 [2600::1]",
  };
  for (const [reach, names] of Object.entries(hosts)) {
    for (const host of names.split(" ")) assert.equal(reachOf(new URL(`http://${host}:3000/`)), reach, host);
  }
});

test("the gate asks about a private address, unless probe.json names its origin", async (t) => {
  const entry = { staging: { url: "http://10.0.0.5:8080/app" } };
  const pi = await probeSession(t, { features: ["probe", "permissions"], entry });
  // Only the gate is asked: no call runs.
  const allows = async (route, lane) =>
    (await gateOf(pi.dock).decide({ id: route, tool: "probe", input: { action: "snap", route }, cwd: pi.cwd, lane }))
      .allowed;
  assert.equal(await allows("http://10.0.0.6"), true);
  assert.equal(await allows("http://10.0.0.6", { label: "reader" }), false);
  for (const mode of ["ask", "auto"]) {
    await pi.command(`/permissions ${mode}`);
    for (const route of ["/cart", "http://localhost:3000", "https://example.com", "http://10.0.0.5:8080/x"]) {
      assert.equal(await allows(route), true, route);
    }
    for (const route of ["http://10.0.0.5", " HTTP://nas/admin"]) assert.equal(await allows(route), false, route);
  }
  assert.equal(pi.screen.dialogs.length, 4);
  writeFiles(pi.data(), { "probe.json": "{" });
  assert.equal(await allows("http://10.0.0.5:8080/x"), false);
});

test("the guided entry asks again after a slip, saves nothing when cancelled, and keeps what it is not told", async (t) => {
  const pi = await probeSession(t);
  const run = (command, ...answers) => {
    pi.screen.answer = ({ kind, body }) => (kind === "select" ? body[answers.shift()] : answers.shift());
    return pi.command(command);
  };
  assert.equal(await run("/probe", "", "https://shop.test"), "Nothing was saved.");
  assert.equal(existsSync(pi.data("probe.json")), false);
  await run("/probe", "", "shop.test", " https://shop.test ", "/cart", 2, "ada", "hunter2-secret", "#u", "#p", "");
  await run("/probe setup", "", "", "-", 0);
  assert.deepEqual(JSON.parse(readFileSync(pi.data("probe.json"), "utf8")), {
    version: 1,
    projects: { [pi.cwd]: { staging: { url: "https://shop.test" }, login } },
  });
});

test("installed browsers come before Playwright's cache, whose newest build is first", async (t) => {
  const { home } = await probeWorld(t, { committed: null });
  for (const [platform, cache, program, first] of [
    ["linux", ".cache", "chrome-linux64/chrome", /^google-chrome/],
    ["darwin", "Library/Caches", "chrome-mac/Chromium.app/Contents/MacOS/Chromium", /Google Chrome$/],
    ["win32", "AppData/Local", "chrome-win/chrome.exe", /Google.*chrome.exe$/],
  ]) {
    const builds = ["chromium-1200", "chromium-999"].map((build) => join(cache, "ms-playwright", build, program));
    writeFiles(home, Object.fromEntries(builds.map((path) => [path, ""])));
    const found = candidates(platform, {}, home);
    assert.match(found[0], first);
    assert.doesNotMatch(found.join(), /\bArc\b/);
    assert.deepEqual(
      found.slice(-2),
      builds.map((path) => join(home, path)),
    );
  }
});

test("saving a visit does not undo another's login", () => {
  const jar = (values) => Object.entries(values);
  const [before, saved] = [jar({ sid: "old", a: 1, b: 1 }), jar({ sid: "new", a: 1, b: 1 })];
  for (const after of [jar({ sid: "old", a: 2 }), jar({ a: 2 })]) {
    assert.deepEqual(
      merge(saved, before, after, ([name]) => name),
      jar({ sid: "new", a: 2 }),
    );
  }
});

test("what only the taller picture covers counts as different", () => {
  const white = (height) => PNG.sync.write({ width: 10, height, data: Buffer.alloc(40 * height, 255) });
  assert.equal(comparePictures(white(30), white(40)).share, 0.25);
});

test("the text keeps to its bytes, and shows every kind", async () => {
  const kind = fc.constantFrom("exception", "request", "server", "console");
  const problem = fc.record({ kind, text: fc.string({ minLength: 100, maxLength: 900 }), count: fc.constant(1) });
  const holds = (problems) => {
    const { text } = fitProblems(groupSimilar(problems), 5000);
    return (
      Buffer.byteLength(text) < 5020 && problems.every((it) => new RegExp(`^\\[[a-z ]*${it.kind}`, "m").test(text))
    );
  };
  await fc.assert(fc.property(fc.array(problem, { minLength: 60, maxLength: 80 }), holds), { seed: 1, numRuns: 20 });
});
