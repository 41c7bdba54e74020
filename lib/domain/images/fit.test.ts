import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { test } from "node:test";
import { resizeImage } from "@earendil-works/pi-coding-agent";
import { decode, imagesIn, notesIn, png } from "../../../test/support/images.ts";
import { openSession } from "../../../test/support/session.ts";
import { fitImage, MAX_BYTES } from "./fit.ts";

async function fitter(t, { input = ["text", "image"], settings } = {}) {
  const { dock } = await openSession(t, { features: [], settings });
  return (bytes, path) => fitImage(dock, { model: { input } }, { bytes, name: "a.jpg", path });
}

function noise(width, height) {
  let seed = 1;
  return png(width, height, () => {
    seed = (seed * 48271) % 2147483647;
    return seed;
  });
}

test("Esc ends the wait for an image that is being decoded", async (t) => {
  const { dock } = await openSession(t, { features: [] });
  const esc = new AbortController();
  const fitted = fitImage(dock, {}, { bytes: png(2100, 4), name: "a.png", signal: esc.signal });
  setImmediate(() => esc.abort());
  await assert.rejects(fitted, { name: "AbortError" });
});

test("an image that fits is untouched, and its type comes from its bytes", async (t) => {
  const fit = await fitter(t);
  const bytes = png(30, 20);
  assert.deepEqual(await fit(bytes), [{ type: "image", mimeType: "image/png", data: bytes.toString("base64") }]);
  const gif = Buffer.from("R0lGODlhAQABAIAAAP8AAAAAACwAAAAAAQABAAACAkQBADs=", "base64");
  assert.deepEqual([...decode((await fit(gif))[0]).data], [255, 0, 0, 255]);
});

test("wide and heavy images are brought within the limits, several at once", async (t) => {
  const fit = await fitter(t);
  const [wide, heavy] = await Promise.all([fit(png(4000, 40)), fit(noise(700, 700))]);
  assert.match(notesIn(wide), /scaled from 4000x40 to 2000x20/);
  assert.equal(heavy[0].mimeType, "image/jpeg");
  assert.ok(heavy[0].data.length <= MAX_BYTES);
});

test("a tall page is cut with no row lost, and one over the limit says where the rest is", async (t) => {
  const fit = await fitter(t);
  const rowsOf = (part) => Array.from({ length: part.height }, (_, y) => part.data.readUIntBE(y * part.width * 4, 3));
  for (const height of [2701, 3950, 3951, 15_650]) {
    const content = await fit(png(4, height, (_x, y) => y));
    const parts = imagesIn(content).map(decode);
    assert.ok(parts.every((part) => part.width === 4 && part.height <= 2000));
    assert.deepEqual([...new Set(parts.flatMap(rowsOf))], [...Array(height).keys()]);
    assert.doesNotMatch(notesIn(content), /Only the top/);
  }
  const content = await fit(png(4, 30_000), "/shots/long.png");
  assert.equal(imagesIn(content).length, 8);
  assert.match(notesIn(content), /top 15650 of 30000 pixels.*limit is 8 parts.*\/shots\/long.png/);
  const jpeg = await resizeImage(noise(40, 3000), "image/png", { maxHeight: 2900 });
  assert.equal(jpeg.mimeType, "image/jpeg");
  assert.equal(imagesIn(await fit(Buffer.from(jpeg.data, "base64"))).length, 2);
});

test("what cannot be read is named", async (t) => {
  const fit = await fitter(t);
  for (const [bytes, cause] of [
    ["\0\0\0\x18ftypheic", /a.jpg .* a HEIC image. Save it as PNG/],
    ["<!DOCTYPE html><svg >", /a web page/],
    ["", /empty/],
    ["BMW notes", /unknown format/],
    ["\xff\xd8\xff\xe0 and no more", /damaged/],
    [png(30, 20).subarray(0, 60), /damaged/],
    [Buffer.alloc(50_000_001), /over 50 MB/],
  ]) {
    await assert.rejects(fit(Buffer.from(bytes, "latin1")), cause);
  }
});

test("a model that cannot see gets a path and the reason", async (t) => {
  const fit = await fitter(t, { input: ["text"] });
  assert.match(notesIn(await fit(png(3, 3), "/shots/a.png")), /no image input.*"\/shots\/a.png"/);
  const [note, ...rest] = await fit(png(3, 3));
  const path = note.text.match(/at "(.*?)"/)[1];
  assert.deepEqual([readFileSync(path), statSync(path).mode & 0o777, rest], [png(3, 3), 0o600, []]);
});

test("so does one whose user has blocked images", async (t) => {
  const fit = await fitter(t, { settings: { images: { blockImages: true } } });
  assert.match(notesIn(await fit(png(3, 3), "/a.png")), /blockImages.*"\/a.png"/);
});
