import assert from "node:assert/strict";
import { test } from "node:test";
import { generateDiffString, generateUnifiedPatch } from "@earendil-works/pi-coding-agent";
import * as fc from "fast-check";
import { detailsOf } from "./details.ts";
import { occurrences } from "./occurrences.ts";
import { planEdits } from "./plan.ts";

const RUNS = { seed: 3, numRuns: 500 };
const joined = (...parts) => fc.array(fc.constantFrom(...parts), { maxLength: 30 }).map((all) => all.join(""));

test("bytes outside the span never change, under any reading", async () => {
  const pieces = ["\n", "\r\n", "\r", " ", "\t", "x", "é", "e\u0301", "💀", "“", "ﬁ", "\ufeff", "\ufffd"];
  const piece = fc.oneof(
    fc.constantFrom(...pieces).map((text) => Buffer.from(text)),
    fc.integer({ min: 0x80, max: 0xfd }).map((byte) => Buffer.of(byte)),
  );
  const noise = fc.array(piece, { maxLength: 40 }).map((all) => Buffer.concat(all));
  const twins = [
    ["a", "a"],
    ["b\r\nb", "b\nb"],
    ["c \t\nc", "c\nc"],
    ["e\u0301", "é"],
    ["’", "'"],
    ["ﬁ", "fi"],
    ["\td", "    d"],
  ];
  const span = fc.array(fc.constantFrom(...twins), { maxLength: 5 });
  await fc.assert(
    fc.property(noise, span, noise, (head, parts, tail) => {
      const [real, oldText] = [0, 1].map((side) => `<${parts.map((part) => part[side]).join("")}>`);
      const around = (text) => Buffer.concat([head, Buffer.from(text), tail]);
      assert.deepEqual(planEdits(around(real), [{ oldText, newText: "$&" }]).after, around("$&"));
    }),
    RUNS,
  );
});

const edited = (file, oldText, newText) => planEdits(Buffer.from(file), [{ oldText, newText }]).after.toString();

test("after a loose match, what oldText and newText share keeps the file's bytes", async () => {
  // Each pair is the file's spelling and the model's.
  const word = fc.constantFrom(
    ["couldn’t", "couldn't"],
    ["a–b", "a-b"],
    ["“q”", '"q"'],
    ["1\u00a0kg", "1 kg"],
    ["cafe\u0301", "café"],
    ["ﬁn…", "fin..."],
    ["한".normalize("NFD"), "한"],
    ["plain", "plain"],
  );
  const line = fc.record({
    depth: fc.nat(2),
    words: fc.array(word, { maxLength: 3 }),
    end: fc.constantFrom("\n", "\r\n", "  \n", "\t\r\n"),
    change: fc.constantFrom("none", "none", "word", "delete", "insert"),
  });
  await fc.assert(
    fc.property(fc.array(line, { minLength: 1, maxLength: 6 }), (lines) => {
      const text = (side, changed) => {
        const rows = lines.map(({ depth, words, end, change }, n) => {
          const indent = (side ? "    " : "\t").repeat(depth);
          const row = (name) => `${indent}${name}${n} ${words.map((it) => it[side]).join(" ")};${side ? "\n" : end}`;
          if (!changed || change === "none") return row("old");
          return { word: row("new"), delete: "", insert: `${row("old")}${indent}extra\n` }[change];
        });
        return `start\n${rows.join("")}stop`;
      };
      // A changed line next to a deleted or inserted one has no single counterpart.
      fc.pre(lines.every(({ change }, n) => change === "none" || (lines[n + 1]?.change ?? "none") === "none"));
      fc.pre(lines.some(({ change }) => change !== "none"));
      assert.equal(edited(text(0, false), text(1, false), text(1, true)), text(0, true));
    }),
    RUNS,
  );
});

test("the file's spelling follows a line that is moved, copied, indented or reworded, and a real change is made", () => {
  const [real, quoted] = ["say('We couldn’t save it');", "say('We couldn't save it');"];
  for (const change of [
    (it) => `${it}\nb();`,
    (it) => `a();\nc();\n${it}`,
    (it) => `${it}\n${it}\na();\nc();`,
    (it) => `try {\n  ${it}\n  a();\n}`,
    (it) => it.replace("save it", "load them"),
    (it) => it.replace("could", "would"),
    () => "say('We');",
  ]) {
    assert.equal(edited(`${real}\na();\nc();`, `${quoted}\na();\nc();`, change(quoted)), change(real));
  }
  assert.equal(edited("a – b  \nc’", "a - b \nc'", "a — b\nc'"), "a — b\nc’");
  assert.equal(edited("if a:\n\tb\n", "if a:\n    b", "if a:\n    if c:\n        b"), "if a:\n\tif c:\n\t\tb\n");
});

test("the search finds every occurrence, overlapping ones too", async () => {
  await fc.assert(
    fc.property(joined("a", "b", "a".repeat(20)), joined("a", "b", "a".repeat(20)), (text, start) => {
      const needle = `a${start.slice(0, 45)}`;
      const all = [...text].flatMap((_, at) => (text.startsWith(needle, at) ? [at] : []));
      assert.deepEqual([...occurrences(text, needle)], all);
    }),
    RUNS,
  );
});

test("the details of ordered edits are what pi gives for the whole file", async () => {
  const steps = fc.array(fc.tuple(fc.nat(), fc.nat(3), fc.nat(3)), { minLength: 1, maxLength: 6 });
  await fc.assert(
    fc.property(
      fc.integer({ min: 20, max: 300 }),
      steps,
      fc.constantFrom("\n", "\r\n", "\r"),
      fc.boolean(),
      (length, all, ending, closed) => {
        const lines = Array.from({ length }, (_, n) => `<${n}>`);
        const text = () => lines.join("\n") + (closed ? "\n" : "");
        const before = text();
        const edits = all.map(([place, drop, add], step) => {
          const added = Array.from({ length: add + 1 }, (_, n) => `<${step}.${n}>`);
          return {
            oldText: lines.splice(place % lines.length, drop + 1, ...added).join("\n"),
            newText: added.join("\n"),
          };
        });
        const details = detailsOf("f", planEdits(Buffer.from(before.replaceAll("\n", ending)), edits));
        assert.deepEqual(details, {
          ...generateDiffString(before, text()),
          patch: generateUnifiedPatch("f", before, text()),
        });
      },
    ),
    { ...RUNS, numRuns: 200 },
  );
});

test("the hint is short and shows the place, in a long line and in a long block", () => {
  const hint = (text, oldText) => {
    let message = "";
    assert.throws(
      () => planEdits(Buffer.from(text), [{ oldText, newText: "" }]),
      (error) => {
        message = error.message;
        return true;
      },
    );
    assert.ok(message.length < 1000, message);
    return message;
  };
  assert.match(hint(`${"f(1);".repeat(50_000)}limit=500;${"g();".repeat(50_000)}`, "limit=600;"), /1: ….*limit=500/);
  const block = Array.from({ length: 200 }, (_, n) => `row ${n + 1}`).join("\n");
  assert.match(hint(block, block.replace("row 150", "raw 150")), /150: row 150/);
  assert.match(hint("a".repeat(100_000), "aa"), /over 1,000 places, at line 1\./);
});

test("an ASCII file that declares another encoding gets no UTF-8", () => {
  for (const declaring of [
    (name) => `#!/usr/bin/python\n# -*- coding: ${name} -*-\nx`,
    (name) => `# encoding: ${name}\nx`,
    (name) => `<?xml version="1.0" encoding="${name}"?>\nx`,
    (name) => `<html>\n<meta http-equiv="Content-Type" content="a/b; charset=${name}">\nx`,
    (name) => `@charset "${name}";\nx`,
  ]) {
    const [legacy, modern] = [declaring("Shift_JIS"), declaring("UTF-8")];
    assert.throws(() => edited(legacy, "\nx", "\nx日本"), /declares the encoding Shift_JIS, and "日"/);
    assert.equal(edited(legacy, "\nx", "\nxy"), `${legacy}y`);
    assert.equal(edited(legacy, legacy, `${modern}日`), `${modern}日`);
    assert.equal(edited(`${legacy}日`, "日", "日本"), `${legacy}日本`);
  }
  for (const name of ["latin-1", "ISO-8859-15", "cp1252", "windows-1251", "euc_kr", "GBK", "Big5", "koi8-r", "ascii"])
    assert.throws(() => edited(`# coding: ${name}\n@`, "@", "é"), /declares the encoding/);
  for (const text of [
    'page = "<p><meta charset=latin1>"',
    'open(f, encoding="latin1")',
    "# Decoding: how it works",
    "# Vibe coding: a guide",
    "# transfer-encoding: chunked",
    '<template><meta :charset="chosen">',
  ]) {
    assert.equal(edited(`${text}\n@`, "@", "é"), `${text}\né`);
  }
});
