// What /ship keeps out of commits and pushes.
import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { githubToken, privateKey, stripeKey } from "../../test/support/secrets.ts";
import { cart, FILE, refusePushes, shipSession } from "../../test/support/ship.ts";
import { call } from "../../test/support/world.ts";

const ALONE = { features: ["ship", "ci"] };
const shipped = (pi) => pi.remote("diff", "--name-only", "main", pi.github.pulls[0].head).split("\n");
const titles = (pi) => pi.screen.dialogs.splice(0).map(({ title, body }) => `${title}\n${body}`);

test("under --yes each file with a secret stays out, unasked and named, and the result says what was tested", async (t) => {
  const pi = await shipSession(t, { features: ["ship", "ci", "swarm"] });
  const [key, account] = [privateKey(1), privateKey(2, "", 64)];
  const held = {
    "prod.env": `STRIPE_KEY=${stripeKey(1)}\n`,
    "service-account.json": JSON.stringify({ private_key: account.text }),
    deploy_key: key.text,
    "server.js": `pay("${stripeKey(2)}");\n`,
  };
  pi.write({ ...held, [FILE]: cart(false), "design/tokens.json": '{"color": {"primary": "#0055ff"}}' });
  const summary = await pi.ship("--yes --check true");
  for (const path of Object.keys(held)) assert.ok(summary.includes(`${path} (`), summary);
  assert.match(summary, /^3 points open.*passed, with 4 files that the commit leaves out.*deploy_key \(a private/s);
  assert.doesNotMatch(summary, /changed since/);
  assert.deepEqual([shipped(pi), pi.screen.dialogs], [["design/tokens.json", FILE], []]);
  assert.match(pi.github.pulls[0].body, /with 4 files that the commit leaves out.*Not committed.*`server.js`/s);
  const sent = JSON.stringify([pi.requests, pi.github.pulls, pi.saved()]);
  for (const secret of [stripeKey(1), stripeKey(2), key.lines[1], account.lines[1]]) assert.ok(!sent.includes(secret));
});

test("a yes covers the secret that the file had, and no later one", async (t) => {
  const pi = await shipSession(t, ALONE);
  pi.screen.answer = ({ title, body }) => body[/^These look/.test(title) ? 1 : 0];
  const allowPushes = refusePushes(pi);
  const first = `pay("${stripeKey(1)}");\n`;
  pi.write({ "pay.js": first });
  assert.match(await pi.ship("--check true"), /at push. git push failed/);
  assert.match(titles(pi)[1], /^These look like secrets or junk:\npay.js \(.+\)/);

  pi.write({ "pay.js": `${first}more();\n` });
  assert.match(await pi.ship("resume"), /at push. git push failed.*2 commits/s);
  assert.deepEqual(titles(pi), []);
  allowPushes();

  pi.write({ "pay.js": `${first}pay("${stripeKey(2)}");\n` });
  assert.match(await pi.ship("resume --yes"), /^1 point open.*left out as secret or junk: pay.js/s);
  assert.equal(pi.remote("show", `${pi.github.pulls[0].head}:pay.js`), `${first}more();`);
});

test("a secret that a hook or an earlier commit put into the history is pushed only after a yes", async (t) => {
  const pi = await shipSession(t, ALONE);
  pi.git("switch", "-c", "topic");
  pi.git("commit", "--allow-empty", "-m", `Use ${githubToken(1)}`);
  pi.write({
    [FILE]: cart(false),
    ".git/hooks/pre-commit": `#!/bin/sh\necho ${stripeKey(1)} > k.txt; git add k.txt\n`,
  });
  chmodSync(join(pi.cwd, ".git/hooks/pre-commit"), 0o755);
  assert.match(await pi.ship("--yes --check true"), /at push.*k.txt \(.*the message of commit \w+ \(/);
  assert.deepEqual([pi.branches(), pi.screen.dialogs], [["main"], []]);
  assert.match(await pi.ship("resume"), /^Shipped/);
  assert.match(titles(pi)[1], /^Push these too\?\n.*k.txt.*the message of commit/);
  assert.ok(!JSON.stringify([pi.github.pulls, pi.requests]).includes(githubToken(1)));
});

test("what was untracked before new work reaches no model and no commit, also when the model stages it", async (t) => {
  const build = [call("write", { path: FILE, content: cart(false) }), call("bash", { command: "git add --all" })];
  const looks = {
    calls: [
      ["read", { path: "customers.csv" }],
      ["grep", { pattern: "Lovelace|SAVE10" }],
    ],
  };
  const pi = await shipSession(t, {
    features: ["ship", "ci", "swarm"],
    jobs: { build: (step) => build[step] ?? "Done." },
  });
  pi.jobs.finder = (step) => (step === 0 ? looks : call("submit", { findings: [] }));
  pi.write({ "customers.csv": "Ada,Lovelace\n", "notes/a.js": "// Ada,Lovelace\n" });
  const summary = await pi.ship("--yes --check true add codes");
  assert.match(summary, /left out as untracked before this work: customers.csv, notes\/a.js\n/s);
  assert.doesNotMatch(summary, /came along|Not committed/);
  assert.deepEqual([shipped(pi), titles(pi).filter((it) => !it.startsWith("Finish"))], [[FILE], []]);
  assert.doesNotMatch(JSON.stringify(pi.requests), /Ada,Lovelace/);
  assert.match(JSON.stringify(pi.requests), /no part of this work.*Matches in 2 files outside this work/);
  assert.doesNotMatch(pi.github.pulls[0].body, /customers/);

  pi.write({ "more.md": "x\n" });
  pi.git("add", "notes");
  assert.match(await pi.ship("--yes --check true"), /^Shipped/);
  assert.deepEqual(shipped(pi), ["more.md", "notes/a.js", FILE]);
});

test("the user takes older files in by name, and one that stays out but was changed is left open", async (t) => {
  const pi = await shipSession(t, ALONE);
  pi.write({ "a.md": "a\n", "b.md": "b\n" });
  pi.jobs.build = () => void pi.write({ "b.md": "changed\n" });
  const answers = ["Yes, and ask me about the untracked files", "Decide for each", "Take it in"];
  pi.screen.answer = ({ body }) => answers.shift() ?? body[0];
  assert.match(await pi.ship("--check true codes"), /Not committed.*`b.md`.*came along: a.md\n/s);
  assert.deepEqual(shipped(pi), ["a.md", "discount.test.js", FILE]);
});
