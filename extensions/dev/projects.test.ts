import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { isAnothers, KEEP, STOP } from "../../lib/domain/dev/project.ts";
import { allServers } from "../../lib/domain/dev/servers.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import { isRunning } from "../../lib/work/process/detached.ts";
import { devSession, get, SERVE, urlIn } from "../../test/support/dev.ts";
import { terminalPi } from "../../test/support/pi.ts";
import { openSession } from "../../test/support/session.ts";
import { until } from "../../test/support/world.ts";

const features = ["dev", "ports", "ps"];

/** A project with a server, and a second one whose folder has the same name. */
async function twoProjects(t) {
  const owner = await devSession(t, { features });
  const url = urlIn(await owner.dev("start", { name: "web", command: SERVE }));
  const cwd = join(owner.home, "other", "project");
  mkdirSync(cwd, { recursive: true });
  owner.git("init", "-q", cwd);
  const open = (options) => openSession(t, { features, world: owner.world, cwd, ...options });
  return { owner, url, cwd, open, server: (await allServers())[0] };
}

test("a later conversation of the project has the server in its widget, and hears of its first error", async (t) => {
  const { owner, url, open, server } = await twoProjects(t);
  await owner.close();
  const sub = join(owner.cwd, "sub");
  mkdirSync(sub);
  writeFileSync(join(sub, "a"), "a");
  const [later, other] = [await open({ cwd: sub }), await open()];
  assert.ok(later.screen.widgets.at(-1)[0].endsWith(` · web ${url}`));
  assert.deepEqual(activityOf(other.dock).list(), []);
  await get(`${url}boom`);
  await until(() => /boom.*node:.*\n/s.test(readFileSync(server.log, "utf8")));
  assert.match((await later.tool("read", { path: "a" })).text, /1 new error.*Error: boom/s);
  assert.match(await later.command("/ps stop web"), /^Stopped server web in ~\/project/);
  assert.deepEqual([later.screen.dialogs, later.screen.widgets.at(-1)], [[], undefined]);
});

test("an error from just before a reload is still told, once", async (t) => {
  const { owner, url, open, server } = await twoProjects(t);
  await get(`${url}early`);
  await until(() => /early.*node:.*\n/s.test(readFileSync(server.log, "utf8")));
  let last = owner;
  for (const isTold of [true, false]) {
    await last.close();
    last = await open({ cwd: owner.cwd, sessionManager: owner.session.sessionManager });
    assert.equal(/Error: early/.test((await last.tool("read", { path: "server.cjs" })).text), isTold);
  }
});

test("every way to stop another project's server asks, with No first, and refuses with no UI", async (t) => {
  const { owner, url, open, server } = await twoProjects(t);
  const { port } = new URL(url);
  const calls = [
    ["dev", { action: "stop", cwd: owner.cwd }],
    ["dev", { action: "restart", cwd: owner.cwd }],
    ["ports", { action: "kill", port }],
  ];
  const pi = await open();
  assert.match(await pi.command(`/ports ${port}`), /dev server web of another project\n.*\n +in ~\/project/);
  const steps = ["server web in ~/project · another project", "Stop"];
  pi.screen.answer = ({ body }) =>
    body[0] === KEEP ? KEEP : ((step) => step && body.find((row) => row.includes(step)))(steps.shift());
  for (const command of ["/ps", "/ps stop web", `/ports kill ${port}`]) await pi.command(command);
  for (const call of calls) assert.match((await pi.tool(...call)).text, /did not agree/);
  const questions = pi.screen.dialogs.filter(({ body }) => body[0] === KEEP);
  assert.equal(questions.length, 6);
  for (const { title } of questions) assert.match(title, /web belongs to another project, ~\/project\./);

  const alone = await open({ ui: false });
  for (const call of calls) assert.match((await alone.tool(...call)).text, /no user to ask/);
  assert.ok(isRunning(server));
  pi.screen.answer = () => STOP;
  assert.match(await pi.command("/ps stop web"), /^Stopped/);
  assert.ok(!isRunning(server));
});

test("a project is its repository with all its worktrees, and what was started from it", async (t) => {
  const pi = await devSession(t);
  const [linked, clone, plain] = ["linked", "clone", "plain"].map((name) => join(pi.home, name));
  pi.git("worktree", "add", "-q", linked);
  pi.git("clone", "-q", ".", clone);
  const isAnother = (worktree, here, origin = worktree) => isAnothers({ worktree, origin }, here);
  assert.deepEqual(
    [
      isAnother(linked, pi.cwd),
      isAnother(pi.cwd, join(linked, "sub")),
      isAnother(plain, plain),
      isAnother(clone, pi.cwd, pi.cwd),
    ],
    [false, false, false, false],
  );
  assert.deepEqual([isAnother(clone, pi.cwd), isAnother(plain, pi.cwd), isAnother(pi.cwd, plain)], [true, true, true]);
});

test("in the terminal the widget outlasts /reload, and x on another project's server asks", async (t) => {
  const { owner, cwd, open, server } = await twoProjects(t);
  writeFileSync(join(cwd, "server.cjs"), owner.read("server.cjs"));
  await (await open()).tool("dev", { action: "start", name: "api", command: SERVE });
  const pi = await terminalPi(Object.assign(Object.create(owner.world), { cwd }));
  pi.enter("/reload");
  await pi.sees(/Reloaded.*\/ps\) · api http/s);
  pi.enter("/ps");
  await pi.sees(/→ server api in ~\/other\/project · \d+s.*\n +server web in ~\/project · another project/);
  pi.press("Down", "x");
  await pi.sees(/Stop another project's server\?.*→ No, keep it running/s);
  pi.press("Enter");
  await pi.sees(/→ server web/);
  assert.ok(isRunning(server));
  pi.press("x", "Down", "Enter");
  await pi.sees(/Finished\n → ■ server web in ~\/project · was stopped/);
});
