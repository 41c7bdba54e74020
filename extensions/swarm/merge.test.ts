import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";
import { checkpointsOf } from "../../lib/work/checkpoints/checkpoints.ts";
import { interceptFs } from "../../test/support/faults.ts";
import { printPi } from "../../test/support/pi.ts";
import { openSession } from "../../test/support/session.ts";
import { fixers, fixItems } from "../../test/support/swarm.ts";
import { call, PACKAGE } from "../../test/support/world.ts";
import { readChange } from "./review/change.ts";

const TEN = Array.from({ length: 10 }, (_, n) => `line ${n}\n`).join("");
const sh = (pi, command) => execFileSync("sh", ["-ec", command], { cwd: pi.cwd, encoding: "latin1", stdio: "pipe" });
const statuses = ({ details }) => details.lanes.map(({ status }) => status);
const merge = (pi, ...lanes) => pi.tool("swarm", { action: "merge", lanes });

/** A session in which each lane has run its command. `before` runs in the checkout first. */
async function afterLanes(t, commands, { before = ":", ...more } = {}) {
  const steps = Object.entries(commands).map(([title, command]) => [title, [call("bash", { command })]]);
  const pi = await openSession(t, { committed: { f: TEN }, script: fixers(Object.fromEntries(steps)), ...more });
  sh(pi, before);
  await pi.tool("swarm", fixItems(...Object.keys(commands)));
  return pi;
}

/** Calls `act` ahead of each call of this function of `node:fs`, until the returned function is called. */
function intercept(t, name, act) {
  const undo = interceptFs((called, args) => called === name && act(...args.map(String)));
  t.after(undo);
  return undo;
}

test("text that a clean filter drops survives an edit and a rename, and stops a deletion", async (t) => {
  const pi = await afterLanes(
    t,
    { Edit: "sed -i 's/line 1/lane/' a.nb; echo 'OUT lane' >> a.nb", Move: "mv b.nb c.nb", Delete: "rm d.nb" },
    {
      committed: { ".gitattributes": "*.nb filter=strip\n", "a.nb": TEN, "b.nb": `b\n${TEN}`, "d.nb": "d\n" },
      before: "git config filter.strip.clean 'sed /^OUT/d'; git config merge.renormalize true",
    },
  );
  const withOutput = TEN.replace("line 5\n", "line 5\nOUT 42\n");
  pi.write({ "a.nb": withOutput, "b.nb": `b\n${withOutput}`, "d.nb": "d\nOUT 1\n" });
  assert.deepEqual(statuses(await merge(pi)), ["merged", "merged", "conflict"]);
  const edited = `${withOutput.replace("line 1", "lane")}OUT lane\n`;
  assert.deepEqual(["a.nb", "c.nb", "d.nb"].map(pi.read), [edited, `b\n${withOutput}`, "d\nOUT 1\n"]);
});

test("line endings that `text` hides are kept, mixed ones and those of a renamed file too", async (t) => {
  const committed = { ".gitattributes": "* text\nraw -text\n", mixed: TEN, dos: `dos\n${TEN}`, raw: "a\r\n" };
  const pi = await afterLanes(t, { A: "sed -i 's/line 1/lane/' mixed dos; mv dos moved; echo a > raw" }, { committed });
  const [mixed, dos] = [TEN.replace("line 7\n", "line 7\r\n"), `dos\n${TEN}`.replaceAll("\n", "\r\n")];
  pi.write({ mixed, dos });
  await merge(pi);
  const expected = [mixed, dos].map((text) => text.replace("line 1", "lane"));
  assert.deepEqual(["mixed", "moved", "raw"].map(pi.read), [...expected, "a\n"]);
});

test("a lane's edit follows the user's rename", async (t) => {
  const pi = await afterLanes(t, { A: "sed -i 's/line 1/lane/' f" });
  sh(pi, "mv f g; echo mine >> g; chmod 600 g");
  await merge(pi);
  assert.deepEqual(
    [pi.read("g"), statSync(join(pi.cwd, "g")).mode & 0o777, existsSync(join(pi.cwd, "f"))],
    [`${TEN.replace("line 1", "lane")}mine\n`, 0o600, false],
  );
});

test("the command that a conflict advises shows new files too", async (t) => {
  const pi = await afterLanes(t, { A: "echo lane > f; echo new > g" });
  pi.write({ f: "mine\n" });
  const [, command] = (await merge(pi)).text.match(/`(git diff [^`]+)`/);
  sh(pi, `git checkout f; ${command} | git apply`);
  assert.deepEqual(["f", "g"].map(pi.read), ["lane\n", "new\n"]);
});

test("two sessions that merge into one file at once both get their lane in", async (t) => {
  const pi = await afterLanes(t, { A: "sed -i 's/line 1/a/' f", B: "sed -i 's/line 8/b/' f" });
  const other = await openSession(t, { world: pi.world });
  await Promise.all([pi.command("/swarm merge a"), other.command("/swarm merge b")]);
  assert.equal(pi.read("f"), TEN.replace("line 1", "a").replace("line 8", "b"));
});

test("a save during the merge is merged too", async (t) => {
  const pi = await afterLanes(t, { A: "sed -i 's/line 1/a/' f" });
  const undo = intercept(t, "renameSync", (_, to) => {
    if (!to.endsWith(".applying")) return;
    undo();
    pi.write({ f: `${TEN}saved\n` });
  });
  assert.deepEqual(statuses(await merge(pi)), ["merged"]);
  assert.equal(pi.read("f"), `${TEN.replace("line 1", "a")}saved\n`);
});

for (const [disk, isOnIt] of [
  ["the project's disk", (path) => path.endsWith("1.new")],
  ["DATA's disk", (path) => path.includes("/.pi/swarm/") && path.includes(".drydock")],
]) {
  test(`when ${disk} is full, the lane is left out, no file changes, and a later merge works`, async (t) => {
    const pi = await afterLanes(t, { A: "sed -i 's/line 1/a/' f; echo new > g" });
    pi.write({ f: `${TEN}mine\n` });
    const undo = intercept(t, "openSync", (path) => {
      if (isOnIt(path)) throw Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
    });
    assert.deepEqual(statuses(await merge(pi)), ["left out"]);
    assert.deepEqual([pi.read("f"), readdirSync(pi.cwd)], [`${TEN}mine\n`, [".git", "f"]]);
    undo();
    assert.deepEqual(statuses(await merge(pi)), ["merged"]);
  });
}

test("a merge that can be neither finished nor taken back says so, and the next one settles it", async (t) => {
  const pi = await afterLanes(t, { A: "sed -i 's/line 1/a/' f; echo new > g" });
  let broken = false;
  const undo = intercept(t, "renameSync", (from) => {
    if (broken) throw Object.assign(new Error("i/o error"), { code: "EIO" });
    broken = from === join(pi.cwd, "f");
  });
  assert.deepEqual(statuses(await merge(pi)), ["half done"]);
  undo();
  assert.deepEqual(statuses(await merge(pi)), ["merged"]);
  assert.deepEqual([pi.read("f"), readdirSync(pi.cwd)], [TEN.replace("line 1", "a"), [".git", "f", "g"]]);
});

test("a merge is a checkpoint, by the tool or typed, and the lanes' own work is none", async (t) => {
  const pi = await afterLanes(t, { A: "sed -i 's/line 1/a/' f; echo new > g", B: "mv f h" });
  assert.deepEqual(checkpointsOf(pi.dock), []);
  await merge(pi, "a");
  await pi.command("/swarm merge b");
  const shown = ({ path, before, after }) => `${relative(pi.cwd, path)}: ${before.kind} to ${after.kind}`;
  assert.deepEqual(
    checkpointsOf(pi.dock).map(({ changes }) => changes.map(shown).sort()),
    [
      ["f: file to file", "g: absent to file"],
      ["f: file to absent", "h: absent to file"],
    ],
  );
});

test("after SIGKILL in a merge that renames 400 files, a second merge gives all of them", async (t) => {
  const names = Array.from({ length: 400 }, (_, n) => `${n}`);
  const committed = Object.fromEntries(names.map((name) => [`old/${name}`, `file ${name}\n`]));
  const pi = await afterLanes(t, { A: "mv old new" }, { committed });
  const script = `import fs from "node:fs";
    import { syncBuiltinESMExports } from "node:module";
    const rename = fs.renameSync;
    fs.renameSync = (from, to) => (String(from).endsWith("/old/200") ? process.kill(process.pid, 9) : rename(from, to));
    syncBuiltinESMExports();
    const { merge } = await import(${JSON.stringify(join(PACKAGE, "extensions/swarm/merge.ts"))});
    await merge({ ctx: { cwd: process.cwd() } }, {});`;
  assert.equal(spawnSync(process.execPath, ["--input-type=module", "-e", script], { cwd: pi.cwd }).signal, "SIGKILL");
  assert.match((await merge(pi)).text, /a: merged.*cut short/s);
  assert.deepEqual(readdirSync(pi.cwd), [".git", "new"]);
  for (const name of names) assert.equal(pi.read(`new/${name}`), `file ${name}\n`);
});

test("a merge that empties pi's own folder leaves the folder", async (t) => {
  const pi = await afterLanes(t, { A: "rm -r sub other" }, { committed: { "sub/a": "a", "other/b": "b" } });
  const inside = await openSession(t, { world: { ...pi.world, cwd: join(pi.cwd, "sub") } });
  await inside.command("/swarm merge");
  assert.deepEqual([readdirSync(pi.cwd), readdirSync(join(pi.cwd, "sub"))], [[".git", "sub"], []]);
});

const SETTINGS = {
  output: `core.quotePath=true core.abbrev=4 color.ui=always color.diff=always color.status=always status.short=true
    status.showUntrackedFiles=no status.branch=true diff.noprefix=true diff.mnemonicPrefix=true diff.renames=copies
    diff.renameLimit=1 diff.context=0 diff.interHunkContext=999 diff.orderFile=absent diff.external=false diff.relative=true
    diff.suppressBlankEmpty=true diff.autoRefreshIndex=false diff.algorithm=patience diff.submodule=log
    diff.ignoreSubmodules=all diff.colorMoved=zebra i18n.logOutputEncoding=UTF-16 i18n.commitEncoding=ISO-8859-1
    merge.renames=false merge.conflictStyle=zdiff3 merge.verbosity=5 merge.ff=only merge.verifySignatures=true
    merge.directoryRenames=true user.useConfigOnly=true commit.gpgSign=true branch.autoSetupMerge=always`,
  index: `core.splitIndex=true index.version=4 index.sparse=true feature.manyFiles=true core.untrackedCache=true
    core.ignoreStat=true core.checkStat=minimal core.trustctime=false submodule.recurse=true add.ignoreErrors=true`,
  "file system": "core.fileMode=false core.ignoreCase=true core.symlinks=false core.autocrlf=true core.safecrlf=true",
};
const configure = (settings) =>
  settings
    .split(/\s+/)
    .map((it) => `git config ${it.replace("=", " ")}`)
    .join("; ");
const ODD = `"$(printf 'caf\\351')"`;
const FILES = { f: TEN, "né w": "a\n\nb\n", "run.sh": "x\n", readme: "r\n", same: "s\n" };

for (const [kind, settings] of Object.entries(SETTINGS)) {
  test(`merge gives the same files with unusual ${kind} settings, and with a name that is not UTF-8`, async (t) => {
    const change = `sed -i 's/line 1/lane/' f ${ODD}; mv f g; chmod +x run.sh; mv readme README; ln -s g link; echo c >> 'né w'`;
    const before = `cp f ${ODD}; echo odd >> ${ODD}; ${configure(settings)}; git update-index --refresh`;
    const pi = await afterLanes(t, { A: change }, { committed: FILES, before });
    sh(pi, `echo mine >> f; echo mine >> ${ODD}`);
    assert.deepEqual(statuses(await merge(pi)), ["merged"]);
    const edited = TEN.replace("line 1", "lane");
    assert.deepEqual([pi.read("link"), sh(pi, `cat ${ODD}`)], [`${edited}mine\n`, `${edited}odd\nmine\n`]);
    const names = [".git", "README", "caf\xe9", "g", "link", "n\xc3\xa9 w", "run.sh", "same"];
    assert.deepEqual(readdirSync(pi.cwd, "latin1"), names);
    assert.equal(statSync(join(pi.cwd, "run.sh")).mode & 0o100, 0o100);
    assert.match(readFileSync(join(pi.cwd, "né w"), "utf8"), /^a\r?\n\r?\nb\r?\nc\n$/);
  });

  test(`review reads the same change with unusual ${kind} settings`, async (t) => {
    const pi = await openSession(t, { committed: FILES });
    sh(pi, `mv f g; echo c >> 'né w'; echo odd > ${ODD}; touch -d tomorrow same`);
    const { files } = await readChange(pi.cwd, {});
    assert.deepEqual(
      files.map(({ path, rows }) => [path, rows.length]),
      [
        ["caf\ufffd", 1],
        ["g", 0],
        ["né w", 4],
      ],
    );
    sh(pi, configure(settings));
    assert.deepEqual((await readChange(pi.cwd, {})).files, files);
  });
}

test("lanes and merge work with a sparse index", async (t) => {
  const committed = { "in/a": "a\n", "out/b": "b\n", "far/c": "c\n" };
  const before = "git sparse-checkout set --sparse-index in; mkdir extra; echo x > extra/x";
  const pi = await afterLanes(t, { A: "echo lane >> in/a; mkdir out; echo new > out/new" }, { committed, before });
  assert.deepEqual(statuses(await merge(pi)), ["merged"]);
  assert.deepEqual(["in/a", "out/new", "extra/x"].map(pi.read), ["a\nlane\n", "new\n", "x\n"]);
  assert.equal(existsSync(join(pi.cwd, "far")), false);
});

test("a lane whose merge is undone is not merged any more, until a redo or another merge", async (t) => {
  const pi = await afterLanes(t, { One: "echo 1 > one", Two: "echo 2 > two" }, { features: ["swarm", "undo"] });
  const clean = () => pi.tool("swarm", { action: "clean" });
  const left = () => readdirSync(`${pi.cwd}-swarm`);
  await merge(pi, "one");
  await pi.command("/swarm merge two");
  await pi.command("/undo --yes");
  await clean();
  assert.deepEqual(left(), ["two"]);
  await pi.command("/redo --yes");
  assert.deepEqual(statuses(await merge(pi)), []);
  await pi.command("/undo --yes");
  assert.deepEqual([statuses(await merge(pi)), pi.read("two")], [["merged"], "2\n"]);
  await pi.tool("write", { path: "two", content: "later\n" });
  await pi.command("/undo --yes");
  await clean();
  assert.equal(existsSync(`${pi.cwd}-swarm`), false);
});

test("a merge in a conversation of commands alone is undone by a later pi", async (t) => {
  const pi = await afterLanes(t, { Edit: "echo lane > f" });
  const typed = async (text) => {
    const { stdout, stderr } = await printPi(pi.world, "--continue", text);
    return stdout + stderr;
  };
  assert.match(await typed("/swarm merge"), /Merged 1 of 1/);
  assert.equal(pi.read("f"), "lane\n");
  assert.match(await typed("/undo --yes"), /Undid "\/swarm merge"/);
  assert.equal(pi.read("f"), TEN);
});

test("a merge names a conversation of commands only until its first prompt", async (t) => {
  const pi = await afterLanes(t, { Edit: "echo lane > f" });
  pi.world.script = () => "ok";
  const { stdout } = await printPi(pi.world, "--mode", "json", "/swarm merge", "What now?");
  const events = stdout.match(/^\{"type":"session_info_changed".*/gm).map((line) => JSON.parse(line));
  assert.deepEqual(
    events.map(({ name }) => name),
    ["/swarm merge", undefined],
  );
});

test("the question about a merge has every file, then the diffs, and is put again if a lane changes", async (t) => {
  const pi = await afterLanes(t, { One: "sed -i 's/line 1/lane/' f", Two: "echo new > g" });
  await pi.command("/permissions ask");
  pi.screen.answer = () => {
    sh(pi, `echo later > ${pi.cwd}-swarm/two/g`);
    return "Allow once";
  };
  assert.deepEqual(statuses(await merge(pi)), ["merged", "merged"]);
  const [first, second, third] = pi.screen.dialogs.map(({ title }) => title);
  assert.match(first, /\nf \(\+1 -1, lane one\)\ng \(new file, \+1 -0, lane two\)\n\nf\n.*lane\n.*\n\ng\n\+1 new$/s);
  assert.match(second, /\+1 later$/);
  assert.equal(third, undefined);
});
