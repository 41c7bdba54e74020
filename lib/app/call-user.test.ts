import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { printPi, terminalPi } from "../../test/support/pi.ts";
import { githubToken } from "../../test/support/secrets.ts";
import { openSession } from "../../test/support/session.ts";
import { shipSession } from "../../test/support/ship.ts";
import { call, makeWorld, until } from "../../test/support/world.ts";
import { notification } from "../host/notification.ts";
import { callUser } from "../ui/attention.ts";
import { queueDialog } from "../ui/dialogs.ts";
import { runLongCommand } from "../ui/long-command.ts";

const command = 'printf "%s\\n" "$PI_DRYDOCK_MESSAGE" >> calls';
const settingsWith = (notify) => ({ drydock: { notify: { command, afterSeconds: 0, ...notify } } });
const textOf = (path) => (existsSync(path) ? readFileSync(path, "utf8") : "");
const callsIn = ({ home }) => textOf(join(home, "calls")).split("\n").filter(Boolean);
const open = (t, notify, options) =>
  openSession(t, { features: ["bash", "goal"], settings: settingsWith(notify), ...options });
/** Closing waits for the commands that still run. */
const allCalls = (pi) => pi.close().then(() => callsIn(pi));

test("a terminal gets one notification, and tmux passes it through", () => {
  const sent = [{}, { LC_TERMINAL: "iTerm2" }, { TERM: "xterm-kitty" }, { TMUX: "x", KITTY_WINDOW_ID: "1" }];
  assert.deepEqual(
    sent.map((env) => notification("a;b", env)),
    [
      "\x1b]777;notify;pi;a,b\x07",
      "\x1b]9;pi: a;b\x07",
      "\x1b]99;;pi: a;b\x1b\\",
      "\x1bPtmux;\x1b\x1b]99;;pi: a;b\x1b\x1b\\\x1b\\",
    ],
  );
});

test("a quick turn and a quick answer call nobody and load nothing", async (t) => {
  const pi = await open(t, { afterSeconds: 3600 });
  await pi.session.prompt("hi");
  await queueDialog(pi.dock, undefined, (ui) => ui.confirm("Sure?", ""));
  await runLongCommand(pi.dock, Promise.resolve());
  assert.deepEqual([pi.dock.find("caller"), await allCalls(pi)], [undefined, []]);
});

test("a waiting dialog calls with its first line, and a spinner does not", async (t) => {
  const pi = await open(t);
  await queueDialog(pi.dock, undefined, () => pi.session.prompt("/goal"), { asks: false });
  pi.screen.answer = () => until(() => callsIn(pi).length > 0);
  await queueDialog(pi.dock, undefined, (ui) => ui.select("Allow bash?\nrm x", ["yes"]));
  assert.match((await allCalls(pi)).join("\n"), /^Waiting for you: Allow bash\? - \S+$/);
});

test("the text is data, with no secret or control character", async (t) => {
  const pi = await open(t, { command: "cat >> calls" });
  const secret = githubToken("call");
  callUser(pi.dock, `$(touch ran)\x1b]0;x\x07\x9c\n${secret}`);
  const [line, ...more] = await allCalls(pi);
  assert.match(line, /^\$\(touch ran\)\P{Cc}+$/u);
  assert.deepEqual([line.includes(secret), more, existsSync(join(pi.home, "ran"))], [false, [], false]);
});

test("work ends once, after the job that wakes the model", async (t) => {
  const job = call("bash", { command: "until [ -e go ]; do sleep 0.05; done", yield_time_ms: 250 });
  const pi = await open(t, {}, { script: () => (pi.requests.length === 1 ? job : "ok") });
  await pi.session.prompt("go");
  assert.ok(pi.dock.find("attention").since);
  execFileSync("touch", [join(pi.cwd, "go")]);
  await until(() => callsIn(pi).length > 0);
  assert.equal(pi.requests.length, 3);
  assert.match((await allCalls(pi)).join("\n"), /^The agent has finished \(after \w+\) - \S+$/);
});

test("a job that will wake nobody does not hold back the call, and a goal that the model's failure paused calls", async (t) => {
  const job = (command) => call("bash", { command, yield_time_ms: 250 });
  for (const [typed, replies, said] of [
    ["/goal Do it", [job("sleep 60"), call("update_goal", { status: "complete" })], /^Goal complete: Do it [^\n]+$/],
    ["go", [job("sleep 60 # --watch")], /^The agent has finished [^\n]+$/],
    ["/goal Do it", [{ status: 401, text: "no credit" }], /^Goal paused: the model failed: [^\n]*no credit[^\n]+$/],
  ]) {
    const pi = await open(t, {}, { script: () => replies.shift() ?? "ok" });
    await pi.session.prompt(typed);
    await until(() => callsIn(pi).length > 0, said, 10_000);
    assert.match((await allCalls(pi)).join("\n"), said);
  }
});

for (const afterSeconds of [0, 3600]) {
  test(`a blocked goal calls once, with a delay of ${afterSeconds} s`, async (t) => {
    const pi = await open(t, { afterSeconds });
    await pi.session.prompt("/goal Do it");
    await until(() => callsIn(pi).length > 0);
    await pi.session.waitForIdle();
    assert.match((await allCalls(pi)).join("\n"), /^Goal blocked: [^\n]+$/);
  });
}

test("a long command calls at its end, and a failing command of the user's is named", async (t) => {
  const pi = await open(t, { command: `${command}; exit 3` });
  await runLongCommand(pi.dock, Promise.resolve(), "/swarm review");
  await until(() => pi.screen.notices.some(({ text }) => /notify.command failed: code 3/.test(text)));
  assert.match(callsIn(pi)[0], /^\/swarm review has ended/);
});

test("one setting turns it off", async (t) => {
  const pi = await open(t, { enabled: false });
  await pi.session.prompt("hi");
  callUser(pi.dock, "Come");
  assert.deepEqual(await allCalls(pi), []);
});

test("print mode runs the command and keeps stdout clean; tmux gets bell, notification and title", async (t) => {
  const printed = await makeWorld(t, {
    settings: settingsWith({ command: `${command}; echo noise` }),
    script: () => "ok",
  });
  assert.deepEqual([(await printPi(printed, "hi")).stdout, callsIn(printed).length], ["ok\n", 1]);

  const ask = call("ask_user", { question: "Which one?", options: ["a", "b"] });
  const script = ({ turn }) => (turn === 0 ? ask : "ok");
  const world = await makeWorld(t, { settings: settingsWith({ command: "" }), script });
  const pi = await terminalPi(world);
  const tmux = (...words) =>
    execFileSync("tmux", ["-u", "-S", join(world.home, "tmux-1"), ...words], { encoding: "utf8" });
  const shows = (format) => tmux("display-message", "-p", format).trim();
  const raw = join(world.home, "raw");
  tmux("pipe-pane", `cat > ${raw}`);
  await until(() => shows("#{pane_title}").startsWith("π"));
  const usual = shows("#{pane_title}");
  pi.enter("go");
  await until(() => shows("#{pane_title}").includes("Waiting for you: Which one?"));
  await until(() => textOf(raw).includes("\x07\x1bPtmux;\x1b\x1b]777;notify;pi;Waiting for you: Which one?"));
  assert.equal(shows("#{window_bell_flag}"), "1");
  pi.press("Enter");
  await until(() => shows("#{pane_title}").includes("The agent has finished"));
  pi.type("x");
  await until(() => shows("#{pane_title}") === usual);
});

test("/ship calls once at its end, and not for its goal or its turns", async (t) => {
  const pi = await shipSession(t, { settings: settingsWith({}) });
  await pi.ship("--yes Add discount codes");
  const ends = (await allCalls(pi)).filter((line) => !line.startsWith("Waiting for you"));
  assert.match(ends.join("\n"), /^(Shipped|\d+ points? open on) [^\n]+$/);
});
