import assert from "node:assert/strict";
import { globSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { SWITCHES, WITH_VALUE } from "../../extensions/swarm/review-options.ts";
import { terminalPi } from "../../test/support/pi.ts";
import { openSession } from "../../test/support/session.ts";
import { makeWorld, PACKAGE } from "../../test/support/world.ts";
import { checkTyped } from "../base/usage/check.ts";
import { usageError, usageText } from "../base/usage/usage.ts";
import { optionsAfter, placeAfter } from "../base/usage/words.ts";

const USAGES = Object.assign(
  {},
  ...globSync(join(PACKAGE, "extensions/*/help.json")).map((file) => JSON.parse(readFileSync(file, "utf8"))),
);
const swapped = (word) => word.replace(/(\w)(?!\1)(\w)(\w*)$/, "$2$1$3");

/** What becomes of a line: "help", "runs", or the command that is suggested. */
function outcome(line, cwd = PACKAGE) {
  const [, name, args] = line.match(/^\/(\S+) ?(.*)$/s);
  try {
    return checkTyped(USAGES[name], args, cwd) ? "help" : "runs";
  } catch ({ message }) {
    assert.match(message, /\nUsage:\n.*\nExample: /s);
    return message.match(/Did you mean (.*)\? Nothing was done/)?.[1] ?? "refused";
  }
}

test("every command gives help, names the nearest word and completes its words, and starts nothing [quick]", async (t) => {
  const world = await makeWorld(t);
  mkdirSync(join(world.agentDir, "workflows"));
  writeFileSync(join(world.agentDir, "workflows/mine.js"), 'return agent("go");');
  const pi = await openSession(t, { world });
  const commands = pi.session.extensionRunner.getRegisteredCommands();
  const named = Object.keys(USAGES).map((name) => (name === "*" ? "mine" : name));
  assert.deepEqual(commands.map(({ name }) => name).sort(), named.sort());
  const entries = pi.session.sessionManager.getEntries().length;
  const answer = async (line) => `${await pi.command(line)} (${pi.screen.notices.at(-1).level})`;
  for (const { name, getArgumentCompletions: complete } of commands) {
    const usage = USAGES[name] ?? USAGES["*"];
    const { words, texts } = placeAfter(usage, []);
    if (texts.length === 0) assert.match(await answer(`/${name} zebra`), /"zebra".*\nUsage:.*\(error\)$/s);
    for (const before of ["", ...words.map(({ word }) => `${word} `)]) {
      for (const help of ["help", "--help", "-h", "HELP"]) {
        const shape = new RegExp(`^Usage:\n  /${name} .*\nExample: /${name}.*\\(info\\)$`, "s");
        assert.match(await answer(`/${name} ${before}${help}`), shape);
      }
      const path = before.match(/\S+/g) ?? [];
      const own = [
        ...placeAfter(usage, path).words,
        ...optionsAfter(usage, path),
        ...(before ? [] : [{ word: "help" }]),
      ];
      for (const { word } of own) {
        const typed = before + word;
        const shape = new RegExp(`Did you mean /${name} ${typed}\\?.*\nUsage:.*\\(error\\)$`, "s");
        assert.match(await answer(`/${name} ${before}${swapped(word)}`), shape);
        const offered = await complete(typed.slice(0, -1));
        assert.ok(offered.find(({ value }) => value === typed).description, typed);
        assert.equal(await complete(typed), null);
      }
    }
  }
  assert.equal(pi.requests.length, 0);
  assert.equal(pi.session.sessionManager.getEntries().length, entries);

  const { getArgumentCompletions } = commands.find(({ name }) => name === "swarm");
  for (const [typed, values] of Object.entries({
    di: ["diff", "dismiss", "dismissed"],
    "review --effort q": ["review --effort quick"],
    "review branch --b": ["review branch --base", "review branch --budget"],
    "review --angles reuse,a": ["review --angles reuse,altitude"],
    "review look at b": undefined,
    "review -- the --b": undefined,
    "fix b": undefined,
  })) {
    const offered = (await getArgumentCompletions(typed))?.map(({ value }) => value);
    assert.deepEqual(offered, values, typed);
  }
});

test("each usage fits 80 columns, its examples run, and the review's options are those that it takes", () => {
  for (const usage of Object.values(USAGES)) {
    for (const line of `${usageText(usage)}\n${usageText(usage, usage.optionsOf)}`.split("\n"))
      assert.ok(line.length <= 78, line);
    for (const example of usage.examples) assert.equal(outcome(example), "runs", example);
  }
  const listed = optionsAfter(USAGES.swarm, ["review"]).map(({ word }) => word.slice(2));
  assert.deepEqual(listed.sort(), [...WITH_VALUE, ...SWITCHES].sort());
});

test("every help and every error leaves its start in view on 24 rows, with the usage that matters", () => {
  for (const usage of Object.values(USAGES)) {
    assert.ok(usageText(usage).split("\n").length <= 16, usageText(usage));
    for (const word of [undefined, ...placeAfter(usage, []).words.map((it) => it.word)]) {
      const lines = usageError(usage, "Wrong.", word).message.split("\n");
      assert.ok(lines.length <= 13 && lines.every((line) => line.length <= 78), lines.join("\n"));
    }
  }
  assert.match(usageText(USAGES.swarm), /review branch.*\/swarm kill.*\nAlso: dismiss, dismissed, undismiss/s);
  assert.throws(() => checkTyped(USAGES.swarm, "mrege", PACKAGE), /\nUsage:\n {2}\/swarm merge.*\nExample/);
  assert.throws(
    () => checkTyped(USAGES.swarm, "review --efort deep", PACKAGE),
    /\nOptions:\n {2}--effort .*\n.*review help/,
  );
});

test("text stays text, and a slip does not become text", () => {
  const lines = {
    help: `/goal --budget 5k help · /ship --yes -h · /ship APP-7 --help · /swarm review --effort deep --help
      /swarm help fix · /swarm dismiss 1 2 --help · /ports kill 80 help · /jira help me · /commit --help me · /undo 2 -h`,
    runs: `/goal help users reset passwords · /goal -- help · /goal -- puase · /goal check mytool --help
      /goal document what the tool prints for --help · /goal make the --buget flag work · /goal clean up the cart
      /goal clear help texts of typos · /goal checks must pass · /ship patch the cart · /ship stop sending help mails
      /ship "support --checks" · /commit help texts only · /swarm review branch help texts · /swarm review -- brnach
      /swarm review helm · /swarm clean --force · /swarm review --branch · /swarm dismissals · /ps send lane help
      /scope docs · /scope ./clear · /scope help docs · /workflows run helm · /workflows run mine --fast · /undo -y
      /permissions Always Approve · /sandbox readonly · /shot -1 · /resume-title --force is broken · /ci status
      /ship add a --plain flag · /swarm review check the --probe flag · /deep-research --force in git push?
      /commit --no-verify is not wanted · /ship patch 1.2 · /ship catch 404s · /ship match 2fa · /ship stats page
      /goal constructor · /repo-model sonnet · /crop 12 · /jira APP-7 · /ship ${"a".repeat(100_000)}`,
    refused:
      "/commit --amend · /code-review --effort deep · /scope --only a b c · /scope --verbose · /skills-reset pdf · /usage --all · /usage --",
    "/goal pause": "/goal puase · /goal puase now · /goal PAUS · /goal stop · /goal --pause",
    "/goal check": "/goal chek npm test",
    "/goal budget": "/goal budgit 500k",
    "/goal --budget": "/goal --buget 5k fix it · /goal --time 5m --buget=5k fix it · /goal -budget 5k fix it",
    "/ship --budget": "/ship --buget 5k add a cart · /ship add a cart --buget 5k · /ship APP-7 --buget 5k --plan",
    "/ship --check": '/ship add a cart --chek "npm run test"',
    "/ship watch": "/ship wacth · /ship wacth 12 · /ship watsh #12 · /ship --yes wacth",
    "/ship stop": "/ship cancel · /ship cancle · /ship pause · /ship abort",
    "/ship resume": "/ship continue",
    "/scope off": "/scope claer · /scope clear · /scope of · /scope --off",
    "/swarm review": "/swarm reveiw · /swarm reveiw branch · /swarm rev · /swarm rveiw",
    "/swarm review --effort": "/swarm review the cart --efort deep",
    "/permissions always-approve": "/permissions always",
    "/jira start": "/jira strat APP-7",
    "/ci status": "/ci stauts",
    "/commit-all": "/commit all · /commit --all",
    "/skills-list": "/skills list",
  };
  for (const [wanted, all] of Object.entries(lines))
    for (const line of all.split(/ · |\n +/)) assert.equal(outcome(line), wanted, line.slice(0, 80));
});

test("a path that exists is no slip", async (t) => {
  const { cwd } = await makeWorld(t);
  assert.equal(outcome("/scope stats", cwd), "/scope status");
  mkdirSync(join(cwd, "stats"));
  assert.equal(outcome("/scope stats", cwd), "runs");
});

test("in the terminal one Enter runs a whole command as typed, and completes an unfinished word", async (t) => {
  const pi = await terminalPi(await makeWorld(t), { rows: 40 });
  const typeKeys = (text) => {
    for (const key of text) pi.type(key);
  };
  // The list is open, and its marked row is the command alone.
  typeKeys("/tps ");
  await pi.sees(/→ \(alone\) +Switch.*live +Show an estimate/s);
  pi.press("Enter");
  await pi.sees(/Speed meter final/);

  // The list is that of earlier keys.
  typeKeys("/permissions a");
  await pi.sees(/→ ask/);
  pi.type("uto\r");
  await pi.sees(/Auto is on/);
  typeKeys("/");
  await pi.sees(/→ /);
  pi.type("skills-list\r");
  await pi.sees(/No repository has a skill/);

  typeKeys("/tps o");
  await pi.sees(/→ off/);
  pi.press("Enter");
  await pi.sees(/^ ?\/tps off/m);
  pi.press("Enter");
  await pi.sees(/Speed meter off/);

  typeKeys("/crunch ");
  await pi.sees(/→ \(alone/);
  pi.press("Down", "Down", "Enter");
  await pi.sees(/^ ?\/crunch off/m);
});
