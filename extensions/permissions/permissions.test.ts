import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { printPi, rpcPi, terminalPi, WITH_PACKAGE } from "../../test/support/pi.ts";
import { ROUTES } from "../../test/support/routes.ts";
import { openSession } from "../../test/support/session.ts";
import { call, makeWorld } from "../../test/support/world.ts";

const open = (t, permissions, options) => openSession(t, { settings: { drydock: { permissions } }, ...options });
const choose = (pi, pattern) => {
  pi.screen.answer = ({ body }) => body.find((label) => pattern.test(label));
};
const bash = (pi, command) => pi.tool("bash", { command });
const has = (pi, path) => existsSync(join(pi.cwd, path));
const asked = (pi, tool) => pi.screen.dialogs.filter(({ title }) => title.startsWith(`Allow ${tool}`));

test("the default asks nothing, records nothing and shows nothing", async (t) => {
  const pi = await openSession(t);
  await bash(pi, "rm a.js");
  assert.deepEqual([has(pi, "a.js"), pi.screen.dialogs, pi.screen.statuses.filter(Boolean)], [false, [], []]);
  assert.match(await pi.command("/auto-log"), /No decisions yet/);
});

test("ask lets reading run and questions the rest, and a secret even when read [quick]", async (t) => {
  const pi = await open(t, { mode: "ask" }, { changed: { ".env": "KEY=1", plain: "KEY=2" } });
  symlinkSync("plain", join(pi.cwd, ".env.local"));
  symlinkSync(".env", join(pi.cwd, "innocent"));
  assert.equal((await pi.tool("read", { path: "a.js" })).isError, false);
  assert.equal(pi.screen.dialogs.length, 0);
  for (const path of [".env", ".env.local", "innocent", "./.ENV"])
    assert.match((await pi.tool("read", { path })).text, /rejected/);
  assert.deepEqual(pi.screen.dialogs[0].body, ["Allow once", "Reject", "Reject with a note"]);
  assert.match((await bash(pi, "ls")).text, /rejected/);
  assert.ok(pi.screen.statuses.includes("permissions: ask"));
});

for (const [name, route] of Object.entries(ROUTES)) {
  test(`ask, a floor rule and deny each hold on the ${name} route`, async (t) => {
    const pi = await open(t, { mode: "ask", classifier: "rules", deny: ["bash(git tag *)", "write(*.lock)"] });
    pi.screen.answer = ({ title }) => (title.startsWith("Allow swarm") ? "Allow once" : "Reject");
    assert.match(await route(pi, "write", { path: "new.txt", content: "x" }), /rejected/);
    await pi.command("/permissions auto");
    assert.match(await route(pi, "bash", { command: "rm a.js" }), /rejected/);
    assert.match(await route(pi, "bash", { command: "cat a.js" }), /one/);
    await pi.command("/permissions always-approve");
    assert.match(await route(pi, "bash", { command: "git tag v1" }), /deny pattern bash\(git tag \*\)/);
    assert.match(await route(pi, "write", { path: "x/Yarn.LOCK", content: "" }), /deny pattern/);
    assert.deepEqual([asked(pi, "write").length, asked(pi, "bash").length, pi.git("tag")], [1, 1, ""]);
  });
}

test("the dev route is held too, and a server asks even where its command would run", async (t) => {
  const pi = await open(t, { mode: "auto", deny: ["bash(git tag *)"] });
  const start = async (command) => (await pi.tool("dev", { action: "start", command })).text;
  assert.match(await start("git tag v1"), /deny pattern/);
  assert.match(await start("rm a.js"), /rejected/);
  assert.match(await start("ls"), /rejected/);
  assert.deepEqual(
    pi.screen.dialogs.map(({ body }) => body.length),
    [3, 5],
  );
  assert.equal((await pi.tool("dev", { action: "list" })).isError, false);
});

test("deny sees through spelling, and leaves other commands alone", async (t) => {
  const pi = await open(t, { deny: [" Bash( git tag * ) ", "read(notes)", "ports(kill)"] });
  const denied = async (tool, input) => /deny pattern/.test((await pi.tool(tool, input)).text);
  const spellings = [
    "git tag",
    "git  'tag' v1",
    "true && env A=1 /usr/bin/git -C . tag v",
    "bash -c 'git tag v'",
    "echo $(git tag)",
  ];
  for (const command of spellings) assert.ok(await denied("bash", { command }), command);
  for (const command of ["echo git tag v", "git log tag", "git tagx"])
    assert.ok(!(await denied("bash", { command })), command);
  assert.ok(await denied("grep", { pattern: "x", path: "src/../notes/a.md" }));
  assert.ok(await denied("ports", { action: "Kill", port: 1 }));
  assert.ok(!(await denied("read", { path: "a.js" })));
});

test("an approval covers its exact pattern, lasts as long as was said, and can be removed", async (t) => {
  const pi = await open(t, { mode: "ask" });
  choose(pi, /^Allow bash\(git tag \*\) for this conversation$/);
  await bash(pi, "git tag v1");
  choose(pi, /^Allow write\(src\/\*\*\) for this project$/);
  await pi.tool("write", { path: "src/a.txt", content: "x" });
  choose(pi, /^Reject$/);
  await bash(pi, "git tag v2 && git tag | head -1");
  assert.deepEqual([pi.git("tag").split("\n").slice(0, 2), pi.screen.dialogs.length], [["v1", "v2"], 2]);
  const others = [
    "git tag -d v1",
    "git tag v3; touch x",
    "git tag v3 > a.js",
    "git tag $(cat a.js)",
    "cd / && git tag v3",
  ];
  for (const command of others) assert.match((await bash(pi, command)).text, /rejected/, command);
  assert.match((await pi.tool("write", { path: "src/.env", content: "x" })).text, /rejected/);
  assert.equal(statSync(pi.data("permissions.json")).mode & 0o777, 0o600);

  const next = await openSession(t, { world: pi.world });
  assert.equal((await next.tool("write", { path: "src/b/c.txt", content: "x" })).isError, false);
  assert.match((await bash(next, "git tag v4")).text, /rejected/);
  choose(next, /^Remove write\(src\/\*\*\) for this project/);
  assert.match(await next.command("/permissions"), /Permissions: ask.*No approval is remembered/s);
  assert.match((await next.tool("write", { path: "src/d.txt", content: "x" })).text, /rejected/);
});

test("an unreadable store asks, says why, and is left as it is", async (t) => {
  const pi = await open(t, { mode: "ask" });
  mkdirSync(pi.data(), { recursive: true });
  writeFileSync(pi.data("permissions.json"), "{ broken");
  assert.match((await bash(pi, "ls")).text, /rejected/);
  assert.match(pi.screen.notices.at(-1).text, /permissions\.json cannot be read/);
  assert.equal(readFileSync(pi.data("permissions.json"), "utf8"), "{ broken");
});

test("the log holds fixed words only, and /auto-log sums it up", async (t) => {
  const pi = await open(t, { mode: "auto", classifier: "rules" }, { changed: { "private-name.txt": "" } });
  await pi.tool("read", { path: "a.js" });
  await pi.callTools(...Array.from({ length: 21 }, () => ["bash", { command: "cat private-name.txt" }]));
  await bash(pi, "rm private-name.txt");
  const entries = pi.session.sessionManager.getEntries().filter((it) => it.customType === "drydock:decision");
  assert.deepEqual(Object.keys(entries[0].data), [
    "version",
    "callId",
    "tool",
    "outcome",
    "decider",
    "reason",
    "rule",
    "ms",
  ]);
  assert.doesNotMatch(JSON.stringify(entries), /private-name/);
  const lines = (await pi.command("/auto-log")).split("\n");
  assert.deepEqual(
    [lines[21], lines.indexOf("")],
    ["22 decisions: ran 21, refused 1. Decided by: rules 21, user 1.", 20],
  );
  assert.match(lines[19], /^refused bash +user +destructive/);
});

test("a flag or a command that names no mode is refused, and the flag then means ask", async (t) => {
  const pi = await open(t, {});
  assert.match(await pi.command("/permissions yes"), /"yes" is no permission mode/);
  const world = await makeWorld(t, {
    script: ({ turn, last }) => (turn ? last : call("bash", { command: "touch x" })),
  });
  const { stdout, stderr } = await printPi(world, "--permissions", "atuo", "go");
  assert.match(stdout, /nobody is there.*In ask mode/);
  assert.match(stderr, /"atuo" is no permission mode/);
});

test("in print mode a warning stays out of the answer", async (t) => {
  const world = await makeWorld(t, {
    settings: { shellPath: "/bin/sh" },
    script: ({ turn }) => (turn ? "The answer." : call("bash", { command: "ls" })),
  });
  const { stdout, stderr } = await printPi(world, "--permissions", "auto", "go");
  assert.equal(stdout, "The answer.\n");
  assert.match(stderr, /the shell is sh/);
});

test("in the real pi a conversation keeps its mode across resume, and the flag wins", async (t) => {
  const world = await makeWorld(t);
  const modeWith = async (...flags) => {
    const pi = rpcPi(world, { args: [...WITH_PACKAGE, ...flags] });
    await pi.prompt("hello");
    const shown = await pi.prompt("/permissions");
    await pi.kill("SIGTERM");
    return shown.match(/Permissions: (\S+)/)[1];
  };
  assert.equal(await modeWith("--permissions", " Auto"), "auto");
  assert.equal(await modeWith("--continue"), "auto");
  assert.equal(await modeWith("--continue", "--permissions", "AlwaysApprove"), "always-approve");
});

test("in the terminal a long command keeps its choices on the screen, and can be read whole", async (t) => {
  const command = [...Array.from({ length: 40 }, (_, n) => `echo ${n}`), "rm a.js"].join("\n");
  const world = await makeWorld(t, { script: ({ turn }) => (turn ? "All over." : call("bash", { command })) });
  const pi = await terminalPi(world, { args: [...WITH_PACKAGE, "--permissions", "ask"], columns: 40 });
  pi.enter("go");
  await pi.sees(/Allow bash.*echo 0.*\d+ more lines not shown.*Allow once.*cancel/s);
  pi.press("End");
  await pi.sees(/Allow bash.*rm a\.js.*Allow once/s);
  pi.press("Escape");
  assert.match(await pi.sees(/All over/), /\bask\b/);
  assert.ok(existsSync(join(world.cwd, "a.js")));
});
