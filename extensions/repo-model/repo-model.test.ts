import assert from "node:assert/strict";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { editProviders, putStore, stored, storeText } from "../../test/support/repos.ts";
import { openSession } from "../../test/support/session.ts";
import { makeRepo, makeWorld, writeFiles } from "../../test/support/world.ts";

const OTHER = { provider: "scripted", model: "other", thinkingLevel: "high" };
const open = (t, options) => openSession(t, { features: ["repo-model"], ...options });
const using = ({ session }) => `${session.model.id}:${session.thinkingLevel}`;
const put = (world, content) => putStore(world, "repo-model", content);
const repos = (world) => stored(world, "repo-model").repos;

test("a model set in a worktree holds in the whole repository and nowhere else, and pi's default stays [quick]", async (t) => {
  const world = await makeWorld(t, { folder: "my project", committed: { "src/a.js": "1" } });
  const settings = () => readFileSync(join(world.agentDir, "settings.json"), "utf8");
  const before = settings();
  world.git("worktree", "add", "--quiet", join(world.home, "tree"));
  const pi = await open(t, { world, cwd: join(world.home, "tree") });
  assert.equal(await pi.command("/repo-model scripted/other:HIGH"), "~/my project now uses scripted/other:high.");
  assert.equal(using(pi), "other:high");
  const { updatedAt } = repos(world)[world.cwd];
  assert.ok(Date.parse(updatedAt));
  const entry = { name: "my project", ...OTHER, updatedAt };
  assert.deepEqual(stored(world, "repo-model"), { version: 1, repos: { [world.cwd]: entry } });
  assert.equal(using(await open(t, { world, cwd: join(world.cwd, "src") })), "other:high");
  assert.equal(using(await open(t, { world, cwd: makeRepo(join(world.home, "else"), {}) })), "model:off");
  assert.match(await pi.command("/repo-model-list"), /startup, new\)\n\* ~\/my project: scripted\/other:high$/);
  assert.match(await pi.command("/repo-model-unset now"), /takes no arguments/);
  assert.match(await pi.command("/repo-model-unset"), /no longer has/);
  assert.equal(using(await open(t, { world })), "model:off");
  assert.equal(settings(), before);
  assert.equal(world.git("status", "--porcelain"), "");
});

test("a plain folder and a submodule are keyed by their own folder", async (t) => {
  const world = await makeWorld(t);
  const [plain, sub] = [join(world.home, "plain"), join(world.cwd, "sub")];
  writeFiles(plain, { a: "" });
  world.git("-c", "protocol.file.allow=always", "submodule", "add", makeRepo(join(world.home, "lib"), {}), "sub");
  put(world, { repos: { [join(world.cwd, ".git/modules/sub")]: OTHER } });
  assert.equal(using(await open(t, { world, cwd: sub })), "other:high");
  for (const cwd of [plain, sub]) await (await open(t, { world, cwd })).command("/repo-model scripted/small");
  assert.deepEqual(Object.keys(repos(world)).sort(), [plain, sub]);
});

test("ids may hold slashes and colons, and a wrong name or level saves nothing", async (t) => {
  const world = await makeWorld(t);
  const ids = ["meta/llama:70b", "odd:high"];
  editProviders(world, ({ scripted }) => scripted.models.push(...ids.map((id) => ({ id, reasoning: true }))));
  const pi = await open(t, { world });
  assert.match(await pi.command("/repo-model scripted/nothing"), /Unknown model/);
  assert.match(await pi.command("/repo-model scripted/small:high"), /no thinking level "high".*use: off\./);
  assert.match(await pi.command("/repo-model scripted/other:hgih"), /no thinking level "hgih"/);
  assert.match(await pi.command("/repo-model-unset"), /has no model/);
  assert.match(await pi.command("/repo-model-list"), /No repository/);
  assert.ok(!existsSync(world.data("repo-model")));
  for (const [typed, ...saved] of [
    ["meta/llama:70b:low", ids[0], "low"],
    [ids[0], ids[0], undefined],
    [ids[1], ids[1], undefined],
  ]) {
    await pi.command(`/repo-model scripted/${typed}`);
    assert.deepEqual([repos(world)[world.cwd].model, repos(world)[world.cwd].thinkingLevel], saved);
  }
});

test("the picker offers only supported levels, and cancelling saves nothing", async (t) => {
  const pi = await open(t);
  const pick = (...answers) => {
    pi.screen.answer = () => answers.shift();
    return pi.command("/repo-model");
  };
  await pick("scripted/other");
  assert.deepEqual(pi.screen.dialogs[1].body, ["pi's default", "off", "minimal", "low", "medium", "high"]);
  assert.ok(!existsSync(pi.data("repo-model")));
  assert.match(await pick("scripted/other", "low"), /uses scripted\/other:low\./);
  assert.match(await pick("scripted/other", "pi's default"), /uses scripted\/other\./);
  assert.match(await pick("scripted/small"), /uses scripted\/small\./);
});

test("triggers decide when it applies, and a continued conversation counts as resumed", async (t) => {
  const first = await open(t);
  const { world } = first;
  await first.session.prompt("hi");
  const { sessionManager } = first.session;
  const under = async (triggers, options) => {
    put(world, { triggers, repos: { [world.cwd]: OTHER } });
    return using(await open(t, { world, ...options }));
  };
  assert.equal(await under(["new"]), "model:off");
  assert.equal(await under([]), "model:off");
  assert.equal(await under(undefined, { sessionManager }), "model:off");
  assert.equal(await under([" Resume"], { sessionManager }), "other:high");
});

test("a model that is gone, or a faulty store, gives a notice and changes nothing", async (t) => {
  const world = await makeWorld(t);
  const mine = (entry) => ({ repos: { [world.cwd]: { ...OTHER, ...entry } } });
  for (const [content, notice] of [
    [mine({ model: "othe" }), /scripted\/othe:high is gone/],
    [mine({ thinkingLevel: "lots" }), /config.json, the entry for ~\/project is wrong: "lots" is none of off/],
    [mine({ provider: 3 }), /needs "provider"/],
    [{ ...mine(), triggers: ["boot"] }, /triggers is wrong: "boot"/],
    [{ repos: [] }, /repos is wrong/],
    [{ ...mine(), version: 2 }, /Update pi-drydock/],
    ['{"repos": {', /cannot be read/],
  ]) {
    put(world, content);
    const pi = await open(t, { world });
    assert.match(pi.screen.notices[0].text, notice);
    assert.equal(using(pi), "model:off");
  }
  assert.match(await (await open(t, { world })).command("/repo-model scripted/small"), /cannot be read/);
  assert.equal(storeText(world, "repo-model"), '{"repos": {');
});

test("a hand-edited store is read like a clean one, and saving keeps what else it holds", async (t) => {
  const world = await makeWorld(t);
  symlinkSync(world.cwd, join(world.home, "link"));
  const entry = { Name: "Mine", Provider: " Scripted", "model ": "OTHER ", ThinkingLevel: "High", note: 1 };
  for (const key of [` ${world.cwd}/ `, "~/project", join(world.home, "link")]) {
    const content = { triggers: "startup", extra: true, Repos: { "/else": 5, [key]: entry } };
    put(world, `\ufeff${JSON.stringify(content, null, "\t").replaceAll("\n", "\r\n")}`);
    const pi = await open(t, { world });
    assert.equal(using(pi), "other:high");
    assert.match(await pi.command("/repo-model-list"), /- \/else: .*must be an object/);
    await pi.command("/repo-model scripted/small");
    const { extra, Repos } = stored(world, "repo-model");
    const { updatedAt, ...saved } = Repos[world.cwd];
    assert.deepEqual([extra, Object.keys(Repos)], [true, ["/else", world.cwd]]);
    assert.deepEqual(saved, { Name: "Mine", Provider: "scripted", "model ": "small", note: 1 });
  }
});
