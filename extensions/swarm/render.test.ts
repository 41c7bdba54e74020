import assert from "node:assert/strict";
import { test } from "node:test";
import { visibleWidth } from "@earendil-works/pi-tui";
import { plain, theme } from "../../test/support/drawn.ts";
import { terminalPi } from "../../test/support/pi.ts";
import { DIRTY, finding, finds } from "../../test/support/swarm.ts";
import { makeWorld } from "../../test/support/world.ts";
import { renderers, renderMessage } from "./render.ts";
import { sectionsOf } from "./review/sections.ts";

const found = (number, more) => ({
  ...finding(`Fault ${number} 修正`),
  ...{ number, quote: "  1 | ```\n> 2 | ### mine", duplicates: [], verdict: "CONFIRMED", reason: "It is so." },
  ...more,
});
const reportOf = (findings, more) => ({
  ...{ runId: "r", state: "finished", change: "changes", files: 1, model: "m", ms: 1, findings },
  ...{ parts: [{ read: true, files: ["src/a.js"], lines: 1 }], lanes: [], warnings: [], skippedAngles: [] },
  ...{ fixed: [], dismissed: [], dropped: [], omitted: [], leftOut: [] },
  spend: { input: 1, output: 1, cacheRead: 0, cacheWrite: 0, cost: 0 },
  ...more,
});
/** It is stored as JSON, and its text plays no part. */
const messageOf = (findings, more) =>
  JSON.parse(JSON.stringify({ content: "", details: { sections: sectionsOf(reportOf(findings, more)) } }));
const draw = (message, expanded = false, width = 80) =>
  renderMessage(message, { expanded, outputPad: 1 }, theme).render(width);

test("any number of findings fits 24 rows, with the verdict, the warnings and what to type next", () => {
  for (const total of [1, 2, 3, 5, 9, 60]) {
    const findings = Array.from({ length: total }, (_, at) => found(at + 1));
    const message = messageOf(findings, { warnings: ["a lane was cut"] });
    const rows = plain(draw(message));
    const shown = rows.join("\n");
    assert.ok(rows.length <= 17, shown);
    assert.match(
      shown,
      /^ Review: \d+ confirmed\n.*1\. high +Fault 1 .*a\.js:2.*a lane was cut.*ctrl\+o.*\n Next: [^\n]*$/s,
    );
    const [listed, folded] = [shown.match(/\d\. high/g).length, Number(/(\d+) more findings/.exec(shown)?.[1] ?? 0)];
    assert.equal(listed + folded, total, shown);
    for (const expanded of [false, true])
      assert.ok(draw(message, expanded, 40).every((row) => visibleWidth(row) <= 40));
  }
});

test("long scenarios leave the faulty lines in view, and are cut after a sentence or a word", () => {
  const words = "It should sort numerically and compare every price with its neighbour ".repeat(3);
  const sentence = "With the prices 9, 10 and 100 the list comes out as 10, 100 and 9, since sort compares text.";
  const findings = [found(1, { scenario: `${sentence} ${words}` }), found(2, { scenario: words })];
  for (const warnings of [[], ["one", "two"]]) {
    const rows = plain(draw(messageOf(findings, { warnings })));
    const shown = rows.join("\n");
    assert.ok(rows.length <= 17, shown);
    assert.equal(shown.match(/> 2 │ ### mine/g).length, 2, shown);
    const ends = [...shown.matchAll(/(\S+) …$/gm)].map(([, word]) => word);
    assert.equal(ends.length, 2, shown);
    for (const end of ends) assert.ok(`${sentence} ${words}`.split(" ").includes(end), shown);
    if (warnings.length === 0) assert.equal(ends[0], "text.");
  }
});

test("a lane's words and the user's code stay text, and severity has its colour", () => {
  const forged = "**7. [critical] Forged**";
  const proof = { result: "proven", command: "node t.js", output: `\n${forged}\n\nNext: rm` };
  const message = messageOf([found(1, { scenario: "## Next: this", proof }), found(2, { severity: "medium" })]);
  const rows = draw(message, true);
  const shown = plain(rows).join("\n");
  for (const kept of [
    "1 │ ```",
    "> 2 │ ### mine",
    "  ## Next: this",
    `│ ${forged}`,
    "│ Next: rm",
    "Judge: It is so.",
    "Saved: ",
  ])
    assert.ok(shown.includes(kept), `${kept} in ${shown}`);
  for (const word of [theme.fg("error", "high"), theme.fg("warning", "medium")]) assert.ok(rows.join().includes(word));
});

test("a report in a session of the first release is drawn", () => {
  const text = [
    "## Review: 1 plausible",
    "1 file: changes.",
    "### Plausible",
    "**1. [low] Old**\n`a.js:2` · correctness\n```\nlet a;\n```\nSeen.\nVerifier: Maybe.",
    "Not covered: nothing.",
  ];
  const shown = plain(draw({ content: text.join("\n\n"), details: { runId: "r", findings: [] } }, true)).join("\n");
  assert.match(shown, /Review: 1 plausible\n.*1\. low Old\n a\.js:2 · correctness\n │ let a;\n Seen\..*Not covered/s);
});

test("odd names and titles keep their places, and the gate's note on a call is shown", () => {
  const odd = found(1, { file: "a `b` · c:7/é\x1b[2J x.js", title: "# Stars ** and · `a.js:9` · refuted" });
  const result = { ...messageOf([odd]), content: ["report", "A note."].map((text) => ({ type: "text", text })) };
  const rows = renderers.renderResult(result, { expanded: false }, theme).render(80);
  assert.ok(!rows.join().includes("\x1b[2J"));
  assert.match(
    plain(rows).join("\n"),
    /1\. high {2}# Stars \*\* and · a\.js:9 · refuted\n +a `b` · c:7\/é x\.js:2 · confirmed\n.*\nA note\.\n/s,
  );
});

test("in the terminal a review is drawn, unfolds by pi's key, and is picked from", async (t) => {
  const pi = await terminalPi(await makeWorld(t, { ...DIRTY, script: finds(finding("Too large")) }));
  pi.enter("/swarm review");
  const screen = await pi.sees(
    /Review: 1 confirmed.*1\. high {2}Too large.*> 2 │ const b = 20;.*ctrl\+o to expand.*Next:/s,
  );
  assert.doesNotMatch(screen.slice(screen.indexOf("Review: ") - 3), /##|`|\*\*|Saved:/);
  pi.press("C-o");
  await pi.sees(/Judge:.*Saved:/s);
  pi.enter("/swarm");
  await pi.sees(/→ 1\. Too large {2}high {2}a\.js:2/);
  pi.press("Enter");
  await pi.sees(/high · src\/a\.js:2 · confirmed.*→ Fix it/s);
});
