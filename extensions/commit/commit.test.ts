import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { messageIn } from "../../lib/domain/commit/answer.ts";
import { commitStaged } from "../../lib/domain/commit/commit.ts";
import { commitSetting } from "../../lib/domain/commit/setting.ts";
import { readStaged } from "../../lib/domain/commit/staged.ts";
import { startShell } from "../../lib/work/process/shell.ts";
import { printPi, rpcPi, terminalPi } from "../../test/support/pi.ts";
import { githubToken, stripeKey } from "../../test/support/secrets.ts";
import { openSession } from "../../test/support/session.ts";
import { alive, makeRepo, makeWorld, pidIn, until, writeFiles } from "../../test/support/world.ts";

const agree = ({ kind, body }) => (kind === "editor" ? body : true);

async function repository(t, options) {
  const world = await makeWorld(t, { script: () => "Change a", changed: { "a.js": "two\n" }, ...options });
  writeFiles(world.home, { ".gitconfig": "[user]\nname = Ann\nemail = ann@example.com\n" });
  const hook = (name, script) => {
    world.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });
    chmodSync(join(world.cwd, ".git/hooks", name), 0o755);
  };
  const log = () => world.git("log", "-1", "--format=%B");
  return Object.assign(world, { hook, log, staged: () => world.git("diff", "--cached", "--name-only") });
}

async function open(t, options = {}) {
  const world = options.world ?? (await repository(t, options));
  const s = await openSession(t, { features: ["commit"], ...options, world });
  s.screen.answer = agree;
  return s;
}

test("commits exactly what is staged, as edited, outside the conversation [quick]", async (t) => {
  const s = await open(t, { changed: { "a.js": "two\n", "loose.js": "loose\n" } });
  assert.match(await s.command("/commit"), /Nothing is staged/);
  s.git("add", "a.js");
  s.write({ "a.js": "three\n" });
  s.screen.answer = (it) => (it.kind === "editor" ? `${it.body}\r\n\r\n#12 is fixed` : true);
  assert.match(await s.command("/commit say why"), /^Committed \w+ Change a$/);
  assert.equal(s.log(), "Change a\n\n#12 is fixed");
  assert.equal(s.git("status", "--short"), " M a.js\n?? loose.js");
  assert.match(s.requests[0].last, /<recent_subjects>\nStart\n[\s\S]*\+two[\s\S]*<guidance>\nsay why/);
  assert.doesNotMatch(s.requests[0].last, /three|loose/);
  assert.deepEqual(s.session.messages, []);
  assert.ok(s.session.getSessionStats().cost > 0);
});

test("the writer is told what the user asked for since the last commit, without secrets", async (t) => {
  const s = await open(t);
  await s.session.prompt(`Shoppers are charged twice. Try with ${stripeKey(1)}`);
  await s.command("/commit-all");
  assert.match(s.requests.at(-1).last, /<purpose>\nShoppers are charged twice/);
  assert.ok(!s.requests.at(-1).raw.includes(stripeKey(1)));
});

test("/commit-all asks first, skips what is ignored, and says what stays staged", async (t) => {
  const s = await open(t, { changed: { ".gitignore": "x\n", x: "", "src/b.js": "b\n" } });
  s.screen.answer = () => false;
  assert.match(await s.command("/commit-all"), /Nothing was staged/);
  assert.equal(s.staged(), "");
  s.screen.answer = ({ kind }) => (kind === "editor" ? undefined : true);
  assert.match(await s.command("/commit-all"), /Cancelled[\s\S]*stays staged/);
  assert.equal(s.staged(), ".gitignore\nsrc/b.js");
  s.screen.answer = agree;
  assert.match(await s.command("/commit-all"), /^Committed/);
  assert.equal(await s.command("/commit-all"), "Nothing to commit.");
});

test("piCommit picks the model; only a trusted project overrides it; a wrong value is named", async (t) => {
  const world = await repository(t, { settings: { piCommit: { model: " scripted/other ", thinkingLevel: "High" } } });
  world.git("add", "a.js");
  const ask = async (piCommit, trusted) => {
    world.write({ ".pi/settings.json": `\ufeff${JSON.stringify({ piCommit })}\r\n` });
    const s = await open(t, { world, trusted });
    world.script = () => ({ status: 400 });
    const said = await s.command("/commit");
    assert.equal(s.session.model.id, "model");
    return said;
  };
  assert.match(await ask({ model: "scripted/small" }, false), /^scripted\/other:high wrote no message/);
  await ask({ model: "scripted/small" }, true);
  assert.match(await ask({ model: "scripted/gone" }, true), /piCommit.model .*Unknown model/);
  assert.match(await ask({ thinkingLevel: "lots" }, true), /thinkingLevel .*"lots", but must be one of off/);
  assert.deepEqual(
    world.requests.map(({ model }) => model),
    ["other", "small"],
  );
});

test("a mistyped piCommit is refused, not passed over, and letter case does not matter", async (t) => {
  for (const [settings, said] of [
    [{ piCommit: { modle: "a/b" } }, /piCommit.modle .*not a setting.*\/reload/],
    [{ piCommit: { model: "b", thinking: "low" } }, /piCommit.thinking .*"thinkingLevel"/],
    [{ piCommit: "a/b" }, /must be an object/],
    [{ piCommit: { thinkingLevel: ["low"] } }, /must be one of/],
    ...["piComit", "piCommit.model"].map((key) => [{ [key]: "a/b" }, /not a setting/]),
  ]) {
    assert.throws(() => commitSetting(settings), said);
  }
  const both = { piCommit: { Model: "a/b" }, piCommitLint: 1, "Pi-Commit": { thinking_level: "Low" } };
  assert.deepEqual(commitSetting(both), { model: "a/b", level: "low" });
  const s = await open(t, {
    settings: { piCommit: { model: "scripted/other:HIGH" } },
    script: () => ({ status: 400 }),
  });
  assert.match(await s.command("/commit-all"), /^scripted\/other:high wrote/);
});

test("an unvouched project's git programs wait for a yes, given once; a vouched one's do not", async (t) => {
  const s = await open(t, { changed: { "a.js": "two\n", ".gitattributes": "*.js filter=mark\n" } });
  const mark = join(s.home, "ran");
  s.git("config", "filter.mark.clean", `touch ${mark}; cat`);
  const asked = ({ screen }) => screen.dialogs.filter(({ title }) => /programs/.test(title)).length;
  s.screen.answer = () => false;
  assert.match(await s.command("/commit-all"), /^Cancelled/);
  assert.deepEqual([asked(s), existsSync(mark)], [1, false]);
  s.screen.answer = agree;
  assert.match(await s.command("/commit-all"), /^Committed/);
  await s.command("/commit");
  assert.deepEqual([asked(s), existsSync(mark)], [2, true]);
  writeFiles(s.agentDir, { "trust.json": JSON.stringify({ [s.cwd]: true }) });
  const vouched = await open(t, { world: s.world });
  assert.match(await vouched.command("/commit"), /Nothing is staged/);
  assert.equal(asked(vouched), 0);
});

test("a GnuPG failure names GPG_TTY only where that is not set", async (t) => {
  const s = await open(t);
  s.git("config", "commit.gpgSign", "true");
  s.git("config", "gpg.program", "false");
  assert.match(await s.command("/commit-all"), /gpg failed[\s\S]*export GPG_TTY/);
  process.env.GPG_TTY = "/dev/null";
  assert.match(await s.command("/commit"), /gpg failed(?![\s\S]*GPG_TTY)/);
});

test("print mode stages nothing, and says what to do", async (t) => {
  const world = await repository(t);
  const { code, stderr } = await printPi(world, "/commit-all");
  assert.match(stderr, /^Nothing was staged or committed.*terminal UI, or use `git commit`/);
  assert.deepEqual([code, world.staged(), world.requests], [1, "", []]);
});

test("node_modules is refused unsent and unstaged, but may be taken out", async (t) => {
  const s = await open(t, { changed: { "web/node_modules/p/i.js": "1\n" } });
  assert.match(await s.command("/commit-all"), /web\/node_modules is not ignored/);
  assert.equal(s.staged(), "");
  s.git("add", "-A");
  assert.match(await s.command("/commit"), /web\/node_modules is staged/);
  assert.equal(s.requests.length, 0);
  s.git("commit", "-m", "Oops");
  s.git("rm", "-r", "web");
  assert.match(await s.command("/commit"), /^Committed/);
});

test("junk and secrets are named first, and no secret text is sent: added, renamed or deleted", async (t) => {
  const lines = "PASS=hunter2\nA=1\nB=2\nC=3\nD=4\n";
  const s = await open(t, {
    committed: { "a.js": "one\n", ".env": lines, "old.pem": "pem hunter2\n", "a.link": "file\n" },
    changed: { "a.js": "x\rdiff --git a b\n", "k/é y.KEY": "key hunter2\n", "dist/o.js": "o\n", "z.js": "last\n" },
  });
  for (const name of [".env", "old.pem", "a.link"]) rmSync(join(s.cwd, name));
  symlinkSync("a.js", join(s.cwd, "a.link"));
  s.write({ "conf.txt": `${lines}E=hunter2\n`, "b.bin": new Uint8Array([0, 1, 2]) });
  s.git("add", "-A");
  s.screen.answer = () => false;
  await s.command("/commit");
  assert.match(s.screen.dialogs[0].body, /^Secret: k\/é y.KEY \(a secret file's name\)\nJunk: dist$/);
  assert.equal(s.requests.length, 0);
  s.screen.answer = agree;
  await s.command("/commit");
  assert.doesNotMatch(s.requests[0].last, /hunter2/);
  for (const part of ["R .env -> conf.txt (+1 -0, text withheld)", "A b.bin (binary)", "T a.link", "+last"]) {
    assert.ok(s.requests[0].last.includes(part), part);
  }
});

test("a secret is known by content, each file needs a yes that names it, and no model sees one", async (t) => {
  const names = ["a.js", "b.js", "c.js", "d.js", "e.js", "f.js"];
  const changed = Object.fromEntries(names.map((name) => [name, `pay("${stripeKey(name)}");\n`]));
  const s = await open(t, {
    changed: { ...changed, "design/tokens.json": '{"color": {"primary": "#0055ff"}}' },
    script: () => `Pay with ${githubToken(1)}`,
  });
  s.screen.answer = (it) => !/^Secret: f\.js/m.test(it.body);
  assert.match(await s.command("/commit-all"), /^Cancelled/);
  const named = s.screen.dialogs.flatMap(({ body }) => [...body.matchAll(/^Secret: (\S+) \(.+\)$/gm)]);
  assert.deepEqual([named.map(([, name]) => name), s.requests, s.log()], [names, [], "Start"]);

  s.hook("pre-commit", `echo ${githubToken(2)} > late.txt; git add late.txt`);
  s.screen.answer = (it) => (it.kind === "editor" ? `${it.body}\n\n${githubToken(3)}` : true);
  assert.match(await s.command("/commit"), /A hook added secrets to the commit: late.txt \(/);
  assert.match(s.screen.dialogs.at(-1).body, /^Pay with \[masked secret\]\nThe message holds a secret: /);
  assert.match(s.requests[0].last, /\+pay\("\[masked secret\]"\).*#0055ff/s);
  assert.doesNotMatch(s.requests[0].last, /sk_live/);
});

test("a huge patch is cut to 256 KiB, with every file listed and the small change whole", async (t) => {
  const many = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`m/${n}.txt`, `${n} é\n`.repeat(500)]));
  const s = await open(t, { changed: { ...many, "big.txt": "é".repeat(900_000), "z.js": "the point\n" } });
  await s.command("/commit-all");
  const { last } = s.requests[0];
  const bytes = Buffer.byteLength(last);
  assert.ok(bytes > 250 << 10 && bytes < (256 << 10) + 200, `${bytes}`);
  assert.equal(last.match(/^A /gm).length, 302);
  assert.match(last, /\+the point/);
  assert.doesNotMatch(last, /\ufffd/);
});

test("stops if the staged files, HEAD or the branch moved meanwhile", async (t) => {
  const s = await open(t, { changed: { "a.js": "two\n", "b.js": "b\n" } });
  s.git("add", "a.js");
  const moves = [
    [["add", "b.js"], /staged files changed/],
    [["switch", "-c", "side"], /HEAD moved/],
    [["commit", "-m", "Theirs", "b.js"], /HEAD moved/],
  ];
  for (const [move, said] of moves) {
    s.screen.answer = (it) => (it.kind === "confirm" ? s.git(...move) !== undefined : it.body);
    assert.match(await s.command("/commit"), said);
  }
  assert.equal(s.git("log", "--format=%s"), "Theirs\nStart");
});

test("a failed hook's output is shown, and the message waits for the next try, in another pi too", async (t) => {
  const s = await open(t);
  s.hook("pre-commit", "seq 100000; echo 'lint: no' >&2; exit 1");
  s.screen.answer = (it) => (it.kind === "editor" ? "Mine\n\nBody" : true);
  assert.match(await s.command("/commit-all a b"), /is cut\][\s\S]*lint: no\nThe message is kept[\s\S]*stays staged/);
  s.hook("pre-commit", "exit 0");
  s.write({ "a.js": "mended\n" });
  const next = await open(t, { world: s.world });
  await next.command("/commit-all a b");
  assert.match(next.screen.dialogs[1].title, /kept from last time; the staged files have changed/);
  assert.equal(s.log(), "Mine\n\nBody");
  assert.equal(s.requests.length, 1);
});

test("the first commit, and a merge: refused in conflict, then concluded with no change", async (t) => {
  const s = await open(t, { committed: null });
  assert.match(await s.command("/commit"), /not a git repository/);
  s.git("init", "-b", "main");
  assert.match(await s.command("/commit-all"), /^Committed/);
  assert.match(s.requests[0].last, /first commit/);
  s.git("branch", "side");
  for (const branch of ["side", "main"]) {
    s.git("switch", branch);
    s.write({ "a.js": `${branch}\n` });
    s.git("commit", "-am", branch);
  }
  assert.throws(() => s.git("merge", "side"));
  for (const command of ["/commit", "/commit-all"]) assert.match(await s.command(command), /conflicts in a.js/);
  s.git("checkout", "HEAD", "a.js");
  assert.match(await s.command("/commit"), /^Committed/);
  assert.match(s.requests[1].last, /<prepared>\nMerge branch 'side'\n<\/prepared>/);
  assert.equal(s.git("log", "-1", "--format=%p").split(" ").length, 2);
});

test("fences and chatter go, and a real body stays", () => {
  const message = "Fix x\n\nBecause y.";
  const code = "Fix x\n\nRun:\n```sh\nmake\n```\nThen z.";
  for (const [answer, wanted = message] of [
    [`\`\`\`text\r\n${message}\r\n\`\`\``],
    [`Sure! Here it is:\n\n\`\`\`\n${message}\n\`\`\`\n\nIt is short.`],
    [`A message for this change:\n\`\`\`\n${message}\n\`\`\`\nOr shorter:\n\`\`\`\nFix\n\`\`\``],
    [`<think>hm</think>\n**Commit message:**\n\n${message}\n\nLet me know if it fits.`],
    ['Commit message: "Fix x"', "Fix x"],
    [`\`\`\`\n${code}\n\`\`\``, code],
    ...[code, "`a` replaces `b`", 'Revert "Fix x"', "Commit messages keep their case"].map((it) => [it, it]),
    ["Sure, here you go:", ""],
  ]) {
    assert.equal(messageIn(answer), wanted);
  }
});

test("thoughts in any form give the message alone, or nothing", () => {
  for (const answer of [
    "<reflection>a</reflection><output>@</output>",
    "<think>a</think><answer>@</answer>",
    "It adds prices.\n<commit_message>\n@\n</commit_message>",
    "<think>a</think><|begin_of_box|>@<|end_of_box|>",
    "Here are my reasoning steps:\na\n[BEGIN FINAL RESPONSE]\n@\n[END FINAL RESPONSE]",
    "Here is my thought process:\na\nHere is my response:\n@",
    "Thinking...\na\n...done thinking.\n\n@",
    "Thinking Process:\n1. Look\n\nFinal answer: @",
    "**Reasoning:** a\n\n**Commit message:**\n```\n@\n```",
    "## Thinking\na\n## Final Response\n@",
    "Let me suggest:\n\n@",
    ...["<|im_end|>", "<|eot_id|>", "</s>", "<end_of_turn>", "<｜end▁of▁sentence｜>"].map((token) => `@${token}`),
  ]) {
    assert.equal(messageIn(answer.replace("@", "Fix x\n\nBecause y.")), "Fix x\n\nBecause y.", answer);
  }
  for (const thoughts of [
    "a</think >",
    "a `b</think>`c` ",
    "<analysis>a</analysis>",
    "<|think|>a<|/think|>",
    "<unused94>thought\na<unused95>",
    "&lt;think&gt;a&lt;/think&gt;",
    "```thinking\na\n```\n",
    "*Thinking...*\n\n> a\n\n",
    "Okay, let me look at the diff.\n\nIt is short.\n\n",
    "We need to write a subject.\n",
  ]) {
    assert.match(messageIn(`${thoughts}Fix x`, "I think so"), /^(Fix x)?$/, thoughts);
  }
  for (const message of [
    "Close the </div>",
    "<Button> takes a size",
    "Add --out <file>\n\nSigned-off-by: A <a@example.com>",
    "Stop at <|im_end|>",
    "Show the sum\n\n<output>3</output>",
    "reasoning: add an effort flag",
    "Let's Encrypt: renew earlier",
    "Fix x\n\nWe need to keep y.\nSubject: lines are now folded.",
  ]) {
    assert.equal(messageIn(message, '+<div id="a"><output><Button size><|im_end|>'), message);
  }
});

test("an answer that repeats the start of an end token is read in linear time", () => {
  const answer = `Fix x\n\n<|${"end".repeat(400_000)}`;
  assert.equal(messageIn(answer), answer);
});

test("over RPC: both commands, and Stop ends a slow hook", async (t) => {
  const world = await repository(t);
  const answer = ({ method, prefill }) => ({ value: method === "select" ? "Stop" : prefill, confirmed: true });
  const pi = rpcPi(world, { answer });
  world.hook("pre-commit", "exec sleep 600");
  assert.match(await pi.prompt("/commit-all"), /Cancelled.*message is kept/);
  world.hook("pre-commit", "exit 0");
  assert.match(await pi.prompt("/commit"), /^Committed \w+ Change a/);
});

test("in the terminal: Esc stops the model and a hook, and a signer can ask for its passphrase", async (t) => {
  const world = await repository(t, { script: () => ({ silent: true }) });
  const pi = await terminalPi(world, { columns: 40 });
  const step = async (pattern, key) => {
    await pi.sees(pattern);
    if (key) pi.press(key);
  };
  const confirmKept = async () => {
    pi.enter("/commit");
    await step(/kept from last/, "Enter");
    await step(/Commit 1 file to main\?/, "Enter");
  };
  const pidFile = join(world.home, "hook");
  world.hook("pre-commit", `echo $$ > ${pidFile}; exec sleep 600`);
  pi.enter("/commit-all");
  await step(/Stage 1 file\?/, "Enter");
  await step(/Writing the message/, "Escape");
  await step(/stays staged/);
  world.script = () => "Change a";
  pi.enter("/commit");
  await step(/Commit message/, "Enter");
  await step(/Commit 1 file to main\?/, "Enter");
  let hook = await pidIn(pidFile);
  await step(/Committing…/, "Escape");
  await step(/is\s+kept\s+for/);
  assert.ok(!alive(hook));

  const key = join(world.home, "key");
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-a", "1", "-N", "opensesame", "-f", key]);
  for (const pair of [
    ["commit.gpgsign", "true"],
    ["gpg.format", "ssh"],
    ["user.signingkey", key],
  ])
    world.git("config", ...pair);
  rmSync(pidFile);
  await confirmKept();
  hook = await pidIn(pidFile);
  await step(/Ctrl\+C cancels/, "C-c");
  await until(() => !alive(hook));
  await pi.waitFor((screen) => !screen.includes("Ctrl+C cancels"));
  world.hook("pre-commit", "exit 0");
  await confirmKept();
  await step(/passphrase/);
  pi.type("opensesame\r");
  await step(/Committed \w+ Change a/);
  assert.match(world.git("cat-file", "commit", "HEAD"), /BEGIN SSH SIGNATURE/);
});

test("a new folder with its own .git is refused, staged or not, unless it is a submodule", async (t) => {
  const s = await open(t);
  makeRepo(join(s.cwd, "web"), { "index.js": "web\n" });
  assert.match(await s.command("/commit-all"), /^web has its own \.git/);
  assert.equal(s.staged(), "");
  s.git("add", "--all");
  assert.match(await s.command("/commit"), /^web is staged as a pointer/);
  assert.deepEqual([s.log(), s.requests], ["Start", []]);
  s.git("reset", "--", "web");
  s.write({ ".gitmodules": '[submodule "w"]\npath = web\nurl = ./web\n' });
  assert.match(await s.command("/commit-all"), /^Committed/);
});

/** Like lint-staged: it hides a change, and on INT alone it prints, takes a while, and puts the change back. */
function hidingHook(world) {
  world.write({ "notes.txt": "unstaged\n" });
  world.git("add", "a.js");
  const restore = "sleep 1.5; echo restoring; sleep 0.2; echo more; mv .git/hidden notes.txt; exit 1";
  world.hook(
    "pre-commit",
    `trap '${restore}' INT; mv notes.txt .git/hidden; sh -c 'echo $PPID > .git/hook; exec sleep 600'`,
  );
  return () => pidIn(join(world.cwd, ".git/hook"));
}

test("a stopped commit waits for its hook to put back what it hid", async (t) => {
  const world = await repository(t);
  const started = hidingHook(world);
  const stop = new AbortController();
  const outcome = commitStaged(await readStaged((await openSession(t, { world })).dock, world.cwd), "x", {
    signal: stop.signal,
  });
  const hook = await started();
  stop.abort();
  assert.deepEqual(await outcome, { kind: "stopped", warning: undefined });
  assert.deepEqual([world.read("notes.txt"), alive(hook), world.log()], ["unstaged\n", false, "Start"]);
});

test("so does a stopped command that is committing, also if the conversation ends meanwhile", async (t) => {
  const s = await open(t);
  const started = hidingHook(s.world);
  const shell = await startShell(s.dock, "git commit -m x; touch next", { cwd: s.cwd, onOutput() {} });
  await started();
  await Promise.all([shell.stop(), s.close()]);
  assert.deepEqual([s.read("notes.txt"), s.log(), existsSync(join(s.cwd, "next"))], ["unstaged\n", "Start", false]);
});

test("a hook that ignores the stop is ended after its time, with a warning", async (t) => {
  const world = await repository(t);
  world.git("add", "a.js");
  world.hook("pre-commit", "trap '' INT TERM; echo $$ > .git/hook; sleep 600");
  const stop = new AbortController();
  const outcome = commitStaged(await readStaged((await openSession(t, { world })).dock, world.cwd), "x", {
    signal: stop.signal,
  });
  const hook = await pidIn(join(world.cwd, ".git/hook"));
  stop.abort();
  assert.match((await outcome).warning, /git stash list/);
  assert.deepEqual([alive(hook), world.log()], [false, "Start"]);
});

test("when pi is killed, the hook cleans up and no commit is made", async (t) => {
  const world = await repository(t);
  const started = hidingHook(world);
  const pi = rpcPi(world, { answer: ({ prefill }) => ({ value: prefill, confirmed: true }) });
  pi.post("/commit");
  const hook = await started();
  await pi.kill();
  await until(() => !alive(hook));
  assert.deepEqual([world.read("notes.txt"), world.log()], ["unstaged\n", "Start"]);
});
