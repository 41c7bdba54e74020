import assert from "node:assert/strict";
import { utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openSession } from "../../../test/support/session.ts";
import { snapshot } from "./snapshot.ts";

test("an edit in the second in which the index was written is seen, also at that second's very end", async (t) => {
  const pi = await openSession(t, { committed: { f: "first\n" } });
  const setTime = (path, fraction) => utimesSync(join(pi.cwd, path), 1e9 + fraction, 1e9 + fraction);
  pi.git("config", "core.trustctime", "false");
  setTime("f", 0.5);
  pi.git("add", "f");
  pi.write({ f: "later\n" });
  setTime("f", 0.5);
  setTime(".git/index", 0.9998);
  assert.match(pi.git("show", `${await snapshot(pi.cwd)}:f`), /later/);
});
