import assert from "node:assert/strict";
import { test } from "node:test";
import { laneName } from "./name.ts";

test("a long name ends on a whole word that is not a small one, and a short name is kept", () => {
  for (const [title, name] of [
    ["removeItem drops the last item when the id is unknown", "removeitem-drops-the-last-item"],
    ["Prices are sorted as text and not numerically", "prices-are-sorted-as-text"],
    ["Cannot log in", "cannot-log-in"],
    ["x".repeat(50), "x".repeat(40)],
  ])
    assert.equal(laneName(title), name);
});
