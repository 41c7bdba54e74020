// A client that behaves as CodeCompanion does: it drops what comes between prompts, shows only a request's title, and
// has one key for each kind of option.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pick, startEditor } from "../test/support/acp.ts";
import { providerWorld } from "../test/support/providers.ts";
import { alive, call, makeWorld, pidIn, until, writeFiles } from "../test/support/world.ts";
import { loginErrorOf } from "./errors.ts";
import { safeEnv } from "./mcp-transport.ts";
import { readPrompt } from "./prompt.ts";

const text = (text) => ({ type: "text", text });
const inTurn =
  (...replies) =>
  () =>
    replies.shift() ?? "Done.";
const SHARED = text("Sharing the following file as context: a.js");

async function startNeovim(world, how = { clientInfo: { name: "CodeCompanion.nvim", version: "1.0.0" } }) {
  const editor = await startEditor(world, how);
  const thread = await editor.open();
  const nvim = { editor, thread, keys: undefined, titles: [] };
  editor.permit = ({ toolCall, options }) => {
    if (!nvim.keys) return new Promise(() => {});
    nvim.titles.push(toolCall.title);
    const key = nvim.keys.shift();
    return { outcome: { outcome: "selected", optionId: options.findLast(({ kind }) => kind === key).optionId } };
  };
  nvim.send = async (prompt, ...keys) => {
    Object.assign(nvim, { keys, titles: [] });
    try {
      return await thread.prompt(prompt);
    } finally {
      nvim.keys = undefined;
      assert.deepEqual(keys, []);
      for (const { options } of editor.asked) assert.equal(new Set(options.map((it) => it.kind)).size, options.length);
    }
  };
  return nvim;
}

test("every question comes in a prompt, shows what it is about, and can be answered by kind", async (t) => {
  const message = "Count to two\n\nOne was too few.";
  const world = await makeWorld(t, { changed: { "a.js": "two\n" }, script: () => message });
  world.write({ ".pi/APPEND_SYSTEM.md": "Speak softly." });
  for (const key of ["name", "email"]) world.git("config", `user.${key}`, "sample");
  world.git("add", "a.js");
  const nvim = await startNeovim(world);
  await until(() => nvim.thread.updates("available_commands_update").length > 0);
  assert.deepEqual(nvim.editor.asked, []);
  await nvim.send("hi", "allow_always");
  assert.match(nvim.titles[0], /Trust.*lets its code run.*Always accept: Trust and remember/s);
  assert.match(world.requests.at(-1).system, /Speak softly/);

  await nvim.send([SHARED, text("/commit")], "allow_once", "allow_once");
  for (const title of nvim.titles) assert.match(title, /Count to two.*One was too few/s);
  assert.match(world.git("log", "-1"), /One was too few/);

  const options = ["Red", "Blue", "Green"].map((label) => ({ label }));
  world.script = inTurn(call("ask_user", { questions: [{ question: "Which?", options }] }));
  await nvim.send("ask", "reject_once", "allow_once");
  assert.match(nvim.titles[0], /Which\?.*Red.*Blue.*Green.*Accept: 1\. Red/s);
  assert.match(world.requests.at(-1).last, /2: Blue/);

  world.script = inTurn(call("write", { path: "b.js", content: "new\n" }));
  await nvim.send("write", "allow_always", "reject_once", "allow_always");
  assert.match(nvim.titles[1], /accept: Allow .* for this conversation/);
  assert.match(nvim.titles[2], /accept: Allow .* for this project/);
  assert.equal(world.read("b.js"), "new\n");
});

test("what a job's end brings between prompts waits for the next one, and /ps stops a job", async (t) => {
  const world = await makeWorld(t);
  const nvim = await startNeovim(world);
  const job = (command) => call("bash", { command, yield_time_ms: 250 });
  const replies = [job("until [ -e go ]; do sleep 0.05; done"), "Waiting."];
  replies.push(job("echo $$ > pid; exec sleep 600"));
  world.script = () => replies.shift() ?? "Done.";
  await nvim.send("start", "allow_once");
  world.write({ go: "" });
  await until(() => replies.length === 0);
  await nvim.send("go on", "allow_once");
  assert.match(nvim.titles[0], /exec sleep 600/);
  const pid = await pidIn(join(world.cwd, "pid"));
  const [name] = (await nvim.send("/ps")).text.match(/job-\w+/);
  assert.match((await nvim.send("/ps stop nobody")).text, /names no single entry/);
  assert.match((await nvim.send(`/ps stop ${name}`)).text, /Stopped job-/);
  await until(() => !alive(pid));
});

test("a prompt that cannot fit leaves the thread usable, and a refused key asks for a login", async (t) => {
  const world = await makeWorld(t);
  const nvim = await startNeovim(world);
  const file = (n) => ({ type: "resource", resource: { uri: `file:///${n}.log`, text: "huge ".repeat(40_000) } });
  for (const prompt of [[text("huge ".repeat(240_000))], [1, 2, 3, 4, 5, 6].map(file)])
    await assert.rejects(nvim.send([...prompt, text("Why?")]), { code: -32602, message: /too large/ });
  world.script = ({ messages }) =>
    messages.some(({ text }) => text.includes("huge")) ? { status: 400, text: "prompt is too long" } : "Fine.";
  await assert.rejects(nvim.send([file(1), text("Why?")]), { code: -32602, message: /taken out/ });
  assert.match((await nvim.send("hello")).text, /Fine\.$/);
  for (const [refusal, prompt] of [
    ["Invalid 'input[1].content': string too long", [text("odd")]],
    ["Could not process the attachment", [{ type: "resource", resource: { uri: "file:///a", text: "odd" } }]],
  ]) {
    world.script = ({ messages }) =>
      messages.some(({ text }) => /^odd$/m.test(text)) ? { status: 400, text: refusal } : "Fine.";
    await assert.rejects(nvim.send(prompt), { code: -32602, message: /taken out/ });
    assert.match((await nvim.send("hello")).text, /Fine\.$/);
  }
  world.script = () => ({ status: 401, text: "Your key has expired" });
  await assert.rejects(nvim.send("again"), { code: -32000, message: /has expired.*--setup/s });
  writeFiles(world.agentDir, { "auth.json": JSON.stringify({ scripted: { type: "api_key", key: "renewed" } }) });
  world.script = ({ headers }) => headers.authorization;
  assert.match((await nvim.send("once more")).text, /renewed$/);
});

test("by OpenAI's own API, a prompt that gets a 413 is taken out, and an answer without deltas is shown", async (t) => {
  const world = await providerWorld(t, "openai-responses", { maxBytes: 100_000, script: () => "Fine." });
  const nvim = await startNeovim(world);
  await assert.rejects(nvim.send("long ".repeat(25_000)), { code: -32602, message: /413.*taken out/s });
  assert.equal((await nvim.send("hello")).text, "Fine.");
});

test("login failures are told from other failures", () => {
  for (const failure of [
    '401 {"type":"error","error":{"type":"authentication_error"}}',
    "400 API key not valid. Please pass a valid API key.",
    "403 The security token included in the request is expired",
    "OAuth refresh failed for anthropic: invalid_grant",
    "No API key found for openai",
    "gateway API error (401): Your session timed out",
    "Provided authentication token is expired.",
    "Unauthorized",
    "403 Bad credentials",
    "403 Forbidden: invalid token",
    "403 Your API key was reported as leaked. Please use another API key.",
    "Could not load the default credentials",
    "The SSO session associated with this profile has expired",
    "Your refresh token has already been used. Please try signing in again.",
  ])
    assert.equal(loginErrorOf(failure)?.code, -32000, failure);
  for (const failure of [
    "400 prompt is too long: 401 tokens over",
    "403 This model is not available in your region",
    "400 max_tokens (401) is too small",
    "403 This API key has no access; invalid model",
    "429 Rate limit reached for this API key",
    "OAuth refresh failed for anthropic: fetch failed",
  ])
    assert.equal(loginErrorOf(failure), undefined, failure);
});

test("a command is found among attached context, and not inside a sentence", () => {
  const link = { type: "resource_link", name: "a", uri: "file:///a.js" };
  const read = (...blocks) => readPrompt(blocks, (name) => name === "goal");
  for (const blocks of [
    [link, text(" /goal fix")],
    [text("// rules"), SHARED, text("/goal\nfix")],
    [text("/goal fix"), SHARED],
    [text("/goal fix"), link],
  ]) {
    assert.equal(read(...blocks).text, "/goal fix");
    assert.match(read(...blocks).attached, /a\.js/);
  }
  assert.equal(read(text("/goal fix "), link).text, "/goal fix /a.js");
  assert.equal(read(text("In "), link, text(" /goal fails")).text, "In /a.js /goal fails");
  assert.equal(read(text("See"), text("/etc/hosts")).text, "See /etc/hosts");
  assert.equal(read(text("/etc/hosts\n  is empty")).text, "/etc/hosts\n  is empty");
});

test("a client of another name gets choices in turn with --options-by-kind", async (t) => {
  const options = ["Red", "Blue"].map((label) => ({ label }));
  const world = await makeWorld(t, {
    script: inTurn(call("ask_user", { questions: [{ question: "Which?", options }] })),
  });
  const nvim = await startNeovim(world, { args: ["--options-by-kind"] });
  await nvim.send("ask", "reject_once", "allow_once");
  assert.match(world.requests.at(-1).last, /Blue/);
});

test("/trust-project takes no yes of the kind that a client may give by itself", async (t) => {
  const world = await makeWorld(t);
  const editor = await startEditor(world);
  const thread = await editor.open();
  editor.permit = pick(/^Trust and remember/);
  assert.match((await thread.prompt("/trust-project")).text, /This project is trusted\./);
  assert.deepEqual(
    editor.asked[0].options.map(({ kind }) => kind),
    ["reject_once", "allow_always"],
  );
});

test("a stdio server gets each toolchain's proxy and certificate variables, and no key", async (t) => {
  const wanted = `ftp_proxy GLOBAL_AGENT_HTTP_PROXY PIP_PROXY npm_config_cafile CARGO_HTTP_CAINFO DENO_TLS_CA_STORE
    GRPC_DEFAULT_SSL_ROOTS_FILE_PATH CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE NODE_USE_SYSTEM_CA`.split(/\s+/);
  const given = [...wanted, "OPENAI_API_KEY", "OPENAI_PROXY", "LITELLM_PROXY_API_KEY"];
  await makeWorld(t, { env: Object.fromEntries(given.map((name) => [name, "1"])) });
  assert.deepEqual(
    given.filter((name) => name in safeEnv()),
    wanted,
  );
});
