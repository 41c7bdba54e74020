import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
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

test("a small PNG is refused if it has millions of rows, or a profile that inflates", () => {
  const png = (height, profileBytes) => {
    const profile = bytes("name\0\0", deflateSync(Buffer.alloc(profileBytes)));
    const header = bytes("\x89PNG\r\n\x1a\n\0\0\0\rIHDR", big(1, 4), big(height, 4), "\0".repeat(9));
    return bytes(header, big(profile.length, 4), "iCCP", profile, "\0".repeat(4));
  };
  assert.equal(formatOf(png(200_000, 600_000), "a"), "png");
  assert.throws(() => formatOf(png(20_000_000, 0), "a"), /1x20000000, over 200,000 pixels a side/);
  assert.throws(() => formatOf(png(1, 17_000_000), "a"), /colour profile over 16 MB/);
});
