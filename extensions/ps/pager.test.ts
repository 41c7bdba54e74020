import assert from "node:assert/strict";
import { appendFileSync, mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { visibleWidth } from "@earendil-works/pi-tui";
import * as fc from "fast-check";
import { CappedLog } from "../../lib/work/process/log.mjs";
import { SecretGuard } from "../../lib/work/secrets/guard.ts";
import { githubToken, leakedIn, privateKey } from "../../test/support/secrets.ts";
import { LogPager } from "./pager.ts";

const guard = new SecretGuard([]);
const find = (text) => guard.find(text);

function logFile(t, content) {
  const folder = mkdtempSync(join(tmpdir(), "pager-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "log");
  if (content !== undefined) writeFileSync(path, content);
  return { folder, path, pager: new LogPager(path, find) };
}
const numbered = (from, to) => Array.from({ length: to - from }, (_, n) => `line ${from + n}\n`).join("");

test("the window follows a log that appears and grows, and holds its place once scrolled", (t) => {
  const { path, pager } = logFile(t);
  assert.match(pager.read(400, 2).rows[0], /^The log is missing: .* has not been written yet/);
  writeFileSync(path, numbered(0, 9));
  assert.deepEqual(pager.read(40, 2).rows, ["line 7", "line 8"]);
  pager.scroll(-2);
  assert.deepEqual(pager.read(40, 2).rows, ["line 5", "line 6"]);
  appendFileSync(path, numbered(9, 20));
  assert.deepEqual(pager.read(40, 2).rows, ["line 5", "line 6"]);
  pager.scroll(100);
  assert.match(pager.read(40, 2).status, /following/);
  appendFileSync(path, "half");
  assert.deepEqual(pager.read(40, 2).rows, ["line 19", "half"]);
  rmSync(path);
  assert.deepEqual(pager.read(40, 2).rows, ["The log was emptied or removed."]);
});

test("progress bars, tabs, escapes and CRLF show as a terminal would leave them", (t) => {
  const { pager } = logFile(t, "1%\r50%\r100%\r\x1b[K\n\x1b[31mred\x1b[0m\x1b]0;title\x07\r\n日本\tx\n\na\0b");
  assert.deepEqual(pager.read(40, 9).rows, ["100%", "red", "日本    x", "", "a\ufffdb"]);
});

test("blank lines of any length do not stop the paging", (t) => {
  const { pager } = logFile(t, `\n${" ".repeat(100)}\n\t\t\t\t\t\t\n\x1b[0m\nend\n`);
  assert.equal(pager.read(20, 50).rows.join("").trim(), "end");
});

test("a cut keeps a place in the start of the log, and says so when the place is gone", (t) => {
  const { path, pager } = logFile(t);
  const [log, early] = [new CappedLog(path, 8000), new LogPager(path, find)];
  log.write(numbered(0, 800));
  early.jump("start");
  early.read(40, 1);
  pager.scroll(-400);
  assert.deepEqual(pager.read(40, 1).rows, ["line 399"]);
  for (let n = 800; n < 1300; n++) log.write(`line ${n}\n`);
  log.close();
  assert.deepEqual(early.read(40, 1).rows, ["line 0"]);
  assert.deepEqual(pager.read(40, 1).rows, ["line 1299"]);
  assert.match(pager.read(40, 1).status, /log was cut/);
});

test("both ends of a log too large for any string are reached, though it has no newline between them", (t) => {
  const { path, pager } = logFile(t, "first\n");
  truncateSync(path, 3 * 2 ** 30);
  appendFileSync(path, "\nlast\n");
  assert.equal(pager.read(40, 5).rows.at(-1), "last");
  pager.jump("start");
  assert.equal(pager.read(40, 5).rows[0], "first");
});

test("a log that cannot be read says why", (t) => {
  assert.match(new LogPager(logFile(t).folder, find).read(200, 3).rows[0], /Could not read.*not a regular file/);
});

test("paging either way shows every character once, wherever long lines are broken", async (t) => {
  const { path } = logFile(t);
  const run = fc.tuple(fc.constantFrom("a", "é", "日", "😀"), fc.nat(1500), fc.constantFrom("", "\n", "\r\n"));
  const check = (runs) => {
    const text = `<${runs.map(([letter, times, end]) => letter.repeat(times) + end).join("")}>`;
    writeFileSync(path, text);
    const pager = new LogPager(path, find);
    const all = pager.read(200, 1000).rows;
    assert.equal(all.join(""), text.replace(/\s/g, ""));
    const step = (by) => {
      pager.scroll(by);
      return pager.read(200, 1).rows[0];
    };
    assert.deepEqual(all.map((_, n) => step(n && -1)).reverse(), all);
    assert.deepEqual(
      all.map((_, n) => step(n && 1)),
      all,
    );
  };
  await fc.assert(fc.property(fc.array(run, { maxLength: 4 }), check), { seed: 3, numRuns: 12 });
});

test("any bytes give rows that fit and hold no control character", async (t) => {
  const { path } = logFile(t);
  const check = (bytes, width) => {
    writeFileSync(path, bytes);
    const { rows, status } = new LogPager(path, find).read(width, 50);
    assert.match(status, /following/);
    for (const row of rows) assert.ok(visibleWidth(row) <= width && !/\p{Cc}/u.test(row), JSON.stringify(row));
  };
  const bytes = fc.uint8Array({ minLength: 1, maxLength: 5000, size: "max" });
  await fc.assert(fc.property(bytes, fc.integer({ min: 10, max: 80 }), check), { seed: 3, numRuns: 60 });
});

test("no row shows a part of a private key, or of a token in which a long line is broken", (t) => {
  const { text, lines } = privateKey(1, "RSA ", 76);
  const token = githubToken(2);
  const logs = [
    [text, lines],
    [text.replace(/^(?=.)/gm, "\x1b[2mweb |\x1b[0m ").replaceAll("\n", "\r\n"), lines],
    [`${"x ".repeat(2000)}${JSON.stringify(text)}\n`, lines],
    [`${"x ".repeat(1014)}${token} ${"y ".repeat(3000)}\n`, [token, token.slice(20)]],
  ];
  for (const [log, secrets] of logs) {
    const { pager } = logFile(t, `${log}the end\n`);
    const seen = Array.from({ length: 9 }, () => {
      const [row] = pager.read(9000, 1).rows;
      pager.scroll(-1);
      return row;
    });
    assert.deepEqual([seen[0], leakedIn(seen.join("\n"), secrets)], ["the end", []]);
    assert.match(seen.join(), /masked secret/);
  }
});
