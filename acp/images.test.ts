import assert from "node:assert/strict";
import { test } from "node:test";
import { withCheckedImages } from "./images.ts";

test("an editor's picture of too many pixels is refused as bad input", () => {
  const prompt = (side) => ({ images: [{ data: btoa(`GIF89a${side}${side}\0\0\0`) }] });
  assert.deepEqual(withCheckedImages(prompt("\x10\0")), prompt("\x10\0"));
  assert.throws(() => withCheckedImages(prompt("\xb0\x36")), { code: -32602, message: /14000x14000, over 100/ });
});
