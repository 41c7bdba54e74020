import assert from "node:assert/strict";
import { test } from "node:test";
import { formatOf } from "./format.ts";

const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part, "latin1")));
const little = (value, size) => Array.from({ length: size }, (_, at) => (value >> (8 * at)) & 255);
const big = (value, size) => little(value, size).reverse();
const square = (side, size, order = little) => [...order(side, size), ...order(side, size)];
const frame = (marker, side) => bytes([255, marker, 0, 11, 8], square(side, 2, big), [1, 1, 17, 0]);
const webp = (...chunk) => bytes("RIFF\0\0\0\0WEBP", ...chunk, "\0".repeat(8));
const HEADERS = [
  ["png", (side) => bytes("\x89PNG\r\n\x1a\n\0\0\0\rIHDR", square(side, 4, big))],
  ["jpeg", (side) => bytes("\xff\xd8", frame(0xc0, side))],
  // Progressive, after a thumbnail and padding.
  ["jpeg", (side) => bytes("\xff\xd8\xff\xe1\0\x0f", frame(0xc0, 8), "\xff", frame(0xc2, side))],
  ["gif", (side) => bytes("GIF89a", square(side, 2), "\0\0\0")],
  ["gif", (side) => bytes("GIF89a", square(1, 2), "\0\0\0!\xf9\x01a\0,\0\0\0\0", square(side, 2))],
  ["webp", (side) => webp("VP8X\x0a\0\0\0\0\0\0\0", square(side - 1, 3))],
  ["webp", (side) => webp("VP8L\x0a\0\0\0/", little((side - 1) * 0x4001, 4))],
  ["webp", (side) => webp("VP8 \x0a\0\0\0\0\0\0\x9d\x01*", square(side, 2))],
  ["bmp", (side) => bytes("BM", "\0".repeat(12), little(40, 4), little(side, 4), little(-side, 4))],
];

test("too many pixels are refused from the headers alone, in every format", () => {
  for (const [format, header] of HEADERS) {
    assert.equal(formatOf(header(10_000), "a"), format);
    assert.throws(() => formatOf(header(14_000), "a"), /14000x14000, over 100 megapixels/);
    for (let length = 12; length < header(8).length; length++) {
      assert.equal(formatOf(header(8).subarray(0, length), "a"), format);
    }
  }
});
