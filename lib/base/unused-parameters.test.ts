import assert from "node:assert/strict";
import { test } from "node:test";
import { openSession } from "../../test/support/session.ts";

test("a result names a parameter that its action ignored, unless that asks for nothing", async (t) => {
  const pi = await openSession(t, { features: ["dev", "swarm", "probe", "bash"], committed: { a: "a" } });
  const rows = [
    ["dev", { action: "list", grep: "web", name: "web" }, ["name", "grep"]],
    ["dev", { action: "list", grep: " ", name: null, lines: 100, port: 0, errorsOnly: false }, []],
    ["swarm", { action: "kill", lanes: ["one"] }, ["lanes"]],
    ["swarm", { action: "status", lanes: [""], findings: [], scope: "uncommitted", effort: "normal" }, []],
    ["probe", { action: "config", save: "add" }, ["save"]],
    ["job", { action: "list", lines: 5 }, ["lines"]],
  ];
  const results = await pi.callTools(...rows.map(([name, input]) => [name, input]));
  assert.deepEqual(
    results.map(({ isError, text }) => (isError ? text : (text.match(/(?<=`)\w+(?=` \(for )/g) ?? []))),
    rows.map(([, , named]) => named),
  );
  assert.match(results[2].text, /\nNot used by kill, and so without effect: `lanes` \(for diff, merge, clean\)\.$/);
});
