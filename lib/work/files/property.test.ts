// Random trees are changed into random trees, with a fault at each step in turn and saves in between.
// DRYDOCK_WRITER_TREES=100 tries more of them, and DRYDOCK_WRITER_SEED=N starts from another seed.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { CHANGES, interceptFs, TAKES_SPACE } from "../../../test/support/faults.ts";
import { fsPath } from "../../base/byte-string.ts";
import { failureOf } from "./outcome.ts";
import { ABSENT, asFound, isReachable, isSame, look, parentsOf } from "./state.ts";
import { changeFiles } from "./transaction.ts";
import { withTreeLock } from "./tree-lock.ts";

const TREES = Number(process.env.DRYDOCK_WRITER_TREES ?? 2);
const FIRST_SEED = Number(process.env.DRYDOCK_WRITER_SEED ?? 1);
const NAMES = ["a", "b", "caf\xe9", "- \n*"];
const FAULTS = ["error", "full disk", "kill"];

function randomFrom(seed) {
  let state = Math.imul(seed, 0x9e3779b1) || 1;
  const below = (n) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 4) % n;
  };
  return { below, pick: (items) => items[below(items.length)] };
}

/** A tree is a map from path to state. Its folders are listed only if they are empty. */
function grow(tree, { below, pick }, word, count) {
  for (let n = 0; n < count; n++) {
    const path = Array.from({ length: 1 + below(3) }, () => pick(NAMES)).join("/");
    const bytes = Buffer.from(`${word} ${n};`.repeat(1 + below(4)));
    const file = { kind: "file", mode: pick([0o644, 0o755, 0o600]), bytes };
    put(tree, path, pick([file, file, file, { kind: "link", target: pick(["../outside", "a"]) }, { kind: "folder" }]));
  }
  return tree;
}

function put(tree, path, state) {
  for (const other of tree.keys()) if (other.startsWith(`${path}/`) || path.startsWith(`${other}/`)) tree.delete(other);
  tree.set(path, state);
}

function makeCase(seed) {
  const random = randomFrom(seed);
  const before = grow(new Map(), random, "old", 7);
  const after = new Map(before);
  const linked = [];
  for (const [path, state] of before) {
    if (state.kind !== "file") continue;
    if (random.below(3) === 0) linked.push(path);
    const fate = random.pick(["edit", "edit", "mode", "move", "delete", "stay"]);
    if (fate === "edit")
      put(after, path, { ...state, bytes: Buffer.from(`edit ${path};`.repeat(1 + random.below(3))) });
    if (fate === "mode") put(after, path, { ...state, mode: state.mode ^ 0o100 });
    if (fate === "move" || fate === "delete") after.delete(path);
    if (fate === "move") put(after, `${random.pick(NAMES)}/moved${after.size}`, state);
  }
  return { before, after: grow(after, random, "new", 3), linked };
}

function lay(root, tree) {
  for (const [path, state] of tree) {
    fs.mkdirSync(fsPath(root, parentsOf(path).at(-1) ?? ""), { recursive: true });
    if (state.kind === "folder") fs.mkdirSync(fsPath(root, path));
    if (state.kind === "link") fs.symlinkSync(state.target, fsPath(root, path));
    if (state.kind === "file") fs.writeFileSync(fsPath(root, path), state.bytes, { mode: state.mode });
  }
}

function read(root, folder = "", tree = new Map()) {
  const names = fs.readdirSync(fsPath(root, folder), "latin1");
  if (folder && names.length === 0) tree.set(folder, { kind: "folder" });
  for (const path of names.map((name) => (folder ? `${folder}/${name}` : name))) {
    const state = look(root, path);
    if (state.kind === "folder") read(root, path, tree);
    else
      tree.set(path, state.kind === "file" ? { ...state, text: fs.readFileSync(fsPath(root, path), "latin1") } : state);
  }
  return tree;
}

const listing = (tree) =>
  [...tree].map(([path, it]) => [path, it.kind, it.mode, it.target, it.text ?? it.bytes?.toString("latin1")]).sort();

/** Runs one transaction with a fault at step `at`, then the next use, and checks the tree. False if it has no such step. */
async function trial(base, { before, after, linked }, fault, at, random) {
  const [root, outside, data] = ["tree", "outside", "data"].map((name) => join(base, name));
  for (const folder of [root, outside, data]) {
    fs.rmSync(folder, { recursive: true, force: true });
    fs.mkdirSync(folder);
  }
  lay(root, before);
  for (const [n, path] of linked.entries()) fs.linkSync(fsPath(root, path), join(outside, `${n}`));

  const paths = [...new Set([...before.keys(), ...after.keys()])];
  const saves = new Map();
  const replacedByUser = new Set();
  let writingInPlace = false;
  const save = () => {
    const path = random.pick(paths);
    const [now, target, text] = [look(root, path), fsPath(root, path), `save ${saves.size}`];
    if (saves.has(path) || !isReachable(root, path) || now.kind === "folder") return;
    if (now.kind === "file") replacedByUser.add(fs.readFileSync(target, "latin1"));
    // Two programs that write into one file at the same instant cannot be kept apart, by any means.
    if (now.kind === "link" || writingInPlace || random.below(2)) {
      fs.writeFileSync(join(base, "saving"), text);
      fs.renameSync(join(base, "saving"), target);
    } else fs.writeFileSync(target, text);
    saves.set(path, text);
  };
  const withSaves = random.below(3) > 0;

  let faulted = false;
  const faulting = async (kind, step, work) => {
    let steps = 0;
    const undo = interceptFs((name, args) => {
      if (withSaves && random.below(120) === 0) save();
      if (name === "openSync" && args[1] & fs.constants.O_RDWR) writingInPlace = true;
      if (name === "fsyncSync") writingInPlace = false;
      const isNow = CHANGES.includes(name) && ++steps === step;
      const lasts = kind === "kill" ? name !== "closeSync" : kind === "full disk" && TAKES_SPACE.includes(name);
      if (!isNow && !(steps >= step && lasts)) return;
      faulted = true;
      throw Object.assign(new Error(kind), { code: kind === "full disk" ? "ENOSPC" : "EIO" });
    });
    const [outcome] = await Promise.allSettled([work()]);
    undo();
    writingInPlace = false;
    // The process lives on, so its ticket has to be removed for it.
    fs.rmSync(join(data, "drydock/locks"), { recursive: true, force: true });
    return outcome;
  };

  const recoveries = [];
  const onRecovery = (recovery) => recoveries.push(recovery);
  let planned = [];
  const plan = () => {
    planned = paths
      .map((path) => ({ path, from: before.get(path) ?? ABSENT, to: after.get(path) ?? ABSENT }))
      .filter(({ path }) => !saves.has(path));
    return planned;
  };
  const outcome = await faulting(fault, at, () => changeFiles({ root, cwd: root, label: "test", plan, onRecovery }));
  const hadFault = faulted;
  const journals = join(data, "drydock/journals");
  const left = () => (fs.existsSync(journals) ? fs.readdirSync(journals).filter((it) => !it.endsWith(".tmp")) : []);
  const done = outcome.status === "fulfilled" || left().some((name) => name.endsWith(".done"));
  if (fault !== "kill" && !done && failureOf(outcome.reason) !== "unfinished") assert.deepEqual(left(), []);
  if (!hadFault && saves.size === 0) assert.ifError(outcome.reason);

  const nextUse = () => withTreeLock(root, { onRecovery }, () => {});
  if (withSaves) save();
  await faulting(random.pick(FAULTS), 1 + random.below(25), nextUse);
  const wasLeft = left().length > 0;
  await nextUse();
  if (wasLeft) assert.equal(recoveries.at(-1).outcome, done ? "finished" : "taken back");
  assert.deepEqual(left(), []);

  const now = read(root);
  const expected = done ? after : before;
  assert.deepEqual(fs.readdirSync(outside), Object.keys(linked));
  assert.ok(![...now.keys()].some((path) => path.includes(".drydock-")));
  if (saves.size === 0) {
    assert.deepEqual(listing(now), listing(expected));
    for (const [n, path] of linked.entries()) {
      if (expected.get(path)?.kind !== "file") continue;
      assert.equal(fs.statSync(fsPath(root, path)).ino, fs.statSync(join(outside, `${n}`)).ino);
    }
    return hadFault;
  }
  for (const [path, text] of saves) assert.equal(now.get(path)?.text, text, `the save of ${path}`);
  const texts = new Set([...now.values()].map(({ text }) => text));
  for (const [path, state] of before) {
    const replacedByUs = done && planned.some((it) => it.path === path && !isSame(asFound(it.from), asFound(it.to)));
    const text = state.bytes?.toString("latin1");
    if (text && !replacedByUs && !replacedByUser.has(text)) assert.ok(texts.has(text), `the old content of ${path}`);
  }
  for (const { path, to } of done ? planned : []) {
    if (to.kind === "file" && !saves.has(path)) assert.ok(isSame(look(root, path), asFound(to)), `the new ${path}`);
  }
  return hadFault;
}

test("no content is lost, whatever step fails and whenever the user saves", async (t) => {
  const base = fs.mkdtempSync(join(tmpdir(), "drydock-writer-"));
  t.after(() => fs.rmSync(base, { recursive: true }));
  process.env.PI_CODING_AGENT_DIR = join(base, "data");
  process.umask(0o022);
  let trials = 0;
  for (let seed = FIRST_SEED; seed < FIRST_SEED + TREES; seed++) {
    const trees = makeCase(seed);
    for (const fault of FAULTS) {
      for (let at = 1, more = true; more; at++, trials++) {
        more = await trial(base, trees, fault, at, randomFrom(seed * 1000 + at)).catch((cause) => {
          throw new Error(`Seed ${seed}, ${fault} at step ${at}: ${cause.message}`, { cause });
        });
      }
    }
  }
  assert.ok(trials > TREES * FAULTS.length * 10);
  t.diagnostic(`${trials} transactions on ${TREES} trees`);
});
