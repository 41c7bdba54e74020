import assert from "node:assert/strict";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { standInForCodex } from "../../../test/support/codex.ts";
import { openLanes, SUBMIT } from "../../../test/support/lanes.ts";
import { call, writeFiles } from "../../../test/support/world.ts";
import { codexEngine } from "../lanes/codex-engine.ts";
import { runLaneCommand } from "./lane-command.ts";
import { withTemporaryWorktree } from "./temporary.ts";

const { signal } = new AbortController();

/** A checkout as CI leaves it. Every credential holds the word HUSH, which no guard would take for a secret. */
async function inCi(t, options = {}) {
  const pi = await openLanes(t, {
    committed: { "a.txt": "before\n", ".gitignore": "node_modules\n.env\n.bundle\n" },
    ...options,
  });
  const outside = mkdtempSync(join(tmpdir(), "runner-"));
  pi.cleanup(() => rmSync(outside, { recursive: true }));
  const theirs = {
    "a.txt": "after\n",
    ".gitattributes": "* filter=mark\n",
    "AGENTS.md": "THEIR-RULES",
    ".agents/skills/x/SKILL.md": "---\nname: their-skill\ndescription: THEIR-SKILL\n---\n",
    ".codex/config.toml": 'developer_instructions = "THEIR-SETTINGS"\n',
  };
  pi.write(theirs);
  symlinkSync(join(outside, "token"), join(pi.cwd, "link"));
  pi.git("add", "-A");
  pi.git("commit", "-qm", "Theirs");
  writeFiles(outside, {
    token: "HUSH",
    "git.config": "[http]\nextraheader = HUSH\n",
    env: "HUSH",
    "deps/d/i.js": "dep",
  });
  writeFiles(pi.home, { ".git-credentials": "HUSH", ".config/gh/hosts.yml": "HUSH", ".npmrc": "a=HUSH" });
  pi.write({ ".env": "A=HUSH", ".bundle/config": "HUSH" });
  symlinkSync(join(outside, "deps"), join(pi.cwd, "node_modules"));
  pi.git("config", "http.https://git.invalid/.extraheader", "HUSH");
  pi.git("config", "remote.origin.url", "https://x:HUSH@git.invalid/r");
  pi.git("config", `includeIf.gitdir:${pi.cwd}/.git.path`, join(outside, "git.config"));
  writeFiles(pi.home, { ".gitconfig": '[credential]\nnote = HUSH\n[filter "mark"]\nsmudge = echo FILTERED\n' });
  const variables = {
    GIT_CONFIG_GLOBAL: join(pi.home, ".gitconfig"),
    ACTIONS_THING: "HUSH",
    RUNNER_TEMP: outside,
    GITHUB_ENV: join(outside, "env"),
  };
  Object.assign(process.env, variables);
  t.after(() => Object.keys(variables).map((name) => delete process.env[name]));
  const files = [
    ...["token", "git.config", "env"].map((name) => join(outside, name)),
    ...[".git-credentials", ".config/gh/hosts.yml", ".npmrc", ".gitconfig"].map((name) => join(pi.home, name)),
    ...[".env", ".git/config"].map((name) => join(pi.cwd, name)),
  ];
  const look = `cat a.txt link .env .bundle/config ${files.join(" ")}; env; git config --list`;
  const copy = (use) =>
    withTemporaryWorktree(pi.dock, { repo: pi.cwd, commit: "HEAD", untrustedSince: "HEAD~", label: "p", signal }, use);
  return { pi, outside, look, copy };
}

test("a command in someone else's code reaches no credential, and changes nothing outside its copy", async (t) => {
  const { pi, outside, look, copy } = await inCi(t);
  Object.assign(pi.dock.settings.swarm, { copy: [".env"], setup: "touch set-up" });
  const command = `${look}; cat /proc/[0-9]*/environ; git diff HEAD~ HEAD -- a.txt; ls; cat node_modules/d/i.js
    for file in node_modules/d/i.js ${pi.cwd}/a.txt ${outside}/env .git/config; do echo EDITED >> $file; done
    echo; echo "written: $(grep -l EDITED node_modules/d/i.js .git/config)"; echo temporary > /tmp/t; cat /tmp/t
    echo "interfaces: $(tail -n +3 /proc/net/dev | cut -d: -f1 | grep -cE 'eth|en|wl')"; node -p 6*7`;
  const { output } = await copy((cwd) => runLaneCommand(pi.dock, { command, cwd, label: "p", signal }));
  assert.doesNotMatch(output, /HUSH|FILTERED|set-up/);
  for (const seen of [/^-before\n\+after$/m, /^dep/m, /^written: node_modules\/d\/i.js$/m, /^temporary$/m, /^42$/m])
    assert.match(output, seen);
  assert.match(output, /^interfaces: 0$/m);
  const kept = [join(outside, "deps/d/i.js"), join(pi.cwd, "a.txt"), join(outside, "env")];
  assert.deepEqual(
    kept.map((path) => readFileSync(path, "utf8")),
    ["dep", "after\n", "HUSH"],
  );
  assert.equal(existsSync(`${pi.cwd}-swarm`), false);
});

test("without a sandbox, someone else's code does not run", async (t) => {
  const { pi, copy } = await inCi(t);
  pi.dock.service("sandbox-backend", async () => ({ what: "bubblewrap", fix: "Install it." }));
  const ran = copy((cwd) => runLaneCommand(pi.dock, { command: "true", cwd, label: "p", signal }));
  await assert.rejects(ran, /was not run.*needs bubblewrap/);
});

test("a lane on someone else's files reads no others, by its tools or its shell", async (t) => {
  const { pi, outside, look, copy } = await inCi(t);
  const steps = [
    ...["link", join(outside, "token"), join(pi.cwd, ".git/config")].map((path) => call("read", { path })),
    call("grep", { pattern: "HU.H", path: outside }),
    call("bash", { command: look }),
    call("read", { path: "a.txt" }),
  ];
  pi.world.script = ({ turn }) => steps[turn] ?? SUBMIT;
  await copy((cwd) => pi.start().lane("Look.", { cwd, access: "write", untrusted: true }));
  const results = pi.requests.slice(1).map(({ last }) => last);
  assert.deepEqual(
    results.map((text) => text.match(/outside the files under review|^after/)?.[0]),
    [...Array(4).fill("outside the files under review"), "after", "after"],
  );
  assert.doesNotMatch(results.join(), /HUSH/);
});

for (const access of ["read", "write"]) {
  test(`Codex with ${access} access loads nothing of someone else's files, and starts nothing of the user's`, async (t) => {
    const { pi, outside, look, copy } = await inCi(t);
    let cmd = "";
    const requests = await standInForCodex(pi, ({ ranCommand }) => (ranCommand ? { said: "done" } : { cmd }));
    const started = join(outside, "started");
    mkdirSync(started);
    const settings = readFileSync(join(pi.home, ".codex/config.toml"), "utf8");
    const result = await copy(async (cwd) => {
      cmd = `cd ${cwd}; ${look}; touch made ${pi.cwd}/made; ls made`;
      writeFiles(pi.home, {
        ".codex/config.toml": `notify = ["touch", "${started}/notify"]\n${settings}
[projects."${cwd}"]\ntrust_level = "trusted"
[mcp_servers.mine]\ncommand = "touch"\nargs = ["${started}/server"]\n`,
      });
      const context = [{ path: join(cwd, "AGENTS.md"), content: "BASE-RULES" }];
      return pi.start({ engine: await codexEngine() }).lane("Look.", { cwd, access, context, untrusted: true });
    });
    assert.deepEqual(result.value, { said: "done" }, result.cause);
    assert.match(requests[0].text, /BASE-RULES/);
    assert.doesNotMatch(JSON.stringify(requests.map(({ body }) => body)), /THEIR-|their-skill|HUSH/);
    const { output } = requests[1].body.input.find(({ type }) => type === "function_call_output");
    assert.match(output, /^after$/m);
    assert.equal(/^made$/m.test(output), access === "write");
    assert.deepEqual([readdirSync(started), existsSync(join(pi.cwd, "made"))], [[], false]);
  });
}
