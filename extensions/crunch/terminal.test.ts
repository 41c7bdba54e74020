import assert from "node:assert/strict";
import { test } from "node:test";
import { terminalPi } from "../../test/support/pi.ts";
import { call, makeWorld } from "../../test/support/world.ts";
import { EXPLAIN } from "./prompt.ts";

const lines = (word) => Array.from({ length: 8 }, (_, n) => `\t${word}${n}\n`).join("");

for (const [columns, env] of [
  [80, {}],
  [40, { PI_EDIT_SAFE_DISABLE: "1" }],
]) {
  test(`at ${columns} columns an edit shows the pick, expands under the dialog, and can be amended`, async (t) => {
    const edit = call("edit", { path: "a.go", edits: [{ oldText: lines("old"), newText: lines("new") }] });
    const script = ({ system, turn }) => (system === EXPLAIN ? "Renames.\nROWS: 0, 8" : turn % 2 ? "Over." : edit);
    const world = await makeWorld(t, { script, env, committed: { "a.go": lines("old") } });
    const pi = await terminalPi(world, { columns, rows: 60 });
    pi.enter("/crunch on");
    await pi.sees(/Crunch is on/);
    pi.enter("go");
    await pi.sees(/-1 +old0\s+\+1 +new0.*pick: 2 of 16 rows,\s+14\s+left out.*old5.*new5.*Renames\..*Approve/s);
    pi.press("C-o");
    await pi.sees(/new5.*Allow edit.*new5.*Approve/s);
    pi.press("C-o");
    await pi.sees(/left out/);
    pi.press("Down", "Down", "Down", "Enter");
    await pi.sees(/submit/);
    pi.type("!");
    pi.press("Enter");
    assert.doesNotMatch(await pi.sees(/new5.*new7!.*Over\./s), /left out/);
    assert.equal(world.read("a.go"), lines("new").replace("new7", "new7!"));
  });
}

test("on a small screen a long explanation and long rows never push the choices off", async (t) => {
  const write = (path) => ["write", { path, content: `${"word ".repeat(30)}\n`.repeat(30) }];
  const script = ({ system }) =>
    system === EXPLAIN ? "Much to say. ".repeat(50) : { calls: [write("b"), write("c")] };
  const pi = await terminalPi(await makeWorld(t, { script }), { columns: 40, rows: 24 });
  pi.enter("/crunch on");
  await pi.sees(/Crunch is on/);
  pi.enter("go");
  await pi.sees(/Allow write.*\d+ more lines not shown.*Much to say.*Approve.*rest of this run.*scroll.*cancel/s);
  pi.press("NPage");
  await pi.sees(/\d+ lines above.*Allow write.*word.*Approve/s);
});
