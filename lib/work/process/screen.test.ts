import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { Screen } from "./screen.mjs";

function shown(output, size) {
  const [screen, given] = [new Screen(), Buffer.from(output)];
  let text = Buffer.alloc(0);
  for (let at = 0; at < given.length; at += size) {
    const { back, bytes } = screen.write(given.subarray(at, at + size));
    text = Buffer.concat([text.subarray(0, text.length - back), bytes]);
  }
  return `${Buffer.concat([text, screen.rest()])}`;
}

const CASES = [
  ["10%\r50%\r100%\ndone\n", "100%\ndone\n"],
  ["abcdef\rXY\n", "XYcdef\n"],
  ["a\r\nb\r\r\n", "a\nb\n"],
  ["last\r", "last"],
  ["\x1b[1;31mré😀d\x1b[0m \x1b[38:5:1mx\x1b(B\x1b[m\n", "ré😀d x\n"],
  ["a long line\r\x1b[Kshort\n", "short\n"],
  ["a long line\x1b[2K\x1b[1Gshort\n", "short\n"],
  ["top\na 1\nb 1\n\x1b[2Aa 2\nb 2\n\x1b[2F\x1b[Jend\n", "top\nend\n"],
  ["a\nb\n\x1b[2K\x1b[1A\x1b[2K\x1b[1A\x1b[2K\x1b[Gc\n", "c\n"],
  ["a 1\nb 1\n\x1b[2A\ra 2\x1b[2B\rend\n", "a 2\nb 1\nend\n"],
  ["wait |\b/\b-\bok N\bN_\bx\n", "wait ok Nx\n"],
  ["\x1b]8;;http://a.test\x1b\\link\x1b]8;;\x1b\\ \x1b]0;title\x07x\x07\n", "link x\n"],
  ["\x1b[?25l\x1b7one\n\x1b8two\n\x1b[?25h", "two\n"],
  ["Error: x\n\x1b[2J\x1b[3J\x1b[Hready\n\x1bcagain", "Error: x\nready\nagain"],
  ["\x1b[H\x1b[JError: x\n\x1b[1;1H\x1b[0Jready\n\x1b[H\x1b[2Jagain", "Error: x\nready\nagain"],
  ["\x1b[31mred\x1b[m\x0f\n", "red\n"],
  ["downloading\r完了しました\n日本語\rabc\n😀😀\rx\n", "完了しました\nabc 語\nx 😀\n"],
  ["wait ⏳\b\bok\n", "wait ok\n"],
  ["abcdef\x1b[3D\x1b[2P\nabcdef\r\x1b[3X\nac\b\x1b[@b\nabc\x1b[1`X\n", "abcf\n   def\nabc\nXbc\n"],
  ["a\nold\nc\n\x1b[2A\x1b[M\x1b[Lb\x1b[2Eend\x1bE", "a\nb\nc\nend\n"],
  ["log\n\x1b[Ha 1\nb 1\n\x1b[Ha 2\nb 2\n\x1b[J", "log\na 2\nb 2\n"],
  ["log\n\x1b[9;1H1%\x1b[9;1H2%\x1b[9;1H3%\n", "log\n3%\n"],
  ["\x1b7\x1b[24;0fProgress 1\x1b8one\n\x1b7\x1b[24;0fProgress 2\x1b8two\n", "one\ntwo\n"],
  ["a\x1b[?1049h\x1b[Hfull\x1b[?1049lb\n", "a\nfull\nb\n"],
  ["a\tb\0c  \n\n\n", "a\tb\0c  \n\n\n"],
];

test("output reads as a terminal would leave it, wherever the chunks end", () => {
  for (const [output, expected] of CASES) {
    for (const size of [1, 2, 3, 7, 999]) assert.equal(shown(output, size), expected, JSON.stringify([output, size]));
  }
});

test("any mix of sequences gives the same text in any chunks, and no escape is left", async () => {
  const pieces = fc.array(fc.constantFrom(...CASES.map(([output]) => output)), { maxLength: 8 });
  const property = fc.property(pieces, fc.integer({ min: 1, max: 40 }), (parts, size) => {
    const text = shown(parts.join(""), size);
    assert.equal(text, shown(parts.join(""), 1e6));
    assert.ok(!text.includes("\x1b") && !text.includes("\r"));
  });
  await fc.assert(property, { seed: 20, numRuns: 300 });
});

test("a sequence that never ends hides no later line", () => {
  assert.match(shown("\x1b]0;title\nError: x\n", 4), /Error: x\n$/);
});
