// Facts about pi that the design rests on, and each of its private parts that lib/host uses. When one fails, pi has
// changed.
import assert from "node:assert/strict";
import { readFileSync, realpathSync, statSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import {
  createBashToolDefinition,
  DefaultPackageManager,
  formatSkillsForPrompt,
  getPackageDir,
  hasTrustRequiringProjectResources,
  initTheme,
  ModelSelectorComponent,
  SessionManager,
  SettingsManager,
  Theme,
  VERSION,
} from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { bashAbortError, bashTimeoutError, shellEnv } from "../lib/host/bash.ts";
import { builtInExtensions } from "../lib/host/built-in-extensions.ts";
import { TERMINAL_COMMANDS } from "../lib/host/commands.ts";
import { findPiBundle } from "../lib/host/find-pi.mjs";
import { chosenSessionDir, defaultSessionDir, installedResourceDirs, TRUST_GATED_NAMES } from "../lib/host/folders.ts";
import { storedLoginField } from "../lib/host/logins.ts";
import { registerMcpExtension } from "../lib/host/mcp-extension.ts";
import { defaultTransportFactory, literalTransport, pidOf } from "../lib/host/mcp-transport.ts";
import { runtimeOf } from "../lib/host/model-runtime.ts";
import { currentTheme, importFromPi } from "../lib/host/process.ts";
import { searchPath } from "../lib/host/programs.ts";
import { watchPrompts } from "../lib/host/prompts.ts";
import { isOutOfCredit } from "../lib/host/provider-errors.ts";
import { isOlder, OLDEST_PI } from "../lib/host/requirements.mjs";
import { headerOf, idInFileName, lastWriteAsOf, titleOf, writeSessionFile } from "../lib/host/session-file.ts";
import { skillListing } from "../lib/host/skills.ts";
import { addModelPickerTitle } from "../lib/host/terminal.ts";
import { isUnsaved, saveNow } from "../lib/host/unsaved-session.ts";
import { takeOldPiWarning } from "../lib/host/version.ts";
import { startEditor } from "./support/acp.ts";
import { runPi, terminalPi } from "./support/pi.ts";
import { openSession } from "./support/session.ts";
import { makeWorld, PACKAGE, PI, until, writeFiles } from "./support/world.ts";

const host = (name) => JSON.stringify(join(PACKAGE, "lib/host", name));
const bareSession = (t, options) => openSession(t, { features: [], ...options });

async function withTwo(t, code, more = {}) {
  const world = await makeWorld(t);
  writeFiles(join(world.home, "x"), { "a.ts": code, "b.ts": code, ...more });
  return runPi(world, ["-e", "../x/a.ts", "-e", "../x/b.ts", "-p", "hi"]);
}

test("a shared module is instantiated once per entry, while pi.events passes references at once", async (t) => {
  const code = `import { state } from "./shared.ts";
    export default (pi) => {
      const request = {};
      pi.events.emit("ask", request);
      pi.events.on("ask", (asked) => { asked.answered = true; });
      console.error(++state.n, request.answered);
    };`;
  const { stderr } = await withTwo(t, code, { "shared.ts": "export const state = { n: 0 };" });
  assert.equal(stderr, "1 undefined\n1 true\n");
});

test("one tool name in two factories stops pi, and in two session_start handlers does not", async (t) => {
  const register = 'pi.registerTool({ name: "x", description: "", parameters: { type: "object" }, execute() {} })';
  assert.equal((await withTwo(t, `export default (pi) => ${register};`)).code, 1);
  assert.equal((await withTwo(t, `export default (pi) => { pi.on("session_start", () => ${register}); };`)).code, 0);
});

test("resources_discover follows every session_start", async (t) => {
  const order = [];
  const record = (api) => {
    for (const event of ["session_start", "resources_discover"]) api.on(event, () => void order.push(event));
  };
  await openSession(t, { before: [record], after: [record] });
  assert.deepEqual(order, ["session_start", "session_start", "resources_discover", "resources_discover"]);
});

test("version: the tests run on a supported pi, and an older one gets one warning", () => {
  assert.ok(!isOlder(VERSION, OLDEST_PI));
  for (const version of ["1.11.0", "1.11.0-rc.1", "1.100.0", "2.0.0"]) assert.deepEqual(takeOldPiWarning(version), []);
  for (const version of ["0.99.0", "1.9.1", "1.10.12"]) assert.ok(isOlder(version, "1.11.0"), version);
  assert.deepEqual([takeOldPiWarning("1.10.0").length, takeOldPiWarning("1.10.0").length], [1, 0]);
});

test("find-pi: the bundle lies beside the program on the PATH, and exports pi's API", async (t) => {
  await makeWorld(t, { env: { PATH: `${join(PACKAGE, "node_modules/.bin")}${delimiter}${process.env.PATH}` } });
  assert.equal(dirname(findPiBundle()), dirname(realpathSync(PI)));
  assert.equal((await import(findPiBundle())).VERSION, VERSION);
});

test("model-runtime: the registry holds the session's runtime", async (t) => {
  const { dock, session } = await bareSession(t);
  assert.equal(runtimeOf(dock.ctx.modelRegistry), session.modelRuntime);
});

test("logins: Copilot's `refresh` is the token that pi sends to the host in `enterpriseUrl`", async (t) => {
  const world = await makeWorld(t);
  const login = { type: "oauth", access: "a", refresh: "github-token", expires: 1, enterpriseUrl: "ghe.invalid" };
  const { session } = await bareSession(t, { world });
  writeFiles(world.agentDir, { "auth.json": JSON.stringify({ "github-copilot": login }) });
  const fetch = t.mock.method(globalThis, "fetch", async () => new Response("", { status: 401 }));
  const { oauth } = session.modelRuntime.getProvider("github-copilot").auth;
  await assert.rejects(oauth.refresh(login, t.signal));
  const [url, { headers }] = fetch.mock.calls[0].arguments;
  assert.equal(new URL(url).host, `api.${storedLoginField("github-copilot", "enterpriseUrl")}`);
  assert.equal(headers.Authorization, `Bearer ${storedLoginField("github-copilot", "refresh")}`);
});

test("session-file, folders: we find and read what pi saves, with a skill as its command", async (t) => {
  const world = await makeWorld(t, { folder: "a b:c/d" });
  writeFiles(world.agentDir, { "skills/pdf/SKILL.md": "---\nname: pdf\ndescription: Reads PDFs\n---\nLong text" });
  const sessionManager = SessionManager.create(world.cwd);
  const { session } = await bareSession(t, { world, sessionManager });
  await session.prompt("/skill:pdf read it");
  const [file, id] = [sessionManager.getSessionFile(), sessionManager.getSessionId()];
  assert.equal(dirname(file), defaultSessionDir(world.cwd));
  assert.equal(idInFileName(basename(file)), id);
  assert.deepEqual(await headerOf(file), { id, cwd: world.cwd });
  assert.equal(await titleOf(file), "/skill:pdf read it");
  sessionManager.appendSessionInfo("Named");
  assert.equal(await titleOf(file), "Named");
  assert.equal(await lastWriteAsOf(file, Date.now()), Date.parse(sessionManager.getLeafEntry().timestamp));
});

test("unsaved-session: pi saves no session without a message, and appends to one that we had it save", async (t) => {
  const { cwd } = await makeWorld(t);
  const manager = SessionManager.create(cwd, join(cwd, "sessions"));
  manager.appendCustomEntry("first", {});
  assert.deepEqual([isUnsaved(manager), isUnsaved(SessionManager.inMemory(cwd))], [true, false]);
  saveNow(manager);
  manager.appendMessage({ role: "user", content: "second", timestamp: 1 });
  assert.equal(isUnsaved(manager), false);
  assert.deepEqual(SessionManager.open(manager.getSessionFile()).getEntries(), manager.getEntries());
});

test("session-file: pi opens and continues what we write, which is private and never replaces a file", async (t) => {
  const manager = SessionManager.create((await makeWorld(t)).cwd);
  manager.appendCustomEntry("first", 1);
  const file = writeSessionFile(manager, manager.getEntries());
  assert.throws(() => writeSessionFile(manager, []), { code: "EEXIST" });
  assert.equal(statSync(file).mode & 0o777, 0o600);
  manager.setSessionFile(file);
  manager.appendCustomEntry("second", 2);
  const opened = SessionManager.open(file);
  assert.equal(opened.getSessionId(), manager.getSessionId());
  assert.deepEqual(
    opened.getEntries().map(({ customType }) => customType),
    ["first", "second"],
  );
});

test("folders: the variable wins over the setting as the session folder", async (t) => {
  const world = await makeWorld(t, { settings: { sessionDir: "from-setting" } });
  const variable = join(world.home, "from-variable");
  process.env.PI_CODING_AGENT_SESSION_DIR = variable;
  const { stdout } = await runPi(world, ["--mode", "json", "-p", "hi"], { env: process.env });
  const chosen = chosenSessionDir(SettingsManager.create(world.cwd, world.agentDir));
  const [saved] = await SessionManager.list(world.cwd, chosen);
  assert.deepEqual([chosen, saved.id], [variable, JSON.parse(stdout.split("\n")[0]).id]);
});

test("folders: pi gates these names on trust and no others, and installs packages where we look", async (t) => {
  const { home, cwd, agentDir } = await makeWorld(t);
  for (const [at, name] of TRUST_GATED_NAMES.entries()) {
    writeFiles(home, { [`p${at}/.pi/${name}`]: "" });
    assert.ok(hasTrustRequiringProjectResources(join(home, `p${at}`)), name);
  }
  const source = readFileSync(join(getPackageDir(), "dist/core/trust-manager.js"), "utf8");
  const listed = /PROJECT_CONFIG_RESOURCES = \[(.*?)\]/s.exec(source)[1].match(/[\w.]+/g);
  assert.deepEqual(TRUST_GATED_NAMES.toSorted(), listed.sort());

  writeFiles(agentDir, { "npm/node_modules/one/package.json": "{}", "git/example.com/a/two/package.json": "{}" });
  const packages = new DefaultPackageManager({ cwd, agentDir, settingsManager: SettingsManager.inMemory() });
  for (const name of ["npm:one", "git:example.com/a/two"]) {
    const path = packages.getInstalledPath(name, "user");
    assert.ok(
      installedResourceDirs().some((folder) => path.startsWith(`${folder}/`)),
      path,
    );
  }
});

test("commands, built-in-extensions: our lists are pi's", async () => {
  const { BUILTIN_SLASH_COMMANDS } = await importFromPi("core/slash-commands.js");
  assert.deepEqual(TERMINAL_COMMANDS, BUILTIN_SLASH_COMMANDS.map(({ name }) => name).sort());
  const traits = (list) => list.map(({ name, builtin, replaceable }) => ({ name, builtin, replaceable }));
  assert.deepEqual(
    traits(builtInExtensions(() => {})),
    traits((await importFromPi("extensions/index.js")).builtInExtensions),
  );
  assert.equal(typeof (await importFromPi("extensions/llama/index.js")).default, "function");
});

test("bash, programs: a command gets the environment of pi's bash, and pi knows our two errors", async (t) => {
  const { ctx } = (await bareSession(t)).dock;
  const run = (exec) =>
    createBashToolDefinition(ctx.cwd, { operations: { exec } }).execute(
      "id",
      { command: "x" },
      undefined,
      undefined,
      ctx,
    );
  let given = {};
  await run(async (_command, _cwd, { env }) => {
    given = env;
    return { exitCode: 0 };
  });
  assert.deepEqual(JSON.parse(JSON.stringify(shellEnv(ctx))), { ...given });
  assert.equal(searchPath(), given.PATH);
  await assert.rejects(
    run(() => Promise.reject(bashAbortError())),
    /Command aborted/,
  );
  await assert.rejects(
    run(() => Promise.reject(bashTimeoutError(7))),
    /timed out after 7 seconds/,
  );
});

test("prompts: a message that an extension sends goes through the session's `prompt`", async (t) => {
  const { dock, session } = await bareSession(t);
  const seen = [];
  watchPrompts(session, (work) => seen.push(work) && work);
  dock.pi.sendUserMessage("hi");
  await until(() => seen.length === 1);
  await seen[0];
  assert.equal(session.getLastAssistantText(), "ok");
});

test("provider-errors: pi tells spent credit from a rate limit", () => {
  const spent = (errorMessage) => isOutOfCredit({ role: "assistant", stopReason: "error", errorMessage });
  assert.deepEqual([spent("insufficient_quota"), spent("Slow down")], [true, false]);
});

test("skills: cutting one skill's listing from pi's list leaves the list of the others", () => {
  const [a, b] = ["a", "b"].map((name) => ({ name, description: `Does ${name}`, filePath: `/${name}/SKILL.md` }));
  assert.equal(formatSkillsForPrompt([a, b]).replace(skillListing(a), ""), formatSkillsForPrompt([b]));
});

test("mcp-transport: pi's transport takes literal values, and tells its server's pid", async (t) => {
  const { cwd } = await makeWorld(t, { env: { MODEL_KEY: "secret" } });
  const script = 'fs.writeFileSync("seen", JSON.stringify([process.pid, process.env.GIVEN, process.env.MODEL_KEY]))';
  const config = { command: process.execPath, args: ["-e", script], env: { GIVEN: "!date" } };
  const transport = literalTransport({ name: "s", config }, (entry) => defaultTransportFactory()(entry, cwd), {});
  const closed = new Promise((resolve) => transport.onClose(resolve));
  const started = transport.start();
  const pid = pidOf(transport);
  await Promise.all([started, closed]);
  assert.deepEqual(JSON.parse(readFileSync(join(cwd, "seen"), "utf8")), [pid, "!date", null]);
});

test("mcp-extension: pi connects the servers that we name, and its notice is read as problems", async (t) => {
  const world = await makeWorld(t);
  writeFiles(world.agentDir, { "mcp.json": "{" });
  const problems = [];
  const config = { command: process.execPath, args: ["-e", ""], exposure: "direct" };
  const options = {
    createTransport: defaultTransportFactory(),
    startupWaitMs: 30_000,
    getMcpServers: () => [{ name: "quits", config, extensionPath: "test" }],
    onProblem: (problem) => problems.push(problem),
    redact: (text) => text,
  };
  await bareSession(t, { world, after: [(pi) => registerMcpExtension(pi, options)] });
  await until(() => problems.length >= 2);
  assert.partialDeepStrictEqual(problems, [{ kind: "settings" }, { kind: "failed", server: "quits" }]);
});

test("process, extension-cache: our program finds pi's HTTP set-up, and threads share no module", async (t) => {
  const world = await makeWorld(t);
  const counter = `let n = 0;
    export default (pi) => pi.registerCommand("count", { handler: async (_args, ctx) => ctx.ui.notify(String(++n)) });`;
  writeFiles(world.agentDir, { "extensions/counter.ts": counter });
  const editor = await startEditor(world);
  for (const thread of [await editor.open(), await editor.open()])
    assert.equal((await thread.prompt("/count")).text, "1");
});

test("process, terminal: the theme is in a global, and the model picker starts with its border", async (t) => {
  const { session } = await bareSession(t);
  initTheme("dark", false);
  assert.ok(currentTheme() instanceof Theme);
  const nothing = () => {};
  const picker = new ModelSelectorComponent(
    { requestRender: nothing },
    undefined,
    session.modelRuntime,
    [],
    nothing,
    nothing,
  );
  t.after(() => picker.dispose());
  addModelPickerTitle(picker, new Text("Title", 0, 0));
  const [border, title] = picker.render(40);
  assert.deepEqual([border.includes("─".repeat(40)), title.trim()], [true, "Title"]);
});

test("stdout: in print mode only our way of writing reaches it", async (t) => {
  const world = await makeWorld(t);
  const code = `import { writeToStdout } from ${host("stdout.ts")};
    export default (pi) => pi.registerCommand("x", { handler: () => (process.stdout.write("usual"), writeToStdout("ours")) });`;
  writeFiles(world.home, { "x.ts": code });
  assert.partialDeepStrictEqual(await runPi(world, ["-e", "../x.ts", "-p", "/x"]), { stdout: "ours", stderr: "usual" });
});

test("terminal: we can take the paste key, tell who has the keys, and open the login", async (t) => {
  const world = await makeWorld(t);
  const code = `import { editorHasKeys, interceptPaste, openLogin } from ${host("terminal.ts")};
    export default (pi) => {
      pi.registerCommand("signin", { handler: async (_args, ctx) => openLogin(ctx.ui) });
      pi.on("session_start", (_event, { ui }) => {
        interceptPaste(ui, { onPasteKey: (insert) => insert("[pasted]") }, new AbortController().signal);
        ui.setWidget("keys", (tui) => ({ render: () => ["keys " + editorHasKeys(tui)], invalidate() {} }));
      });
    };`;
  writeFiles(world.home, { "x.ts": code });
  const terminal = await terminalPi(world, { args: ["-e", "../x.ts"], rows: 40, ready: /keys true/ });
  terminal.press("C-v");
  await terminal.sees(/\[pasted\]/);
  terminal.press("C-u", "/");
  await terminal.sees(/keys false/);
  terminal.press("BSpace");
  await terminal.sees(/keys true/);
  terminal.enter("/signin");
  await terminal.sees(/keys false.*API key/s);
  // extensions/paste/terminal.test.ts pastes a real image, which needs a display.
  const source = readFileSync(join(getPackageDir(), "dist/modes/interactive/interactive-mode.js"), "utf8");
  assert.match(source, /`pi-clipboard-\$\{(crypto\.)?randomUUID\(\)\}\./);
});
