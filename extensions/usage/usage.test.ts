import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { modelCallsOf } from "../../lib/work/models/calls.ts";
import { printPi, rpcPi, terminalPi } from "../../test/support/pi.ts";
import { openSession } from "../../test/support/session.ts";
import { CODEX_TOKEN, codexUsage, inSeconds, LOGINS, usageWorld } from "../../test/support/usage.ts";
import { until, writeFiles } from "../../test/support/world.ts";
import { metersOf } from "./meters.ts";

const CODEX = { logins: ["codex"], provider: "openai-codex" };

async function open(t, { world, ui, ...options } = {}) {
  const pi = await openSession(t, { world: world ?? (await usageWorld(t, options)), features: ["usage"], ui });
  pi.footer = (text) => until(() => pi.screen.statuses.at(-1) === text, `the footer ${text}`);
  pi.usage = async (...choices) => {
    pi.screen.answer = () => choices.shift();
    await pi.command("/usage");
    return pi.screen.dialogs.at(-1).title;
  };
  return pi;
}

/** Moves the cache's times back, as if that many minutes had passed. */
function age(pi, minutes) {
  const path = pi.data("usage", "cache.json");
  const older = (key, value) => (/^(seen|asked)At$/.test(key) ? value - minutes * 60_000 : value);
  writeFileSync(path, JSON.stringify(JSON.parse(readFileSync(path, "utf8"), older)));
}

test("/usage shows each limit with its share, quota and reset, and only Refresh asks again [quick]", async (t) => {
  const pi = await open(t, { logins: ["codex", "copilot"], env: { GH_TOKEN: "unused" } });
  const shown = await pi.usage("Close");
  assert.match(
    shown,
    /Codex \(plus\)\n {2}weekly {2}60% left, resets in 3d \dh \(.+\)\n {2}5-hour {2}88% left, resets in 2h/,
  );
  assert.match(shown, /premium {2}25% left \(75 of 300\), resets in \d+d.*\n {2}chat +unlimited/);
  assert.match(shown, /Anthropic: Not configured/);
  assert.deepEqual(pi.screen.dialogs[0].body, ["Refresh", "Close"]);
  const [codex] = pi.asked("codex");
  assert.deepEqual([codex.authorization, codex["chatgpt-account-id"]], [`Bearer ${CODEX_TOKEN}`, "acct-1"]);
  assert.equal(pi.asked("copilot")[0].authorization, "Bearer gho_own");
  pi.stand.codex.body = codexUsage(55);
  assert.match(await pi.usage("Close"), /60% left/);
  assert.match(await pi.usage("Refresh", "Close"), /45% left/);
  assert.equal(pi.asked("codex").length, 2);
  assert.doesNotMatch(readFileSync(pi.data("usage", "cache.json"), "utf8"), /gho_own|acct-1/);
  assert.match(await pi.command("/usage all"), /takes no arguments/);
});

test("nobody is contacted without a login, for a provider without a meter, or with no UI", async (t) => {
  const bare = await open(t);
  assert.equal((await bare.usage()).match(/Not configured/g).length, 3);
  assert.deepEqual([bare.seen, existsSync(bare.data("usage"))], [[], false]);
  for (const options of [{ logins: ["codex", "copilot"] }, { ...CODEX, ui: false }]) {
    const pi = await open(t, options);
    await pi.session.prompt("hello");
    await pi.close();
    assert.deepEqual([pi.asked("codex"), pi.screen.statuses, existsSync(pi.data("usage"))], [[], [], false]);
  }
});

test("Copilot falls back to GH_TOKEN, GITHUB_TOKEN and apps.json, each with figures of its own", async (t) => {
  const pi = await open(t, { env: { COPILOT_GITHUB_TOKEN: "zero", GH_TOKEN: " one\n", GITHUB_TOKEN: "two" } });
  const apps = (text) => writeFiles(pi.home, { ".config/github-copilot/apps.json": text });
  apps('\ufeff{"corp.example:A":{"oauth_token":"other"},\r\n"github.com:B":{"oauth_token":"three"}}');
  await pi.usage();
  delete process.env.COPILOT_GITHUB_TOKEN;
  const next = await open(t, { world: pi.world });
  for (const name of ["GH_TOKEN", "GITHUB_TOKEN", "none"]) {
    await next.usage();
    delete process.env[name];
  }
  const tokens = pi.asked("copilot").map(({ authorization }) => authorization.slice("Bearer ".length));
  assert.deepEqual(tokens, ["zero", "one", "two", "three"]);
  apps('{"github.com":{"oauth_token":secret}}');
  assert.match(await next.usage(), /apps\.json cannot be read \(not valid JSON\)/);
  process.env.GH_TOKEN = "secret\nsecret";
  assert.match(await next.usage(), /no usable token.*GH_TOKEN/);
  assert.doesNotMatch(JSON.stringify(next.screen.dialogs), /secret/);
});

test("the footer follows the model, and figures that come free stand in for a request", async (t) => {
  const pi = await open(t, CODEX);
  await pi.footer("codex 60% of weekly quota left");
  age(pi, 6);
  pi.stand.headers = { "x-codex-primary-used-percent": "70", "x-codex-primary-window-minutes": "300" };
  await pi.session.prompt("hello");
  await pi.footer("codex 30% of 5-hour quota left");
  pi.stand.headers = {};
  const secondary = { used_percent: 99.6, window_minutes: 10_080, reset_at: inSeconds(600) };
  pi.stand.events = [{ type: "codex.rate_limits", rate_limits: { primary: null, secondary } }];
  await pi.session.prompt("hello");
  await pi.footer("codex <1% of weekly quota left");
  await metersOf(pi.dock).refresh("openai-codex");
  assert.equal(pi.asked("codex").length, 1);
  pi.stand.events = [];
  age(pi, 6);
  await pi.session.prompt("hello");
  await pi.footer("codex 60% of weekly quota left");
  await pi.session.setModel(pi.dock.ctx.modelRegistry.find("scripted", "model"));
  await pi.footer(undefined);
});

test("Anthropic shows only what its headers tell", async (t) => {
  const pi = await open(t, { logins: ["anthropic"], provider: "anthropic" });
  assert.match(await pi.usage("Refresh"), /Anthropic\n {2}No figures yet/);
  assert.deepEqual([pi.seen, pi.screen.statuses], [[], []]);
  pi.stand.headers = {
    "anthropic-ratelimit-unified-5h-utilization": "0.25",
    "anthropic-ratelimit-unified-7d-utilization": "0.1",
    "anthropic-ratelimit-unified-7d-reset": String(inSeconds(5000)),
  };
  await pi.session.prompt("hello");
  await pi.footer("anthropic 75% of 5-hour quota left");
  assert.match(await pi.usage(), /weekly {2}90% left, resets in 1h 23m/);
});

test("failures back off and keep the last figures, and Retry-After holds against Refresh", async (t) => {
  const pi = await open(t, { logins: ["codex"] });
  await pi.usage();
  pi.stand.codex = { status: 503 };
  const asked = [];
  for (const minutes of [4, 2, 6, 6, 5, 19, 2]) {
    age(pi, minutes);
    await pi.usage();
    asked.push(pi.asked("codex").length);
  }
  assert.deepEqual(asked, [1, 2, 3, 3, 4, 4, 5]);
  assert.match(await pi.usage(), /as of 44m ago.*60% left.*answered 503/s);
  for (const [reply, message] of [
    [{ status: 401 }, /answered 401.*\/login/],
    [{ body: "<html>" }, /no figures that this release can read/],
    [{ status: 429, headers: { "retry-after": "7200" } }, /asked again in (2h|1h 59m)/],
  ]) {
    pi.stand.codex = reply;
    assert.match(await pi.usage("Refresh"), message);
  }
  await pi.usage("Refresh");
  assert.equal(pi.asked("codex").length, 8);
});

test("another account does not see the first one's figures, and unknown is no 0%", async (t) => {
  const pi = await open(t, CODEX);
  await pi.footer("codex 60% of weekly quota left");
  const other = { "openai-codex": { ...LOGINS.codex["openai-codex"], accountId: "acct-2" } };
  writeFiles(pi.agentDir, { "auth.json": JSON.stringify(other) });
  pi.stand.codex = { status: 500 };
  await pi.session.prompt("hello");
  await pi.footer("codex quota unknown");
});

test("an unreadable cache is named and left alone, and the five minutes still hold", async (t) => {
  const pi = await open(t, { logins: ["codex"] });
  writeFiles(pi.data("usage"), { "cache.json": "{oops" });
  await pi.usage();
  assert.match(await pi.usage(), /60% left.*cache\.json cannot be read/s);
  assert.deepEqual([pi.asked("codex").length, readFileSync(pi.data("usage", "cache.json"), "utf8")], [1, "{oops"]);
});

test("every kind of spend lands in a part, and the parts add up to pi's total", async (t) => {
  const pi = await open(t, { settings: { compaction: { keepRecentTokens: 1 } } });
  for (const prompt of ["one", "two"]) await pi.session.prompt(prompt);
  await pi.session.compact();
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0.00104 };
  const usage = { input: 1000, output: 200, cacheRead: 30, cacheWrite: 4, totalTokens: 1234, cost };
  pi.session.sessionManager.appendMessage({ role: "toolResult", toolCallId: "1", toolName: "x", content: [], usage });
  for (const kind of ["ship", "swarm", "workflow", "commit", "crunch", "auto", "goal", "jira", "cache_warm", "swarm"]) {
    modelCallsOf(pi.dock).bill(kind, { provider: "scripted", model: "model", usage });
  }
  const rows = [...(await pi.usage()).matchAll(/^ {2}(.+?) +([\d,]+) +\$([\d.]+)$/gm)];
  const names = "conversation,swarm,workflows,commit,Crunch,Auto,goal audit,Jira,ship,total";
  assert.deepEqual([rows.map((row) => row[1]).join(), rows[1][2]], [names, "2,468"]);
  const stats = pi.session.getSessionStats();
  for (const [column, total] of [
    [2, stats.tokens.total],
    [3, Math.round(stats.cost * 1e4)],
  ]) {
    const values = rows.map((row) => Number(row[column].replace(/\D/g, "")));
    assert.deepEqual([values.pop(), values.reduce((a, b) => a + b)], [total, total]);
  }
});

test("real pi processes that start together ask once, and with no UI /usage is one line", async (t) => {
  const world = await usageWorld(t, { ...CODEX, logins: ["codex", "copilot"] });
  const both = [1, 2].map(() => rpcPi(world, { answer: () => ({ value: "Close" }) }));
  await Promise.all(both.map((pi) => pi.prompt("/usage")));
  for (const pi of both) assert.ok(pi.events.some(({ title }) => /^Codex.*Copilot.*total/s.test(title)));
  await until(() =>
    both.some((pi) => pi.events.some(({ statusText }) => statusText === "codex 60% of weekly quota left")),
  );
  const { stdout } = await printPi(world, "/usage");
  assert.match(
    stdout,
    /^Codex.*weekly 60% left.* \| Copilot.*25% left.* \| Anthropic: Not configured \| Spent \$0.*\n$/,
  );
  assert.deepEqual([world.asked("codex").length, world.asked("copilot").length], [1, 1]);
});

test("in the terminal /usage refreshes, scrolls when narrow, and closes", async (t) => {
  const world = await usageWorld(t, { ...CODEX, logins: ["codex", "copilot", "anthropic"] });
  const pi = await terminalPi(world);
  await pi.sees(/^codex 60% of weekly quota left$/m);
  pi.enter("/usage");
  await pi.sees(/60% left.*75 of 300.*total.*\[Refresh\] +Close *\n/s);
  world.stand.codex.body = codexUsage(90);
  pi.press("Enter");
  await pi.sees(/10% left.*codex 10% of weekly quota left/s);
  pi.resize(40);
  await pi.sees(/Codex \(plus\).*↑↓ more/s);
  pi.press(...Array(6).fill("Down"), "Right");
  await pi.sees(/total.*\[Close\]/s);
  pi.press("Enter");
  await pi.waitFor((screen) => !screen.includes("Refresh"));
});

test("a token that is for another host is not sent to github.com", async (t) => {
  const pi = await open(t, { env: { GH_TOKEN: "one", GITHUB_TOKEN: "two" } });
  const others = { GH_HOST: "git.corp.test", GH_REPO: "acme.ghe.com/o/r", GITHUB_SERVER_URL: "https://git.corp.test" };
  for (const [name, value] of Object.entries(others)) {
    process.env[name] = value;
    await pi.usage().finally(() => delete process.env[name]);
  }
  writeFiles(pi.home, { ".config/gh/hosts.yml": "git.corp.test:\n    user: ada\n" });
  assert.match(await pi.usage(), /Copilot: Not configured/);
  assert.deepEqual(pi.asked("copilot"), []);
  process.env.GH_HOST = "github.com";
  await pi.usage().finally(() => delete process.env.GH_HOST);
  assert.equal(pi.asked("copilot")[0].authorization, "Bearer one");
});
